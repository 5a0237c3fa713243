import { present, type ResultValue } from "../values/present.ts";
import { typeName } from "../values/type-names.ts";
import type { Value } from "../values/types.ts";
import type { Output } from "./sources/source.ts";

/** The answer to a query. */
export interface QueryResult {
  /** Names are unique: a second `count` is `count_1`. */
  columns: { name: string; type: string }[];
  /** Each is keyed by the columns' names. */
  rows: Record<string, ResultValue>[];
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

export function resultOf(outputs: Output[], values: Value[][], length: number): QueryResult {
  const names = uniqueNames(outputs.map(({ name }) => name));
  const types = outputs.map(({ expression }) => expression.type);
  const columns = types.map((type, i) => present({ type, values: values[i] }));
  return {
    columns: names.map((name, i) => ({ name, type: typeName(types[i]) })),
    rows: rowsOf(names, columns, length),
  };
}
