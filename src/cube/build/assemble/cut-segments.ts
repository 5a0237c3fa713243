// Decides which rows go to which segment.
import type { DayRange } from "../../segment/segment.ts";
import { WINDOWS, windowOf } from "../../segment/windows.ts";
import type { DayRows } from "../extract/day-order.ts";

/** A run of one batch's rows. */
export interface RowRun {
  batch: number;
  start: number;
  end: number;
}

/** The rows of one segment, in the order of their batches. */
export interface SegmentCut {
  days: (number | null)[];
  runs: RowRun[];
}

/** One day's rows in all batches. */
interface Day {
  day: number | null;
  rows: number;
  runs: RowRun[];
}

export const rowsOf = (runs: readonly RowRun[]): number => runs.reduce((sum, { start, end }) => sum + end - start, 0);

function collectDays(batches: readonly (readonly DayRows[])[]): Day[] {
  const days = new Map<number | null, Day>();
  batches.forEach((batchDays, batch) => {
    let start = 0;
    for (const [day, rows] of batchDays) {
      const found = days.get(day) ?? { day, rows: 0, runs: [] };
      days.set(day, found);
      found.rows += rows;
      found.runs.push({ batch, start, end: start + rows });
      start += rows;
    }
  });
  return [...days.values()].sort((a, b) => (a.day ?? -Infinity) - (b.day ?? -Infinity));
}

/** Consecutive days are consecutive rows in every batch. */
function joinDays(days: readonly Day[]): SegmentCut {
  const joined = new Map<number, RowRun>();
  for (const run of days.flatMap(({ runs }) => runs)) {
    joined.set(run.batch, { ...run, start: joined.get(run.batch)?.start ?? run.start });
  }
  return { days: days.map(({ day }) => day), runs: [...joined.values()].sort((a, b) => a.batch - b.batch) };
}

/** Cuts one day's rows into equal segments. */
function cutDay({ day, rows, runs }: Day, capacity: number): SegmentCut[] {
  const size = Math.ceil(rows / Math.ceil(rows / capacity));
  const segments: RowRun[][] = [];
  let room = 0;
  for (const { batch, start, end } of runs) {
    for (let at = start; at < end; ) {
      if (room === 0) {
        segments.push([]);
        room = size;
      }
      const taken = Math.min(room, end - at);
      segments[segments.length - 1].push({ batch, start: at, end: at + taken });
      at += taken;
      room -= taken;
    }
  }
  return segments.map((own) => ({ days: [day], runs: own }));
}

/** Packs whole windows of the first length into segments, and cuts those that are too large by the next length. */
function cutDays(days: readonly Day[], capacity: number, [length, ...shorter]: readonly number[]): SegmentCut[] {
  if (length === undefined) return cutDay(days[0], capacity);
  const windows = new Map<number | null, Day[]>();
  for (const day of days) {
    const window = day.day === null ? null : windowOf(day.day, length);
    windows.set(window, [...(windows.get(window) ?? []), day]);
  }
  const segments: SegmentCut[] = [];
  let [open, openRows] = [[] as Day[], 0];
  const close = (): void => {
    if (openRows > 0) segments.push(joinDays(open));
    [open, openRows] = [[], 0];
  };
  for (const window of windows.values()) {
    const rows = window.reduce((sum, day) => sum + day.rows, 0);
    if (openRows + rows > capacity) close();
    if (rows > capacity) {
      segments.push(...cutDays(window, capacity, shorter));
    } else {
      open.push(...window);
      openRows += rows;
    }
  }
  close();
  return segments;
}

/**
 * The rows of each segment, at most `capacity`, in the order of their days. Cuts fall on the edges of the longest
 * windows that they can, so that later merges fit; only a day that is too large by itself is cut inside. With `only`, other
 * days are left out.
 */
export function cutSegments(batches: readonly (readonly DayRows[])[], capacity: number, only?: DayRange): SegmentCut[] {
  const isWanted = ({ day }: Day): boolean => !only || (day !== null && only[0] <= day && day <= only[1]);
  return cutDays(collectDays(batches).filter(isWanted), capacity, [...WINDOWS, 1]);
}
