// Decides which segments to merge. It reads only the manifest.

import type { CubeSchema } from "../../cube/model/schema.ts";
import { layoutOf } from "../../cube/segment/directory.ts";
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import { WINDOWS, windowOf } from "../../cube/segment/windows.ts";
import { countRows } from "../state/cube-state.ts";
import { unionOfDays } from "../state/days.ts";
import { newestPastDay } from "../state/today.ts";

/** Beyond weeks and four weeks, small cubes merge further, so that years of them take few requests to read. */
const DEFAULT_SPANS = [...WINDOWS.toReversed(), 84, 336];
/** Segments with no days have no window to wait for. They merge once there are this many. */
const UNDATED_BATCH = 8;
/** A segment is rewritten only to take in others with at least this share of its rows, which bounds the total work. */
const WORTHWHILE_SHARE = 1 / 4;

function groupBy<Key>(
  segments: readonly SegmentEntry[],
  keyOf: (segment: SegmentEntry) => Key,
): Map<Key, SegmentEntry[]> {
  const groups = new Map<Key, SegmentEntry[]>();
  for (const segment of segments) {
    const key = keyOf(segment);
    if (!groups.get(key)?.push(segment)) groups.set(key, [segment]);
  }
  return groups;
}

/** Segments merge only if they hold the same columns, and local ids of the same load. */
const kindOf = (segment: SegmentEntry): string => `${layoutOf(segment)} ${segment.load}`;

/** Runs of neighbours that fit `capacity` rows together. */
export function batchesWithin(segments: readonly SegmentEntry[], capacity: number): SegmentEntry[][] {
  const lastDay = ({ days }: SegmentEntry): number => days.at(-1)?.[1] ?? Number.MIN_SAFE_INTEGER;
  return [...groupBy(segments, kindOf).values()].flatMap((alike) => {
    const batches: SegmentEntry[][] = [];
    let room = 0;
    for (const segment of alike.sort((a, b) => lastDay(a) - lastDay(b))) {
      if (segment.rows > capacity) continue;
      if (segment.rows > room) [room, batches[batches.length]] = [capacity, []];
      batches[batches.length - 1].push(segment);
      room -= segment.rows;
    }
    return batches.filter((batch) => batch.length > 1);
  });
}

/** Leaves out the segments that dwarf the others, so that a few late rows do not have a month rewritten. */
function worthMerging(segments: readonly SegmentEntry[]): SegmentEntry[] {
  const kept = segments.toSorted((a, b) => a.rows - b.rows);
  let others = countRows(kept);
  for (let largest = kept.at(-1); largest; largest = kept.at(-1)) {
    others -= largest.rows;
    if (others >= largest.rows * WORTHWHILE_SHARE) break;
    kept.pop();
  }
  return kept;
}

/** The merges that are due after `loaded` joined the segments. */
export function dueMerges(
  schema: CubeSchema,
  all: SegmentEntry[],
  loaded: SegmentEntry[],
  capacity: number,
): SegmentEntry[][] {
  const { time, merge: { spans = DEFAULT_SPANS, recentDays = 0 } = {} } = schema;
  if (spans.length === 0) return [];
  const batchesOf = (segments: SegmentEntry[]): SegmentEntry[][] => batchesWithin(worthMerging(segments), capacity);
  const undated = all.filter(({ days }) => days.length === 0);
  const merges = batchesOf(undated).filter((batch) => batch.length >= UNDATED_BATCH);
  if (!time) return merges;

  // A segment belongs where its newest rows do, whatever late or misdated ones it holds too.
  const dayOf = ({ days }: Pick<SegmentEntry, "days">): number =>
    newestPastDay(days, time) ?? days[0]?.[0] ?? -Infinity;
  const dated = all.filter(({ days }) => days.length > 0);
  const present = Math.max(dayOf({ days: unionOfDays(dated) }), dayOf({ days: unionOfDays(loaded) }));
  const firstRecentDay = present + 1 - recentDays;
  const windows = groupBy(dated, (segment) => {
    const day = dayOf(segment);
    const span = spans.findLast((length) => windowOf(day, length) < windowOf(firstRecentDay, length));
    return span && `${windowOf(day, span)}/${span}`;
  });
  windows.delete(undefined);
  return [...merges, ...[...windows.values()].flatMap(batchesOf)];
}
