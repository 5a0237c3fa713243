import { type DataType, toWhole, type Whole } from "./types.ts";
import { absolute, divideRounded, multiplyWholes, powerOfTen } from "./whole.ts";

/** The number `digits / 10 ** scale`. */
export interface Decimal {
  digits: Whole;
  scale: number;
}

/** The most digits that a number written as text may have on either side of its point. */
export const MAX_DIGITS = 1000;

/** The most that `toPrecision` gives. */
const MAX_PRINTED_DIGITS = 100;

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

/** The digits after the point: none unless the type is a decimal. */
export function scaleOf(type: DataType): number {
  return type.kind === "decimal" ? type.scale : 0;
}

/** The type of a computed decimal. Its precision is nominal, as results are exact at any size. */
export function decimalType(scale: number): DataType {
  return { kind: "decimal", precision: Math.max(38, scale), scale };
}

/** Rounds halves away from zero when it drops digits. */
export function rescale(digits: Whole, from: number, to: number): Whole {
  return to >= from ? multiplyWholes(digits, powerOfTen(to - from)) : divideRounded(digits, powerOfTen(from - to));
}

export function formatDecimal(digits: Whole, scale: number): string {
  if (scale === 0) return String(digits);
  const text = String(absolute(digits)).padStart(scale + 1, "0");
  return `${digits < 0 ? "-" : ""}${text.slice(0, -scale)}.${text.slice(-scale)}`;
}

/** Reads a plain or scientific number exactly. */
export function parseDecimal(text: string): Decimal | undefined {
  const match = DECIMAL.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = match;
  const scale = fraction.length - Number(exponent);
  if (scale > MAX_DIGITS || whole.length + Number(exponent) > MAX_DIGITS) return undefined;
  const digits = toWhole(BigInt(sign + whole + fraction));
  return scale < 0 ? { digits: rescale(digits, scale, 0), scale: 0 } : { digits, scale };
}

/** The shortest decimal that reads back as a finite double. */
export function doubleToDecimal(value: number): Decimal {
  return parseDecimal(String(value)) as Decimal;
}

/** The double nearest to a decimal. */
export function decimalToDouble(digits: Whole, scale: number): number {
  const divisor = powerOfTen(scale);
  return typeof digits === "number" && typeof divisor === "number" ? digits / divisor : Number(`${digits}e-${scale}`);
}

/** Whether a decimal is neither the shortest print of the double nearest to it, nor its print to as many digits. */
export function isRoundedByDouble({ digits, scale }: Decimal): boolean {
  const double = decimalToDouble(digits, scale);
  const length = Math.min(String(absolute(digits)).length, MAX_PRINTED_DIGITS);
  return [String(double), double.toPrecision(length)].map(parseDecimal).every((printed) => {
    const common = Math.max(scale, printed?.scale ?? 0);
    return !printed || rescale(printed.digits, printed.scale, common) !== rescale(digits, scale, common);
  });
}

/** `a / b` as a double, rounded once however large they are. */
export function ratioToDouble(a: Whole, b: Whole): number {
  if (typeof a === "number" && typeof b === "number") return a / b + 0;
  const scale = String(b).length + 40;
  return decimalToDouble((BigInt(a) * BigInt(powerOfTen(scale))) / BigInt(b), scale);
}
