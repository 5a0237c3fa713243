// Most ids are hexadecimal digits in a fixed pattern, as UUIDs are. At two digits a byte, and with no offsets, they are
// sorted, saved and merged as less than half the bytes.
import { taskBytes } from "../../../kernel/arena.ts";
import { buildModule } from "../../../kernel/generated/build.ts";
import { bytesAt, columnBytes, columnLength, type Utf8Column } from "../../../kernel/utf8-column.ts";

export interface HexKeys {
  /** A character for each byte of a key: NUL for a digit, and else the byte that every key has there. */
  pattern: string;
  bytes: Uint8Array;
}

/** The kernel's tables hold no longer key. */
const LONGEST_KEY = 64;
/** Fewer keys are not worth the passes. */
const LEAST_KEYS = 1024;
/** So many keys stay in the processor's cache. */
const PIECE_KEYS = 4096;
const DIGITS = "0123456789abcdef";

/** The bytes of each packed key. */
export const packedWidth = (pattern: string): number => Math.ceil((pattern.split("\0").length - 1) / 2);

/** The offsets of values of one width. Like all offsets they are never changed, so each width keeps its longest. */
const evenOffsets = new Map<number, WeakRef<Uint32Array>>();

function multiplesOf(step: number, count: number): Uint32Array {
  const numbers = new Uint32Array(count);
  for (let i = 1; i < count; i++) numbers[i] = i * step;
  return numbers;
}

function evenColumn(bytes: Uint8Array, width: number): Utf8Column {
  const count = bytes.length / width;
  let offsets = evenOffsets.get(width)?.deref();
  if (!offsets || offsets.length <= count) {
    offsets = multiplesOf(width, count + (count >>> 3) + 1);
    evenOffsets.set(width, new WeakRef(offsets));
  }
  return { bytes, offsets: offsets.subarray(0, count + 1) };
}

/** The packed bytes as keys, whose order is that of the keys that they stand for. */
export const asPackedColumn = ({ pattern, bytes }: HexKeys): Utf8Column => evenColumn(bytes, packedWidth(pattern));

/** Packs or unpacks keys of `from` bytes each to `to` bytes each, unless one does not fit. */
function convert(direction: "packHex" | "unpackHex", pattern: string, source: Uint8Array, from: number, to: number) {
  const kernel = buildModule.recent;
  const count = source.length / from;
  const target = taskBytes(count * to);
  return kernel.scoped((scope) => {
    const form = [scope.put(Uint8Array.from(pattern, (byte) => byte.charCodeAt(0))), pattern.length] as const;
    const [input, spare, output] = [from, pattern.length + 1, to].map((width) => scope.allocate(width * PIECE_KEYS));
    for (let first = 0; first < count; first += PIECE_KEYS) {
      const size = Math.min(PIECE_KEYS, count - first);
      kernel.bytes.set(source.subarray(first * from, (first + size) * from), input);
      if (kernel.exports[direction](input, size, ...form, spare, output) === 0) return undefined;
      target.set(kernel.u8(output, size * to), first * to);
    }
    return target;
  });
}

/** The keys packed, if they are many and all have the pattern of the first. */
export function packHexKeys(keys: Utf8Column): HexKeys | undefined {
  const [count, first] = [columnLength(keys), bytesAt(keys, 0)];
  const { length } = first;
  if (count < LEAST_KEYS || length > LONGEST_KEY || first.includes(0)) return undefined;
  if (columnBytes(keys) !== count * length) return undefined;
  const pattern = String.fromCharCode(...first).replace(/[\da-f]/g, "\0");
  const width = packedWidth(pattern);
  const kernel = buildModule.recent;
  if (!width || !kernel.scoped((scope) => kernel.exports.haveLength(scope.put(keys.offsets), count, length))) {
    return undefined;
  }
  const all = keys.bytes.subarray(keys.offsets[0], keys.offsets[count]);
  const bytes = convert("packHex", pattern, all, length, width);
  return bytes && { pattern, bytes };
}

export function unpackHexKeys({ pattern, bytes }: HexKeys): Utf8Column {
  const keys = convert("unpackHex", pattern, bytes, packedWidth(pattern), pattern.length);
  return evenColumn(keys as Uint8Array, pattern.length);
}

/** Negative, zero or positive, as the key that was packed at `start` is smaller than, equal to or greater than `key`. */
export function compareHexKey({ pattern, bytes }: HexKeys, start: number, key: Uint8Array): number {
  for (let i = 0, digit = 0; i < pattern.length && i < key.length; i++) {
    const own = pattern.charCodeAt(i) || DIGITS.charCodeAt((bytes[start + (digit >> 1)] >> (digit++ & 1 ? 0 : 4)) & 15);
    if (own !== key[i]) return own - key[i];
  }
  return pattern.length - key.length;
}
