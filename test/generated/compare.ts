// Runs seeded queries on a seeded table through the public API and through DuckDB, and compares the answers.
import { DuckDBInstance } from "@duckdb/node-api";
import { open, querySource } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { seeded } from "../support/random.ts";
import { forDuckDb, forTriecube, literal } from "./dialects.ts";
import { queries } from "./queries.ts";
import { LOOKUP_TYPES, makeTable } from "./tables.ts";

/** One query in so many is also asked of a file. */
const FILE_SHARE = 10;
/** A file has no lookup, named computed column or shared dictionary, and what is computed for it must fit 64 bits. */
const NEEDS_MODEL = /cities|revenue|bitmap_agg\(payer|code|\d{16}/;
const PLAIN_DIGITS = new Intl.NumberFormat("en-US", { useGrouping: false, maximumSignificantDigits: 21 });
const TOLERANCE = 1e-9;
/** Wider types, so that DuckDB seldom overflows where triecube is exact. */
const WIDER = { code: "decimal(19,0)", bytes: "hugeint", amount: "decimal(24,2)", price: "decimal(20,2)" };
const DUCKDB_TYPES = { integer: "bigint", uint32: "bigint" };

/** Each table is asked in one of these ways, by its seed. The tiny budget makes every operator spill. */
const SETTINGS = [{ rows: false }, { rows: true }, { rows: true, memory: 4096 }, { rows: true }];

async function openCube({ model, loads, merge }, { rows: keepsRows, memory }) {
  const store = memoryStore();
  const db = await open(store);
  for (const rows of loads) await db.build(rows, { model: { ...model, rows: keepsRows }, append: true });
  if (merge) await db.merge();
  return memory ? open(store, { memory }) : db;
}

/** Answers from the rows as a CSV file, with the types and the model inferred. */
function openFile({ rows }) {
  const field = (value) => (typeof value === "string" && !/^[\w.:-]+$/.test(value) ? `"${value}"` : (value ?? ""));
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((values) => `${values.map(field)}\n`);
  const file = new Blob(lines);
  return { query: (sql) => querySource(file, sql) };
}

async function openOracle({ rows, types, cities, model }) {
  const instance = await DuckDBInstance.create(":memory:", { threads: "1" });
  const connection = await instance.connect();
  const create = (name, columns, values) => `
    create table ${name} (${Object.entries(columns).map(([column, type]) => `"${column}" ${WIDER[column] ?? DUCKDB_TYPES[type] ?? type}`)});
    insert into ${name} values ${values.map((row) => `(${Object.values(row).map(literal)})`)};`;
  await connection.run(`
    set integer_division = true;
    set default_null_order = 'nulls_last_on_asc_first_on_desc';
    create macro without(a, b) as list_filter(a, lambda x: not list_contains(b, x));
    ${create("raw", types, rows)}
    ${create("cities", LOOKUP_TYPES, cities)}
    create table events as select *, ${model.computed.revenue} as revenue from raw;`);
  return { instance, connection };
}

const isNumeric = (type) => /^(decimal|u?(tiny|small|big|huge)?int|double|float)[^[]*$/i.test(type);
const isDouble = (type) => /^(double|float)$/i.test(type);

/** Exact numbers become their digits, and lists are sorted. */
function canonical(value, numeric, loose) {
  if (value === null) return null;
  if (Array.isArray(value)) return value.map(String).sort();
  if (loose) return Number(value);
  if (!numeric) return value;
  const text = typeof value === "number" ? PLAIN_DIGITS.format(value) : String(value);
  return text
    .replace(/(\.\d*?)0+$/, "$1")
    .replace(/\.$/, "")
    .replace(/^(-?)\./, (_, sign) => `${sign}0.`);
}

const close = (a, b) => Math.abs(a - b) <= TOLERANCE * Math.max(Math.abs(a), Math.abs(b), 1);

/** Says how two results differ, if they do. */
function difference(ours, theirs, ordered) {
  const theirTypes = theirs.columnTypes().map(String);
  if (theirTypes.length !== ours.columns.length)
    return `${ours.columns.length} columns, and DuckDB has ${theirTypes.length}`;
  const loose = ours.columns.map(({ type }, i) => isDouble(type) || isDouble(theirTypes[i]));
  const [left, right] = [ours.rows.map((row) => ours.columns.map(({ name }) => row[name])), theirs.getRowsJson()].map(
    (rows) => {
      const split = rows.map((row) => {
        const values = row.map((value, i) => canonical(value, isNumeric(theirTypes[i]), loose[i]));
        const exact = JSON.stringify(values.map((value, i) => (loose[i] ? value === null : value)));
        return { values, exact, doubles: values.filter((_, i) => loose[i]) };
      });
      const byDoubles = (a, b) =>
        a.doubles.map((x, i) => (close(x, b.doubles[i]) ? 0 : x - b.doubles[i])).find(Boolean) ?? 0;
      return ordered
        ? split
        : split.sort((a, b) => (a.exact === b.exact ? byDoubles(a, b) : a.exact < b.exact ? -1 : 1));
    },
  );
  if (left.length !== right.length) return `${left.length} rows, and DuckDB has ${right.length}`;
  const at = left.findIndex(
    (row, i) => row.exact !== right[i].exact || !row.doubles.every((x, j) => close(x, right[i].doubles[j])),
  );
  return at < 0
    ? undefined
    : `row ${at} is ${JSON.stringify(left[at].values)}, and DuckDB has ${JSON.stringify(right[at].values)}`;
}

/** Compares `count` queries. One that DuckDB itself cannot run, as when it overflows, is put aside and not counted. */
export async function compareOnTable(seed, count) {
  const random = seeded(seed);
  const table = makeTable(random);
  const settings = SETTINGS[seed % SETTINGS.length];
  const nextQuery = queries(random, table, settings.rows);
  const [db, { instance, connection }] = await Promise.all([openCube(table, settings), openOracle(table)]);
  const file = openFile(table);
  const failures = [];
  const putAside = [];
  for (let compared = 0; compared < count; ) {
    const { sql, ordered } = nextQuery();
    const expected = await connection.runAndReadAll(forDuckDb(sql)).catch((error) => {
      if (putAside.push({ sql: forDuckDb(sql), problem: error.message }) > count) throw error;
    });
    if (!expected) continue;
    compared++;
    const ours = forTriecube(sql);
    // A few rows may not show a column's type, and in a file an empty id is no user.
    const alsoOnFile =
      compared % FILE_SHARE === 0 && table.rows.length > 3 && !NEEDS_MODEL.test(ours) && !table.users.includes("");
    // Rows that are asked for again come from indexes.
    const sources = { first: db, ...(settings.rows && { again: db }), ...(alsoOnFile && { "on the file": file }) };
    for (const [name, source] of Object.entries(sources)) {
      const problem = await source.query(ours).then((result) => difference(result, expected, ordered), String);
      if (problem) failures.push({ seed, sql: ours, problem: `${name}: ${problem}` });
    }
  }
  connection.closeSync();
  instance.closeSync();
  return { failures, putAside };
}
