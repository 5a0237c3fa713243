// Adds arrays in Arrow's layout to a batch.
import { TriecubeError } from "../../../errors.ts";
import type { Scope } from "../../../kernel/kernel.ts";
import { columnLength, firstIndex } from "../../../kernel/utf8-column.ts";
import { formatTimestamp, MICROS_PER_SECOND } from "../../../values/calendar.ts";
import { appendValues, hexOf } from "../../batch/append-values.ts";
import { BatchBuilder, Origin } from "../../batch/batch-builder.ts";
import type { Reading } from "../../batch/reading.ts";
import type { ArrowArray } from "../../source/arrow-shapes.ts";
import { arrayOf, cellsOf, KERNEL_KINDS, type ValueType, viewOf } from "./arrays.ts";

/** Adds some of its rows to a column of a batch. Gives false if they are malformed. */
export type ColumnSource = (builder: BatchBuilder, index: number, start: number, end: number) => boolean;

/** Steps of the most rows are so few that their JavaScript is never worth compiling. A sample takes the least. */
const STEP_ROWS = { least: 2 ** 12, most: 2 ** 15 };
/** What a row is taken to need, so that one step cannot overrun a small budget. */
const ROW_BYTES = 1024;
const BACKSLASH = 0x5c;

/** Rows of an array on their way to a column. Each `append` function gives false if they are malformed. */
interface Run {
  builder: BatchBuilder;
  index: number;
  array: ArrowArray;
  start: number;
  end: number;
}

interface Spelled {
  texts: ArrowArray;
  origins: number;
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

function appendIndexed(scope: Scope, run: Run, { texts: dictionary, origins }: Spelled): boolean {
  const { builder, index, array } = run;
  const { kernel } = builder;
  const { length } = dictionary;
  let isSound = true;
  const [bytes, offsets, known] = builder.cached(index, dictionary, () => {
    const blocks = [kernel.put(dictionary.values), kernel.put(dictionary.offsets as Int32Array)];
    isSound = areStrings({ ...run, array: dictionary, start: 0, end: length }, blocks[0], blocks[1]);
    return [...blocks, kernel.allocateZeroed(length * 4)];
  });
  builder.addOrigins(index, origins);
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

const spelledDictionaries = new WeakMap<ArrowArray, Spelled | undefined>();

/** A dictionary as text, so that each value is spelled once. One with NULLs or repeats among other types has none. */
function spelledDictionary({ kernel }: BatchBuilder, dictionary: ArrowArray, type: ValueType): Spelled | undefined {
  if (type.kind === "text") return dictionary.validity ? undefined : { texts: dictionary, origins: Origin.String };
  if (!spelledDictionaries.has(dictionary)) {
    const { length } = dictionary;
    const builder = new BatchBuilder(1, kernel);
    const isSound = sourceOfArray(type, dictionary)(builder, 0, 0, length);
    const [{ values, origins }] = builder.take().columns;
    builder.release();
    const texts = {
      length,
      values: values.bytes.slice(),
      width: 0,
      offsets: Int32Array.from(values.offsets),
      firstBit: 0,
    };
    spelledDictionaries.set(dictionary, isSound && columnLength(values) === length ? { texts, origins } : undefined);
  }
  return spelledDictionaries.get(dictionary);
}

function appendRun(scope: Scope, run: Run, type: ValueType): boolean {
  const { builder, index, array, start, end } = run;
  const { dictionary } = array;
  const layout = (KERNEL_KINDS as readonly string[]).indexOf(type.kind);
  if (dictionary) {
    const spelled = array.width <= 4 && spelledDictionary(builder, dictionary, type);
    if (spelled) return appendIndexed(scope, run, spelled);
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

export function sourceOfArray(type: ValueType, array: ArrowArray): ColumnSource {
  return (builder, index, start, end) =>
    end <= array.length &&
    builder.kernel.scoped((scope) => appendRun(scope, { builder, index, array, start, end }, type));
}

/** Sources one after another. */
export function joinSources(parts: { rows: number; source: ColumnSource }[]): ColumnSource {
  const starts = [0];
  for (const { rows } of parts) starts.push(starts[starts.length - 1] + rows);
  return (builder, index, start, end) => {
    let at = start;
    for (let part = firstIndex(parts.length, (i) => starts[i + 1] > start); at < end && part < parts.length; part++) {
      const stop = Math.min(end, starts[part + 1]);
      if (stop > at && !parts[part].source(builder, index, at - starts[part], stop - starts[part])) return false;
      at = stop;
    }
    return at >= end;
  };
}

/** Adds `rows` rows, with a source for each of the builder's columns, and yields each step's share of `bytes`. */
export function* appendColumns(
  reading: Reading,
  sources: ColumnSource[],
  rows: number,
  bytes: number,
): Generator<number> {
  const { builder, report, split, names, memoryBytes, sampleRows } = reading;
  const fitting = sampleRows === undefined ? Math.floor(memoryBytes / ROW_BYTES) : 0;
  const step = Math.max(STEP_ROWS.least, Math.min(STEP_ROWS.most, fitting));
  for (let done = 0; done < rows; done += step) {
    const count = Math.min(step, rows - done);
    for (const [index, source] of sources.entries()) {
      if (source(builder, index, done, done + count)) continue;
      const where = `${split.name}, column ${JSON.stringify(names[index])}`;
      throw new TriecubeError("INVALID_INPUT", `${where}: Its data is damaged or not UTF-8. Export it again.`);
    }
    builder.countRows(report.lines + 1, count);
    report.lines += count;
    yield Math.round((bytes * (done + count)) / rows) - Math.round((bytes * done) / rows);
  }
}
