// Every analysis starts from one SQL query for sets of ids, and goes on with bitmap algebra.
import { Bitmap } from "../bitmap/bitmap.ts";
import type { CubeSchema, TimeColumn } from "../cube/model/schema.ts";
import type { CubeTable } from "../cube/scan/request.ts";
import { TriecubeError } from "../errors.ts";
import { parseExpression } from "../expression/row-expression.ts";
import { type Catalog, type QueryResult, runQuery } from "../sql/index.ts";
import { foldName, suggestion } from "../values/names.ts";
import type { ResultValue } from "../values/present.ts";
import { type AnalysisOptions, invalid } from "./options.ts";

/** The cube to analyse, among those that its conditions' subqueries may read. */
export interface Subject {
  table: CubeTable;
  catalog: Catalog;
}

type Condition = string | undefined;

export interface SetRequest {
  /** Splits each group's rows by this unit of time, and leaves out those with no time. */
  unit?: string;
  /** Whether rows before `from` are read too. */
  history?: boolean;
  /** One set of ids for each entry: those with a row that meets all its conditions. */
  sets: Condition[][];
}

/** The rows of one value of the breakdown. */
export interface Group {
  key: ResultValue[];
  /** In order of time. `start` is a timestamp's text, and empty if the request has no unit. */
  slices: { start: string; sets: Bitmap[] }[];
}

export interface Breakdown {
  /** The distinct column that the ids belong to. */
  column: string;
  columns: QueryResult["columns"];
  groups: Group[];
}

export const NOBODY: Bitmap = Bitmap.from([]);

const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** On lines of its own, so that an error shows just that text, and a comment in it ends. */
const bracketed = (sql: string): string => `(\n${sql}\n)`;

function conjunction(conditions: Condition[]): string {
  return conditions.flatMap((sql) => (sql === undefined ? [] : bracketed(sql))).join(" and ");
}

export function timeColumn({ name, time }: CubeSchema): TimeColumn {
  if (time) return time;
  const message = `The cube ${JSON.stringify(name)} has no time column, which this takes. Name one in its model.`;
  throw new TriecubeError("UNANSWERABLE", message);
}

/** The condition that a row's day compares so with `day`, if one is given. */
export function dayIs(schema: CubeSchema, operator: string, day: string | undefined): Condition {
  return day && `${identifier(timeColumn(schema).column)}::date ${operator} '${day}'`;
}

function countedColumn(schema: CubeSchema, wanted: string | undefined): string {
  const names = schema.distinct.map(({ column }) => column);
  if (names.length === 0) {
    const message = `The cube ${JSON.stringify(schema.name)} has no distinct column to count. Name one in its model.`;
    throw new TriecubeError("UNANSWERABLE", message);
  }
  const matches = names.filter((name) =>
    wanted === undefined ? names.length === 1 || /user/i.test(name) : foldName(name) === foldName(wanted),
  );
  if (matches.length === 1) return matches[0];
  const choice = ` Give one of ${names.join(", ")} as column (--column).`;
  if (wanted === undefined) throw invalid(`The cube has several distinct columns.${choice}`);
  throw invalid(`${JSON.stringify(wanted)} is not a distinct column.${suggestion(wanted, names) || choice}`);
}

export async function readSets(subject: Subject, options: AnalysisOptions, request: SetRequest): Promise<Breakdown> {
  const { schema } = subject.table;
  const column = countedColumn(schema, options.column);
  const breakdown = [options.by ?? []].flat().map((text) => {
    const name = schema.columns.find((each) => foldName(each.name) === foldName(text))?.name;
    return name === undefined ? { name: text, sql: text } : { name, sql: identifier(name) };
  });
  // Each piece must be a whole expression, so that none can reach into the statement around it.
  for (const sql of [options.where, ...breakdown.map((by) => by.sql), ...request.sets.flat()]) {
    if (sql !== undefined) await parseExpression(sql);
  }

  const time = request.unit && identifier(timeColumn(schema).column);
  const keys = breakdown.map(({ sql }) => bracketed(sql));
  if (time) keys.push(`date_trunc('${request.unit}', ${time})`);
  const aggregates = request.sets
    .map(conjunction)
    .map((filter) => `bitmap_agg(${identifier(column)})${filter && ` filter (where ${filter})`}`);
  const where = conjunction([
    options.where,
    request.history ? undefined : dayIs(schema, ">=", options.from),
    dayIs(schema, "<=", options.to),
    time && `${time} is not null`,
  ]);
  const ordinals = keys.map((_, i) => i + 1).join(", ");
  const statement = [
    `select ${[...keys, ...aggregates].map((sql, i) => `${sql} as "#${i}"`).join(",\n")}`,
    `from ${identifier(schema.name)}`,
    where && `where ${where}`,
    ordinals && `group by ${ordinals} order by ${ordinals}`,
  ];
  const { columns, rows } = await runQuery(subject.catalog, statement.join("\n"), options.params);

  const list = breakdown.find((_, i) => columns[i].type.endsWith("[]"));
  if (list) throw invalid(`by is ${JSON.stringify(list.name)}, an array. Give its elements one by one.`);

  const groups: Group[] = [];
  for (const row of rows) {
    const values = Object.values(row);
    const key = values.slice(0, breakdown.length);
    const latest = groups.at(-1)?.key;
    if (!latest || key.some((value, i) => !Object.is(value, latest[i]))) groups.push({ key, slices: [] });
    const sets = values.slice(keys.length).map((set) => (set as Bitmap | null) ?? NOBODY);
    groups[groups.length - 1].slices.push({ start: time ? (values[breakdown.length] as string) : "", sets });
  }
  return { column, columns: breakdown.map(({ name }, i) => ({ name, type: columns[i].type })), groups };
}
