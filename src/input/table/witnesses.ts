// A file's last row may be one of totals, and what shows it may be in columns that nobody asked for.
import { columnKey } from "../batch/column-names.ts";
import type { Split } from "../batch/split.ts";

/** Enough for the thousand rows that show a number to be a sum. */
const TAIL = { bytes: 256 * 2 ** 10, rowGroups: 2 };
/** A larger end that cannot be cut is read with only its first and last columns, where labels and sums stand. */
const LARGE_TAIL_BYTES = 16 * 2 ** 20;
const OUTER_COLUMNS = 2;

function cutTail(split: Split): Split[] {
  const { range, layout, bytes } = split;
  const length = layout.format === "parquet" ? TAIL.rowGroups : TAIL.bytes;
  if (!range || range.end - range.start < 2 * length) return [split];
  const start = range.end - length;
  const tailBytes = Math.round((bytes * length) / (range.end - range.start));
  return [
    { ...split, range: { ...range, end: start }, bytes: bytes - tailBytes },
    { ...split, range: { start, end: range.end, startsRow: layout.format === "parquet" }, bytes: tailBytes },
  ];
}

/** The splits, with the end of each file read in all its `columns` and not only the `wanted` ones. */
export function withWitnesses(splits: Split[], columns: readonly string[], wanted: readonly string[]): Split[] {
  const read = new Set(wanted.map(columnKey));
  const others = columns.filter((name) => !read.has(columnKey(name)));
  if (others.length === 0) return splits;
  const outer = others.filter((_, i) => i < OUTER_COLUMNS || i >= others.length - OUTER_COLUMNS);
  return splits.flatMap((split, i) => {
    const next = splits[i + 1];
    if (split.witnesses || (next?.input === split.input && next.entry === split.entry)) return split;
    const [tail, ...before] = cutTail(split).reverse();
    return [...before, { ...tail, witnesses: tail.bytes > LARGE_TAIL_BYTES ? outer : others }];
  });
}
