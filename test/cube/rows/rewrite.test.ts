import { describe, expect, test } from "vitest";
import { Bitmap } from "../../../src/bitmap/bitmap.ts";
import { readPiece } from "../../../src/cube/rows/read-piece.ts";
import { CubeCache, CubeReader } from "../../../src/cube/scan/reader.ts";
import { rewriteSegments } from "../../../src/cube/write/rewrite.ts";
import { open } from "../../../src/database/index.ts";
import { MemoryPool } from "../../../src/runtime/memory-pool.ts";
import { memoryStore } from "../../../src/store/memory-store.ts";
import { expand, pack } from "../../../src/values/packed.ts";
import { seeded } from "../../support/random.ts";
import { cubeOf, groupsOf } from "./support.ts";

const random = seeded(3);
const events = Array.from({ length: 9000 }, (_, n) => ({
  dt: `2026-01-0${1 + random.below(3)}`,
  user_id: random.chance(0.05) ? null : random.below(random.pick([20, 4000])),
  plan: random.pick(["free", "free", "free", "pro", `p${random.below(500)}`]),
  n,
  note: `secret ${n}`,
}));
const MODEL = {
  name: "t",
  time: "dt",
  dimensions: ["plan"],
  distinct: ["user_id"],
  measures: ["n"],
  types: { user_id: "uint32" },
};

async function built(model) {
  const store = memoryStore();
  await (await open(store)).build(events, { model });
  return { store, ...(await cubeOf(store)).rows.source };
}

/** The ids, whether one was NULL, and the rows, for each of some plans. */
async function answers(store, schema, segment) {
  const reader = new CubeReader(store, schema, [segment], new CubeCache(new MemoryPool(2 ** 28)));
  const result = await reader.aggregate({
    filters: [],
    keys: [{ kind: "column", name: "plan", type: { kind: "text" } }],
    aggregates: [{ kind: "ids", column: "user_id" }, { kind: "nullId", column: "user_id" }, { kind: "rows" }],
  });
  return new Map(groupsOf(result).map(([plan, ids, ...rest]) => [plan, [[...ids], ...rest]]));
}

function expected(rows, counted = rows) {
  return new Map(
    [...new Set(counted.map(({ plan }) => plan))].map((plan) => {
      const ids = new Set(rows.filter((row) => row.plan === plan).map(({ user_id }) => user_id));
      const hasNull = ids.delete(null);
      return [plan, [[...ids].sort((a, b) => a - b), hasNull, counted.filter((row) => row.plan === plan).length]];
    }),
  );
}

describe.each([true, false])("with rows %s", (rows) => {
  test("ids are removed and renumbered", async () => {
    const { store, schema, segments } = await built({ ...MODEL, rows });
    const removed = Bitmap.from([0, 3, 1234, 3999]);
    const moved = (id) => 4000 * 1_000_000 - id * 999_983;
    const segment = await rewriteSegments(store, schema, segments, {
      removeIds: new Map([["user_id", removed]]),
      renumberIds: new Map([["user_id", (ids) => ids.map(moved)]]),
    });
    const left = events
      .filter(({ user_id }) => user_id === null || !removed.has(user_id))
      .map((row) => ({ ...row, user_id: row.user_id === null ? null : moved(row.user_id) }));
    expect(await answers(store, schema, segment)).toEqual(expected(left, rows ? left : events));
  });
});

test("rows go by the values of a detail or a dimension, and by day, and all may", async () => {
  const { store, schema, segments } = await built({ ...MODEL, details: ["note"] });
  const texts = (values) => pack(values, { kind: "text" });
  const removeValues = new Map([
    ["note", texts(events.filter(({ n }) => n % 3 > 0).map(({ note }) => note))],
    ["plan", texts(["pro"])],
  ]);
  const keepDay = (day) => day !== Date.parse("2026-01-02") / 86_400_000;
  const segment = await rewriteSegments(store, schema, segments, { removeValues, keepDay });
  const left = events.filter(({ n, plan, dt }) => n % 3 === 0 && plan !== "pro" && dt !== "2026-01-02");
  expect(await answers(store, schema, segment)).toEqual(expected(left));
  const { details, measures } = await readPiece(store, schema, segment);
  const notes = expand(details.get("note"), { kind: "text" });
  expect(notes).toEqual(expand(measures.get("n"), { kind: "integer" }).map((n) => `secret ${n}`));
  expect(notes.toSorted()).toEqual(left.map(({ note }) => note).toSorted());

  const everyNote = new Map([["note", texts(events.map(({ note }) => note))]]);
  expect(await rewriteSegments(store, schema, segments, { removeValues: everyNote })).toBeUndefined();
});

test("a copy without a detail, or without rows, answers alike and holds none of it", async () => {
  const { store, schema, segments } = await built({ ...MODEL, details: ["note"] });
  const plain = { ...schema, details: [], columns: schema.columns.filter(({ name }) => name !== "note") };
  for (const [copy, source] of [
    [plain, true],
    [{ ...schema, rows: false }, false],
    [schema, true],
  ]) {
    const target = memoryStore();
    const segment = await rewriteSegments(store, copy, segments, { target });
    expect(segment.rowTable !== undefined).toBe(source);
    expect(Buffer.from(await target.read(segment.file)).includes('"note"')).toBe(copy === schema);
    expect(await answers(target, copy, segment)).toEqual(expected(events));
  }
});
