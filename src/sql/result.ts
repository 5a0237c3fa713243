import { Checkpoint } from "../runtime/checkpoint.ts";
import { present, type ResultValue } from "../values/present.ts";
import { typeName } from "../values/type-names.ts";
import type { Value } from "../values/types.ts";
import type { TypedName } from "./catalog/catalog.ts";

/** A row of a result, keyed by the columns' names. */
export type ResultRow = Record<string, ResultValue>;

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

export function presentColumns(columns: TypedName[]): QueryResult["columns"] {
  return uniqueNames(columns.map(({ name }) => name)).map((name, i) => ({ name, type: typeName(columns[i].type) }));
}

/** Rows are made so many at a time, with a turn for other work between. */
const ROWS_AT_ONCE = 8192;

/** The rows of some batches, each with a list for each column. A column's numbers all look alike. */
export async function resultOf<Row>(
  typed: TypedName[],
  batches: Value[][][],
  signal?: AbortSignal,
): Promise<QueryResult<Row>> {
  const checkpoint = new Checkpoint(signal);
  const columns = presentColumns(typed);
  const names = columns.map(({ name }) => name);
  const presented: ResultValue[][][] = batches.map(() => []);
  for (const [i, { type }] of typed.entries()) {
    const isPlain = (values: ResultValue[]): boolean =>
      values.every((value) => value === null || typeof value === "number");
    let pieces: ResultValue[][] = [];
    for (const batch of batches) {
      pieces.push(present({ type, values: batch[i] }));
      if (checkpoint.due) await checkpoint.pause();
    }
    const mayDiffer =
      type.kind === "array" ||
      ((type.kind === "integer" || type.kind === "decimal") && pieces.length > 1 && !pieces.every(isPlain));
    if (mayDiffer && pieces.length > 1) {
      const all = present({ type, values: batches.flatMap((batch) => batch[i]) });
      let end = 0;
      pieces = pieces.map(({ length }) => {
        end += length;
        return all.slice(end - length, end);
      });
    }
    for (const [at, piece] of pieces.entries()) presented[at].push(piece);
  }
  // A copy owns even a name such as `__proto__` from the start, but takes three times as long as an empty object.
  const hidesInherited = names.some((name) => name in {});
  const blank: ResultRow = Object.fromEntries(names.map((name) => [name, null]));
  const rows: ResultRow[] = [];
  for (const values of presented) {
    for (let row = 0; row < values[0].length; row++) {
      const copy: ResultRow = hidesInherited ? { ...blank } : {};
      for (let i = 0; i < names.length; i++) copy[names[i]] = values[i][row];
      if (rows.push(copy) % ROWS_AT_ONCE === 0 && checkpoint.due) await checkpoint.pause();
    }
  }
  return { columns, rows: rows as Row[] };
}
