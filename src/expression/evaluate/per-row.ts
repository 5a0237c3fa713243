// Runs a function of JavaScript values on the rows of a batch.
import type { DataType, Value } from "../../values/types.ts";
import { vectorOf } from "../../vector/convert.ts";
import { BATCH_TEXT_BYTES, BatchTooLarge, constantVector, type Vector } from "../../vector/vector.ts";
import { type Compute, requireTextLength } from "../scalars/scalar.ts";
import { type Operand, rowValues } from "./operand.ts";
import type { Rows } from "./rows.ts";

/** About the bytes that a value holds beside itself. */
export function weightOf(value: Value): number {
  if (typeof value === "string") return value.length;
  return Array.isArray(value) ? value.reduce((total: number, item) => total + 8 + weightOf(item), 0) : 0;
}

/** Unless it `takesNull`, the function is not called for a row that has one, and gives NULL there. */
export function perRow(args: Operand[], rows: Rows, type: DataType, scalar: Compute, takesNull = false): Vector {
  const compute = scalar as (...values: Value[]) => Value;
  const isConstant = args.every((arg) => arg.kind === "constant") && !rows.marksAll(rows.skipped);
  const length = isConstant ? 1 : rows.length;
  const columns = args.map((arg) => rowValues(isConstant ? { ...arg, length } : arg, rows));
  const skipped = rows.skipped && !isConstant ? rows.arena.kernel.u8(rows.skipped, length).slice() : undefined;
  const results = new Array<Value>(length).fill(null);
  const row = new Array<Value>(columns.length);
  let weight = 0;
  for (let i = 0; i < length; i++) {
    if (skipped?.[i]) continue;
    let hasNull = false;
    for (let arg = 0; arg < columns.length; arg++) {
      row[arg] = columns[arg][i];
      if (row[arg] === null) hasNull = true;
    }
    if (hasNull && !takesNull) continue;
    results[i] = compute(...row);
    weight += weightOf(results[i]);
    if (weight > BATCH_TEXT_BYTES && length > 1) throw new BatchTooLarge();
  }
  requireTextLength(weight);
  return isConstant ? constantVector(results[0], type, rows.length) : vectorOf(results, type, rows.arena);
}
