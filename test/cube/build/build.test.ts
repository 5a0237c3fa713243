import { describe, expect, it, vi } from "vitest";
import { Runner } from "../../../src/cube/build/schedule/runner.ts";
import { open } from "../../../src/database/index.ts";
import { GlobalDictionary } from "../../../src/global-dictionary/global-dictionary.ts";
import { memoryStore } from "../../../src/store/memory-store.ts";
import { countingStore } from "../../support/stores.ts";
import { answersOf, expectedAnswers, MODEL, makeEvents, rowsOf, toCsv } from "./events.ts";

/** Small enough to cut a test's rows into many batches, parts and segments. */
const TINY = 2 ** 20;
const csv = (events) => new Blob([toCsv(events)]);

describe.each([
  ["in order of time", { shuffled: false }],
  ["shuffled", { shuffled: true }],
  ["of one huge day", { days: 1 }],
])("rows %s", (_, shape) => {
  const events = makeEvents(1, 12_000, shape);
  const expected = expectedAnswers(events);

  it.each([
    ["CSV", undefined, () => csv(events)],
    ["CSV", TINY, () => csv(events)],
    ["a stream", TINY, () => csv(events).stream()],
    ["objects", TINY, () => events],
  ])("are counted exactly from %s with memory %s", async (_, memory, source) => {
    const db = await open();
    await db.build(source(), { model: MODEL, memory });
    expect(await answersOf(db)).toEqual(expected);
  });
});

describe("a second load", () => {
  const [first, second] = [makeEvents(2, 5000), makeEvents(3, 9000, { shuffled: true })];

  it("keeps earlier ids, adds dense ones and reuses each day's local dictionary", async () => {
    const store = memoryStore();
    const db = await open(store);
    const keysOf = (events) => [...new Set(events.flatMap(({ user_id, payer }) => [user_id, payer]))].filter(Boolean);
    const encode = async (keys) => (await GlobalDictionary.open(store, "user_id")).encode(keys);
    await db.build(first, { model: MODEL, memory: TINY });
    const before = await encode(keysOf(first));
    await db.build(second, { append: true, memory: TINY });

    expect(await answersOf(db)).toEqual(expectedAnswers([...first, ...second]));
    expect(await encode(keysOf(first))).toEqual(before);
    const all = await encode(keysOf([...first, ...second]));
    expect(all.sort()).toEqual(all.map((_, id) => id));
  });

  it("is numbered again when it loses a race", async () => {
    const store = memoryStore();
    const [one, other] = [await open(store), await open(store)];
    await one.build(first, { model: MODEL });
    const third = makeEvents(4, 12_000);
    await Promise.all([one.build(second, { append: true }), other.build(third, { append: true })]);
    expect(await answersOf(one)).toEqual(expectedAnswers([...first, ...second, ...third]));
  });
});

it("merges very many lists of keys in groups first, and still numbers each key once", async () => {
  const run = vi.spyOn(Runner.prototype, "run");
  const loads = [makeEvents(5, 40_000, { shuffled: true }), makeEvents(6, 40_000)];
  const db = await open();
  for (const events of loads) await db.build(csv(events), { model: MODEL, memory: TINY, append: true });
  expect(run.mock.calls.filter(([kind]) => kind === "combine").length).toBeGreaterThan(2);
  run.mockRestore();
  expect(await answersOf(db)).toEqual(expectedAnswers(loads.flat()));
});

describe("distinct columns", () => {
  it("may be typed", async () => {
    const db = await open();
    const model = { name: "t", time: null, dimensions: [], distinct: ["n"], types: { n: "decimal(9,2)" } };
    await db.build(new Blob(["n\n9\n10\n-1\n1.0\n1.00\n0\n-0\n"]), { model });
    expect(await rowsOf(db, "select count(distinct n) from t")).toEqual([[5]]);
  });

  it("cannot share a dictionary of another key type", async () => {
    const db = await open();
    const model = { name: "t", time: null, distinct: ["a", { column: "b", dictionary: "a" }], types: { b: "integer" } };
    await expect(db.build([{ a: "1", b: 1 }], { model })).rejects.toThrow(/integer/);
  });

  it("are local to a load when there is no time", async () => {
    const db = await open();
    const model = { name: "t", time: null, dimensions: [], distinct: [{ column: "v", scope: "local" }] };
    const rows = Array.from({ length: 9000 }, (_, i) => ({ v: `v${i % 5000}` }));
    await db.build(rows, { model, memory: TINY });
    expect(await rowsOf(db, "select count(distinct v) from t")).toEqual([[5000]]);
    await db.build(rows, { append: true });
    expect(await rowsOf(db, "select count(distinct v) from t")).toEqual([[5000]]);
    // Only the rows can tell the values of two loads apart.
    await db.build(rows, { append: true, rows: false });
    await expect(db.query("select count(distinct v) from t")).rejects.toMatchObject({ code: "UNANSWERABLE" });
  });
});

describe("a running build", () => {
  const events = makeEvents(5, 12_000, { days: 10 });

  it("reports each phase up to its total", async () => {
    const source = csv(events);
    const last = new Map();
    await (await open()).build(source, { model: MODEL, memory: TINY, onProgress: (at) => last.set(at.phase, at) });
    expect([...last.keys()].slice(0, 3)).toEqual(["read", "number", "cube"]);
    for (const phase of ["read", "number", "cube"]) {
      expect(last.get(phase)).toMatchObject({ rows: events.length, bytes: source.size, totalBytes: source.size });
    }
  });

  it.each(["read", "number", "cube"])("stops in the %s phase, leaving no version and no scratch", async (phase) => {
    const store = memoryStore();
    const stop = new AbortController();
    const onProgress = (at) => at.phase === phase && at.rows > 0 && stop.abort();
    const building = (await open(store)).build(csv(events), {
      model: MODEL,
      memory: TINY,
      onProgress,
      signal: stop.signal,
    });
    await expect(building).rejects.toMatchObject({ code: "ABORTED" });
    expect([...(await store.list("versions/")), ...(await store.list("scratch/"))]).toEqual([]);
  });

  it("spills to the store only past its budget, and clears up", async () => {
    for (const memory of [undefined, TINY]) {
      const store = countingStore(memoryStore());
      await (await open(store)).build(csv(events), { model: MODEL, memory });
      const spilled = store.requests.some(({ operation, path }) => operation === "create" && /^scratch/.test(path));
      expect(spilled).toBe(memory === TINY);
      expect(await store.list("scratch/")).toEqual([]);
    }
  });

  it.each([{ workers: -1 }, { workers: 1.5 }, { maxBadRows: Number.NaN }])(
    "refuses the options %o",
    async (options) => {
      const building = (await open()).build(events, { model: MODEL, ...options });
      await expect(building).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
    },
  );
});
