// Lays Parquet's physical values out as Arrow does.
import type { SchemaElement } from "hyparquet";
import { parquetModule } from "../../../kernel/generated/parquet.ts";
import { MICROS_PER_DAY } from "../../../values/calendar.ts";
import type { ArrowArray } from "../../source/arrow-shapes.ts";
import { arrayOf, bytesOf, cellsOf, validityOf, viewOf } from "../columnar/arrays.ts";
import type { GroupMemory } from "./group-memory.ts";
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
export function arrayOfCells(cells: ArrayLike<unknown>, element: SchemaElement): ArrowArray {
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

const wordsOf = ({ buffer, byteOffset, length }: Uint8Array): Int32Array =>
  new Int32Array(buffer, byteOffset, length / 4);

/** Levels or dictionary indexes. */
export function decodeRuns(memory: GroupMemory, bytes: Uint8Array, bits: number, count: number): Int32Array {
  const kernel = parquetModule.shared;
  if (!count || !bits) return new Int32Array(count);
  return kernel.scoped((scope) => {
    const [data, numbers] = [scope.put(bytes), scope.allocate(count * 4)];
    requireEnough(bits <= 32 && kernel.exports.decodeRuns(data, data + bytes.length, bits, numbers, count));
    return wordsOf(memory.copy(kernel.u8(numbers, count * 4)));
  });
}

function plainStrings(memory: GroupMemory, page: Uint8Array, length: number): ArrowArray {
  const kernel = parquetModule.shared;
  requireEnough(length * 4 <= page.length);
  return kernel.scoped((scope) => {
    const [data, bytes, starts] = [scope.put(page), scope.allocate(page.length), scope.allocate(length * 4 + 4)];
    requireEnough(kernel.exports.unpackStrings(data, data + page.length, length, bytes, starts));
    const offsets = wordsOf(memory.copy(kernel.u8(starts, length * 4 + 4)));
    return { length, values: memory.copy(kernel.u8(bytes, offsets[length])), width: 0, offsets, firstBit: 0 };
  });
}

/** Values in the plain encoding. */
export function plainArray(memory: GroupMemory, page: Uint8Array, length: number, element: SchemaElement): ArrowArray {
  const type = element.type as string;
  const width = PLAIN_WIDTHS[type] ?? element.type_length ?? 0;
  const size = type === "BOOLEAN" ? (length + 7) >> 3 : length * width;
  requireEnough(type === "BYTE_ARRAY" || size <= page.length);
  const array =
    type === "BYTE_ARRAY"
      ? plainStrings(memory, page, length)
      : { length, values: memory.copy(page.subarray(0, size)), width, firstBit: 0 };
  return type === "INT96" || (isDecimal(element) && type.endsWith("ARRAY"))
    ? arrayOfCells(cellsOf(array), element)
    : array;
}

/** Indexes into the chunk's dictionary, after a byte that gives their width. */
export function indexedArray(
  memory: GroupMemory,
  page: Uint8Array,
  length: number,
  dictionary?: ArrowArray,
): ArrowArray {
  if (length && !dictionary) throw new Error("a dictionary page is missing");
  const values = bytesOf(decodeRuns(memory, page.subarray(1), page[0], length));
  return { length, values, width: 4, firstBit: 0, dictionary };
}

/** How many of a page's entries have a value. */
export function countDefined(definitions: Int32Array, { defined }: FieldOrigin): number {
  const kernel = parquetModule.shared;
  return kernel.scoped((scope) => kernel.exports.countLevels(scope.put(definitions), definitions.length, defined));
}

/** Puts NULLs among a page's values, wherever an entry has a place but no value. */
export function spreadArray(
  memory: GroupMemory,
  dense: ArrowArray,
  definitions: Int32Array,
  { defined, placed }: FieldOrigin,
): ArrowArray {
  const kernel = parquetModule.shared;
  const { exports } = kernel;
  return kernel.scoped((scope) => {
    const levels = scope.put(definitions);
    requireEnough(exports.countLevels(levels, definitions.length, defined) <= dense.length);
    const length = exports.countLevels(levels, definitions.length, placed);
    const bits = scope.allocateZeroed((length >> 3) + 1);
    exports.markValues(levels, definitions.length, placed, defined, bits);
    const spread = (values: ArrayBufferView, width: number, places: number): Uint8Array => {
      const [from, to] = [scope.allocate(values.byteLength + width), scope.allocate(places * width)];
      kernel.write(from, values);
      exports.spreadValues(from, width, bits, places, to);
      return memory.copy(kernel.u8(to, places * width));
    };
    const array = { ...dense, length, validity: memory.copy(kernel.u8(bits, (length + 7) >> 3)) };
    if (dense.offsets) return { ...array, offsets: wordsOf(spread(dense.offsets, 4, length + 1)) };
    if (dense.width) return { ...array, values: spread(dense.values, dense.width, length) };
    const booleans = Uint8Array.from({ length: dense.length }, (_, row) => (dense.values[row >> 3] >> (row & 7)) & 1);
    return { ...array, values: validityOf(spread(booleans, 1, length), Boolean) };
  });
}
