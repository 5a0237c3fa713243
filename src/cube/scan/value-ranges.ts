// A text dimension whose values do not fit in memory together is grouped in passes, each for a range of the values.
// Every segment's dictionary is sorted, so a range is some consecutive codes of each, and no group is in two passes.

import { Dictionary } from "../../dictionary/dictionary.ts";
import { compareText } from "../../values/compare.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { paced } from "../cells/steps.ts";
import { type DimensionValues, decodeKeys, readForest } from "../segment/dimensions.ts";
import type { Segment } from "../segment/segment.ts";
import { unifyInSteps } from "../segment/unify.ts";
import type { ReadContext } from "./read-fields.ts";

/** The share of the memory budget for the values of one pass, which are there twice while they are sorted. */
export const PASS_SHARE = 1 / 12;
const SAMPLES_A_SEGMENT = 1024;
/** What a value takes beside its text: its offset, its codes and its group. */
const VALUE_BYTES = 24;

export interface ValueRange {
  gte?: string;
  lt?: string;
}

/** One range's values, and by segments' files the tables for each code: its code in `book`, and 1 if it is in the range. */
export interface RangeDomain {
  book: CodeBook;
  places: Map<string, Uint32Array>;
  inside: Map<string, Uint32Array>;
}

/** Ranges that each take about `PASS_SHARE` of the budget, by a sample. */
export async function cutValues(
  { store, cache, checkpoint }: ReadContext,
  segments: readonly Segment[],
  column: string,
): Promise<ValueRange[]> {
  const samples: { value: string; bytes: number }[] = [];
  for (const segment of segments) {
    const forest = await checkpoint.race(readForest(store, segment, column));
    const step = Math.ceil(forest.size / SAMPLES_A_SEGMENT);
    for (let id = 0; id < forest.size; id += step) {
      const value = forest.textAt(id);
      samples.push({ value, bytes: step * (value.length + VALUE_BYTES) });
    }
    await checkpoint.pause();
  }
  const edges: (string | undefined)[] = [undefined];
  let taken = 0;
  for (const { value, bytes } of samples.sort((a, b) => compareText(a.value, b.value))) {
    if (taken > PASS_SHARE * cache.pool.limit && value !== edges.at(-1)) {
      edges.push(value);
      taken = 0;
    }
    taken += bytes;
  }
  return edges.map((gte, i) => ({ gte, lt: edges[i + 1] }));
}

/** NULL is in the first range. */
export async function readRange(
  { store, cache, checkpoint }: ReadContext,
  segments: readonly Segment[],
  column: string,
  range: ValueRange,
): Promise<RangeDomain> {
  const bytes = 2 * PASS_SHARE * cache.pool.limit;
  cache.pool.charge(bytes);
  try {
    const slices: (DimensionValues & { first: number; size: number })[] = [];
    for (const segment of segments) {
      const forest = await checkpoint.race(readForest(store, segment, column));
      const [first, end] = new Dictionary(forest, "text").range(range);
      const values = await paced(decodeKeys(forest, first, end), checkpoint);
      slices.push({ values, isSorted: true, first, size: forest.size });
    }
    const { values, maps } = await paced(unifyInSteps(slices, { kind: "text" }), checkpoint);
    const domain: RangeDomain = { book: new CodeBook({ kind: "text" }, values), places: new Map(), inside: new Map() };
    for (const [i, { first, size }] of slices.entries()) {
      const [places, inside] = [new Uint32Array(size + 1), new Uint32Array(size + 1)];
      places.set(maps[i].subarray(1), first + 1);
      inside.fill(1, first + 1, first + maps[i].length)[0] = Number(range.gte === undefined);
      domain.places.set(segments[i].file, places);
      domain.inside.set(segments[i].file, inside);
    }
    return domain;
  } finally {
    cache.pool.charge(-bytes);
  }
}
