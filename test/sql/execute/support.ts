// Random tables that reach the operators in every encoding, and the plain oracles' shared parts.
import { expect } from "vitest";
import { column } from "../../../src/expression/tree.ts";
import { MemoryPool } from "../../../src/runtime/memory-pool.ts";
import { execute } from "../../../src/sql/execute/execute.ts";
import { memoryStore } from "../../../src/store/memory-store.ts";
import { comparator } from "../../../src/values/compare.ts";
import { CodeBook } from "../../../src/vector/code-book.ts";
import { vectorOf } from "../../../src/vector/convert.ts";
import { seeded } from "../../support/random.ts";

const TEXTS = ["", "a", "a\0", "é", "😀", "\uffff", "abcdefg", "abcdefgh", "abcdefghi"];
const ENDS = [2n ** 63n - 1n, -(2n ** 63n), 2n ** 62n, -1, 0, 7];

/** Each column's type, and its value in row `i`. */
export const COLUMNS = {
  row: ["integer", (_, i) => i],
  id: ["integer", (r, _, n) => r.below(1 + (n >> 2))],
  day: ["date", (_, i) => 20_000 - (i >> 6)],
  small: ["integer", (r) => r.below(7) - 3],
  sparse: ["integer", (r) => r.below(300) * 1e10],
  ends: ["integer", (r) => r.pick(ENDS)],
  wide: ["integer", (r) => (r.below(200) ? r.below(50) : 2n ** 70n + BigInt(r.below(3)))],
  real: ["double", (r) => r.below(2000) / 4 - 100],
  odd: ["double", (r) => r.pick([Number.NaN, Infinity, -Infinity, 0, 1e-300, -2.5])],
  word: ["text", (r) => r.pick(TEXTS)],
  url: ["text", (r, _, n) => `https://example.com/page/${r.below(n)}`],
  flag: ["boolean", (r) => r.below(2) === 0],
  span: ["interval", (r) => ({ months: 0, days: r.below(5), microseconds: r.below(3) * 1000 })],
};

export const typeOf = (name) => ({ kind: COLUMNS[name.replace(/^r_/, "")][0] });
export const ref = (name) => column(name, typeOf(name));

export function randomRows(random, length, prefix = "") {
  return Array.from({ length }, (_, i) =>
    Object.fromEntries(
      Object.entries(COLUMNS).map(([name, [, make]]) => [
        prefix + name,
        name !== "row" && random.below(12) === 0 ? null : make(random, i, length),
      ]),
    ),
  );
}

export const table = (rows, names, seed = 0) => ({ kind: "table", rows, names: [...new Set(names)], seed });

function encoded(values, type, isId, random, arena) {
  const { length } = values;
  if (values.every((value) => value === values[0])) return { kind: "constant", type, length, value: values[0] };
  if (isId && random.below(4) > 0) {
    const codes = Uint32Array.from(values, (value) => (value === null ? 0 : value + 1));
    return { kind: "id", type, length, data: arena.put(codes), bound: Math.max(...codes) };
  }
  if (random.below(3) > 0) return vectorOf(values, type, arena);
  const book = [...new Set(values)].filter((value) => value !== null).reverse();
  const codeOf = new Map(book.map((value, i) => [value, i + 1]));
  const data = arena.put(Uint32Array.from(values, (value) => codeOf.get(value) ?? 0));
  return { kind: "coded", type, length, data, book: new CodeBook(type, book) };
}

function openTable({ rows, names, seed }, { workspace }) {
  return {
    columns: names.map((name) => ({ name, type: typeOf(name) })),
    async *batches() {
      const [random, arena] = [seeded(seed), workspace.arena()];
      for (let start = 0; start < rows.length; ) {
        arena.reset();
        const part = rows.slice(start, start + 1 + random.below(random.pick([3, rows.length / 3])));
        const vector = (name) =>
          encoded(
            part.map((row) => row[name]),
            typeOf(name),
            name.endsWith("id"),
            random,
            arena,
          );
        yield { length: part.length, columns: new Map(names.map((name) => [name, vector(name)])) };
        start += part.length;
      }
    },
  };
}

/** Ample memory; too little, with spill files; and too little, with passes. */
export const BUDGETS = {
  "in memory": () => ({ pool: new MemoryPool(2 ** 30) }),
  "with spill files": () => ({
    pool: new MemoryPool(2 ** 12),
    scratch: async () => ({ store: memoryStore(), folder: "spill", remove: async () => {} }),
  }),
  "in passes": () => ({ pool: new MemoryPool(2 ** 12) }),
};

export async function run(plan, options) {
  const rows = [];
  for await (const { length, columns } of execute(plan, { openSource: openTable, ...options })) {
    for (let i = 0; i < length; i++) rows.push(columns.map((values) => values[i]));
  }
  expect(options.pool.used).toBe(0);
  return rows;
}

export const text = (value) =>
  JSON.stringify(value, (_, part) => {
    if (typeof part === "bigint") return Number.isSafeInteger(Number(part)) ? String(Number(part)) : String(part);
    return typeof part === "number" ? String(Number.isInteger(part) ? part : Number(part.toPrecision(9))) : part;
  });

export function expectSameRows(found, expected, label) {
  expect(found.map(text).sort().join("\n"), label).toBe(expected.map(text).sort().join("\n"));
}

export function groupsOf(rows, names) {
  const groups = new Map();
  for (const row of rows) {
    const key = text(names.map((name) => row[name]));
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return [...groups.values()];
}

export const randomKey = (random, name) => ({
  expression: ref(name),
  descending: random.below(2) === 0,
  nullsFirst: random.below(2) === 0,
});

export const orderOf = (keys) => (a, b) => {
  for (const {
    expression: { name, type },
    descending,
    nullsFirst,
  } of keys) {
    const [x, y] = [a[name], b[name]];
    const order =
      x === null || y === null
        ? (Number(x === null) - Number(y === null)) * (nullsFirst ? -1 : 1)
        : comparator(type)(x, y) * (descending ? -1 : 1);
    if (order !== 0) return order;
  }
  return 0;
};

const sum = (values) => values.reduce((total, value) => total + BigInt(value), 0n);
const sorted = (values, name) => values.toSorted(comparator(typeOf(name)));
const orNull = (values, compute) => (values.length > 0 ? compute() : null);
const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;

/** For each aggregate: its function, the columns that it takes, its type, and its result over values that are not NULL. */
export const AGGREGATES = [
  [{ kind: "count" }, Object.keys(COLUMNS), "integer", (values) => values.length],
  [{ kind: "sum" }, ["id", "small", "ends", "wide"], "integer", (values) => orNull(values, () => sum(values))],
  [{ kind: "sum" }, ["real"], "double", (values) => orNull(values, () => values.reduce((a, b) => a + b))],
  [{ kind: "avg" }, ["small", "real", "sparse"], "double", (values) => orNull(values, () => mean(values))],
  [{ kind: "min" }, Object.keys(COLUMNS), undefined, (values, name) => sorted(values, name)[0] ?? null],
  [{ kind: "max" }, Object.keys(COLUMNS), undefined, (values, name) => sorted(values, name).at(-1) ?? null],
  [
    { kind: "variance", sample: false, root: false },
    ["real"],
    "double",
    (values) => orNull(values, () => mean(values.map((value) => value ** 2)) - mean(values) ** 2),
  ],
  [
    { kind: "percentile", fraction: 0.5, continuous: true, descending: false },
    ["real"],
    "double",
    (values, name) =>
      orNull(values, () => mean(sorted(values, name).slice((values.length - 1) >> 1, (values.length >> 1) + 1))),
  ],
  [
    { kind: "percentile", fraction: 0.25, continuous: false, descending: true },
    ["url", "id", "wide", "span"],
    undefined,
    (values, name) => sorted(values, name).reverse()[Math.ceil(values.length / 4) - 1] ?? null,
  ],
  [
    { kind: "mode", descending: false },
    ["word", "small"],
    undefined,
    (values, name) =>
      groupsOf(
        sorted(values, name).map((value) => ({ value })),
        ["value"],
      ).sort((a, b) => b.length - a.length)[0]?.[0].value ?? null,
  ],
];

/** A random aggregate call, with `of`, which gives its result over some rows. */
export function randomCall(random, name) {
  const [aggregate, takes, kind, compute] = random.pick(AGGREGATES);
  const argument = random.pick(takes);
  const [distinct, filter] = [random.below(3) === 0, random.below(3) === 0 ? ref("flag") : undefined];
  const of = (rows) => {
    const counted = rows.filter((row) => row[argument] !== null && (!filter || row.flag));
    const kept = distinct ? groupsOf(counted, [argument]).map(([row]) => row) : counted;
    return compute(
      kept.map((row) => row[argument]),
      argument,
    );
  };
  return {
    name,
    type: kind ? { kind } : typeOf(argument),
    function: aggregate,
    args: [ref(argument)],
    distinct,
    filter,
    of,
  };
}
