// Adds arrays in Arrow's layout to a batch.
import { TriecubeError } from "../../../errors.ts";
import type { Scope } from "../../../kernel/kernel.ts";
import { formatTimestamp, MICROS_PER_SECOND } from "../../../values/calendar.ts";
import { appendValues, hexOf } from "../../batch/append-values.ts";
import { type BatchBuilder, Origin } from "../../batch/batch-builder.ts";
import type { Reading } from "../../batch/reading.ts";
import type { ArrowArray } from "../../source/arrow-shapes.ts";
import { type ArrowColumn, arrayOf, cellsOf, KERNEL_KINDS, type ValueType, viewOf } from "./arrays.ts";

const ROWS_AT_A_TIME = 4096;
const BACKSLASH = 0x5c;

/** Rows of an array on their way to a column. Each `append` function gives false if they are malformed. */
interface Run {
  builder: BatchBuilder;
  index: number;
  array: ArrowArray;
  start: number;
  end: number;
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

function putBits(scope: Scope, bits: Uint8Array, { array, start, end }: Run): number {
  return scope.put(bits.subarray((array.firstBit + start) >> 3, (array.firstBit + end + 7) >> 3));
}

function putFixed(scope: Scope, { array: { values, width }, start, end }: Run): number {
  return scope.put(values.subarray(start * width, end * width));
}

/** The last arguments of the kernel's `append` functions. */
function putRows(scope: Scope, run: Run): [count: number, validity: number, firstBit: number] {
  const { array, start, end } = run;
  return [end - start, array.validity ? putBits(scope, array.validity, run) : 0, (array.firstBit + start) & 7];
}

/** Whether strings, which were copied to the two addresses, lie inside their bytes, in order, and are UTF-8. */
function areStrings({ builder, array, start, end }: Run, bytes: number, offsets: number): boolean {
  const { [start]: first, [end]: last } = array.offsets as Int32Array;
  const isInside = first >= 0 && first <= last && last <= array.values.length;
  return isInside && builder.kernel.exports.areStrings(bytes, offsets, end - start) !== 0;
}

function appendStrings(scope: Scope, run: Run, isBinary: boolean): boolean {
  const { builder, index, array, start, end } = run;
  const range = (array.offsets as Int32Array).subarray(start, end + 1);
  const text = array.values.subarray(range[0], range[end - start]);
  const [bytes, offsets] = [scope.put(text) - range[0], scope.put(range)];
  if ((isBinary && text.includes(BACKSLASH)) || !areStrings(run, bytes, offsets)) return false;
  builder.kernel.exports.appendStrings(builder.column(index), bytes, offsets, ...putRows(scope, run));
  builder.addOrigins(index, Origin.String);
  return true;
}

function appendIndexed(scope: Scope, run: Run, dictionary: ArrowArray): boolean {
  const { builder, index, array } = run;
  const { kernel } = builder;
  const { length } = dictionary;
  let isSound = true;
  const [bytes, offsets, known] = builder.cached(index, dictionary, () => {
    const blocks = [kernel.put(dictionary.values), kernel.put(dictionary.offsets as Int32Array)];
    isSound = areStrings({ ...run, array: dictionary, start: 0, end: length }, blocks[0], blocks[1]);
    return [...blocks, kernel.allocateZeroed(length * 4)];
  });
  builder.addOrigins(index, Origin.String);
  const indexes = [putFixed(scope, run), Math.log2(array.width), ...putRows(scope, run)] as const;
  return (
    isSound && kernel.exports.appendIndexed(builder.column(index), bytes, offsets, length, known, ...indexes) !== 0
  );
}

function appendFixed(scope: Scope, run: Run, layout: number, { kind, scale = 0 }: ValueType): boolean {
  const { builder, index, array } = run;
  if (run.end * array.width > array.values.length) return false;
  const data = kind === "boolean" ? putBits(scope, array.values, run) : putFixed(scope, run);
  builder.kernel.exports.appendFixed(builder.column(index), layout, data, array.width, scale, ...putRows(scope, run));
  builder.addOrigins(index, Origin.Scalar | (kind === "float" ? Origin.Float : 0));
  return true;
}

function appendRun(scope: Scope, run: Run, type: ValueType): boolean {
  const { builder, index, array, start, end } = run;
  const { dictionary } = array;
  const layout = (KERNEL_KINDS as readonly string[]).indexOf(type.kind);
  if (dictionary) {
    if (type.kind === "text" && !dictionary.validity && array.width <= 4) return appendIndexed(scope, run, dictionary);
    const plain = arrayOf(cellsOf(array, start, end), dictionary.width);
    return appendRun(scope, { ...run, array: plain, start: 0, end: plain.length }, type);
  }
  if (layout >= 0) return appendFixed(scope, run, layout, type);
  if (type.kind === "text") return appendStrings(scope, run, false);
  // Old writers of Parquet leave text unmarked, so bytes first try the fast way.
  if (type.kind === "binary" && array.offsets && appendStrings(scope, run, true)) return true;
  const cells = type.kind === "null" ? new Array(end - start).fill(null) : cellsOf(array, start, end);
  appendValues(
    builder,
    index,
    cells.map((cell) => cell && rareValue(type, cell)),
  );
  return true;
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
        const run = { builder, index, array, start: place.row, end };
        if (!array || (end > place.row && !builder.kernel.scoped((scope) => appendRun(scope, run, type)))) {
          const where = `${split.name}, column ${JSON.stringify(names[index])}`;
          throw new TriecubeError("INVALID_INPUT", `${where}: Its data is damaged or not UTF-8. Export it again.`);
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
