// What the evaluator does with each encoding of a column. postgres.test.ts checks the values of functions.
import { describe, expect, test } from "vitest";
import { evaluate, withScratchArena } from "../../src/expression/evaluate/evaluate.ts";
import { bindRowExpression } from "../../src/expression/row-expression.ts";
import { canFail, INTEGER, TEXT } from "../../src/expression/tree.ts";
import { encodeStrings } from "../../src/kernel/utf8-column.ts";
import { CodeBook } from "../../src/vector/code-book.ts";
import { valuesOf, vectorOf } from "../../src/vector/convert.ts";
import { BatchTooLarge } from "../../src/vector/vector.ts";
import { seeded } from "../support/random.ts";
import { answers, failure } from "./evaluate.ts";

const COLUMNS = [
  { name: "id", type: INTEGER },
  { name: "n", type: INTEGER },
  { name: "word", type: TEXT },
  { name: "user_id", type: { kind: "text", id: true } },
];
const bind = (sql) => bindRowExpression(sql, COLUMNS);

/** `columns` has values, or `{ codes, book }`, or `{ codes, bound }` for ids. */
function run(expression, columns) {
  return withScratchArena((arena) => {
    const vectors = Object.entries(columns).map(([name, given]) => {
      const { type } = COLUMNS.find((column) => column.name === name);
      if (Array.isArray(given)) return [name, vectorOf(given, type, arena)];
      const data = arena.put(Uint32Array.from(given.codes));
      return [name, { ...given, kind: given.book ? "coded" : "id", type, length: given.codes.length, data }];
    });
    const result = evaluate(expression, { length: vectors[0][1].length, columns: new Map(vectors) }, arena);
    return { ...result, values: valuesOf(result, arena) };
  });
}

describe("ids", () => {
  const id = { codes: [0, 1, 2, 3, 10], bound: 10 };
  const values = [null, 0, 1, 2, 9];

  test.each(["=", "<>", "<", "<=", ">", ">="])("compare by %s as their values do", async (operator) => {
    for (const constant of [-2, -1, 0, 2, 9, 10, 2 ** 32 + 1]) {
      const expression = await bind(`id ${operator} ${constant}`);
      expect(run(expression, { id }).values).toEqual(run(expression, { id: values }).values);
    }
  });

  test("stay ids through CASE", async () => {
    const result = run(await bind("case when n > 0 then id end"), { id, n: [1, 1, 0, null, 1] });
    expect(result).toMatchObject({ kind: "id", values: [null, 0, null, null, 9] });
  });

  test("match in every spelling", async () => {
    const user_id = ["101", "101.0", "0101", null];
    for (const sql of ["user_id = 101", "user_id = '101.0'", "user_id in (101, 7)", "not user_id <> '101'"]) {
      expect(run(await bind(sql), { user_id }).values).toEqual([true, true, false, null]);
    }
  });
});

describe("a coded column", () => {
  test("keeps a quotient's digits for the arithmetic that follows", async () => {
    const n = { codes: [1, 2, 0, 1], book: new CodeBook(INTEGER, [1, 2]) };
    expect(run(await bind("floor(n / 49.0 * id)::int"), { n, id: [49, 49, 49, 98] }).values).toEqual([1, 2, null, 2]);
  });

  test("gives one book of results for all its batches", async () => {
    const [expression, book] = [await bind("coalesce(upper(word), '?')"), new CodeBook(TEXT, ["a", "b"])];
    const [first, second] = [[1, 0], [2]].map((codes) => run(expression, { word: { codes, book } }));
    expect([first.values, second.values]).toEqual([["A", "?"], ["B"]]);
    expect(first.book).toBe(second.book);
  });

  test("fails only on values that rows reach", async () => {
    const [expression, book] = [await bind("case when n > 0 then word::int end"), new CodeBook(TEXT, ["1", "x", "y"])];
    expect(run(expression, { word: { codes: [1, 2], book }, n: [1, 0] }).values).toEqual([1, null]);
    expect(() => run(expression, { word: { codes: [1, 2], book }, n: [1, 1] })).toThrow('"x" is not a valid integer');
  });

  test.each([
    "word like '%7'",
    "length(word) + n",
    "right(word, 2)",
    "word is null",
    "word > '/p/3' or null",
    "word ~ '7$'",
    "reverse(word)",
  ])("with a large book: %s", async (sql) => {
    const { below } = seeded(1);
    const words = Array.from({ length: 50_000 }, (_, i) => `/p/${i}`);
    const [expression, book] = [await bind(sql), new CodeBook(TEXT, encodeStrings(words))];
    for (const spread of [50, 2000, 50_000, 2000]) {
      const codes = Array.from({ length: 1000 }, () => below(spread));
      const [n, word] = [codes, codes.map((code) => words[code - 1] ?? null)];
      expect(run(expression, { word: { codes, book }, n }).values).toEqual(run(expression, { word, n }).values);
    }
  });
});

describe("large text", () => {
  test.each(["lpad(word, 1000000, 'x')", "repeat('x', 1000000) || word"])("%s asks for fewer rows", async (sql) => {
    const [expression, words] = [await bind(sql), Array.from({ length: 2000 }, (_, i) => `${i}`)];
    const coded = { codes: words.map((_, i) => i + 1), book: new CodeBook(TEXT, words) };
    for (const word of [words, coded]) expect(() => run(expression, { word })).toThrow(BatchTooLarge);
  });

  test("is evaluated in pieces", async () => {
    const words = Array.from({ length: 40 }, String);
    expect(await answers("length(lpad(w, 1000000, 'x'))", { w: ["text", words] })).toEqual(words.map(() => 1e6));
  });

  test("a regular expression does not backtrack", async () => {
    expect(await answers("w ~ '^(a+)+$'", { w: ["text", [`${"a".repeat(50_000)}!`]] })).toEqual([false]);
  });
});

test("integers go on past 64 bits, and come back", async () => {
  const n = ["integer", [2n ** 62n, 3, null, -(2n ** 63n)]];
  expect(await answers("n * 8 / 16", { n })).toEqual([2n ** 61n, 1n, null, -(2n ** 62n)]);
  expect(await answers("abs(n) > 9223372036854775807", { n })).toEqual([false, false, null, true]);
});

describe("text that is compared with a date", () => {
  test("counts as the date that it spells", async () => {
    const day = ["text", ["2026-1-9", "20260110", "2026/02/01", "2026-01-10T08:00:00Z"]];
    expect(await answers("day < '2026-01-10 09:00'", { day })).toEqual([true, true, false, true]);
    expect(await answers("day in ('2026-01-09', '2026-01-10')", { day })).toEqual([true, true, false, false]);
  });

  test("is refused if the literal has its year last, unless it is only tested for equality", async () => {
    const day = ["text", ["01/02/2026"]];
    expect((await failure(answers("trim(day) > '12/31/2025'", { day }))).message).toContain("looks like a date");
    expect(await answers("day = '01/02/2026'", { day })).toEqual([true]);
  });

  test.each(["12/31/2025", "31.12.25 10:00", "31 Dec 2025", "Dec 31, 2025"])("is refused if it is %s", async (text) => {
    const { message } = await failure(answers("day >= '2026-01-01'", { day: ["text", [text]] }));
    expect(message).toContain(`"${text}" looks like a date`);
  });
});

test("an expression is plain data", async () => {
  const expression = await bind("case when word ~ '^a' then round(n / 3.0, 1) else 1 / 8.0 end");
  expect(run(structuredClone(expression), { word: ["a", "b"], n: [1, 1] }).values).toEqual([0.3, 0.125]);
});

test("canFail tells which expressions a filter must guard", async () => {
  const sqls = ["n * 2 > id", "word like 'a%'", "n::text", "1 / n", "word::int", "n::numeric(3, 1)"];
  expect(await Promise.all(sqls.map(async (sql) => canFail(await bind(sql))))).toEqual([
    false,
    false,
    false,
    true,
    true,
    true,
  ]);
});
