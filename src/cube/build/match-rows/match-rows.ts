// Plans the comparison of new rows with earlier ones. Only days that have both are read.
import type { CubeSchema } from "../../model/schema.ts";
import type { SegmentEntry } from "../../segment/segment.ts";
import { segmentsOn } from "../assemble/cubing.ts";
import type { BatchSlice, ListIds } from "../assemble/pieces.ts";
import type { KeyList } from "../encode-ids/key-list.ts";
import type { Extraction } from "../extract/extraction.ts";
import type { Runner } from "../schedule/runner.ts";
import type { Saved } from "../schedule/scratch.ts";
import type { FileMatches, MatchTask } from "./match-task.ts";
import type { RowMatches } from "./row-counts.ts";

type Day = number | null;
type Batch = Extraction["batches"][number];

export interface MatchRequest {
  /** As the staging that numbered them gave them. */
  ids: ReadonlyMap<KeyList, Saved<ListIds>>;
  held: readonly SegmentEntry[];
  /** The inputs, by their places, to compare with the held rows. */
  againstHeld: ReadonlySet<number>;
  /** Those to compare with the other inputs too, on days that hold nothing. */
  againstInputs: ReadonlySet<number>;
  /** Columns in which rows may differ and still match. */
  ignored?: string[];
  /** Timestamps are compared as if cut to so many microseconds. */
  grain?: number;
}

/** Where a day has more rows than a task can keep, each file is matched by a share of them, but no fewer than this. */
const FEWEST_SOUGHT = 4096;

function sliceOn(batch: Batch, days: ReadonlySet<Day>, ids: MatchRequest["ids"]): BatchSlice[] {
  let [row, start, end] = [0, -1, 0];
  for (const [day, rows] of batch.days) {
    if (days.has(day)) [start, end] = [start < 0 ? row : start, row + rows];
    row += rows;
  }
  const lists = batch.lists.map((list) => ids.get(list) as Saved<ListIds>);
  return start < 0 ? [] : [{ saved: batch.saved, batchRows: batch.rows, start, end, ids: lists }];
}

function addUp(all: FileMatches | undefined, part: FileMatches): FileMatches {
  if (!all) return part;
  for (const key of Object.keys(part.matches) as (keyof RowMatches)[]) all.matches[key] += part.matches[key];
  for (const [source, rows] of part.sources) all.sources.set(source, (all.sources.get(source) ?? 0) + rows);
  all.coarserGrain = Math.max(all.coarserGrain, part.coarserGrain);
  return all;
}

/** For each input that was compared, what it has in common with the rows before it. */
export async function matchEarlierRows(
  runner: Runner,
  schema: CubeSchema,
  batches: readonly Batch[],
  { ids, held, againstHeld, againstInputs, ignored = [], grain }: MatchRequest,
): Promise<FileMatches[]> {
  const rowsOn = new Map<Day, Map<number, number>>();
  for (const { source, days } of batches) {
    for (const [day, rows] of days) {
      const bySource = rowsOn.get(day) ?? new Map<number, number>();
      rowsOn.set(day, bySource.set(source, (bySource.get(source) ?? 0) + rows));
    }
  }
  const most = runner.budget.segmentRows(schema, batches);
  const groups: { days: Day[]; rows: number; sought: Map<number, number> }[] = [];
  for (const [day, bySource] of [...rowsOn].sort(([a], [b]) => (a ?? -Infinity) - (b ?? -Infinity))) {
    const wanted = segmentsOn(held, [day]).length > 0 ? againstHeld : bySource.size > 1 ? againstInputs : undefined;
    const sought = [...bySource].filter(([source]) => wanted?.has(source));
    if (sought.length === 0) continue;
    const rows = [...bySource.values()].reduce((sum, own) => sum + own, 0);
    if ((groups.at(-1)?.rows ?? most) + rows > most) groups.push({ days: [], rows: 0, sought: new Map() });
    const group = groups[groups.length - 1];
    group.days.push(day);
    group.rows += rows;
    for (const [source, own] of sought) group.sought.set(source, (group.sought.get(source) ?? 0) + own);
  }

  const results = await Promise.all(
    groups.map(({ days, rows, sought }) => {
      const files = new Map<number, MatchTask["files"][number]>();
      const wanted = new Set(days);
      for (const batch of batches) {
        const { source } = batch;
        const own = sought.get(source);
        const ceiling = own && 2 ** 32 * Math.max(most / rows, FEWEST_SOUGHT / own);
        for (const slice of sliceOn(batch, wanted, ids)) {
          files.set(source, { source, ceiling, slices: [...(files.get(source)?.slices ?? []), slice] });
        }
      }
      return runner.run("match", {
        schema,
        days,
        ignored,
        grain,
        held: segmentsOn(held, days),
        files: [...files.values()],
      });
    }),
  );
  const bySource = new Map<number, FileMatches>();
  for (const part of results.flat()) bySource.set(part.source, addUp(bySource.get(part.source), part));
  return [...bySource.values()];
}
