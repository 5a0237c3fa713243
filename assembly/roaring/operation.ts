// A set operation is the sum of the parts that it keeps. src/bitmap/algebra.ts passes these numbers.

export const ONLY_LEFT: u32 = 1;
export const ONLY_RIGHT: u32 = 2;
export const BOTH: u32 = 4;

export const INTERSECTION = BOTH;
export const DIFFERENCE = ONLY_LEFT;
export const UNION = ONLY_LEFT | ONLY_RIGHT | BOTH;

/** The operation that gives the same set when the operands change places. */
export function mirrored(operation: u32): u32 {
  return (operation & BOTH) | ((operation & ONLY_LEFT) << 1) | ((operation & ONLY_RIGHT) >> 1);
}
