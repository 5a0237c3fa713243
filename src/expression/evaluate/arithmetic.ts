// The operators + - * / % and div, abs and sign.
import { MAX_DIGITS, scaleOf } from "../../values/decimal.ts";
import { isNumeric, isQuotient } from "../../values/type-names.ts";
import { negate, powerOfTen } from "../../values/whole.ts";
import { constantVector } from "../../vector/vector.ts";
import { ExpressionError } from "../sql-text.ts";
import { type Call, INTEGER } from "../tree.ts";
import { mergeBranches } from "./choice.ts";
import { compareRows } from "./compare.ts";
import { calculateDoubles, calculateQuotients, divideExactly, roundDoubles } from "./doubles.ts";
import {
  addIntegers,
  divideIntegers,
  firstOutside,
  multiplyIntegers,
  shiftDigits,
  subtractIntegers,
} from "./integers.ts";
import { type Implementation, nullOnNull, type Operand } from "./operand.ts";
import { roundToDigits } from "./rounding.ts";
import type { Rows } from "./rows.ts";
import { calculateTimes } from "./time-arithmetic.ts";

function product(a: Operand, b: Operand, rows: Rows): Operand {
  const digits = multiplyIntegers(a, b, rows);
  if (digits.kind === "int64") return digits;
  const limit = powerOfTen(2 * MAX_DIGITS);
  if (firstOutside(digits, negate(limit), limit, rows) === undefined) return digits;
  throw new ExpressionError("This product has too many digits. Cast to double precision.", "LIMIT");
}

function calculateExact(name: string, left: Operand, right: Operand, { type }: Call, rows: Rows): Operand {
  if (name === "*") return product(left, right, rows);
  const scale = Math.max(scaleOf(left.type), scaleOf(right.type));
  const [a, b] = [left, right].map((side) => shiftDigits(side, scale - scaleOf(side.type), rows));
  if (name === "+" || name === "-") return (name === "+" ? addIntegers : subtractIntegers)(a, b, rows);
  if (!isQuotient(type)) return divideIntegers(a, b, name === "%" ? "remainder" : "trunc", rows);
  return { ...divideExactly(a, b, rows), ratio: [a, b] };
}

/** The binder has given both operands one type, unless both are exact. */
function calculate(name: string, a: Operand, b: Operand, call: Call, rows: Rows): Operand {
  if (!isNumeric(a.type) || !isNumeric(b.type)) return calculateTimes(name, a, b, rows);
  if (a.type.kind !== "double") return calculateExact(name, a, b, call, rows);
  const operate = isQuotient(a.type) ? calculateQuotients : calculateDoubles;
  if (name !== "div") return operate(name, a, b, rows);
  const quotient = operate("/", a, b, rows);
  return isQuotient(a.type) ? roundToDigits(quotient, 0, "trunc", rows) : roundDoubles(quotient, "trunc", rows);
}

function opposite(operand: Operand, call: Call, rows: Rows): Operand {
  const minusOne = constantVector(-1, operand.type.kind === "double" ? operand.type : INTEGER, rows.length);
  return { ...calculate("*", operand, minusOne, call, rows), type: call.type };
}

const versusZero = (order: string, numbers: Operand, rows: Rows): number =>
  compareRows(order, numbers, constantVector(0, numbers.type, rows.length), rows);

export const arithmetic: Implementation = nullOnNull(([a, b], rows, call) =>
  b ? calculate(call.name, a, b, call, rows) : opposite(a, call, rows),
);

export const abs: Implementation = nullOnNull(([numbers], rows, call) => {
  const negative = versusZero("<", numbers, rows);
  if (!rows.marksAny(negative)) return numbers;
  const branches = [
    { taken: rows.not(negative), value: numbers },
    { taken: negative, value: opposite(numbers, call, rows) },
  ];
  return mergeBranches(branches, call.type, rows);
});

export const sign: Implementation = nullOnNull(([numbers], rows, { type }) => {
  const branches = ["<", "=", ">"].map((order, i) => ({
    taken: versusZero(order, numbers, rows),
    value: constantVector(i - 1, type, rows.length),
  }));
  return mergeBranches(branches, type, rows);
});
