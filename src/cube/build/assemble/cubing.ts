// Turns numbered batches into segments.
import type { CubeSchema } from "../../model/schema.ts";
import type { CuboidChoice, RowPiece, Segment } from "../../segment/segment.ts";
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

export async function cubeBatches(
  runner: Runner,
  schema: CubeSchema,
  batches: readonly PreparedBatch[],
  ids: ReadonlyMap<KeyList, Saved<ListIds>>,
  cuboids: CuboidChoice[],
): Promise<Segment[]> {
  const days = batches.map((batch) => batch.days);
  const cuts = cutSegments(days, runner.budget.segmentRows(schema, batches));
  const wholes = batches.map((batch) => ({
    ...wholeBatch(batch),
    ids: batch.lists.map((list) => ids.get(list) as Saved<ListIds>),
  }));

  const runsOfBatch = batches.map((): RowRun[] => []);
  for (const run of cuts.flat()) runsOfBatch[run.batch].push(run);
  const routed = new Map<RowRun, Saved<RowPiece>>();
  await Promise.all(
    runsOfBatch.map(async (runs, batch) => {
      if (runs.length <= MOST_READERS) return;
      const pieces = await runner.run("route", {
        schema,
        batch: wholes[batch],
        runs: runs.map(({ start, end }) => end - start),
      });
      for (const [i, run] of runs.entries()) routed.set(run, pieces[i]);
    }),
  );

  const segments = new Array<Segment>(cuts.length);
  // The largest go first, so that all slots finish at about the same time.
  const bySize = cuts.map((runs, place) => ({ runs, place, rows: rowsOf(runs) })).sort((a, b) => b.rows - a.rows);
  await Promise.all(
    bySize.map(async ({ runs, place, rows }) => {
      segments[place] = await runner.run("assemble", {
        schema,
        cuboids,
        slices: runs
          .filter((run) => !routed.has(run))
          .map(({ batch, start, end }) => ({ ...wholes[batch], start, end })),
        routed: runs.flatMap((run) => routed.get(run) ?? []),
      });
      runner.advance(rows);
    }),
  );
  return segments;
}
