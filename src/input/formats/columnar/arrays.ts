// Arrays in Arrow's layout, whether Arrow or Parquet held them.
import { TriecubeError } from "../../../errors.ts";
import type { ArrowArray } from "../../source/arrow-shapes.ts";

/** The kinds that the kernel spells, in the order of assembly/input/arrays.ts. An instant is a timestamp in UTC. */
export const KERNEL_KINDS = ["signed", "unsigned", "float", "boolean", "date", "timestamp", "instant"] as const;

/** The most digits of a 256-bit decimal. */
export const MAX_SCALE = 76;

/** What an array's values mean. `scale` is a decimal's places, or those of the seconds of a time. */
export interface ValueType {
  kind: (typeof KERNEL_KINDS)[number] | "text" | "binary" | "uuid" | "time" | "half" | "dateInMilliseconds" | "null";
  scale?: number;
}

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

export const viewOf = ({ buffer, byteOffset, byteLength }: Uint8Array): DataView =>
  new DataView(buffer, byteOffset, byteLength);

export const isValid = ({ validity, firstBit }: ArrowArray, row: number): boolean =>
  !validity || ((validity[(firstBit + row) >> 3] >> ((firstBit + row) & 7)) & 1) === 1;

/** The bytes of each value from `start` to `end`, for what has no faster way. */
export function cellsOf(array: ArrowArray, start = 0, end = array.length): (Uint8Array | null)[] {
  const { values, width, offsets, dictionary } = array;
  return Array.from({ length: end - start }, (_, i) => {
    const row = start + i;
    if (!isValid(array, row)) return null;
    if (offsets) return values.subarray(offsets[row], offsets[row + 1]);
    const cell = values.subarray(row * width, (row + 1) * width);
    if (!dictionary) return cell;
    const index = cell.reduceRight((sum, byte) => sum * 256 + byte, 0);
    return cellsOf(dictionary, index, index + 1)[0];
  });
}

/** A bit for each value that is there. */
export function validityOf(
  cells: ArrayLike<unknown>,
  isSet = (cell: unknown, _row: number): boolean => cell !== null && cell !== undefined,
) {
  const bits = new Uint8Array((cells.length + 7) >> 3);
  for (let row = 0; row < cells.length; row++) if (isSet(cells[row], row)) bits[row >> 3] |= 1 << (row & 7);
  return bits;
}

/** The reverse of `cellsOf`. */
export function arrayOf(cells: ArrayLike<Uint8Array | null>, width: number): ArrowArray {
  const { length } = cells;
  const offsets = new Int32Array(length + 1);
  for (let row = 0; row < length; row++) offsets[row + 1] = offsets[row] + (width || (cells[row]?.length ?? 0));
  const values = new Uint8Array(offsets[length]);
  for (let row = 0; row < length; row++) if (cells[row]) values.set(cells[row] as Uint8Array, offsets[row]);
  return { length, values, width, offsets: width ? undefined : offsets, validity: validityOf(cells), firstBit: 0 };
}

/** Runs a library's decoder, and names the file if that fails. */
export async function decoding<Result>(
  name: string,
  format: string,
  decode: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await decode();
  } catch (cause) {
    if (cause instanceof TriecubeError) throw cause;
    const message = `${name} cannot be read as ${format}: ${(cause as Error).message}. It may be cut short or damaged.`;
    throw new TriecubeError("INVALID_INPUT", message, { cause });
  }
}
