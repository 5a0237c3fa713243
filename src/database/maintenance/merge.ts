// Merges are made outside any commit, so that other writers go on meanwhile. A short commit then swaps them in.
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import { rewriteSegments } from "../../cube/write/rewrite.ts";
import { mergeCapacity } from "../../cube/write/write-segment.ts";
import { stoppedError } from "../../errors.ts";
import { readOnlyError } from "../../store/file-errors.ts";
import type { Store } from "../../store/store.ts";
import {
  type CubeChoice,
  type CubeState,
  type DatabaseContext,
  findCube,
  requireCube,
  type StoreContents,
  withCube,
} from "../state/cube-state.ts";
import { parseDays, shareIn } from "../state/days.ts";
import { batchesWithin, closingMerges, dueMerges } from "./merge-plan.ts";
import type { Merger } from "./merger.ts";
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

interface MergeSetting extends MergeOptions {
  /** Given by a stream, which also vacuums by itself. */
  merger?: Merger;
}

type MergePlan = (state: CubeState, capacity: number) => SegmentEntry[][];

/** A segment that is written, and the files of those that it stands for. */
interface Merged {
  segment: SegmentEntry;
  inputs: string[];
}

/** How often merges are planned again because other writers changed their segments. */
const MOST_PLANS = 3;

const discard = (store: Store, merges: readonly Merged[]): Promise<unknown> =>
  Promise.allSettled(merges.map(({ segment }) => store.delete(segment.file)));

async function writeMerges(
  store: Store,
  { schema }: CubeState,
  batches: SegmentEntry[][],
  { signal, merger }: MergeSetting,
) {
  const merges: Merged[] = [];
  try {
    for (const batch of batches) {
      if (signal?.aborted) throw stoppedError(signal);
      const segment = await (merger ? merger.segments(schema, batch) : rewriteSegments(store, schema, batch));
      merges.push({ segment: segment as SegmentEntry, inputs: batch.map(({ file }) => file) });
    }
    if (signal?.aborted) throw stoppedError(signal);
    return merges;
  } catch (error) {
    await discard(store, merges);
    throw error;
  }
}

/** The cube with those of the merges whose inputs it still has, and which those are. */
function swapIn(state: CubeState, merges: readonly Merged[]): [CubeState, Merged[]] {
  const held = new Set(state.segments.map(({ file }) => file));
  const fitting = merges.filter(({ inputs }) => inputs.every((file) => held.has(file)));
  const gone = new Set(fitting.flatMap(({ inputs }) => inputs));
  const segments = [...state.segments.filter(({ file }) => !gone.has(file)), ...fitting.map(({ segment }) => segment)];
  return [{ ...state, segments }, fitting];
}

async function commitMerges(context: DatabaseContext, options: MergeSetting, plan: MergePlan): Promise<MergeReport> {
  const { snapshots, memory } = context;
  const { store } = snapshots;
  const { signal } = options;
  let before: number | undefined;
  for (let plans = 1; ; plans++) {
    const { snapshot, state, merges } = await snapshots.read(async (snapshot) => {
      const state = requireCube(snapshot, options.cube);
      // The stored cuboids that are merged are in memory beside the new ones.
      const batches = plan(state, mergeCapacity(state.schema, state.segments, memory / 2));
      return { snapshot, state, merges: await writeMerges(store, state, batches, options) };
    });
    const cube = state.schema.name;
    before ??= state.segments.length;
    if (merges.length === 0) return { cube, before, after: state.segments.length, version: snapshot.version };

    let [next, swapped] = [state, [] as Merged[]];
    const change = async (base: StoreContents, restage: boolean): Promise<StoreContents | undefined> => {
      const current = findCube(base, cube);
      [next, swapped] = current && !restage ? swapIn(current, merges) : [state, []];
      return swapped.length > 0 ? withCube(base, next) : undefined;
    };
    const { version } = await snapshots.commit("merge", change, { signal, tidy: !options.merger });
    const outdated = merges.filter((merge) => !swapped.includes(merge));
    await discard(store, outdated);
    if (outdated.length === 0 || plans === MOST_PLANS) return { cube, before, after: next.segments.length, version };
  }
}

/** Merges as many segments as the memory budget allows. */
export function merge(context: DatabaseContext, options: MergeOptions): Promise<MergeReport> {
  if (context.snapshots.store.readOnly) throw readOnlyError(context.snapshots.store.location);
  const days = parseDays(options.days ?? "all");
  return commitMerges(context, options, (state, capacity) => {
    checkSelection(state, days);
    const within = state.segments.filter((segment) => shareIn(segment, days) === "all");
    return batchesWithin(within, capacity);
  });
}

/** Makes the merges that are due now that `loaded` is in the cube. What one load has just cut stays as it is. */
export function mergeDue(
  context: DatabaseContext,
  options: MergeSetting,
  loaded: readonly SegmentEntry[],
): Promise<MergeReport> {
  const fresh = new Set(loaded.map(({ file }) => file));
  return commitMerges(context, options, ({ schema, segments }, capacity) =>
    dueMerges(schema, segments, loaded, capacity).filter((batch) => batch.some(({ file }) => !fresh.has(file))),
  );
}

/** Once a stream has ended with `loaded`, its lowest tiers will not fill, so they merge as they are. */
export function mergeClosing(
  context: DatabaseContext,
  options: MergeSetting,
  loaded: readonly SegmentEntry[],
): Promise<MergeReport> {
  return commitMerges(context, options, ({ schema, segments }, capacity) =>
    closingMerges(schema, segments, loaded, capacity),
  );
}
