import { expect, test } from "vitest";
import { BlockWriter } from "../../src/store/blocks.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { PagedList } from "../../src/store/paged-list.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { vacuum } from "../../src/store/vacuum.ts";
import { seeded } from "../support/random.ts";
import { countingStore, unusedFiles } from "../support/stores.ts";

test.each([1, 2, 3])("lists hold what arrays do through any edits, and keep just their files (%i)", async (seed) => {
  const random = seeded(seed);
  const store = memoryStore();
  const [writers, reader] = [[new Snapshots(store), new Snapshots(store)], new Snapshots(store)];
  const newItem = async (_, n) => ({
    n,
    pad: "x".repeat(random.below(200)),
    file: await new BlockWriter().save(store, "data"),
  });
  const expected = { eager: [], lazy: [] };
  for (let step = 0; step < 250; step++) {
    const key = random.chance(0.5) ? "eager" : "lazy";
    const added = await Promise.all(Array.from({ length: random.below(random.chance(0.05) ? 60 : 4) }, newItem));
    const at = random.chance(0.5) ? expected[key].length : random.below(expected[key].length + 1);
    const cut = random.below(3);
    expected[key] = expected[key].toSpliced(at, cut, ...added);
    await writers[random.below(2)].commit("edit", async ({ cubes }) => {
      const { eager = [], lazy = PagedList.of() } = cubes.get("c") ?? {};
      if (key === "eager") return { cubes: new Map([["c", { eager: eager.toSpliced(at, cut, ...added), lazy }]]) };
      const edited =
        at === lazy.length ? lazy.append(added) : lazy.with((await lazy.read(store)).toSpliced(at, cut, ...added));
      return { cubes: new Map([["c", { eager, lazy: edited }]]) };
    });
    if (!random.chance(0.2)) continue;
    const { eager, lazy } = (await (random.chance(0.5) ? reader : new Snapshots(store)).newest()).cubes.get("c");
    expect({ eager, lazy: await lazy.read(store) }).toEqual(expected);
  }
  // No listing is searched for strays, so each file must have been recorded when it was released.
  await vacuum(reader, { keep: 0 });
  expect(await unusedFiles(store)).toEqual([]);
  for (const { file } of [...expected.eager, ...expected.lazy]) expect(await store.size(file)).toBeDefined();
});

test("a commit writes little of a long list, a lazy one is not read, and a reader keeps its items", async () => {
  const store = countingStore(memoryStore());
  const [writer, reader] = [new Snapshots(store), new Snapshots(store)];
  const items = Array.from({ length: 20_000 }, (_, n) => ({ n }));
  await writer.commit("fill", async () => ({ cubes: new Map([["c", { eager: items, lazy: PagedList.of(items) }]]) }));
  const [first] = (await reader.newest()).cubes.get("c").eager;
  store.requests.length = 0;
  await writer.commit("add", async ({ cubes }) => {
    const { eager, lazy } = cubes.get("c");
    return {
      cubes: new Map([["c", { eager: [...eager.toSpliced(9, 1), { n: -1 }], lazy: lazy.append([{ n: -1 }]) }]]),
    };
  });
  expect((await reader.newest()).cubes.get("c").eager[0]).toBe(first);
  expect(store.requests.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThan(2000);
});
