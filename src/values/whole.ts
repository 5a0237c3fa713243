// Exact arithmetic on whole numbers of any size. Numbers take the fast way; `+ 0` turns -0 into 0.
import { toWhole, type Whole } from "./types.ts";

export function addWholes(a: Whole, b: Whole): Whole {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b)) return a + b;
  return toWhole(BigInt(a) + BigInt(b));
}

export function subtractWholes(a: Whole, b: Whole): Whole {
  return addWholes(a, negate(b));
}

export function multiplyWholes(a: Whole, b: Whole): Whole {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a * b)) return a * b + 0;
  return toWhole(BigInt(a) * BigInt(b));
}

export function negate(a: Whole): Whole {
  return typeof a === "number" ? 0 - a : -a;
}

export function absolute(a: Whole): Whole {
  return a < 0 ? negate(a) : a;
}

/** Has the sign of `a`. */
export function remainder(a: Whole, b: Whole): Whole {
  return typeof a === "number" && typeof b === "number" ? a - Math.trunc(a / b) * b : toWhole(BigInt(a) % BigInt(b));
}

/** Rounds towards zero. A quotient of safe integers is never rounded up to a whole number that it is short of. */
export function quotient(a: Whole, b: Whole): Whole {
  return typeof a === "number" && typeof b === "number" ? Math.trunc(a / b) + 0 : toWhole(BigInt(a) / BigInt(b));
}

/** Rounds down. `b` is positive. */
export function divideDown(a: Whole, b: Whole): Whole {
  if (typeof a === "number" && typeof b === "number") return Math.floor(a / b);
  return remainder(a, b) < 0 ? addWholes(quotient(a, b), -1) : quotient(a, b);
}

/** Rounds to the nearest, and halves away from zero. `b` is positive. */
export function divideRounded(a: Whole, b: Whole): Whole {
  const truncated = quotient(a, b);
  return multiplyWholes(absolute(remainder(a, b)), 2) < b ? truncated : addWholes(truncated, a < 0 ? -1 : 1);
}

const POWERS_OF_TEN: Whole[] = [];

export function powerOfTen(exponent: number): Whole {
  POWERS_OF_TEN[exponent] ??= toWhole(10n ** BigInt(exponent));
  return POWERS_OF_TEN[exponent];
}
