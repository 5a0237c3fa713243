// Decodes Parquet with hyparquet, in any runtime.
import { type FileMetaData, parquetScan, parquetSchema, type SchemaElement } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import type { InputFile } from "../inputs.ts";
import { type ArrowArray, arrayOf, bytesOf, validityOf } from "./arrays.ts";
import { asyncBuffer, type ParquetDecoder } from "./parquet.ts";

const NUMBER_ARRAYS = {
  INT32: Int32Array,
  INT64: BigInt64Array,
  INT96: BigInt64Array,
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
};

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
    const cell = cells[row] as bigint | null;
    if (cell !== null && cell !== undefined) numbers[row] = cell;
  }
  return { ...shape, values: bytesOf(numbers), width: numbers.BYTES_PER_ELEMENT };
}

export function portableDecoder(file: InputFile, original: FileMetaData): ParquetDecoder {
  const elements = parquetSchema(original).children.map((child) => child.element);
  // Without logical types hyparquet gives values as they are stored, and rounds neither decimals nor times.
  const schema = original.schema.map((element) =>
    elements.includes(element) && element.type
      ? { ...element, logical_type: undefined, converted_type: undefined }
      : element,
  );
  const parsers = { timestampFromNanoseconds: (nanos: bigint) => nanos / 1000n - BigInt(nanos % 1000n < 0n) };
  return async function* (start, end, columns, maxRows = Number.POSITIVE_INFINITY) {
    for (const group of original.row_groups.slice(start, end)) {
      const metadata = { ...original, schema, row_groups: [group], num_rows: group.num_rows };
      const rows = Math.min(Number(group.num_rows), maxRows);
      const scan = () =>
        parquetScan({ file: asyncBuffer(file), metadata, compressors, parsers, utf8: false, useOffsetIndex: false });
      const arrays: ArrowArray[] = [];
      for (const index of columns) {
        const cells = await (await scan()).readColumn({ column: elements[index].name, rowStart: 0, rowEnd: rows });
        arrays.push(toArray(cells, elements[index]));
      }
      yield { rows, arrays };
    }
  };
}
