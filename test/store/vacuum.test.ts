import { setImmediate, setTimeout } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { open } from "../../src/database/index.ts";
import { BlockWriter } from "../../src/store/blocks.ts";
import { newFileName, newScratchFolder, TURN_PATH } from "../../src/store/layout.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { vacuum } from "../../src/store/vacuum.ts";
import { seeded } from "../support/random.ts";
import { atEveryFailure, interceptedStore } from "../support/stores.ts";
import { countIn, increment, readCount, stageCount } from "./counter.ts";

const HOUR = 3_600_000;
const EVERYTHING = { keep: 0, keepUnfinished: 0 };
const clean = (store, options) => vacuum(new Snapshots(store), options);
const paths = async (store, prefix) => (await store.list(prefix)).map(({ path }) => path);
const pass = (hours) => vi.setSystemTime(Date.now() + hours * HOUR);
afterEach(vi.useRealTimers);

test("a version is kept for a day after it is superseded, however old it is", async () => {
  const store = memoryStore();
  await increment(store);
  pass(100);
  await increment(store);
  pass(23);
  expect(await clean(store)).toEqual({ versions: 0, files: 0, bytes: 0 });
  expect(await countIn(store, await new Snapshots(store).at(1))).toBe(1);
  pass(2);
  expect(await clean(store)).toEqual({ versions: 1, files: 1, bytes: 12 });
  expect([await readCount(store), (await new Snapshots(store).newest()).condemned]).toEqual([2, []]);
});

test("running writers keep their files, and dead ones lose them", async () => {
  const store = memoryStore();
  await increment(store);
  const write = (folder) => new BlockWriter().save(store, folder);
  const [running, dead] = [newScratchFolder(), newScratchFolder()];
  const abandoned = [await write(dead), await write("data"), await write("versions")];
  const needed = [await write(running)];
  pass(25);
  needed.push(await write(running), await write("data"));
  await clean(store, { keep: 0 });
  const left = await paths(store, "");
  expect([...abandoned, ...needed].filter((path) => left.includes(path))).toEqual(needed);
});

test("files that triecube did not name, and folders with no manifest, are left alone", async () => {
  const store = memoryStore();
  const name = newFileName();
  const foreign = [
    "a.csv",
    "data/a.csv",
    "data/a.tcb",
    "versions/1.tcm",
    name,
    `data/old/${name}`,
    `scratch/data/${name}`,
  ];
  for (const path of [...foreign, `data/${name}`]) await store.create(path, []);
  expect((await clean(store, EVERYTHING)).files).toBe(0);
  await increment(store);
  expect((await clean(store, EVERYTHING)).files).toBe(1);
  expect(await paths(store, "")).toEqual(expect.arrayContaining(foreign));
});

test("a wrong period is refused", async () => {
  for (const keep of [-1, Number.NaN, "1d", null]) {
    await expect((await open(memoryStore())).vacuum({ keep })).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
  }
});

test("a writer whose staged file is taken stages again, and one that cannot is refused", async () => {
  const store = memoryStore();
  await increment(store, 2);
  const snapshots = new Snapshots(store);
  const first = await snapshots.at(1);
  const staged = await stageCount(store, 9);
  await clean(store, EVERYTHING);
  await expect(snapshots.commit("restore", async () => first)).rejects.toMatchObject({ code: "NOT_FOUND" });
  await snapshots.commit("set", async (_, restage) => (restage ? stageCount(store, 9) : staged));
  expect(await readCount(store)).toBe(9);
});

test("a failure at any operation loses nothing, and the next vacuum finishes the job", async () => {
  const prepare = async () => {
    const store = memoryStore();
    await increment(store, 3);
    return store;
  };
  await atEveryFailure(
    prepare,
    (store) => clean(store, { keep: 0 }),
    async (store) => {
      const snapshots = new Snapshots(store);
      for (const version of await snapshots.versions()) {
        expect(await countIn(store, await snapshots.at(version))).toBe(Math.min(version, 3));
      }
      expect(await readCount({ ...store, readOnly: true })).toBe(3);
      await clean(store, { keep: 0 });
      expect([await readCount(store), (await paths(store, "data/")).length]).toEqual([3, 1]);
    },
  );
});

test.each([1, 2, 3, 4, 5, 6])(
  "writers, readers and two vacuums that spare nothing interleave safely (%i)",
  async (seed) => {
    const random = seeded(seed);
    const store = interceptedStore(memoryStore(), async (_operation, _path, proceed) => {
      for (let turns = random.below(random.chance(0.1) ? 60 : 3); turns > 0; turns--) await setImmediate();
      return proceed();
    });
    const repeat = async (times, work) => {
      for (let i = 0; i < times; i++) await work();
    };
    let seen = 0;
    const read = async () => {
      const count = await readCount(store);
      expect(count).toBeGreaterThanOrEqual(seen);
      seen = count;
    };
    await Promise.all([
      ...[0, 1, 2].map(() => increment(store, 12)),
      ...[0, 1].map(() => repeat(12, () => clean(store, EVERYTHING))),
      repeat(100, read),
    ]);
    expect(await readCount(store)).toBe(36);
  },
);

test("daily commits tidy up after themselves", async () => {
  const store = memoryStore();
  await new BlockWriter().save(store, newScratchFolder());
  for (let day = 0; day < 100; day++) {
    await increment(store);
    pass(24.1);
  }
  expect(await readCount(store)).toBe(100);
  expect(await paths(store, "scratch/")).toEqual([]);
  expect((await paths(store, "")).length).toBeLessThan(12);
});

test("old versions are bounded by their number and their size, and each that is listed can be read", async () => {
  const store = memoryStore();
  const snapshots = new Snapshots(store);
  await increment(store, 700);
  const versions = await snapshots.versions();
  expect(versions.length).toBeLessThan(100);
  expect((await paths(store, "data/")).length).toBeLessThan(100);
  for (const version of versions) {
    const snapshot = await snapshots.at(version);
    expect(await countIn(store, snapshot)).toBe(snapshot.cubes.get("counter").count);
  }
});

test("a writer that needs longer than another's pause between commits still gets its turn", async () => {
  const store = memoryStore();
  let isDone = false;
  const frequent = (async () => {
    for (const snapshots = new Snapshots(store); !isDone; await setTimeout(5)) {
      await snapshots.commit("touch", async () => ({}));
    }
  })();
  await new Snapshots(store).commit("slow", () => setTimeout(300).then(() => stageCount(store, 1)));
  isDone = true;
  await frequent;
  expect([await readCount(store), await store.size(TURN_PATH)]).toEqual([1, undefined]);
});
