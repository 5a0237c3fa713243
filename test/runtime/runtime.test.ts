import { expect, test } from "vitest";
import { Checkpoint } from "../../src/runtime/checkpoint.ts";
import { LruCache } from "../../src/runtime/lru-cache.ts";
import { MemoryPool } from "../../src/runtime/memory-pool.ts";

test("a query's memory pushes out the least recently used entries of any cache, but none in use", () => {
  const pool = new MemoryPool(100);
  const evicted = [];
  const options = { pool, entryBytes: 0, onEvict: (name) => evicted.push(name), isInUse: (name) => name === "pinned" };
  const [first, second] = [new LruCache(options), new LruCache(options)];
  for (const [cache, name] of [
    [first, "pinned"],
    [first, "a"],
    [second, "b"],
    [first, "c"],
  ])
    cache.set(name, name, 20);
  first.get("a");
  expect(pool.hasRoom(100)).toBe(true);
  pool.charge(60);
  expect([evicted, pool.used, pool.hasRoom(41)]).toEqual([["b", "c"], 100, false]);
  pool.charge(40);
  expect([evicted, pool.used, pool.peak]).toEqual([["b", "c", "a"], 120, 100]);
});

test("paused work goes on one at a turn of the event loop", async () => {
  const events = [];
  const resumed = ["a", "b"].map((name) =>
    new Checkpoint().pause().then(() => {
      events.push(name);
      if (name === "a") setImmediate(() => events.push("turn"));
    }),
  );
  await Promise.all([...resumed, new Checkpoint().pause()]);
  expect(events).toEqual(["a", "b", "turn"]);
});

test("an abort ends a pause, and the wait for a read that never answers", async () => {
  const stop = new AbortController();
  const checkpoint = new Checkpoint(stop.signal);
  const waits = [checkpoint.pause(), checkpoint.race(new Promise(() => {}))];
  stop.abort();
  expect(checkpoint.due).toBe(true);
  expect((await Promise.allSettled(waits)).map(({ reason }) => reason.code)).toEqual(["ABORTED", "ABORTED"]);
});
