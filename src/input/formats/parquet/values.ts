// Lays Parquet's physical values out as Arrow does.
import type { SchemaElement } from "hyparquet";
import { parquetModule } from "../../../kernel/generated/parquet.ts";
import { MICROS_PER_DAY } from "../../../values/calendar.ts";
import type { ArrowArray } from "../../source/arrow-shapes.ts";
import { arrayOf, bytesOf, cellsOf, validityOf, viewOf } from "../columnar/arrays.ts";
import type { FieldOrigin } from "./schema.ts";

const JULIAN_DAY_OF_1970 = 2_440_588;
const NUMBER_ARRAYS = {
  INT32: Int32Array,
  INT64: BigInt64Array,
  INT96: BigInt64Array,
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
};

const PLAIN_WIDTHS: Record<string, number> = { BOOLEAN: 0, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8 };

const isDecimal = (element: SchemaElement): boolean =>
  (element.logical_type?.type ?? element.converted_type) === "DECIMAL";

function requireEnough(isEnough: unknown): void {
  if (!isEnough) throw new Error("a page has too few values");
}

/** An INT96 is 64 bits of nanoseconds, then a Julian day. */
function microsOf(int96: Uint8Array): bigint {
  const view = viewOf(int96);
  return (
    BigInt(view.getInt32(8, true) - JULIAN_DAY_OF_1970) * BigInt(MICROS_PER_DAY) + view.getBigInt64(0, true) / 1000n
  );
}

function littleEndian(bigEndian: Uint8Array, width: number): Uint8Array {
  const bytes = new Uint8Array(width).fill(bigEndian[0] >> 7 ? 0xff : 0);
  for (let i = 0; i < bigEndian.length; i++) bytes[i] = bigEndian[bigEndian.length - 1 - i];
  return bytes;
}

/** Values as hyparquet gives them, none of which is NULL. */
export function toArray(cells: ArrayLike<unknown>, element: SchemaElement): ArrowArray {
  const { length } = cells;
  const { type } = element;
  if (type === "BYTE_ARRAY" || type === "FIXED_LEN_BYTE_ARRAY") {
    const bytes = cells as (Uint8Array | null)[];
    if (!isDecimal(element)) {
      return arrayOf(bytes, type === "BYTE_ARRAY" ? 0 : (element.type_length as number));
    }
    const width = bytes.some((cell) => cell && cell.length > 16) ? 32 : 16;
    return arrayOf(
      bytes.map((cell) => cell && littleEndian(cell, width)),
      width,
    );
  }
  const shape = { length, firstBit: 0 };
  if (type === "BOOLEAN") return { ...shape, values: validityOf(cells, Boolean), width: 0 };
  const numbers = new NUMBER_ARRAYS[type as keyof typeof NUMBER_ARRAYS](length);
  for (let row = 0; row < length; row++) {
    const cell = cells[row];
    numbers[row] = type === "INT96" ? microsOf(cell as Uint8Array) : (cell as bigint);
  }
  return { ...shape, values: bytesOf(numbers), width: numbers.BYTES_PER_ELEMENT };
}

/** hyparquet would lose the day of an INT96 whose nanoseconds are negative, as Spark writes far years. */
export function asStored(element: SchemaElement): SchemaElement {
  return element.type === "INT96" ? { ...element, type: "FIXED_LEN_BYTE_ARRAY", type_length: 12 } : element;
}

/** Levels or dictionary indexes. */
export function decodeRuns(bytes: Uint8Array, bits: number, count: number): Uint32Array {
  const kernel = parquetModule.shared;
  if (!count || !bits) return new Uint32Array(count);
  return kernel.scoped((scope) => {
    const [data, numbers] = [scope.put(bytes), scope.allocate(count * 4)];
    requireEnough(bits <= 32 && kernel.exports.decodeRuns(data, data + bytes.length, bits, numbers, count));
    return kernel.u32(numbers, count).slice();
  });
}

function plainStrings(page: Uint8Array, length: number): ArrowArray {
  const kernel = parquetModule.shared;
  requireEnough(length * 4 <= page.length);
  return kernel.scoped((scope) => {
    const [data, bytes, starts] = [scope.put(page), scope.allocate(page.length), scope.allocate(length * 4 + 4)];
    requireEnough(kernel.exports.unpackStrings(data, data + page.length, length, bytes, starts));
    const offsets = new Int32Array(kernel.u32(starts, length + 1).slice().buffer);
    return { length, values: kernel.u8(bytes, offsets[length]).slice(), width: 0, offsets, firstBit: 0 };
  });
}

/** Values in the plain encoding. */
export function plainArray(page: Uint8Array, length: number, element: SchemaElement): ArrowArray {
  const type = element.type as string;
  const width = PLAIN_WIDTHS[type] ?? element.type_length ?? 0;
  const size = type === "BOOLEAN" ? (length + 7) >> 3 : length * width;
  requireEnough(type === "BYTE_ARRAY" || size <= page.length);
  const array =
    type === "BYTE_ARRAY"
      ? plainStrings(page, length)
      : { length, values: new Uint8Array(page.subarray(0, size)), width, firstBit: 0 };
  return type === "INT96" || (isDecimal(element) && type.endsWith("ARRAY")) ? toArray(cellsOf(array), element) : array;
}

/** Indexes into the chunk's dictionary, after a byte that gives their width. */
export function indexedArray(page: Uint8Array, length: number, dictionary: ArrowArray | undefined): ArrowArray {
  if (length && !dictionary) throw new Error("a dictionary page is missing");
  return { length, values: bytesOf(decodeRuns(page.subarray(1), page[0], length)), width: 4, firstBit: 0, dictionary };
}

/** Puts NULLs among a page's values, wherever an entry has a place but no value. */
export function spreadArray(
  dense: ArrowArray,
  definitions: ArrayLike<number>,
  { defined, placed }: FieldOrigin,
): ArrowArray {
  const { width } = dense;
  // For each place, how many values lie before it.
  const before = new Int32Array(definitions.length + 1);
  const validity = new Uint8Array((definitions.length + 7) >> 3);
  let length = 0;
  for (let entry = 0; entry < definitions.length; entry++) {
    if (definitions[entry] < placed) continue;
    const isValue = Number(definitions[entry] === defined);
    validity[length >> 3] |= isValue << (length & 7);
    before[length + 1] = before[length++] + isValue;
  }
  requireEnough(before[length] <= dense.length);
  const array = { ...dense, length, validity };
  if (dense.offsets) {
    for (let row = 0; row <= length; row++) before[row] = dense.offsets[before[row]];
    return { ...array, offsets: before.subarray(0, length + 1) };
  }
  if (!width) {
    const isTrue = (_: unknown, row: number) => ((dense.values[before[row] >> 3] >> (before[row] & 7)) & 1) === 1;
    return { ...array, values: validityOf({ length }, isTrue) };
  }
  // A NULL takes the next value's bytes, which nothing reads.
  const values = new Uint8Array(length * width);
  const [from, to] = [dense.values, values].map((bytes) =>
    width % 4 ? bytes : new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4),
  );
  const step = width / to.BYTES_PER_ELEMENT;
  for (let row = 0; row < length && before[row] < dense.length; row++) {
    for (let part = 0; part < step; part++) to[row * step + part] = from[before[row] * step + part];
  }
  return { ...array, values };
}
