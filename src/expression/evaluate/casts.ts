// How the values of one type become those of another. The binder has checked that a cast exists.
import { MICROS_PER_DAY } from "../../values/calendar.ts";
import { scaleOf } from "../../values/decimal.ts";
import { formatValue } from "../../values/present.ts";
import { isNumeric, isQuotient, MAX_DECLARED_DIGITS, sameType } from "../../values/type-names.ts";
import type { DataType, Value } from "../../values/types.ts";
import { addWholes, negate, powerOfTen } from "../../values/whole.ts";
import { widen } from "../../values/widen.ts";
import { valuesOf, vectorOf } from "../../vector/convert.ts";
import { constantVector, type FlatVector } from "../../vector/vector.ts";
import { parseArray, readText, tooManyDigits, unreadable } from "../scalars/read-text.ts";
import { ExpressionError } from "../sql-text.ts";
import { type Call, TEXT } from "../tree.ts";
import { mergeBranches } from "./choice.ts";
import { comparePresent, compareRows, ranksOf } from "./compare.ts";
import { digitsToDoubles, digitsToQuotients, keepFifteenDigits, roundDoubles, wholesToIntegers } from "./doubles.ts";
import { firstOutside, multiplyIntegers } from "./integers.ts";
import {
  asVector,
  flatOf,
  type Implementation,
  integer,
  nullOnNull,
  type Operand,
  requireLane,
  truthsOf,
} from "./operand.ts";
import { perRow } from "./per-row.ts";
import { roundToDigits } from "./rounding.ts";
import { Rows } from "./rows.ts";
import { clocksOf, fieldOfClocks, instantsOf } from "./times.ts";

function toExact(numbers: Operand, to: DataType, rows: Rows): Operand {
  const isDouble = numbers.type.kind === "double" && !isQuotient(numbers.type);
  if (isDouble && to.kind !== "decimal") return wholesToIntegers(roundDoubles(numbers, "half to even", rows), rows);
  const digits = roundToDigits(isDouble ? keepFifteenDigits(numbers, rows) : numbers, scaleOf(to), "round", rows);
  // Computed decimals have the greatest precision, which limits nothing.
  if (to.kind !== "decimal" || to.precision >= MAX_DECLARED_DIGITS) return digits;
  const most = addWholes(powerOfTen(to.precision), -1);
  const outside = firstOutside(digits, negate(most), most, rows);
  if (outside !== undefined) throw tooManyDigits(outside, to);
  return digits;
}

function betweenNumbers(numbers: Operand, to: DataType, rows: Rows): Operand {
  if (to.kind !== "double") return toExact(numbers, to, rows);
  if (numbers.type.kind === "double") return to.quotient ? keepFifteenDigits(numbers, rows) : asVector(numbers, rows);
  return (to.quotient ? digitsToQuotients : digitsToDoubles)(numbers, scaleOf(numbers.type), rows);
}

function betweenTimes(times: Operand, to: DataType, rows: Rows): Operand {
  const from = times.type;
  if (from.kind === "date") return instantsOf(multiplyIntegers(times, integer(MICROS_PER_DAY, rows), rows), to, rows);
  if (to.kind === "date") return fieldOfClocks(clocksOf(times, rows), "days since 1970", rows);
  if (from.kind === "timestamp" && from.clock) return instantsOf(times, to, rows);
  return to.kind === "timestamp" && to.clock ? clocksOf(times, rows) : times;
}

function convertItems(items: Value[], from: DataType, to: DataType, { arena }: Rows): Value[] {
  const rows = new Rows(arena, items.length);
  return valuesOf(asVector(castOperand(vectorOf(items, from, arena), to, rows), rows), arena);
}

function toArrays(operand: Operand, to: DataType, element: DataType, rows: Rows): Operand {
  const from = operand.type;
  return perRow([operand], rows, to, (value: Value) =>
    from.kind === "array"
      ? convertItems(value as Value[], from.element, element, rows)
      : convertItems(parseArray(value as string), TEXT, element, rows),
  );
}

function fromText(text: string, to: DataType): Value {
  const value = readText(text, to);
  if (value === undefined) throw unreadable(text, to);
  return value;
}

function fromTexts(texts: Operand, to: DataType, rows: Rows): Operand {
  if (to.kind === "integer" && texts.kind !== "constant") {
    const out = rows.newLane();
    if (rows.exports.readDigits(out, requireLane(texts, rows), rows.skip, rows.length)) return flatOf(out, to, rows);
  }
  return perRow([texts], rows, to, (text: string) => fromText(text, to));
}

const convertPresent = nullOnNull(([operand], rows, { type: to }) => {
  const from = operand.type;
  if (to.kind === "array") return toArrays(operand, to, to.element, rows);
  if (to.kind === "text") return perRow([operand], rows, to, (value: Value) => formatValue(value, from));
  if (from.kind === "text") return fromTexts(operand, to, rows);
  if (to.kind === "boolean")
    return truthsOf(compareRows("<>", operand, constantVector(0, from, rows.length), rows), rows);
  if (from.kind === "boolean") return flatOf(ranksOf(operand, rows) as number, to, rows);
  return isNumeric(from) ? betweenNumbers(operand, to, rows) : betweenTimes(operand, to, rows);
});

export function castOperand(operand: Operand, to: DataType, rows: Rows): Operand {
  if (operand.type.kind === "unknown") return constantVector(null, to, rows.length);
  const isSame = sameType(operand.type, to) || to.kind === "bitmap" || (operand.kind === "id" && to.kind === "integer");
  return isSame ? { ...operand, type: to } : convertPresent([operand], rows, { type: to } as Call);
}

function orNull<Result>(work: () => Result): Result | null {
  try {
    return work();
  } catch (error) {
    if (error instanceof ExpressionError) return null;
    throw error;
  }
}

export const CASTS: Record<string, Implementation> = {
  cast: ([operand], rows, { type }) => castOperand(operand, type, rows),
  try_cast: ([operand], rows, { type }) => {
    const from = operand.type;
    if (from.kind === "text" && type.kind !== "array") {
      return perRow([operand], rows, type, (text: string) => orNull(() => readText(text, type)) ?? null);
    }
    const each = (value: Value): Value => orNull(() => convertItems([value], from, type, rows)[0]);
    return orNull(() => castOperand(operand, type, rows)) ?? perRow([operand], rows, type, each);
  },
  // The result keeps the first argument's scale, so the sides are converted only to be compared.
  nullif: ([value, other], rows, { type }) => {
    const common = widen(value.type, other.type) as DataType;
    const wide = common.kind === "decimal" ? { ...common, precision: MAX_DECLARED_DIGITS } : common;
    const equal = comparePresent("=", castOperand(value, wide, rows), castOperand(other, wide, rows), rows);
    return mergeBranches([{ taken: rows.not(equal), value }], type, rows) as FlatVector;
  },
};
