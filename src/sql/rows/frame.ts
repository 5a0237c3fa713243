import { TriecubeError } from "../../errors.ts";
import type { Value } from "../../values/types.ts";

/** Rows in memory. Each column holds the values of one expression, under its `keyOf`. Arrays never change. */
export interface Frame {
  length: number;
  columns: Map<string, Value[]>;
}

/** Planned work, which reads nothing until it is called. */
export type Step = () => Promise<Frame>;

/** What a SELECT with no FROM reads. */
export const ONE_ROW: Frame = { length: 1, columns: new Map() };

/** Stands for the missing side of an outer join in a list of row numbers. */
export const NO_ROW = -1;

/** Just under the most entries that a `Map` takes. */
const MAX_ROWS = 16_000_000;

/** Refuses to spell out more rows than fit in memory. */
export function checkRowCount(rows: number): void {
  if (rows <= MAX_ROWS) return;
  throw new TriecubeError(
    "LIMIT",
    `The query would hold more than ${MAX_ROWS.toLocaleString("en")} rows in memory. Filter or group them first, or test ids with IN (SELECT ...) in place of a join.`,
  );
}

export function repeated(value: Value, length: number): Value[] {
  return new Array<Value>(length).fill(value);
}

export function rowNumbers(length: number): number[] {
  const rows = new Array<number>(length);
  for (let row = 0; row < length; row++) rows[row] = row;
  return rows;
}

export function pick(values: Value[], rows: readonly number[]): Value[] {
  const picked = new Array<Value>(rows.length);
  for (let i = 0; i < rows.length; i++) picked[i] = rows[i] === NO_ROW ? null : values[rows[i]];
  return picked;
}

export function takeRows(frame: Frame, rows: readonly number[]): Frame {
  const columns = new Map<string, Value[]>();
  for (const [key, values] of frame.columns) columns.set(key, pick(values, rows));
  return { length: rows.length, columns };
}

/** The columns of two frames of one length. */
export function besideEachOther(left: Frame, right: Frame): Frame {
  return { length: left.length, columns: new Map([...left.columns, ...right.columns]) };
}

/** The rows of frames that have the same columns. */
export function stacked(frames: Frame[]): Frame {
  if (frames.length === 1) return frames[0];
  const length = frames.reduce((sum, frame) => sum + frame.length, 0);
  checkRowCount(length);
  const columns = new Map<string, Value[]>();
  for (const key of frames[0].columns.keys()) {
    columns.set(key, ([] as Value[]).concat(...frames.map((frame) => frame.columns.get(key) as Value[])));
  }
  return { length, columns };
}

/** Runs work on its first use only. */
export function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= work();
    return result;
  };
}
