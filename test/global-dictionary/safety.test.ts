import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { fileStore } from "../../bindings/node/file-store.ts";
import { GlobalDictionary } from "../../src/global-dictionary/global-dictionary.ts";
import { pageCache } from "../../src/global-dictionary/page-cache.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { vacuum } from "../../src/store/vacuum.ts";
import { seeded } from "../support/random.ts";
import { atEveryFailure, countingStore, temporaryFolder, unusedFiles } from "../support/stores.ts";
import { keysFrom, useSmallLimits } from "./small-limits.ts";

useSmallLimits();

const open = (store, name = "users") => GlobalDictionary.open(store, name);

async function storeWith(batches) {
  const store = memoryStore();
  const users = await open(store);
  for (const batch of batches) await users.add(batch);
  return store;
}

test.each([
  ["an append", [["a", "b"]]],
  ["an append that merges", [["a"], ["b"], ["d"]]],
])("a failure at any operation of %s leaves the old or the new values", async (_, batches) => {
  const old = batches.flat();
  await atEveryFailure(
    () => storeWith(batches),
    async (store) => (await open(store)).add(["c"]),
    async (store, { succeeded }) => {
      const users = await open(store);
      expect(succeeded ? [old.length + 1] : [old.length, old.length + 1]).toContain(users.size);
      expect([...(await users.add([...old, "c"]))]).toEqual([...old.keys(), old.length]);
      await users.verify();
    },
  );
});

test("two writers at once agree on the value that they share, and leave no unused file", async () => {
  const store = memoryStore();
  const [first, second] = [await open(store), await open(store)];
  const [[a, b], [sameB, c]] = await Promise.all([first.add(["a", "b"]), second.add(["b", "c"])]);
  expect([sameB, [a, b, c].sort()]).toEqual([b, [0, 1, 2]]);
  expect(await first.decode([a, b, c])).toEqual(["a", "b", "c"]);
  expect(await store.list("data/")).toHaveLength(2);
});

test("a race with another dictionary writes no file twice", async () => {
  const store = countingStore(memoryStore());
  const dictionaries = await Promise.all(["__proto__", "../users"].map((name) => open(store, name)));
  expect(await Promise.all(dictionaries.map((each) => each.add(["a"])))).toEqual([
    Uint32Array.of(0),
    Uint32Array.of(0),
  ]);
  expect(store.requests.filter(({ operation, path }) => operation === "create" && /^data/.test(path))).toHaveLength(2);
});

test("a damaged or missing file is named, and never gives a wrong answer", async () => {
  const batches = [0, 1, 2, 3, 4].map((day) => keysFrom(day * 100, 100));
  const store = await storeWith(batches);
  await vacuum(new Snapshots(store), { keep: 0 });
  const users = await open(store);
  const keys = batches.flat();
  const ids = await users.encode(keys);
  const random = seeded(1);
  for (const { path, size } of await store.list("data/")) {
    const bytes = await store.read(path);
    for (const at of [0, 8, size - 1, ...Array.from({ length: 5 }, () => random.below(size))]) {
      for (const damaged of [bytes.with(at, bytes[at] ^ 4), bytes.subarray(0, at), undefined]) {
        await (damaged ? store.replace(path, damaged) : store.delete(path));
        pageCache.clear();
        const answers = await Promise.all([users.encode(keys), users.decode(ids)]).catch((error) => error);
        if (answers instanceof Error) expect(answers.message).toContain(path);
        else expect(answers).toEqual([ids, keys]);
        // Only the header and the padding between blocks are never read.
        if (answers instanceof Error || at === 0) await expect(users.verify()).rejects.toThrow(path);
      }
    }
    await store.replace(path, bytes);
  }
});

describe("processes", () => {
  const pairsIn = (output) =>
    output
      .split("\n")
      .slice(0, -1)
      .flatMap((line) => JSON.parse(line));

  function prepare() {
    const folder = temporaryFolder();
    const outfile = join(folder, "writer.mjs");
    const entryPoints = [join(import.meta.dirname, "writer-process.ts")];
    buildSync({ entryPoints, outfile, bundle: true, platform: "node", format: "esm" });
    const store = fileStore(join(folder, "store"));
    const start = (seed, rounds) => {
      const child = spawn(process.execPath, [outfile, store.location, seed, rounds], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      let output = "";
      child.stdout.on("data", (chunk) => {
        output += chunk;
      });
      const pairs = once(child, "close").then(() => pairsIn(output));
      return { child, pairs };
    };
    return { store, start, outfile };
  }

  async function expectToHold(store, pairs) {
    const users = await open(store);
    await users.verify();
    expect([...(await users.encode(pairs.map(([value]) => value)))]).toEqual(pairs.map(([, id]) => id));
    return users;
  }

  test("four writers beside a vacuum that spares nothing lose nothing and agree on ids", async () => {
    const { store, start } = prepare();
    const writers = [1, 2, 3, 4].map((seed) => start(seed, 15));
    while (writers.some(({ child }) => child.exitCode === null)) {
      await vacuum(new Snapshots(store), { keep: 0, keepUnfinished: 0 });
      await setTimeout(50);
    }
    const pairs = (await Promise.all(writers.map(({ pairs }) => pairs))).flat();
    expect(pairs).toHaveLength(4 * 15 * 40);
    expect((await expectToHold(store, pairs)).size).toBe(new Map(pairs).size);
  });

  test("a write that the disk cuts short is an error, and loses nothing", async () => {
    const { store, outfile } = prepare();
    // A limit on the size of files makes writes end early, as a full disk does.
    const limited = ['ulimit -f 2 && exec "$@"', "sh", process.execPath, outfile, store.location, "1", "500"];
    const { stdout, stderr } = spawnSync("sh", ["-c", ...limited], { encoding: "utf8" });
    expect(stderr).toMatch(/Cannot write .*EFBIG/);
    const pairs = pairsIn(stdout);
    expect((await expectToHold(store, pairs)).size).toBe(new Map(pairs).size);
    expect(pairs).not.toHaveLength(0);
  });

  test("ids that a killed writer had reported stay", async () => {
    const { store, start } = prepare();
    const random = seeded(2);
    const reported = [];
    for (let seed = 0; seed < 8; seed++) {
      const { child, pairs } = start(seed, Infinity);
      await once(child.stdout, "data");
      await setTimeout(random.below(40));
      child.kill("SIGKILL");
      reported.push(...(await pairs));
      await expectToHold(store, reported);
    }
    await vacuum(new Snapshots(store), { keep: 0, keepUnfinished: 0 });
    await expectToHold(store, reported);
    expect(await unusedFiles(store)).toEqual([]);
  });
});
