// A batch's values for one dictionary, sorted and saved so that a task can read just a range of them.
import { lowerBound } from "../../../dictionary/keys/sort.ts";
import { chooseBoundaries } from "../../../global-dictionary/boundaries.ts";
import { bytesAt, columnLength, sliceColumn, type Utf8Column } from "../../../kernel/utf8-column.ts";
import { shift } from "../../columns/loops.ts";
import { byteLengthOf, type Saved, type Scratch, savedRange } from "../schedule/scratch.ts";

/** What the coordinator knows of a list. */
export interface KeyList {
  dictionary: string;
  keys: Saved<Utf8Column>;
  count: number;
  /** Every `step`th key, from the first. */
  samples: Utf8Column;
  step: number;
}

/** The keys from `low` up to, but without, `high`. An absent end is open. */
export interface KeyRange {
  low?: Uint8Array;
  high?: Uint8Array;
}

/** Enough to balance parts within a few percent. */
const SAMPLES = 128;
/** The coordinator holds the samples of every list. */
const MOST_SAMPLES = 1024;
/** Limits both the samples' share of a short list, and the keys that are read in vain at each end of a range. */
const STEP = { least: 16, most: 1024 };

export function sampleList(keys: Utf8Column, most = MOST_SAMPLES): Pick<KeyList, "count" | "samples" | "step"> {
  const count = columnLength(keys);
  const step = Math.max(STEP.least, Math.min(STEP.most, Math.ceil(count / SAMPLES)), Math.ceil(count / most));
  const offsets = new Uint32Array(Math.ceil(count / step) + 1);
  for (let i = 1, key = 0; key < count; i++, key += step) {
    offsets[i] = offsets[i - 1] + keys.offsets[key + 1] - keys.offsets[key];
  }
  const bytes = new Uint8Array(offsets[offsets.length - 1]);
  for (let i = 0, key = 0; key < count; i++, key += step) bytes.set(bytesAt(keys, key), offsets[i]);
  return { count, step, samples: { bytes, offsets } };
}

/** The slice of a list that holds all its keys in a range and few others, if it may have any. */
export function sliceOf(
  { keys, count, samples, step }: KeyList,
  { low, high }: KeyRange,
): Saved<Utf8Column> | undefined {
  const start = low ? Math.max(0, lowerBound(samples, low) - 1) * step : 0;
  const end = high ? Math.min(count, lowerBound(samples, high) * step) : count;
  return start < end
    ? { ...keys, offsets: savedRange<Utf8Column["offsets"]>(keys.offsets, start, end + 1) }
    : undefined;
}

/** Reads the keys of a slice that are in the range. */
export async function readSlice(
  scratch: Scratch,
  slice: Saved<Utf8Column>,
  { low, high }: KeyRange,
): Promise<Utf8Column> {
  const offsets = (await scratch.load<Utf8Column["offsets"]>(slice.offsets)) as Uint32Array;
  const bytes = await scratch.load<Uint8Array>(
    savedRange<Uint8Array>(slice.bytes, offsets[0], offsets[offsets.length - 1]),
  );
  const keys = { bytes, offsets: shift(offsets, -offsets[0]) };
  return sliceColumn(keys, low ? lowerBound(keys, low) : 0, high ? lowerBound(keys, high) : columnLength(keys));
}

/** Sorting and merging take about this much for a key, beside its bytes. */
const BYTES_PER_KEY = 12;

export const weightOfLists = (lists: readonly KeyList[]): number =>
  lists.reduce((sum, { keys, count }) => sum + byteLengthOf(keys) + count * BYTES_PER_KEY, 0);

/** Ranges that share the lists' keys evenly. A hot value is in each list only once, so it cannot overload one. */
export function chooseRanges(lists: readonly KeyList[], parts: number): KeyRange[] {
  if (parts === 1) return [{}];
  const samples = lists.map(({ samples, count }) => ({ keys: samples, total: count }));
  const boundaries = chooseBoundaries(samples, parts);
  const edges = Array.from({ length: columnLength(boundaries) }, (_, i) => bytesAt(boundaries, i).slice());
  return [undefined, ...edges].map((low, i) => ({ low, high: edges[i] }));
}
