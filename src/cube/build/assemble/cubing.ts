// Turns numbered batches into segments.

import type { CubeSchema } from "../../model/schema.ts";
import type { CuboidChoice, DayRange, RowPiece, Segment, SegmentEntry } from "../../segment/segment.ts";
import type { EarlierRows } from "../drop-repeats/drop-repeats.ts";
import type { KeyList } from "../encode-ids/key-list.ts";
import type { PreparedBatch } from "../extract/batch.ts";
import type { Runner } from "../schedule/runner.ts";
import type { Saved } from "../schedule/scratch.ts";
import { cutSegments, type RowRun, rowsOf } from "./cut-segments.ts";
import type { BatchSlice, ListIds } from "./pieces.ts";

/** Up to this many segments read a batch by themselves, as they do when the input is in order of time. */
const MOST_READERS = 3;

export function wholeBatch({ saved, rows }: PreparedBatch): BatchSlice {
  return { saved, batchRows: rows, start: 0, end: rows };
}

/** The segments that may have rows of some days, among which `null` stands for the rows with no time. */
export function segmentsOn(segments: readonly SegmentEntry[], days: readonly (number | null)[]): SegmentEntry[] {
  const holds = (segment: SegmentEntry, day: number | null): boolean =>
    day === null
      ? segment.undated || segment.days.length === 0
      : segment.days.some(([first, last]) => first <= day && day <= last);
  return segments.filter((segment) => days.some((day) => holds(segment, day)));
}

/** `held` are the cube's segments, whose keys the rows may repeat. With `only`, the rows of other days are left out. */
export async function cubeBatches(
  runner: Runner,
  schema: CubeSchema,
  batches: readonly PreparedBatch[],
  ids: ReadonlyMap<KeyList, Saved<ListIds>>,
  { cuboids, held = [], only }: { cuboids: CuboidChoice[]; held?: readonly SegmentEntry[]; only?: DayRange },
): Promise<{ segments: Segment[]; repeatedRows: number }> {
  const days = batches.map((batch) => batch.days);
  const cuts = cutSegments(days, runner.budget.segmentRows(schema, batches), only);
  const wholes = batches.map((batch) => ({
    ...wholeBatch(batch),
    ids: batch.lists.map((list) => ids.get(list) as Saved<ListIds>),
  }));

  const runsOfBatch = batches.map((): RowRun[] => []);
  for (const run of cuts.flatMap(({ runs }) => runs)) runsOfBatch[run.batch].push(run);
  const routed = new Map<RowRun, Saved<RowPiece>>();
  await Promise.all(
    runsOfBatch.map(async (runs, batch) => {
      if (runs.length <= MOST_READERS) return;
      const pieces = await runner.run("route", {
        schema,
        batch: { ...wholes[batch], start: runs[0].start, end: runs[runs.length - 1].end },
        runs: runs.map(({ start, end }) => end - start),
      });
      for (const [i, run] of runs.entries()) routed.set(run, pieces[i]);
    }),
  );

  const sliceOf = ({ batch, start, end }: RowRun): BatchSlice => ({ ...wholes[batch], start, end });
  const earlierThan = (place: number): EarlierRows => {
    const { days } = cuts[place];
    const ofSameDay = cuts.slice(0, place).filter((cut) => cut.days[0] === days[0]);
    return { held: segmentsOn(held, days), slices: ofSameDay.flatMap(({ runs }) => runs.map(sliceOf)) };
  };
  const segments = new Array<Segment | undefined>(cuts.length);
  let repeatedRows = 0;
  // The largest go first, so that all slots finish at about the same time.
  const bySize = cuts.map(({ runs }, place) => ({ runs, place, rows: rowsOf(runs) })).sort((a, b) => b.rows - a.rows);
  await Promise.all(
    bySize.map(async ({ runs, place, rows }) => {
      const parts = runs.map((run) => routed.get(run) ?? sliceOf(run));
      const earlier = schema.key === undefined ? undefined : earlierThan(place);
      segments[place] = await runner.run("assemble", { schema, cuboids, parts, earlier });
      repeatedRows += rows - (segments[place]?.rows ?? 0);
      runner.advance(rows);
    }),
  );
  return { segments: segments.filter((segment) => segment !== undefined), repeatedRows };
}
