// A sample of rows, chosen by their hashes. A row is in or out whatever file it comes in, so samples show repeated loads.

import { checksum } from "../../../kernel/checksum.ts";
import { type BuildExports, buildModule } from "../../../kernel/generated/build.ts";
import type { Kernel } from "../../../kernel/kernel.ts";
import { firstIndex } from "../../../kernel/utf8-column.ts";
import { MICROS_PER_DAY } from "../../../values/calendar.ts";
import { pack, unpack } from "../../../values/packed.ts";
import type { ColumnType } from "../../../values/types.ts";
import { isWide } from "../../../values/wide-decimal.ts";
import { widenValues } from "../../../values/widen.ts";
import { concatNumbers } from "../../columns/loops.ts";
import { countValues, type Table, type TableColumn } from "../../columns/table.ts";
import type { DayRows } from "./day-order.ts";

export interface RowSample {
  /** It has every row whose 32-bit hash is at most this. */
  ceiling: number;
  /** The hash of the first rows of the first day, in their order, or 0 if there are too few. */
  start: number;
  /** Each day's hashes, ascending, one for each row. `null` stands for the rows with no time. */
  days: Map<number | null, Uint32Array>;
}

const ALL = 2 ** 32 - 1;
const LEAST_SAMPLE = 512;
const USUAL_SHARE = 1 / 64;
/** A huge load is sampled more thinly, as one thread compares its samples. */
const LARGEST_LOAD_SAMPLE = 2 ** 20;
const START_ROWS = 12;
const DOUBLE: ColumnType = { kind: "double" };

/** For a file of `rows`, among the `loadRows` of a whole load. */
export function sampleCeiling(rows: number, loadRows = 0): number {
  const share = Math.max(LEAST_SAMPLE / rows, Math.min(USUAL_SHARE, LARGEST_LOAD_SAMPLE / loadRows));
  return Math.floor(ALL * Math.min(1, share));
}

/** What to divide a stored number by, so that a value hashes alike in each type that its column may widen to. */
function unitOf(type: ColumnType): number {
  if (type.kind === "double") return 0;
  if (type.kind === "decimal") return 10 ** type.scale;
  return type.kind === "timestamp" ? MICROS_PER_DAY : 1;
}

/** Adds the hash of each row's value to the row's sum. */
export function addColumnHashes(
  kernel: Kernel<BuildExports>,
  name: string,
  { type, codes, values }: TableColumn,
  sums: number,
): void {
  const salt = checksum(new TextEncoder().encode(name));
  const count = countValues(values);
  kernel.scoped((scope) => {
    const hashes = scope.allocate(4 * (count + 1));
    kernel.u32(hashes, 1)[0] = 0;
    if (isWide(type)) {
      const doubles = pack(widenValues(unpack(values, type), type, DOUBLE), DOUBLE) as Float64Array;
      kernel.exports.hashNumbers(scope.put(doubles), count, 0, salt, hashes + 4);
    } else if ("offsets" in values) {
      kernel.exports.hashTexts(scope.put(values.bytes), scope.put(values.offsets), count, salt, hashes + 4);
    } else kernel.exports.hashNumbers(scope.put(values), count, unitOf(type), salt, hashes + 4);
    kernel.exports.addRowHashes(scope.put(codes), codes.BYTES_PER_ELEMENT, codes.length, hashes, sums);
  });
}

/** Samples rows that are ordered by their `days`, from those of the `columns` that the table has. */
export function sampleRows(table: Table, columns: { name: string }[], days: DayRows[]): RowSample {
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    let hashes = scope.allocateZeroed(4 * table.rows);
    for (const { name } of columns) {
      const column = table.columns.get(name);
      if (column) addColumnHashes(kernel, name, column, hashes);
    }
    const isVaried = new Set(kernel.u32(hashes, Math.min(START_ROWS, table.rows))).size > START_ROWS / 2;
    const start = isVaried && days[0][1] >= START_ROWS ? checksum(kernel.u8(hashes, 4 * START_ROWS)) : 0;
    const sample: RowSample = { ceiling: sampleCeiling(table.rows), start, days: new Map() };
    for (const [day, rows] of days) {
      const kept = kernel.exports.keepLowHashes(hashes, rows, sample.ceiling);
      sample.days.set(day, kernel.u32(hashes, kept).toSorted());
      hashes += 4 * rows;
    }
    return sample;
  });
}

/** Those of some ascending hashes that are at most `ceiling`. */
export function hashesUpTo(hashes: Uint32Array, ceiling: number): Uint32Array {
  const end = firstIndex(hashes.length, (i) => hashes[i] > ceiling);
  return hashes.subarray(0, end);
}

/** The sample of the rows of several, in their order. */
export function joinSamples(samples: readonly RowSample[], most = ALL): RowSample {
  const ceiling = samples.reduce((least, sample) => Math.min(least, sample.ceiling), most);
  const parts = new Map<number | null, Uint32Array[]>();
  for (const [day, hashes] of samples.flatMap(({ days }) => [...days])) {
    if (!parts.has(day)) parts.set(day, []);
    parts.get(day)?.push(hashesUpTo(hashes, ceiling));
  }
  const days = new Map(Array.from(parts, ([day, lists]) => [day, concatNumbers(lists).toSorted()]));
  return { ceiling, start: samples[0]?.start ?? 0, days };
}
