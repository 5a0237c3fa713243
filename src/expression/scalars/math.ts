import { ExpressionError } from "../sql-text.ts";
import { DOUBLE } from "../tree.ts";
import { noFiniteResult, type Scalar, scalar } from "./scalar.ts";

/** A function of doubles that fails where finite arguments would give no finite result. */
function ofDoubles(
  name: string,
  compute: (a: number, b: number) => number,
  aliases?: string[],
): Record<string, Scalar> {
  const checked = (...args: [number, number]): number => {
    const result = compute(...args);
    if (Number.isFinite(result) || !args.every(Number.isFinite)) return result + 0;
    throw noFiniteResult(name, args);
  };
  return { [name]: scalar(new Array(compute.length).fill(DOUBLE), DOUBLE, checked, { aliases }) };
}

function logarithm(base: number, value: number): number {
  if (base <= 0) throw new ExpressionError(`The base of a logarithm must be positive, but it is ${base}.`);
  return Math.log10(value) / Math.log10(base);
}

/** From here on the continued fraction of erfc is exact to a double. Below it the series of erf is. */
const ERF_TAIL = 2;
const ERF_TERMS = 80;

function erf(x: number): number {
  if (Math.abs(x) >= ERF_TAIL) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  let sum = 1;
  for (let n = ERF_TERMS; n > 0; n--) sum = 1 + (sum * x * x) / (n + 0.5);
  return (2 * x * sum * Math.exp(-x * x)) / Math.sqrt(Math.PI);
}

function erfc(x: number): number {
  if (!(x >= ERF_TAIL)) return 1 - erf(x);
  let fraction = x;
  for (let n = ERF_TERMS; n > 0; n--) fraction = x + n / 2 / fraction;
  return Math.exp(-x * x) / (fraction * Math.sqrt(Math.PI));
}

const AS_IN_JAVASCRIPT = [
  "sqrt",
  "cbrt",
  "exp",
  "log2",
  "log10",
  "sin",
  "cos",
  "tan",
  "asin",
  "acos",
  "atan",
  "atan2",
] as const;

export const MATH_SCALARS: Record<string, Scalar> = Object.assign(
  ofDoubles("power", Math.pow, ["pow", "^"]),
  ofDoubles("ln", Math.log),
  ofDoubles("log", logarithm),
  ofDoubles("erf", erf),
  ofDoubles("erfc", erfc),
  ofDoubles("pi", () => Math.PI),
  ofDoubles("radians", (degrees) => degrees * (Math.PI / 180)),
  ofDoubles("degrees", (radians) => radians / (Math.PI / 180)),
  ...AS_IN_JAVASCRIPT.map((name) => ofDoubles(name, Math[name])),
);
