// Comparisons of values of one type.
import { comparator } from "../../values/compare.ts";
import type { Value } from "../../values/types.ts";
import type { IdVector } from "../../vector/vector.ts";
import { BOOLEAN } from "../tree.ts";
import { mergeBranches } from "./choice.ts";
import { intervalSpan } from "./intervals.ts";
import {
  decoded,
  type Implementation,
  isNullOperand,
  laneOf,
  nullOnNull,
  nullsOf,
  type Operand,
  requireLane,
  rowsWhere,
  truthsOf,
} from "./operand.ts";
import { perRow } from "./per-row.ts";
import type { Marks, Rows } from "./rows.ts";

/** Which outcomes make each operator true: bits 0, 1 and 2 stand for less, equal and greater. */
const ORDERS: Record<string, number> = { "<": 1, "=": 2, "<=": 3, ">": 4, "<>": 5, ">=": 6 };

/** Integers that are in the order of some values, unless those are boxed. */
export function ranksOf(operand: Operand, rows: Rows): number | undefined {
  const { kind } = operand.type;
  const lane = laneOf(kind === "interval" ? intervalSpan(operand, rows) : operand, rows);
  if (!lane || (kind !== "double" && kind !== "boolean")) return lane;
  const out = rows.newLane();
  if (kind === "double") rows.exports.rankDoubles(out, lane, rows.length);
  else rows.exports.flagsToIntegers(lane, rows.length, out);
  return out;
}

/** The rows at which a comparison holds. NULLs are the caller's business. */
export function compareRows(operator: string, a: Operand, b: Operand, rows: Rows): Marks {
  const [orders, out] = [ORDERS[operator], rows.newMarks()];
  if (a.type.kind === "text") {
    rows.exports.compareTexts(out, requireLane(a, rows), requireLane(b, rows), rows.length, orders);
    return out;
  }
  const [left, right] = [ranksOf(a, rows), ranksOf(b, rows)];
  if (left && right) {
    rows.exports.compareIntegers(out, left, right, rows.length, orders);
    return out;
  }
  const order = comparator(a.type);
  const holds = (x: Value, y: Value): boolean => ((orders >> (Math.sign(order(x, y)) + 1)) & 1) === 1;
  return rowsWhere(perRow([a, b], rows, BOOLEAN, holds), true, rows);
}

/** The ids that pass are a range of codes, or all but one. */
function compareIds(operator: string, ids: IdVector, value: number, rows: Rows): Operand {
  const [orders, out] = [ORDERS[operator === "<>" ? "=" : operator], rows.newMarks()];
  const low = orders & 1 ? 0 : Math.max(0, orders & 2 ? value : value + 1);
  const end = orders & 4 ? ids.bound : Math.min(ids.bound, orders & 2 ? value + 1 : value);
  rows.exports.markCodeRange(out, ids.data, rows.length, low + 1, Math.max(0, end - low));
  return truthsOf(operator === "<>" ? rows.not(out) : out, rows, nullsOf(ids, rows));
}

const compareValues = nullOnNull(([a, b], rows, { name }) => truthsOf(compareRows(name, a, b, rows), rows));

const compare: Implementation = (args, rows, call) => {
  const [a, b] = args;
  if (a.kind !== "id" || b.kind !== "constant" || typeof b.value !== "number") return compareValues(args, rows, call);
  return compareIds(call.name, a, b.value, rows);
};

/** The rows at which neither side is NULL and a comparison holds. */
export function comparePresent(operator: string, a: Operand, b: Operand, rows: Rows): Marks {
  if (isNullOperand(a) || isNullOperand(b)) return 0;
  const [left, right] = [decoded(a, rows), decoded(b, rows)];
  const nulls = rows.or(nullsOf(left, rows), nullsOf(right, rows));
  return rows.andNot(compareRows(operator, left, right, rows.skipping(nulls)), nulls);
}

/** GREATEST and LEAST pass over NULLs. */
const extreme: Implementation = (args, rows, { name, type }) =>
  args.reduce((best, next) => {
    const better = rows.or(comparePresent(name === "least" ? "<" : ">", next, best, rows), nullsOf(best, rows));
    const branches = [
      { taken: better, value: next },
      { taken: rows.not(better), value: best },
    ];
    return mergeBranches(branches, type, rows);
  });

export const COMPARISONS: Record<string, Implementation> = {
  ...Object.fromEntries(Object.keys(ORDERS).map((name) => [name, compare])),
  "is distinct from": ([a, b], rows) => {
    const same = rows.or(comparePresent("=", a, b, rows), rows.and(nullsOf(a, rows), nullsOf(b, rows)));
    return truthsOf(rows.not(same), rows);
  },
  greatest: extreme,
  least: extreme,
};
