// The bits of integers, in two's complement.
import { toWhole, type Whole } from "../../values/types.ts";
import { faultOf, quoted } from "../sql-text.ts";
import { INTEGER } from "../tree.ts";
import { type Scalar, scalar } from "./scalar.ts";

const MAX_SHIFT = 127;

function bitwise(compute: (a: bigint, b: bigint) => bigint, aliases?: string[]): Scalar {
  return scalar([INTEGER, INTEGER], INTEGER, (a: Whole, b: Whole) => toWhole(compute(BigInt(a), BigInt(b))), {
    aliases,
  });
}

function shiftOf(count: bigint): bigint {
  if (count >= 0 && count <= MAX_SHIFT) return count;
  throw faultOf("out of range", `A shift is by 0 to ${MAX_SHIFT} bits, not by ${count}.`);
}

const countBits = (value: Whole): number => BigInt.asUintN(64, BigInt(value)).toString(2).replaceAll("0", "").length;

/** The first `count` bits of hexadecimal or binary digits, padded with zeros, as a signed integer of `width` bits. */
function leadingBits(text: string, count: number, width: number): Whole {
  const [, hex, binary] = /^(?:x([\da-f]*)|b?([01]*))$/i.exec(text) ?? [];
  if ((hex ?? binary) === undefined) {
    throw faultOf("invalid text", `${quoted(text)} is not a valid bit string. Write it like 'x1f' or '0101'.`);
  }
  const [value, given] =
    hex === undefined ? [BigInt(`0b0${binary}`), binary.length] : [BigInt(`0x0${hex}`), 4 * hex.length];
  return toWhole(BigInt.asIntN(width, value << BigInt(count - given)));
}

export const BIT_SCALARS: Record<string, Scalar> = {
  "&": bitwise((a, b) => a & b),
  "|": bitwise((a, b) => a | b),
  "#": bitwise((a, b) => a ^ b, ["xor"]),
  "<<": bitwise((a, b) => a << shiftOf(b)),
  ">>": bitwise((a, b) => a >> shiftOf(b)),
  bit_count: scalar([INTEGER], INTEGER, countBits),
  "leading bits": { compute: leadingBits },
};
