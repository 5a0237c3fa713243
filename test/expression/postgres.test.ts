// Generated expressions, beside real PostgreSQL. FIRST_SEED and EXPRESSIONS choose others.
import { PGlite } from "@electric-sql/pglite";
import { afterAll, expect, test } from "vitest";
import { castValues } from "../../src/expression/compile.ts";
import { evaluateValues, withScratchArena } from "../../src/expression/evaluate/evaluate.ts";
import { bindRowExpression } from "../../src/expression/row-expression.ts";
import { TEXT } from "../../src/expression/tree.ts";
import { formatValue } from "../../src/values/present.ts";
import { CodeBook } from "../../src/vector/code-book.ts";
import { vectorOf } from "../../src/vector/convert.ts";
import { generateExpression, generateTable } from "./generate.ts";

const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);
const EXPRESSIONS = Number(process.env.EXPRESSIONS ?? 600);
const ZONES = ["UTC", "Europe/Madrid", "America/New_York", "Australia/Lord_Howe"];

const postgres = new PGlite();
afterAll(() => postgres.close());

async function load(table, zone) {
  const columns = table.map(
    ({ name, postgres: type }) => `${name} ${type} ${type === "text" ? 'collate "pg_c_utf8"' : ""}`,
  );
  await postgres.exec(`set time zone '${zone}'; drop table if exists rows; create table rows (${columns}, n serial)`);
  const lists = table.map((column, i) => `$${i + 1}::text[]::${column.postgres}[]`);
  await postgres.query(
    `insert into rows select * from unnest(${lists})`,
    table.map(({ texts }) => texts),
  );
}

function coded(values, type, arena) {
  const book = [...new Set(values)].filter((value) => value !== null);
  const data = arena.put(Uint32Array.from(values, (value) => book.indexOf(value) + 1));
  return { kind: "coded", type, length: values.length, data, book: new CodeBook(type, book) };
}

/** An instant is compared by its seconds since 1970, since its clock reading may stand for two. */
async function theirs(sql, type) {
  const shown = type.kind === "timestamp" && !type.clock ? `extract(epoch from ${sql})` : sql;
  return (await postgres.query(`select (${shown})::text as x from rows order by n`)).rows.map(({ x }) => x);
}

function agrees(value, type, text) {
  if (value === null || text === null) return value === text;
  if (type.kind === "double")
    return Math.abs(value - Number(text)) <= 1e-13 * Math.abs(value) + (type.quotient ? 1e-13 : 0);
  const isInstant = type.kind === "timestamp" && !type.clock;
  const ours = formatValue(value, isInstant ? { kind: "decimal", scale: 6 } : type);
  // A column of decimals has one scale here, and one for each value there.
  const trim = (number) => (type.kind === "decimal" ? number.replace(/(\.\d*?)0+$/, "$1").replace(/\.$/, "") : number);
  return trim(ours) === trim(text);
}

test.each(ZONES)("generated expressions agree with PostgreSQL in %s", async (zone) => {
  const first = FIRST_SEED + ZONES.indexOf(zone) * EXPRESSIONS;
  const table = generateTable(first, zone);
  await load(table, zone);
  const values = table.map(({ texts, type }) => castValues(texts, TEXT, type));
  const problems = [];
  for (let seed = first; seed < first + EXPRESSIONS; seed++) {
    const sql = generateExpression(seed);
    try {
      const expression = await bindRowExpression(sql, table, { zone });
      const expected = await theirs(sql, expression.type);
      for (const encode of [vectorOf, coded]) {
        const ours = withScratchArena((arena) => {
          const columns = new Map(table.map(({ name, type }, i) => [name, encode(values[i], type, arena)]));
          return evaluateValues(expression, { length: expected.length, columns }, arena);
        });
        const row = ours.findIndex((value, i) => !agrees(value, expression.type, expected[i]));
        if (row < 0) continue;
        const inputs = table
          .filter(({ name }) => new RegExp(`\\b${name}\\b`).test(sql))
          .map(({ name, texts }) => `${name}=${texts[row]}`);
        throw new Error(
          `${ours[row] === null ? null : formatValue(ours[row], expression.type)} is not ${expected[row]} for ${inputs}`,
        );
      }
    } catch (error) {
      // PostgreSQL's integers and intervals overflow sooner.
      if (!error.severity || !/out of range/.test(error.message))
        problems.push(`${seed}: ${sql}: ${error.message.split("\n")[0]}`);
    }
  }
  expect(
    problems
      .sort((a, b) => a.length - b.length)
      .slice(0, 10)
      .join("\n"),
  ).toEqual("");
});
