// Adds arrays in Arrow's layout to a batch, whether Arrow or Parquet held them.
import { TriecubeError } from "../../errors.ts";
import type { Scope } from "../../kernel/kernel.ts";
import { formatTimestamp, MICROS_PER_SECOND } from "../../values/calendar.ts";
import { type BatchBuilder, Origin } from "../batch-builder.ts";
import type { Reading } from "../reading.ts";
import { appendValues, hexOf } from "../rows.ts";

/** The kinds that the kernel spells, in the order of assembly/input/arrays.ts. An instant is a timestamp in UTC. */
const KERNEL_KINDS = ["signed", "unsigned", "float", "boolean", "date", "timestamp", "instant"] as const;

/** What an array's values mean. `scale` is a decimal's places, or those of the seconds of a time. */
export interface ValueType {
  kind: (typeof KERNEL_KINDS)[number] | "text" | "binary" | "uuid" | "time" | "half" | "dateInMilliseconds" | "null";
  scale?: number;
}

export interface ArrowArray {
  length: number;
  values: Uint8Array;
  /** The bytes of each value or index. 0 for strings and booleans. */
  width: number;
  offsets?: Int32Array;
  /** A bit for each row from `firstBit`, at which booleans start too. Absent if no row is NULL. */
  validity?: Uint8Array;
  firstBit: number;
  /** If present, `values` are indexes into it. */
  dictionary?: ArrowArray;
}

/** A column's arrays, one after another. */
export interface ArrowColumn {
  type: ValueType;
  arrays: ArrowArray[];
}

const ROWS_AT_A_TIME = 4096;
const BACKSLASH = 0x5c;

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
  isSet = (cell: unknown): boolean => cell !== null && cell !== undefined,
) {
  const bits = new Uint8Array((cells.length + 7) >> 3);
  for (let row = 0; row < cells.length; row++) if (isSet(cells[row])) bits[row >> 3] |= 1 << (row & 7);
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

function halfValue(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size =
    exponent === 31
      ? fraction
        ? Number.NaN
        : Infinity
      : 2 ** (Math.max(exponent, 1) - 15) * (Math.sign(exponent) + fraction);
  return bits >> 15 ? -size : size;
}

/** A value of one of the rare kinds, as JavaScript has it. */
function rareValue({ kind, scale = 0 }: ValueType, cell: Uint8Array): unknown {
  if (kind === "binary") return cell;
  if (kind === "uuid") return hexOf(cell).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  const view = viewOf(cell);
  if (kind === "half") return halfValue(view.getUint16(0, true));
  const ticks = cell.length === 4 ? view.getInt32(0, true) : Number(view.getBigInt64(0, true));
  if (kind === "time") return formatTimestamp(Math.floor((ticks * MICROS_PER_SECOND) / 10 ** scale)).split(" ")[1];
  return new Date(ticks).toISOString().split("T")[0];
}

/** Whether strings that lie in WASM memory from `bytes` are whole, in order and UTF-8. */
function areStrings(
  { kernel }: BatchBuilder,
  array: ArrowArray,
  start: number,
  end: number,
  bytes: number,
  offsets: number,
) {
  const { [start]: first, [end]: last } = array.offsets as Int32Array;
  const isInside = first >= 0 && first <= last && last <= array.values.length;
  return isInside && kernel.exports.areStrings(bytes, offsets, end - start) !== 0;
}

/** Gives false if the array is malformed. */
function appendArray(
  builder: BatchBuilder,
  index: number,
  type: ValueType,
  array: ArrowArray,
  start: number,
  end: number,
): boolean {
  const { kernel } = builder;
  const { values, width, offsets, dictionary } = array;
  const count = end - start;
  const column = builder.column(index);
  const layout = (KERNEL_KINDS as readonly string[]).indexOf(type.kind);
  const strings = dictionary ?? array;
  const isText = type.kind === "text" || (type.kind === "binary" && strings.offsets !== undefined);
  const asText = (scope: Scope, rows: [count: number, validity: number, firstBit: number]): boolean => {
    if (!dictionary) {
      const range = (offsets as Int32Array).subarray(start, end + 1);
      const text = values.subarray(range[0], range[count]);
      const addresses = [scope.put(text) - range[0], scope.put(range)] as const;
      if (type.kind === "binary" && text.includes(BACKSLASH)) return false;
      if (!areStrings(builder, array, start, end, ...addresses)) return false;
      kernel.exports.appendStrings(column, ...addresses, ...rows);
      return true;
    }
    let isSound = true;
    const [bytes, ends, known] = builder.cached(index, dictionary, () => {
      const blocks = [kernel.put(dictionary.values), kernel.put(dictionary.offsets as Int32Array)];
      isSound = areStrings(builder, dictionary, 0, dictionary.length, blocks[0], blocks[1]);
      return [...blocks, kernel.allocateZeroed(dictionary.length * 4)];
    });
    const indexes = scope.put(values.subarray(start * width, end * width));
    return (
      isSound &&
      kernel.exports.appendIndexed(
        column,
        bytes,
        ends,
        dictionary.length,
        known,
        indexes,
        Math.log2(width),
        ...rows,
      ) !== 0
    );
  };

  if (type.kind === "null") {
    appendValues(builder, index, new Array(count));
    return true;
  }
  if (dictionary && (type.kind !== "text" || dictionary.validity || width > 4)) {
    return appendArray(builder, index, type, arrayOf(cellsOf(array, start, end), dictionary.width), 0, count);
  }
  return kernel.scoped((scope) => {
    const bit = array.firstBit + start;
    const bits = (bytes: Uint8Array) => scope.put(bytes.subarray(bit >> 3, (bit + count + 7) >> 3));
    const rows: [number, number, number] = [count, array.validity ? bits(array.validity) : 0, bit & 7];
    if (layout >= 0) {
      if (end * width > values.length) return false;
      const data = type.kind === "boolean" ? bits(values) : scope.put(values.subarray(start * width, end * width));
      kernel.exports.appendFixed(column, layout, data, width, type.scale ?? 0, ...rows);
      builder.addOrigins(index, Origin.Scalar | (type.kind === "float" ? Origin.Float : 0));
    } else if (isText && asText(scope, rows)) {
      builder.addOrigins(index, Origin.String);
    } else if (type.kind === "text") {
      return false;
    } else {
      appendValues(
        builder,
        index,
        cellsOf(array, start, end).map((cell) => cell && rareValue(type, cell)),
      );
    }
    return true;
  });
}

/** Adds `rows` rows, with a column for each of the builder's, and yields each step's share of `bytes`. */
export function* appendColumns(
  reading: Reading,
  columns: ArrowColumn[],
  rows: number,
  bytes: number,
): Generator<number> {
  const { builder, report, split, names } = reading;
  const places = columns.map(() => ({ array: 0, row: 0 }));
  for (let done = 0; done < rows; done += ROWS_AT_A_TIME) {
    const count = Math.min(ROWS_AT_A_TIME, rows - done);
    for (const [index, { type, arrays }] of columns.entries()) {
      const place = places[index];
      for (let left = count; left > 0; ) {
        const array = arrays[place.array];
        const end = Math.min(place.row + left, array?.length);
        if (!array || (end > place.row && !appendArray(builder, index, type, array, place.row, end))) {
          const message = `${split.name}, column ${JSON.stringify(names[index])}: Its data is damaged, or its text is not UTF-8.`;
          throw new TriecubeError("INVALID_INPUT", `${message} Export it again.`);
        }
        left -= end - place.row;
        place.row = end < array.length ? end : 0;
        place.array += Number(end === array.length);
      }
    }
    builder.countRows(report.lines + 1, count);
    report.lines += count;
    yield Math.round((bytes * (done + count)) / rows) - Math.round((bytes * done) / rows);
  }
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
