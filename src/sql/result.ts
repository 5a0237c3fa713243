import { present, type ResultValue } from "../values/present.ts";
import { typeName } from "../values/type-names.ts";
import type { DataType, Value } from "../values/types.ts";

/** A row of a result, keyed by the columns' names. */
export type ResultRow = Record<string, ResultValue>;

/** A column of a result or a table, with the type that the engine gives it. */
export interface TypedName {
  name: string;
  type: DataType;
}

/** The answer to a query. */
export interface QueryResult<Row = ResultRow> {
  /** Names are unique: a second `count` is `count_1`. */
  columns: { name: string; type: string }[];
  /** Each is keyed by the columns' names. */
  rows: Row[];
}

function uniqueNames(names: string[]): string[] {
  const taken = new Set(names);
  const repeats = new Map<string, number>();
  return names.map((name) => {
    let count = repeats.get(name) ?? 0;
    let unique = name;
    if (count > 0) while (taken.has(unique)) unique = `${name}_${count++}`;
    repeats.set(name, Math.max(1, count));
    taken.add(unique);
    return unique;
  });
}

function rowsOf(names: string[], columns: ResultValue[][], length: number): QueryResult["rows"] {
  // Copies of one object share its shape, and own every name from the start, even `__proto__`.
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  const rows = new Array<Record<string, ResultValue>>(length);
  for (let row = 0; row < length; row++) {
    const copy: Record<string, ResultValue> = { ...blank };
    for (let i = 0; i < names.length; i++) copy[names[i]] = columns[i][row];
    rows[row] = copy;
  }
  return rows;
}

export function presentColumns(columns: TypedName[]): QueryResult["columns"] {
  return uniqueNames(columns.map(({ name }) => name)).map((name, i) => ({ name, type: typeName(columns[i].type) }));
}

/** `values` has a list for each column, and there is at least one column. */
export function resultOf<Row>(typed: TypedName[], values: Value[][]): QueryResult<Row> {
  const columns = presentColumns(typed);
  const names = columns.map(({ name }) => name);
  const presented = typed.map(({ type }, i) => present({ type, values: values[i] }));
  return { columns, rows: rowsOf(names, presented, values[0].length) as Row[] };
}
