// What a history asks of a cube's segments. A segment that a range of time takes whole needs no time in its cuboid.
import { testValues } from "../../cube/columns/evaluate-book.ts";
import type { CuboidDemand } from "../../cube/cuboids/fit-history.ts";
import { type CubeSchema, typeOf } from "../../cube/model/schema.ts";
import { readDimension } from "../../cube/segment/dimensions.ts";
import type { Segment } from "../../cube/segment/segment.ts";
import { TriecubeError } from "../../errors.ts";
import { type Expression, keyOf } from "../../expression/tree.ts";
import type { DimensionsNeeded } from "../../sql/explain/dimensions-needed.ts";
import { inParallel } from "../../store/in-parallel.ts";
import type { Store } from "../../store/store.ts";
import { CodeBook } from "../../vector/code-book.ts";

/** Shares are rounded to so many steps, so that a long history has few different demands. */
const SHARE_STEPS = 8;

interface SegmentTimes {
  segment: Segment;
  times: CodeBook;
}

/** Of the rows that filters on time pass, the share in segments that pass whole. It is 0 if they pass none. */
async function wholeShareOf(filters: Expression[], segments: SegmentTimes[]): Promise<number> {
  let [whole, all] = [0, 0];
  for (const { segment, times } of segments) {
    const tests = await Promise.all(filters.map((filter) => testValues(filter, times)));
    const first = segment.undated ? 0 : 1;
    const passes = tests[0].map((_, code) => Number(tests.every((test) => test[code]))).subarray(first);
    const share = passes.reduce((sum, pass) => sum + pass, 0) / passes.length;
    all += share * segment.rows;
    if (share === 1) whole += segment.rows;
  }
  return all && Math.round((SHARE_STEPS * whole) / all) / SHARE_STEPS;
}

export async function demandsOf(
  store: Store,
  schema: CubeSchema,
  segments: Segment[],
  reads: DimensionsNeeded[],
): Promise<CuboidDemand[]> {
  const time = schema.time?.column;
  const readTimes = async (segment: Segment): Promise<SegmentTimes> => {
    const type = typeOf(schema, time as string);
    return { segment, times: new CodeBook(type, (await readDimension(store, segment, time as string, type)).values) };
  };
  const timed = time === undefined ? [] : await inParallel(segments, readTimes);
  const shares = new Map<string, number>([["", 0]]);
  const demands = new Map<string, CuboidDemand>();
  for (const { dimensions, timeFilters = [] } of reads) {
    const range = timeFilters.map((filter) => keyOf(filter)).join();
    if (!shares.has(range)) {
      const share = await wholeShareOf(timeFilters, timed).catch((error) => {
        // A filter may fail on a time that its query never reached.
        if (error instanceof TriecubeError) return 0;
        throw error;
      });
      shares.set(range, share);
    }
    const wholeShare = shares.get(range) as number;
    const key = JSON.stringify([dimensions, wholeShare]);
    demands.set(key, { dimensions, wholeShare, queries: (demands.get(key)?.queries ?? 0) + 1 });
  }
  return [...demands.values()];
}
