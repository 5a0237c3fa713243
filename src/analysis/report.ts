import { TriecubeError } from "../errors.ts";
import type { QueryResult } from "../sql/index.ts";
import type { ResultValue } from "../values/present.ts";
import type { Inquiry } from "./inquiry.ts";
import type { Breakdown } from "./sets.ts";

const MAX_ROWS = 5_000_000;

type Columns = QueryResult["columns"];

/** A row of an analysis: its own fields, after one for each column of the breakdown. */
export type ReportRow<Fields> = Fields & Record<string, ResultValue>;

/** The result of an analysis, in the shape of a query's. */
export interface Report<Fields> {
  columns: Columns;
  rows: ReportRow<Fields>[];
  /** The column or expression that was counted. */
  column: string;
  /** The statements that the figures come from. */
  sql: string;
}

/** Renames the columns of the breakdown whose names are taken. */
export function besideNames(breakdown: Columns, own: string[]): Columns {
  const taken = new Set(own);
  return breakdown.map(({ name, type }) => {
    let free = name;
    while (taken.has(free)) free = `by_${free}`;
    taken.add(free);
    return { name: free, type };
  });
}

/** The start of every row of a group. */
export function keyFields(columns: Columns, key: ResultValue[]): Record<string, ResultValue> {
  return Object.fromEntries(key.map((value, i) => [columns[i].name, value]));
}

/** Each group's rows behind its key. `types` names the fields in order. */
export function report<Fields extends object, Part>(
  { counted, statements }: Inquiry,
  breakdown: Breakdown<Part>,
  types: Record<string, string>,
  rowsOf: (slices: Part[]) => Fields[],
): Report<Fields> {
  const columns = besideNames(breakdown.columns, Object.keys(types));
  const rows = breakdown.groups.flatMap((group) => {
    const key = keyFields(columns, group.key);
    return columns.length === 0 ? rowsOf(group.slices) : rowsOf(group.slices).map((fields) => ({ ...key, ...fields }));
  });
  const own = Object.entries(types).map(([name, type]) => ({ name, type }));
  return {
    columns: [...columns, ...own],
    rows: rows as ReportRow<Fields>[],
    column: counted.name,
    sql: statements.join(";\n\n"),
  };
}

/** Refuses a result before any of it is computed. */
export function checkRowCount(rows: number, remedy: string): void {
  if (rows <= MAX_ROWS) return;
  throw new TriecubeError("LIMIT", `This would give ${rows} rows, and the limit is ${MAX_ROWS}. ${remedy}`);
}
