// A batch's values for one dictionary, sorted and saved so that a task can read just a range of them.
import { lowerBound, mergeKeys, sortKeys } from "../../../dictionary/keys/sort.ts";
import { chooseBoundaries } from "../../../global-dictionary/boundaries.ts";
import { bytesAt, columnLength, firstIndex, sliceColumn, type Utf8Column } from "../../../kernel/utf8-column.ts";
import { inParallel } from "../../../store/in-parallel.ts";
import { shift } from "../../columns/loops.ts";
import { byteLengthOf, type Saved, type Scratch, savedRange } from "../schedule/scratch.ts";
import { asPackedColumn, compareHexKey, type HexKeys, packedWidth, packHexKeys, unpackHexKeys } from "./hex-keys.ts";

/** Sorted keys, in the form in which they wait. */
export type ListedKeys = Utf8Column | HexKeys;

/** What the coordinator knows of a list. */
export interface KeyList {
  dictionary: string;
  keys: Saved<ListedKeys>;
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

export const spelledKeys = (keys: ListedKeys): Utf8Column => ("pattern" in keys ? unpackHexKeys(keys) : keys);

export const countListed = (keys: Saved<ListedKeys>): number =>
  "pattern" in keys ? keys.bytes.length / packedWidth(keys.pattern) : keys.offsets.length - 1;

/** The different ones of some keys in order, and the rank of each key among those. */
export function sortForList(unsorted: Utf8Column): { keys: ListedKeys; ranks: Uint32Array } {
  const packed = packHexKeys(unsorted);
  const { keys, ranks } = sortKeys(packed ? asPackedColumn(packed) : unsorted);
  return { keys: packed ? { ...packed, bytes: keys.bytes } : keys, ranks };
}

function everyNth(keys: Utf8Column, count: number, step: number): Utf8Column {
  const offsets = new Uint32Array(Math.ceil(count / step) + 1);
  for (let i = 1, key = 0; key < count; i++, key += step) {
    offsets[i] = offsets[i - 1] + keys.offsets[key + 1] - keys.offsets[key];
  }
  const bytes = new Uint8Array(offsets[offsets.length - 1]);
  for (let i = 0, key = 0; key < count; i++, key += step) bytes.set(bytesAt(keys, key), offsets[i]);
  return { bytes, offsets };
}

export function sampleList(listed: ListedKeys, most = MOST_SAMPLES): Pick<KeyList, "count" | "samples" | "step"> {
  const keys = "pattern" in listed ? asPackedColumn(listed) : listed;
  const count = columnLength(keys);
  const step = Math.max(STEP.least, Math.min(STEP.most, Math.ceil(count / SAMPLES)), Math.ceil(count / most));
  const samples = everyNth(keys, count, step);
  if (!("pattern" in listed)) return { count, step, samples };
  // The samples outlast the task, so they must share none of its memory.
  const spelled = unpackHexKeys({ ...listed, bytes: samples.bytes });
  return { count, step, samples: { bytes: spelled.bytes.slice(), offsets: spelled.offsets.slice() } };
}

/** The slice of a list that holds all its keys in a range and few others, if it may have any. */
export function sliceOf(
  { keys, count, samples, step }: KeyList,
  { low, high }: KeyRange,
): Saved<ListedKeys> | undefined {
  const start = low ? Math.max(0, lowerBound(samples, low) - 1) * step : 0;
  const end = high ? Math.min(count, lowerBound(samples, high) * step) : count;
  if (start >= end) return undefined;
  if ("offsets" in keys) return { ...keys, offsets: savedRange<Utf8Column["offsets"]>(keys.offsets, start, end + 1) };
  const width = packedWidth(keys.pattern);
  return { ...keys, bytes: savedRange<Uint8Array>(keys.bytes, start * width, end * width) };
}

/** Reads the keys of a slice that are in the range. */
export async function readSlice(
  scratch: Scratch,
  slice: Saved<ListedKeys>,
  { low, high }: KeyRange,
): Promise<ListedKeys> {
  if ("pattern" in slice) {
    const [keys, width] = [await scratch.load<HexKeys>(slice), packedWidth(slice.pattern)];
    const placeOf = (edge: Uint8Array): number =>
      width * firstIndex(keys.bytes.length / width, (i) => compareHexKey(keys, i * width, edge) >= 0);
    return { ...keys, bytes: keys.bytes.subarray(low ? placeOf(low) : 0, high && placeOf(high)) };
  }
  const offsets = (await scratch.load<Utf8Column["offsets"]>(slice.offsets)) as Uint32Array;
  const bytes = await scratch.load<Uint8Array>(
    savedRange<Uint8Array>(slice.bytes, offsets[0], offsets[offsets.length - 1]),
  );
  const keys = { bytes, offsets: shift(offsets, -offsets[0]) };
  return sliceColumn(keys, low ? lowerBound(keys, low) : 0, high ? lowerBound(keys, high) : columnLength(keys));
}

/** Merges the slices' keys in a range. `maps` has the place of each in the merged list, if there were several. */
export async function mergeSlices(
  scratch: Scratch,
  slices: Saved<ListedKeys>[],
  range: KeyRange,
): Promise<{ keys: Utf8Column; maps?: Uint32Array[] }> {
  const lists = await inParallel(slices, (slice) => readSlice(scratch, slice, range));
  if (lists.length === 1) return { keys: spelledKeys(lists[0]) };
  const [pattern, ...others] = new Set(lists.map((list) => ("pattern" in list ? list.pattern : undefined)));
  if (pattern === undefined || others.length > 0) return mergeKeys(lists.map(spelledKeys));
  const { keys, maps } = mergeKeys((lists as HexKeys[]).map(asPackedColumn));
  return { keys: unpackHexKeys({ pattern, bytes: keys.bytes }), maps };
}

/** Sorting and merging take about this much for a key, beside its bytes. */
const BYTES_PER_KEY = 12;

const spelledBytes = ({ keys, count }: KeyList): number =>
  "pattern" in keys ? count * (keys.pattern.length + 4) : byteLengthOf(keys);

export const weightOfLists = (lists: readonly KeyList[]): number =>
  lists.reduce((sum, list) => sum + spelledBytes(list) + list.count * BYTES_PER_KEY, 0);

/** Ranges that share the lists' keys evenly. A hot value is in each list only once, so it cannot overload one. */
export function chooseRanges(lists: readonly KeyList[], parts: number): KeyRange[] {
  if (parts === 1) return [{}];
  const samples = lists.map(({ samples, count }) => ({ keys: samples, total: count }));
  const boundaries = chooseBoundaries(samples, parts);
  const edges = Array.from({ length: columnLength(boundaries) }, (_, i) => bytesAt(boundaries, i).slice());
  return [undefined, ...edges].map((low, i) => ({ low, high: edges[i] }));
}
