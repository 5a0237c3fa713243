// A file's last row may be one of totals, and what shows it may be in columns that nobody asked for.
import { columnKey } from "../batch/column-names.ts";
import type { Split } from "../batch/split.ts";

/** Enough for the thousand rows that show a number to be a sum. */
const TAIL = { bytes: 256 * 2 ** 10, rowGroups: 2 };
/** A larger end that cannot be cut is read only for a query, and with the outer columns, where labels and sums stand. */
const LARGE_TAIL_BYTES = 2 ** 20;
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
export function withWitnesses(
  splits: Split[],
  columns: readonly string[],
  wanted: readonly string[],
  isQuery = false,
): Split[] {
  const read = new Set(wanted.map(columnKey));
  const others = columns.filter((name) => !read.has(columnKey(name)));
  if (others.length === 0) return splits;
  const outer = others.filter((_, i) => i < OUTER_COLUMNS || i >= others.length - OUTER_COLUMNS);
  return splits.flatMap((split, i) => {
    const next = splits[i + 1];
    if (split.witnesses || (next?.input === split.input && next.entry === split.entry)) return split;
    const [tail, ...before] = cutTail(split).reverse();
    const isSmall = tail.bytes > 0 && tail.bytes <= LARGE_TAIL_BYTES;
    return isSmall || isQuery ? [...before, { ...tail, witnesses: isSmall ? others : outer }] : split;
  });
}
