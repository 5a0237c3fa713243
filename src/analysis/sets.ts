// Most analyses start from a query for sets of ids, and go on with bitmap algebra.
import type { Bitmap } from "../bitmap/bitmap.ts";
import type { QueryResult } from "../sql/index.ts";
import type { ResultValue } from "../values/present.ts";
import { type Condition, conjunction, type Inquiry, type Term } from "./inquiry.ts";
import { type KeyedSets, sameKey } from "./member-ids.ts";
import { invalid } from "./options.ts";

export interface SetRequest {
  /** Splits each group's rows by this unit of time. */
  unit?: string;
  /** Whether rows with no time make a last slice. By default a request with a unit leaves them out. */
  undated?: boolean;
  /** Whether rows before `from` are read too. */
  history?: boolean;
  /** Whether all rows make one group, whatever the breakdown. */
  whole?: boolean;
  /** One set of ids for each entry: those with a row that meets all its conditions. */
  sets: Condition[][];
}

/** A stretch of time. `start` is a timestamp's text, and empty where there is no time. */
export interface TimeSlice {
  start: string;
  sets: Bitmap[];
}

/** One value of the breakdown, with its slices in order of time. */
export interface Group<Part = TimeSlice> {
  key: ResultValue[];
  slices: Part[];
}

export interface Breakdown<Part = TimeSlice> {
  columns: QueryResult["columns"];
  groups: Group<Part>[];
}

/** Groups ordered rows whose keys are the values of `by`, and perhaps a time after them. */
export function toBreakdown<Row extends { key: ResultValue[] }>(
  by: Term[],
  { keyTypes, rows }: Pick<KeyedSets, "keyTypes"> & { rows: Row[] },
): Breakdown<Row & { start: string }> {
  const names = by.map(({ name }) => name);
  const list = names.find((_, i) => keyTypes[i].endsWith("[]"));
  if (list) throw invalid(`by is ${JSON.stringify(list)}, an array. Give its elements one by one.`);
  const groups: Group<Row & { start: string }>[] = [];
  for (const row of rows) {
    const key = row.key.slice(0, names.length);
    if (groups.length === 0 || !sameKey(key, groups[groups.length - 1].key)) groups.push({ key, slices: [] });
    groups[groups.length - 1].slices.push({ ...row, start: (row.key[names.length] as string | null) ?? "" });
  }
  return { columns: names.map((name, i) => ({ name, type: keyTypes[i] })), groups };
}

export async function readSets(inquiry: Inquiry, request: SetRequest): Promise<Breakdown> {
  const { unit, undated, history, whole } = request;
  const by = whole ? [] : inquiry.by;
  const keys = by.map(({ sql }) => sql);
  if (unit) keys.push(`date_trunc('${unit}', ${inquiry.time.sql})`);
  const rows = inquiry.rows([unit && !undated ? `${inquiry.time.sql} is not null` : undefined], history);
  const sets = await inquiry.ids.readSets({
    keys,
    member: inquiry.counted.sql,
    filters: request.sets.map(conjunction),
    run: (outputs, aggregates) => inquiry.grouped(outputs, aggregates, rows),
  });
  return toBreakdown(by, sets);
}
