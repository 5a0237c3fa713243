import type { SegmentEntry } from "../../cube/segment/segment.ts";
import { rewriteSegments } from "../../cube/write/rewrite.ts";
import { segmentCapacity } from "../../cube/write/write-segment.ts";
import {
  type CubeChoice,
  type CubeState,
  type DatabaseContext,
  requireCube,
  type StoreContents,
  withCube,
} from "../state/cube-state.ts";
import { cuboidsFor } from "../state/cuboids.ts";
import { parseDays, shareIn } from "../state/days.ts";
import { batchesWithin, dueMerges } from "./merge-plan.ts";
import { checkSelection } from "./remove-days.ts";

/** Which segments to merge. */
export interface MergeOptions extends CubeChoice {
  /** Only those that lie within `FROM..TO`. All of them by default. */
  days?: string;
  signal?: AbortSignal;
}

/** What a merge did. */
export interface MergeReport {
  cube: string;
  /** How many segments the cube had. */
  before: number;
  /** How many it has now. */
  after: number;
  /** The store's version afterwards. */
  version: number;
}

type MergePlan = (state: CubeState, capacity: number) => SegmentEntry[][];

async function commitMerges(
  context: DatabaseContext,
  { cube, signal }: MergeOptions,
  plan: MergePlan,
): Promise<MergeReport> {
  const { snapshots, memory } = context;
  const report = { cube: "", before: 0, after: 0 };
  // After a lost race, a batch of the same files needs no second merge.
  const done = new Map<string, SegmentEntry>();
  const change = async (base: StoreContents, restage: boolean) => {
    if (restage) done.clear();
    const state = requireCube(base, cube);
    const { schema } = state;
    const segments = new Set(state.segments);
    // The stored cuboids that are merged are in memory beside the new ones.
    for (const batch of plan(state, segmentCapacity(schema, memory / 2))) {
      if (signal?.aborted) break;
      const key = batch.map(({ file }) => file).join();
      const merged =
        done.get(key) ??
        ((await rewriteSegments(snapshots.store, schema, batch, {
          cuboids: await cuboidsFor(snapshots.store, batch),
        })) as SegmentEntry);
      done.set(key, merged);
      for (const segment of batch) segments.delete(segment);
      segments.add(merged);
    }
    Object.assign(report, { cube: schema.name, before: state.segments.length, after: segments.size });
    const isChanged = report.after < report.before || signal?.aborted;
    return isChanged ? withCube(base, { ...state, segments: [...segments] }) : undefined;
  };
  const { version } = await snapshots.commit("merge", change, { signal });
  return { ...report, version };
}

/** Merges as many segments as the memory budget allows. */
export function merge(context: DatabaseContext, options: MergeOptions): Promise<MergeReport> {
  const days = parseDays(options.days ?? "all");
  return commitMerges(context, options, (state, capacity) => {
    checkSelection(state, days);
    const within = state.segments.filter((segment) => shareIn(segment, days) === "all");
    return batchesWithin(within, capacity);
  });
}

/** Merges the windows that are complete now that `loaded` is in the cube. What one load has just cut stays as it is. */
export function mergeDue(
  context: DatabaseContext,
  options: MergeOptions,
  loaded: SegmentEntry[],
): Promise<MergeReport> {
  const fresh = new Set(loaded.map(({ file }) => file));
  return commitMerges(context, options, ({ schema, segments }, capacity) =>
    dueMerges(schema, segments, loaded, capacity).filter((batch) => batch.some(({ file }) => !fresh.has(file))),
  );
}
