import { expect, test } from "vitest";
import { CubeCache, CubeReader } from "../../../src/cube/scan/reader.ts";
import { verifySegment } from "../../../src/cube/segment/verify.ts";
import { rewriteSegments } from "../../../src/cube/write/rewrite.ts";
import { writeSegment } from "../../../src/cube/write/write-segment.ts";
import { bindRowExpression } from "../../../src/expression/row-expression.ts";
import { Checkpoint } from "../../../src/runtime/checkpoint.ts";
import { MemoryPool } from "../../../src/runtime/memory-pool.ts";
import { memoryStore } from "../../../src/store/memory-store.ts";
import { pack } from "../../../src/values/packed.ts";
import { toWhole } from "../../../src/values/types.ts";
import { seeded } from "../../support/random.ts";
import { countingStore } from "../../support/stores.ts";
import { groupsOf } from "../rows/support.ts";

const TYPES = {
  day: "date",
  city: "text",
  size: "integer",
  item: "integer",
  region: "text",
  user: "uint32",
  amount: "integer",
  ratio: "double",
};
const DIMENSIONS = ["day", "city", "size", "item"];
const schema = {
  name: "t",
  columns: Object.entries(TYPES).map(([name, kind]) => ({ name, type: { kind } })),
  time: { column: "day", grain: "day", zone: "UTC" },
  dimensions: DIMENSIONS,
  derived: [{ column: "region", hosts: ["city"] }],
  distinct: [{ column: "user", dictionary: null, scope: "global" }],
  measures: ["amount", "ratio"],
  lookups: [],
  groups: [],
  cuboids: [],
};
const withType = (name, type) => ({
  ...schema,
  columns: schema.columns.map((c) => (c.name === name ? { name, type } : c)),
});

function pieceOf(rows) {
  const coded = (names, packValues = (values, name) => pack(values, { kind: TYPES[name] })) =>
    new Map(
      names.map((name) => {
        const values = [...new Set(rows.map((row) => row[name] ?? null))].filter((value) => value !== null);
        const codes = new Map(values.map((value, i) => [value, i + 1]));
        return [
          name,
          { codes: Uint32Array.from(rows, (row) => codes.get(row[name]) ?? 0), values: packValues(values, name) },
        ];
      }),
    );
  return {
    rows: rows.length,
    dimensions: coded([...DIMENSIONS, "region"]),
    ids: coded(["user"], (values) => Uint32Array.from(values)),
    measures: coded(schema.measures),
    details: new Map(),
  };
}

function randomRows(random, count, firstDay, users, lookupVersion) {
  const orNull = (value) => (random.chance(0.05) ? null : value);
  return Array.from({ length: count }, () => {
    const city = orNull(random.pick(["Oslo", "", "北京", "Lima", "😀"]));
    return {
      day: firstDay === 0 ? orNull(random.below(4)) : firstDay + random.below(4),
      city,
      size: orNull(random.below(random.pick([3, 200])) - 2),
      item: random.below(random.pick([2, 3000])),
      region: city && `r${(city.length + lookupVersion) % 3}`,
      user: orNull(random.below(users)),
      amount: orNull(random.pick([random.below(100) - 50, 9_000_000_000_000_000_000n, -9_000_000_000_000_000_001n])),
      ratio: orNull((random.below(200) - 100) / 8),
    };
  });
}

/** What each expression should give, worked out apart from the engine. */
const oracles = new Map();
async function expression(sql, compute) {
  const bound = await bindRowExpression(sql, schema.columns);
  oracles.set(bound, compute);
  return bound;
}
const plain = (name) => ({ kind: "column", name, type: { kind: TYPES[name] } });
const resultOf = (row, bound) => (bound.kind === "column" ? row[bound.name] : oracles.get(bound)(row));

const DAY = "(day - date '1970-01-01')";
const FILTERS = await Promise.all(
  [0, 1, 2, 4, 5, 7, 10, 11].flatMap((bound) => [
    expression(`${DAY} >= ${bound}`, ({ day }) => day !== null && day >= bound),
    expression(`${DAY} = ${bound}`, ({ day }) => day === bound),
    expression("city is distinct from 'Lima'", ({ city }) => city !== "Lima"),
    expression("region = 'r1'", ({ region }) => region === "r1"),
    expression(`size % 3 = ${bound % 3}`, ({ size }) => size !== null && size % 3 === bound % 3),
    expression(`item % 7 < ${bound}`, ({ item }) => item % 7 < bound),
    expression("size = 0 or city = ''", ({ size, city }) => size === 0 || city === ""),
  ]),
);
const KEYS = [
  ...[...DIMENSIONS, "region"].map(plain),
  await expression(`${DAY} / 6`, ({ day }) => (day === null ? null : Math.floor(day / 6))),
  await expression(`abs((size + ${DAY}) % 3)`, ({ size, day }) =>
    size === null || day === null ? null : Math.abs((size + day) % 3),
  ),
];

function randomRequest(random) {
  const some = (most, make) => Array.from({ length: random.below(most + 1) }, make);
  const filter = () => random.pick(FILTERS);
  const key = () => random.pick(KEYS);
  const aggregate = () => ({
    ...random.pick([
      { kind: "rows" },
      { kind: random.pick(["count", "sum", "min", "max"]), column: random.pick(schema.measures) },
      { kind: "distinct", column: "user" },
      { kind: random.pick(["distinct", "ids", "nullId"]), column: "user" },
    ]),
    filters: random.chance(0.3) ? some(2, filter) : [],
  });
  return { filters: some(2, filter), keys: some(3, key), aggregates: some(3, aggregate) };
}

function expectedAggregate(all, { kind, column, filters }) {
  const rows = all.filter((row) => filters.every((filter) => resultOf(row, filter)));
  const values = rows.map((row) => row[column]).filter((value) => value !== null);
  const ascending = () => values.toSorted((a, b) => (a < b ? -1 : Number(a > b)));
  const fold = (combine) => (values.length ? values.reduce(combine) : null);
  return {
    rows: () => rows.length,
    count: () => values.length,
    sum: () => fold(column === "ratio" ? (a, b) => a + b : (a, b) => toWhole(BigInt(a) + BigInt(b))),
    min: () => ascending().at(0) ?? null,
    max: () => ascending().at(-1) ?? null,
    distinct: () => new Set(values).size,
    ids: () => [...new Set(ascending())],
    nullId: () => values.length < rows.length,
  }[kind]();
}

const line = (values) => JSON.stringify(values, (_, value) => (typeof value === "bigint" ? `${value}n` : value));

async function expectSameAsRows(reader, rows, request) {
  const groups = new Map(request.keys.length ? [] : [["[]", []]]);
  for (const row of rows.filter((row) => request.filters.every((filter) => resultOf(row, filter)))) {
    const key = line(request.keys.map((key) => resultOf(row, key)));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  const expected = Array.from(
    groups,
    ([key, members]) => key + line(request.aggregates.map((a) => expectedAggregate(members, a))),
  );
  const actual = groupsOf(await reader.aggregate(request)).map(
    (values) => line(values.slice(0, request.keys.length)) + line(values.slice(request.keys.length)),
  );
  expect(actual.sort().join("\n")).toBe(expected.sort().join("\n"));
}

test.each([1, 2, 3, 4, 5, 6, 7, 8])(
  "any cuboids, merges and memory budget give the rows' own answers (seed %i)",
  async (seed) => {
    const random = seeded(seed);
    const store = memoryStore();
    const cuboids = () => Array.from({ length: random.below(6) }, () => DIMENSIONS.filter(() => random.chance(0.4)));
    const choices = () => cuboids().map((dimensions) => ({ dimensions, distinct: random.chance(0.3) ? [] : ["user"] }));
    const loads = [0, 4, 6, 10].map((day, i) =>
      randomRows(
        random,
        random.pick([1, 40, 2500, seed > 5 ? 9000 : 300]),
        day,
        random.pick([30, 2000, 300_000]),
        seed % 2 ? i : 0,
      ),
    );
    const written = seed % 3 ? schema : { ...schema, rows: false };
    const segments = await Promise.all(
      loads.map((rows) => writeSegment(store, written, [rows.slice(0, 20), rows.slice(20)].map(pieceOf), choices())),
    );
    expect(segments.map(({ rows }) => rows)).toEqual(loads.map(({ length }) => length));
    const keepDay = (day) => day !== 7 && day !== null;
    const merged = await rewriteSegments(store, schema, segments, { cuboids: cuboids(), keepDay });
    await verifySegment(store, merged);
    const all = loads.flat();
    const withoutRows = (segment) => rewriteSegments(store, { ...schema, rows: false }, [segment]);
    const mixed = await Promise.all(segments.map((segment, i) => (i % 2 ? segment : withoutRows(segment))));
    const readers = [
      [new CubeReader(store, schema, mixed, new CubeCache(new MemoryPool(2 ** 30))), all],
      [new CubeReader(store, schema, segments, new CubeCache(new MemoryPool(2 ** 30))), all],
      [new CubeReader(store, schema, segments, new CubeCache(new MemoryPool(1))), all],
      [
        new CubeReader(
          store,
          schema,
          segments,
          Object.assign(new CubeCache(new MemoryPool(1)), { carriedBytes: all.length }),
        ),
        all,
      ],
      [
        new CubeReader(store, schema, [merged], new CubeCache(new MemoryPool(2 ** 30))),
        all.filter(({ day }) => keepDay(day)),
      ],
    ];
    for (let round = 0; round < 25; round++) {
      const request = randomRequest(random);
      await Promise.all(readers.map(([reader, rows]) => expectSameAsRows(reader, rows, request)));
    }
  },
);

const usersBy = (...keys) => ({ filters: [], keys, aggregates: [{ kind: "distinct", column: "user", filters: [] }] });

test("daily counts come from stored sizes in one small read a segment, whatever the budget", async () => {
  const store = countingStore(memoryStore());
  const loads = [4, 8, 12].map((day) => randomRows(seeded(day), 3000, day, 2000, 0));
  const segments = await Promise.all(
    loads.map((rows) => writeSegment(store, schema, [pieceOf(rows)], [{ dimensions: ["day"] }])),
  );
  for (const budget of [1, 2 ** 30]) {
    store.requests.length = 0;
    const { report } = await new CubeReader(store, schema, segments, new CubeCache(new MemoryPool(budget))).aggregate(
      usersBy(plain("day")),
    );
    expect(report).toMatchObject({ storedCounts: true, cells: 12, ids: 0 });
    expect(store.requests.map(({ bytes }) => bytes)).toEqual([8, 8, 8]);
  }
});

test("groups whose sets outgrow their memory are counted in passes", async () => {
  const store = countingStore(memoryStore());
  const loads = [4, 8, 12].map((day) => randomRows(seeded(day), 3000, day, 2000, 0));
  const segments = await Promise.all(loads.map((rows) => writeSegment(store, schema, [pieceOf(rows)], [])));
  const requests = [];
  for (const carriedBytes of [2 ** 30, 2000]) {
    store.requests.length = 0;
    const reader = new CubeReader(
      store,
      schema,
      segments,
      Object.assign(new CubeCache(new MemoryPool(1)), { carriedBytes }),
    );
    await expectSameAsRows(reader, loads.flat(), usersBy(plain(schema.dimensions[1])));
    requests.push(store.requests.length);
  }
  expect(requests[1]).toBeGreaterThan(requests[0]);
});

test("the least and the greatest id count, without touching the space between them", async () => {
  const store = memoryStore();
  const rows = [0, 4294967295, 4294967295, 7].map((user, day) => ({ day, user }));
  const reader = new CubeReader(
    store,
    schema,
    [await writeSegment(store, schema, [pieceOf(rows)], [{ dimensions: [] }])],
    new CubeCache(new MemoryPool(2 ** 30)),
  );
  expect(groupsOf(await reader.aggregate(usersBy()))).toEqual([[3]]);
});

test("measures that were stored before their type widened are read at today's type", async () => {
  const store = memoryStore();
  const segment = await writeSegment(
    store,
    schema,
    [pieceOf([-3, 10, null].map((amount, day) => ({ day, amount })))],
    [],
  );
  const request = {
    filters: [],
    keys: [],
    aggregates: ["sum", "min", "max"].map((kind) => ({ kind, column: "amount" })),
  };
  const cache = new CubeCache(new MemoryPool(2 ** 30));
  const read = async (type) =>
    groupsOf(await new CubeReader(store, withType("amount", type), [segment], cache).aggregate(request))[0];
  expect(await read({ kind: "decimal", precision: 9, scale: 2 })).toEqual([700, -300, 1000]);
  expect(await read({ kind: "double" })).toEqual([7, -3, 10]);
});

test("a filter on a dimension of very many values takes one segment's at a time, and an abort stops it", async () => {
  const store = memoryStore();
  const load = (day) => Array.from({ length: 140_000 }, (_, i) => ({ day, item: day * 1e6 + i, user: i % 1000 }));
  const segments = await Promise.all([1, 2].map((day) => writeSegment(store, schema, [pieceOf(load(day))], [])));
  const reader = new CubeReader(store, schema, segments, new CubeCache(new MemoryPool(2 ** 30)));
  const request = { ...usersBy(), filters: [await expression("item % 100 = 7 and item > 1139000")] };
  expect(groupsOf(await reader.aggregate(request))).toEqual([[10]]);
  await expect(reader.aggregate(request, new Checkpoint(AbortSignal.abort()))).rejects.toMatchObject({
    code: "ABORTED",
  });
});
