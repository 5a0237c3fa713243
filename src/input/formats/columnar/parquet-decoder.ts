// Decodes Parquet with hyparquet, in any runtime.
import { type FileMetaData, parquetScan, parquetSchema, type SchemaElement } from "hyparquet";
import { decompressLz4Raw, compressors as decompressors } from "hyparquet-compressors";
import { MICROS_PER_DAY } from "../../../values/calendar.ts";
import type { ArrowArray, ParquetDecoder } from "../../source/arrow-shapes.ts";
import type { InputFile } from "../../source/inputs.ts";
import { arrayOf, bytesOf, validityOf, viewOf } from "./arrays.ts";
import { asyncBuffer } from "./parquet-buffer.ts";

const JULIAN_DAY_OF_1970 = 2_440_588;
const NUMBER_ARRAYS = {
  INT32: Int32Array,
  INT64: BigInt64Array,
  INT96: BigInt64Array,
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
};

const compressors = {
  ...decompressors,
  // It fails on the empty page that a column of NULLs has as its dictionary.
  LZ4_RAW: (input: Uint8Array, length: number) => (length ? decompressLz4Raw(input, length) : new Uint8Array()),
};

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

/** Lays a column's physical values out as Arrow does. */
function toArray(cells: ArrayLike<unknown>, element: SchemaElement): ArrowArray {
  const { length } = cells;
  const { type } = element;
  if (type === "BYTE_ARRAY" || type === "FIXED_LEN_BYTE_ARRAY") {
    const bytes = cells as (Uint8Array | null)[];
    if ((element.logical_type?.type ?? element.converted_type) !== "DECIMAL") {
      return arrayOf(bytes, type === "BYTE_ARRAY" ? 0 : (element.type_length as number));
    }
    const width = bytes.some((cell) => cell && cell.length > 16) ? 32 : 16;
    return arrayOf(
      bytes.map((cell) => cell && littleEndian(cell, width)),
      width,
    );
  }
  const shape = { length, validity: ArrayBuffer.isView(cells) ? undefined : validityOf(cells), firstBit: 0 };
  if (type === "BOOLEAN") return { ...shape, values: validityOf(cells, Boolean), width: 0 };
  const numbers = new NUMBER_ARRAYS[type as keyof typeof NUMBER_ARRAYS](length);
  for (let row = 0; row < length; row++) {
    const cell = cells[row];
    if (cell !== null && cell !== undefined)
      numbers[row] = type === "INT96" ? microsOf(cell as Uint8Array) : (cell as bigint);
  }
  return { ...shape, values: bytesOf(numbers), width: numbers.BYTES_PER_ELEMENT };
}

/** The same without logical types, so that hyparquet gives values as they are stored and rounds nothing. */
function asStored<Described extends { type?: string }>(described: Described): Described {
  // It would also lose the day of an INT96 whose nanoseconds are negative, as Spark writes far years.
  const bytes = described.type === "INT96" && { type: "FIXED_LEN_BYTE_ARRAY", type_length: 12 };
  return { ...described, logical_type: undefined, converted_type: undefined, ...bytes };
}

export function portableDecoder(file: InputFile, original: FileMetaData): ParquetDecoder {
  const elements = parquetSchema(original).children.map((child) => child.element);
  const schema = original.schema.map((element) => (element.type ? asStored(element) : element));
  return async function* (start, end, columns, maxRows = Number.POSITIVE_INFINITY) {
    for (const group of original.row_groups.slice(start, end)) {
      const chunks = group.columns.map((chunk) => ({
        ...chunk,
        meta_data: chunk.meta_data && asStored(chunk.meta_data),
      }));
      const metadata = { ...original, schema, row_groups: [{ ...group, columns: chunks }], num_rows: group.num_rows };
      const options = { file: asyncBuffer(file), metadata, compressors, utf8: false, useOffsetIndex: false };
      const rows = Math.min(Number(group.num_rows), maxRows);
      const arrays: ArrowArray[] = [];
      for (const index of rows ? columns : []) {
        // A scan keeps what it has decoded, which takes many times the memory of an array.
        const scan = await parquetScan(options);
        arrays.push(
          toArray(await scan.readColumn({ column: elements[index].name, rowStart: 0, rowEnd: rows }), elements[index]),
        );
      }
      yield { rows, arrays };
    }
  };
}
