import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { fileStore } from "../../bindings/node/file-store.ts";
import { copyFiles } from "../../src/store/copy.ts";
import { manifestPath, POINTER_PATH } from "../../src/store/layout.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { filesOf } from "../../src/store/used-files.ts";
import { vacuum } from "../../src/store/vacuum.ts";
import { atEveryFailure, countingStore, interceptedStore, temporaryFolder } from "../support/stores.ts";
import { countIn, increment, readCount, stageCount } from "./counter.ts";

async function storeAt(count) {
  const store = memoryStore();
  await increment(store, count);
  return store;
}

describe("reading", () => {
  test("a cold open takes three requests, and a warm one gives the same object", async () => {
    const store = countingStore(await storeAt(50));
    const snapshots = new Snapshots(store);
    const snapshot = await snapshots.newest();
    expect(store.requests.map(({ operation }) => operation)).toEqual(["read", "size", "read"]);
    expect(await snapshots.newest()).toBe(snapshot);
  });

  test("older versions stay readable, with their times", async () => {
    const store = await storeAt(3);
    const snapshots = new Snapshots(store);
    expect(await snapshots.versions()).toEqual([1, 2, 3]);
    const second = await snapshots.at(2);
    expect([second.action, await countIn(store, second)]).toEqual(["increment", 2]);
    expect(second.time).toBeLessThanOrEqual((await snapshots.at(3)).time);
    await expect(snapshots.at(4)).rejects.toMatchObject({ code: "NOT_FOUND" });
  });

  test("a handle notices that its store was deleted and built again", async () => {
    const store = fileStore(temporaryFolder());
    await increment(store);
    const snapshots = new Snapshots(store);
    await snapshots.newest();
    rmSync(store.location, { recursive: true });
    await new Snapshots(store).commit("set", () => stageCount(store, 7));
    expect(await countIn(store, await snapshots.newest())).toBe(7);
  });

  test("a stale, damaged or missing pointer changes no answer", async () => {
    const store = await storeAt(1);
    const stale = await store.read(POINTER_PATH);
    await increment(store, 2);
    for (const bytes of [stale, stale.subarray(0, 9)]) {
      await store.replace(POINTER_PATH, bytes);
      expect(await readCount(store)).toBe(3);
    }
    await store.delete(POINTER_PATH);
    expect(await readCount(store)).toBe(3);
  });

  test("a damaged or lost manifest is named, and no older version stands in for it", async () => {
    const store = await storeAt(2);
    const path = manifestPath(2);
    const bytes = await store.read(path);
    for (let at = 0; at < bytes.length; at++) {
      for (const damaged of [bytes.subarray(0, at), bytes.with(at, bytes[at] ^ 1)]) {
        await store.replace(path, damaged);
        await expect(readCount(store)).rejects.toThrow(path);
      }
    }
    await store.replace(path, await store.read(manifestPath(1)));
    await expect(readCount(store)).rejects.toThrow("holds version 1");
    await store.delete(path);
    await expect(readCount(store)).rejects.toThrow(`${path} is missing`);
  });

  test("a newer format is refused by name", async () => {
    const store = await storeAt(1);
    await store.replace(manifestPath(1), (await store.read(manifestPath(1))).with(4, 9));
    await expect(readCount(store)).rejects.toMatchObject({
      code: "NEWER_FORMAT",
      message: expect.stringMatching(/format version 9/),
    });
  });

  test("a copy of one snapshot is a store", async () => {
    const [source, target] = [await storeAt(3), memoryStore()];
    const snapshot = await new Snapshots(source).newest();
    await copyFiles(source, target, (await filesOf(source, snapshot)).keys());
    await new Snapshots(target).commit("publish", async () => snapshot);
    expect([await readCount(target), (await target.list("data/")).length]).toEqual([3, 1]);
  });
});

describe("committing", () => {
  test("any name is an ordinary name, and none becomes a path", async () => {
    const store = memoryStore();
    const cubes = new Map(["__proto__", "../a", "", "你"].map((name) => [name, { name }]));
    await new Snapshots(store).commit("name", async () => ({ cubes }));
    expect((await new Snapshots(store).newest()).cubes).toEqual(cubes);
    expect((await store.list("")).map(({ path }) => path)).toEqual([manifestPath(1), POINTER_PATH]);
  });

  test("no change, an error and an abort commit nothing, and the handle goes on", async () => {
    const snapshots = new Snapshots(await storeAt(1));
    await snapshots.commit("nothing", async () => undefined);
    await expect(snapshots.commit("error", () => Promise.reject(new Error("no")))).rejects.toThrow("no");
    const aborted = snapshots.commit("abort", async () => ({}), { signal: AbortSignal.abort() });
    await expect(aborted).rejects.toMatchObject({ code: "ABORTED" });
    expect((await snapshots.commit("touch", async () => ({}))).version).toBe(2);
  });

  test.each([0, 2])("a failure at any operation of commit %i leaves the old or the new state", async (count) => {
    await atEveryFailure(
      () => storeAt(count),
      increment,
      async (store, { succeeded, forever }) => {
        const found = await readCount(store);
        expect(succeeded ? [count + 1] : forever ? [count, count + 1] : [count]).toContain(found);
        await increment(store);
        expect(await readCount(store)).toBe(found + 1);
      },
    );
  });

  /** A store on which `interrupt` runs once, just before or after the creation of a manifest. */
  function interrupted(store, when, interrupt) {
    let pending = true;
    return interceptedStore(store, async (operation, path, proceed) => {
      if (!pending || operation !== "create" || !path.startsWith("versions/")) return proceed();
      pending = false;
      if (when === "before") await interrupt();
      const created = await proceed();
      if (when === "after") await interrupt();
      return created;
    });
  }

  test.each([
    [0, "before"],
    [0, "after"],
    [2, "before"],
    [2, "after"],
  ])(
    "a writer at version %i that stalls %s its manifest while others commit and vacuum counts once",
    async (count, when) => {
      const store = await storeAt(count);
      const overtake = async () => {
        await increment(store, 3);
        await vacuum(new Snapshots(store), { keep: 0 });
      };
      await increment(interrupted(store, when, overtake));
      expect(await readCount(store)).toBe(count + 4);
      expect(await new Snapshots(store).versions()).not.toContain(count + 1);
    },
  );

  test("a writer that cannot tell whether it counted says so", async () => {
    const store = await storeAt(1);
    const overtake = async () => {
      await increment(store, 70);
      await vacuum(new Snapshots(store), { keep: 0 });
    };
    await expect(increment(interrupted(store, "before", overtake))).rejects.toMatchObject({ code: "CONFLICT" });
    expect(await readCount(store)).toBe(71);
  });

  test("the pointer ends at the newest version when a slow writer moves it last", async () => {
    const store = await storeAt(1);
    await increment(interrupted(store, "after", () => increment(store, 2)));
    expect(await readCount({ ...store, readOnly: true })).toBe(4);
  });
});
