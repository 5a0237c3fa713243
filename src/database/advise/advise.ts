// Fits a cube's cuboids to the queries that it really gets.

import { countQueries, covers, proposeGroups, tally } from "../../cube/cuboids/advice.ts";
import type { AggregationGroup, CubeSchema } from "../../cube/model/schema.ts";
import { openSegments } from "../../cube/segment/directory.ts";
import type { Segment, SegmentEntry } from "../../cube/segment/segment.ts";
import { rewriteSegments } from "../../cube/write/rewrite.ts";
import { TriecubeError } from "../../errors.ts";
import { type DimensionsNeeded, dimensionsNeeded } from "../../sql/explain/dimensions-needed.ts";
import { checkCallOptions } from "../call-options.ts";
import {
  type CubeChoice,
  cubesOf,
  type DatabaseContext,
  requireCube,
  type StoreContents,
  withCube,
} from "../state/cube-state.ts";
import { demandsOf } from "./demands.ts";
import { pickCuboids } from "./pick-cuboids.ts";

/** A query of a history: its SQL, or an entry of `queryLog`. */
export type PastQuery = string | { sql: string; params?: unknown[] };

/** How to advise. */
export interface AdviseOptions extends CubeChoice {
  /** Also stores the advice in the model, and builds its cuboids from the stored ones. */
  apply?: boolean;
  signal?: AbortSignal;
}

/** Aggregation groups and cuboids for a history. Both can be pasted into a model. */
export interface Advice {
  cube: string;
  /** The reads of this cube in the history. A query that mentions it twice counts twice. */
  queries: number;
  /** The statements that were left out because they cannot be answered, by their place in the history from 1. */
  skipped: { statement: number; reason: string }[];
  groups: AggregationGroup[];
  cuboids: string[][];
  /** The share of the reads that a cuboid of the groups could answer. */
  groupCoverage: number;
  /** The share of the reads that `cuboids` answer. */
  coverage: number;
  /** About what `cuboids` would take. */
  bytes: number;
  /** What the cuboids beside the row table or the base take now. */
  currentBytes: number;
  applied: boolean;
}

async function readHistory(schemas: CubeSchema[], cube: string, history: Iterable<PastQuery>) {
  const reads: DimensionsNeeded[] = [];
  const skipped: Advice["skipped"] = [];
  let statement = 0;
  for (const query of history) {
    const { sql, params } = typeof query === "string" ? { sql: query, params: undefined } : query;
    statement++;
    try {
      for (const read of await dimensionsNeeded(schemas, sql, params)) if (read.cube === cube) reads.push(read);
    } catch (error) {
      if (!(error instanceof TriecubeError)) throw error;
      skipped.push({ statement, reason: error.message });
    }
  }
  if (reads.length > 0) return { reads, skipped };
  const cause = skipped.length ? ` Statement ${skipped[0].statement}: ${skipped[0].reason}` : "";
  throw new TriecubeError("INVALID_INPUT", `The history has no query that cube "${cube}" can answer.${cause}`);
}

async function apply(
  { snapshots }: DatabaseContext,
  { cube, groups, cuboids }: Advice,
  signal?: AbortSignal,
): Promise<void> {
  // After a lost race, a segment that was rewritten already needs no second rewrite.
  const done = new Map<string, Segment>();
  const change = async (base: StoreContents, restage: boolean): Promise<StoreContents> => {
    if (restage) done.clear();
    const state = requireCube(base, cube);
    const schema = { ...state.schema, groups, cuboids };
    const segments: SegmentEntry[] = [];
    for (const old of state.segments) {
      if (!done.has(old.file) && !signal?.aborted) {
        done.set(old.file, (await rewriteSegments(snapshots.store, schema, [old], { cuboids })) as Segment);
      }
      segments.push(done.get(old.file) ?? old);
    }
    return withCube(base, { ...state, schema, segments });
  };
  await snapshots.commit("advise", change, { signal });
}

export async function advise(
  context: DatabaseContext,
  history: Iterable<PastQuery>,
  options: AdviseOptions,
): Promise<Advice> {
  checkCallOptions("advise", options);
  if (typeof history !== "object" || !history?.[Symbol.iterator]) {
    throw new TriecubeError("INVALID_ARGUMENT", "The history must be a list of SQL statements, or a query log.");
  }
  const queries = [...history];
  const advice = await context.snapshots.read(async (snapshot): Promise<Advice> => {
    const { schema, segments: entries } = requireCube(snapshot, options.cube);
    const segments = await openSegments(context.snapshots.store, entries);
    const { reads, skipped } = await readHistory(
      cubesOf(snapshot).map((state) => state.schema),
      schema.name,
      queries,
    );
    const demands = await demandsOf(context.snapshots.store, schema, segments, reads);
    const combinations = tally(demands);
    const groups = proposeGroups(combinations);
    const total = (bytesOf: (segment: Segment) => number): number =>
      segments.reduce((sum, one) => sum + bytesOf(one), 0);
    // What answers when no cuboid does: the row table, or else the base.
    const fallbackBytes = total(({ rowTable, cuboids }) => (rowTable ?? cuboids[0]).bytes);
    const currentBytes = total(({ rowTable, cuboids }) =>
      cuboids.slice(rowTable ? 0 : 1).reduce((sum, { bytes }) => sum + bytes, 0),
    );
    const budget = Math.max(currentBytes, fallbackBytes);
    const picked = await pickCuboids(context.snapshots.store, schema, segments, demands, budget);
    const shareOf = (lists: string[][]): number =>
      countQueries(combinations.filter((read) => lists.some((list) => covers(list, read)))) /
      countQueries(combinations);
    return {
      cube: schema.name,
      queries: countQueries(combinations),
      skipped,
      groups,
      ...picked,
      groupCoverage: shareOf(groups.map(({ includes }) => includes)),
      coverage: shareOf(picked.cuboids),
      currentBytes,
      applied: options.apply === true,
    };
  });
  if (advice.applied) await apply(context, advice, options.signal);
  return advice;
}
