// Compares the new rows of some days with the stored ones, and with those of the build's other files.
import { concatNumbers } from "../../columns/loops.ts";
import { type CubeSchema, typeOf } from "../../model/schema.ts";
import { openSegments } from "../../segment/directory.ts";
import { hasRows, type RowSegment } from "../../segment/pages.ts";
import type { SegmentEntry } from "../../segment/segment.ts";
import { type BatchSlice, loadPiece } from "../assemble/pieces.ts";
import type { TaskContext } from "../schedule/task-context.ts";
import { comparedColumns, RowHasher } from "./hash-rows.ts";
import { pagesWithin, type Reach } from "./held-pages.ts";
import { HELD, RowCounts, type RowMatches } from "./row-counts.ts";

export interface MatchTask {
  schema: CubeSchema;
  /** Ascending, after `null` for the rows with no time. */
  days: (number | null)[];
  held: SegmentEntry[];
  ignored: string[];
  grain?: number;
  /** A file with a `ceiling` is matched, by its rows whose hash is below that. The others count as earlier. */
  files: { source: number; slices: BatchSlice[]; ceiling?: number }[];
}

export interface FileMatches {
  source: number;
  matches: RowMatches;
  /** How many of the shared rows each input had, by its place, or the cube as `HELD`. */
  sources: Map<number, number>;
  /** If the times of one side are coarser than the other's, their grain in microseconds. Else 0. */
  coarserGrain: number;
}

function widenReach(reach: Reach, instants: BigInt64Array): void {
  if (instants.length === 0) return;
  let [first, last] = reach.instants ?? [instants[0], instants[0]];
  for (const instant of instants) {
    if (instant < first) first = instant;
    else if (instant > last) last = instant;
  }
  reach.instants = [first, last];
}

export async function matchTask({ store, scratch }: TaskContext, task: MatchTask): Promise<FileMatches[]> {
  const { schema, days, files } = task;
  const held = (await openSegments(store, task.held)).filter(hasRows);
  if (held.length + files.length < 2) return [];
  const columns = comparedColumns(schema, held).filter(([name]) => !task.ignored.includes(name));
  const hasher = new RowHasher(schema, columns, days, task.grain);
  const dated = days.filter((day) => day !== null);
  const reach: Reach = { days: [dated[0] ?? Infinity, dated.at(-1) ?? -Infinity], undated: days[0] === null };
  const exactTime = schema.time && typeOf(schema, schema.time.column).kind === "timestamp" ? schema.time.column : "";

  const sought = new Map<number, Uint32Array>();
  const grains = new Map<number, number>();
  for (const { source, slices, ceiling } of files) {
    if (ceiling === undefined) continue;
    const parts: Uint32Array[] = [];
    for (const slice of slices) {
      const piece = await loadPiece(scratch, schema, slice);
      const instants = piece.details.get(exactTime)?.values;
      if (instants && held.length > 0) widenReach(reach, instants as BigInt64Array);
      const hashes = hasher.ofPiece(piece);
      parts.push(ceiling < 2 ** 32 ? hashes.filter((hash) => hash < ceiling) : hashes);
    }
    sought.set(source, concatNumbers(parts));
    grains.set(source, hasher.takeGrain());
  }
  if (reach.instants && task.grain) {
    reach.instants = [reach.instants[0] - BigInt(task.grain), reach.instants[1] + BigInt(task.grain)];
  }

  const pages: RowSegment[] = [];
  for (const segment of held) pages.push(...(await pagesWithin(store, schema, segment, reach)));
  if (pages.length + files.length < 2) return [];
  const rows = [...pages.map(({ rows }) => rows), ...files.flatMap(({ slices }) => slices.map((s) => s.end - s.start))];
  const counts = new RowCounts(
    [...sought.values()],
    rows.reduce((sum, own) => sum + own, 0),
  );
  for (const part of pages) counts.add(await hasher.ofSegment(store, part), HELD);
  for (const { source, slices } of files.filter(({ source }) => !sought.has(source))) {
    for (const slice of slices) counts.add(hasher.ofPiece(await loadPiece(scratch, schema, slice)), source);
  }
  let earlierGrain = hasher.takeGrain();
  return Array.from(sought, ([source, hashes]) => {
    const found = counts.match(hashes);
    counts.add(hashes, source);
    const grain = grains.get(source) as number;
    const coarser = grain === earlierGrain ? 0 : Math.max(grain, earlierGrain);
    earlierGrain = Math.min(grain, earlierGrain);
    return { source, ...found, coarserGrain: coarser < Infinity ? coarser : 0 };
  });
}
