// Random-looking UUIDs that are a function of their number, so that any set of them can be made again without storage.
import type { Utf8Column } from "../../src/kernel/utf8-column.ts";
import { seeded } from "../../test/support/random.ts";

const UUID_BYTES = 36;
const DIGITS = Buffer.from("0123456789abcdef");

/** The version 4 UUIDs numbered `numberAt(0)` to `numberAt(count - 1)`. Different numbers give different ones. */
export function uuidColumn(count: number, numberAt: (index: number) => number): Utf8Column {
  const bytes = new Uint8Array(count * UUID_BYTES);
  const offsets = Uint32Array.from({ length: count + 1 }, (_, i) => i * UUID_BYTES);
  for (let i = 0, at = 0; i < count; i++) {
    const { uint32 } = seeded(numberAt(i));
    for (let digit = 0, word = 0; digit < 32; digit++, word >>>= 4) {
      if (digit % 8 === 0) word = uint32();
      if (digit >= 8 && digit <= 20 && digit % 4 === 0) bytes[at++] = 0x2d;
      bytes[at++] = DIGITS[digit === 12 ? 4 : digit === 16 ? 8 + (word & 3) : word & 15];
    }
  }
  return { bytes, offsets };
}
