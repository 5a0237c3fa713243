// Decides which segments to merge. It reads only the manifest.
import type { CubeSchema } from "../../cube/model/schema.ts";
import { layoutOf } from "../../cube/segment/directory.ts";
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import { WINDOWS, windowOf } from "../../cube/segment/windows.ts";
import { countRows } from "../state/cube-state.ts";
import { unionOfDays } from "../state/days.ts";
import { newestPastDay, todayIn } from "../state/today.ts";

/** Beyond weeks and four weeks, small cubes merge further, so that years of them take few requests to read. */
const DEFAULT_SPANS = [...WINDOWS.toReversed(), 84, 336];
/** While rows still arrive, one is rewritten only into a segment this many times as large as its own. */
const TIER_GROWTH = 4;
/** A segment is rewritten only to take in others with at least this share of its rows, which bounds the total work. */
const WORTHWHILE_SHARE = 1 / 4;
const CLOSING_ROWS = 2 ** 18;

type Batch = SegmentEntry[];

function groupBy<Key>(segments: readonly SegmentEntry[], keyOf: (segment: SegmentEntry) => Key): Map<Key, Batch> {
  const groups = new Map<Key, Batch>();
  for (const segment of segments) {
    const key = keyOf(segment);
    if (!groups.get(key)?.push(segment)) groups.set(key, [segment]);
  }
  return groups;
}

/** Segments merge only if they hold the same columns, and local ids of the same load. */
const groupAlike = (segments: readonly SegmentEntry[]): Batch[] => [
  ...groupBy(segments, (segment) => `${layoutOf(segment)} ${segment.load}`).values(),
];

const byRows = (a: SegmentEntry, b: SegmentEntry): number => a.rows - b.rows;

/** Runs of neighbours that fit `capacity` rows together. */
export function batchesWithin(segments: readonly SegmentEntry[], capacity: number): Batch[] {
  const lastDay = ({ days }: SegmentEntry): number => days.at(-1)?.[1] ?? Number.MIN_SAFE_INTEGER;
  return groupAlike(segments).flatMap((alike) => {
    const batches: Batch[] = [];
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
function worthMerging(segments: readonly SegmentEntry[]): Batch {
  const kept = segments.toSorted(byRows);
  let others = countRows(kept);
  for (let largest = kept.at(-1); largest; largest = kept.at(-1)) {
    others -= largest.rows;
    if (others >= largest.rows * WORTHWHILE_SHARE) break;
    kept.pop();
  }
  return kept;
}

/** The smallest segments, once they add up to a whole tier above the largest of them. */
function fullTiers(segments: readonly SegmentEntry[], capacity: number): Batch[] {
  return groupAlike(segments.filter(({ rows }) => rows <= capacity / 2)).flatMap((alike) => {
    let [count, total] = [0, 0];
    for (const [index, { rows }] of alike.sort(byRows).entries()) {
      total += rows;
      if (total >= Math.min(TIER_GROWTH * rows, capacity)) count = index + 1;
    }
    return batchesWithin(alike.slice(0, count), capacity);
  });
}

/** The smallest segments of the days that a stream has fed, up to a size that merges in a moment. */
export function closingMerges(
  schema: CubeSchema,
  segments: readonly SegmentEntry[],
  loaded: readonly SegmentEntry[],
  capacity: number,
): Batch[] {
  if (schema.merge?.spans?.length === 0) return [];
  const lastDay = ({ days }: SegmentEntry): number | undefined => days.at(-1)?.[1];
  const fed = new Set(loaded.map(lastDay));
  return [...groupBy(segments, lastDay)].flatMap(([day, ofDay]) => {
    const small = fed.has(day) ? ofDay.sort(byRows) : [];
    while (countRows(small) > CLOSING_ROWS) small.pop();
    return batchesWithin(worthMerging(small), capacity);
  });
}

/** The merges that are due after `loaded` joined the segments: of windows and days that are complete, and of full tiers among the rest. */
export function dueMerges(
  schema: CubeSchema,
  segments: readonly SegmentEntry[],
  loaded: readonly SegmentEntry[],
  capacity: number,
): Batch[] {
  const { time, merge: { spans = DEFAULT_SPANS, recentDays = 0 } = {} } = schema;
  if (spans.length === 0) return [];
  const undated = segments.filter(({ days }) => days.length === 0);
  const merges = fullTiers(undated, capacity);
  if (!time) return merges;

  // A segment belongs where its newest rows do, whatever late or misdated ones it holds too.
  const today = todayIn(time);
  const dated = segments.filter(({ days }) => days.length > 0);
  const dayOf = ({ days }: Pick<SegmentEntry, "days">): number =>
    newestPastDay(days, today) ?? days[0]?.[0] ?? -Infinity;
  const byDay = groupBy(dated, dayOf);
  const pastDays = [...byDay.keys()].filter((day) => day <= today);
  const present = pastDays.reduce((latest, day) => Math.max(latest, day), dayOf({ days: unionOfDays(loaded) }));
  const firstRecentDay = present + 1 - recentDays;
  const windows = new Map<string, Batch>();
  for (const [day, ofDay] of byDay) {
    const span = spans.findLast((length) => windowOf(day, length) < windowOf(firstRecentDay, length));
    // One load may cut its day in two, to share the work. More than that is taken for many small loads.
    const isPiecemeal = ofDay.length > 2;
    const isOpen = day >= Math.min(present, firstRecentDay);
    if (isPiecemeal && isOpen) merges.push(...fullTiers(ofDay, capacity));
    else if (isPiecemeal || span) {
      const window = span ? `${windowOf(day, span)}/${span}` : `${day}`;
      windows.set(window, (windows.get(window) ?? []).concat(ofDay));
    }
  }
  return [...merges, ...[...windows.values()].flatMap((window) => batchesWithin(worthMerging(window), capacity))];
}
