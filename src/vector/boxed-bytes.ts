import { Bitmap } from "../bitmap/bitmap.ts";
import type { Value } from "../values/types.ts";

/** Roughly what a value takes of JavaScript's heap. */
export function boxedBytes(value: Value): number {
  if (typeof value === "string") return 32 + 2 * value.length;
  if (value === null || typeof value !== "object") return 24;
  if (value instanceof Bitmap) return 128 + value.byteLength;
  return Array.isArray(value) ? value.reduce((sum: number, item) => sum + boxedBytes(item), 48) : 64;
}
