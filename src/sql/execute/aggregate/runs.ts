// Aggregates batches in which each group is a run of rows. No group outlasts its batch, and none is looked up.
import { evaluate } from "../../../expression/evaluate/evaluate.ts";
import type { Expression } from "../../../expression/tree.ts";
import { identityOf } from "../../../values/compare.ts";
import { valuesOf } from "../../../vector/convert.ts";
import { flatten, gather, trueRows } from "../../../vector/gather.ts";
import type { FlatVector, Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { evaluateAll, evaluateAt } from "../evaluate.ts";
import { flagsVector } from "../join/probe.ts";
import { asWords, nullMarksOf } from "../keys/comparable.ts";
import { expressionsOfCall } from "../needed-columns.ts";
import type { IdRuns, RunBatch } from "../operator.ts";
import type { AggregateCall } from "../plan.ts";
import type { FinishRuns, RunRows } from "./accumulator.ts";
import { AGGREGATE_KINDS } from "./kinds.ts";
import { isDistinct, requiredArguments, stateKey } from "./states.ts";

/** The same runs with only the rows whose flag is set, if there are `flags`, and whose byte of `nulls` is not. */
function narrowed(runs: RunRows, flags: number, nulls: number, scratch: Arena): RunRows {
  const { length, count } = runs;
  const [counts, bounds] = [scratch.allocate(length / 2 + 8), scratch.allocate(4 * (count + 1))];
  scratch.exports.narrowRuns(flags, nulls, length, runs.bounds, count, counts, bounds);
  const rows = runs.args.length > 0 ? trueRows(flagsVector(flags, nulls, length), scratch) : undefined;
  const args = rows ? runs.args.map((vector) => gather(vector, rows, scratch)) : [];
  return { ...runs, bounds, args, length: scratch.kernel.u32(bounds + 4 * count, 1)[0] };
}

function groupsOf({ bounds, count, length }: RunRows, scratch: Arena): number {
  const groups = scratch.allocate(4 * (length + 1));
  scratch.exports.numberRowsByRun(bounds, count, groups);
  return groups;
}

/** The address and width of numbers that are equal where the values of a batch are. An index's books have no repeats. */
function identitiesOf(vector: Vector, isStored: boolean, scratch: Arena): [address: number, width: number] {
  if (vector.kind === "id" || (vector.kind === "coded" && isStored)) return [vector.data, 4];
  const flat = flatten(vector, scratch);
  if (flat.kind !== "boxed" && flat.kind !== "text") return [asWords(flat, scratch).data, 8];
  const numbers = new Map<unknown, number>();
  const numberOf = (identity: unknown): number => numbers.get(identity) ?? numbers.set(identity, numbers.size + 1).size;
  return [scratch.put(Uint32Array.from(valuesOf(flat, scratch).map(identityOf), numberOf)), 4];
}

/** The rows of a batch that count for a call, by SQL's rules for FILTER, NULL and DISTINCT. */
function rowsOfCall(call: AggregateCall, { batch, bounds, count, scratch }: RunBatch, input: IdRuns): RunRows {
  const expressions = [...call.args, ...(call.order ?? []).map((key) => key.expression)];
  let runs: RunRows = { bounds, count, length: batch.length, args: [], areTimes: expressions.map(input.isTime) };
  if (call.filter) {
    const passes = flatten(evaluate(call.filter, batch, scratch), scratch) as FlatVector;
    runs = narrowed(runs, passes.data, passes.nulls, scratch);
    if (expressions.length > 0) runs.args = evaluateAt(expressions, batch, trueRows(passes, scratch), scratch);
  } else runs.args = evaluateAll(expressions, batch, scratch);
  const onlyCounted = (all: RunRows, isLast: boolean): RunRows =>
    isLast && call.function.kind === "count" ? { ...all, args: [] } : all;
  const required = requiredArguments(call);
  for (let arg = 0; arg < required && runs.length > 0; arg++) {
    const nulls = nullMarksOf(runs.args[arg], scratch);
    if (nulls) runs = narrowed(onlyCounted(runs, arg === required - 1 && !call.distinct), 0, nulls, scratch);
  }
  if (!isDistinct(call) || runs.length === 0) return runs;
  const [values, width] = identitiesOf(runs.args[0], input.isStored(call.args[0]), scratch);
  const [room, firsts] = [scratch.allocate(36 * runs.length), scratch.allocate(runs.length)];
  scratch.exports.flagFirstInRuns(groupsOf(runs, scratch), values, width, runs.length, room, firsts);
  return narrowed(onlyCounted(runs, true), firsts, 0, scratch);
}

/** Which row of each run, among those that pass its filter, has a call's result, if one does. */
function edgeOf(call: AggregateCall, input: IdRuns): { by?: Expression; last: boolean } | undefined {
  const edge = AGGREGATE_KINDS[call.function.kind].edgeOf?.(call);
  if (!edge || (edge.by && !input.isTime(edge.by)) || call.args[0].kind !== "column") return undefined;
  // NULL times come last, so the first row is right whatever the times are, and they need not be read.
  return { by: edge.last || call.order?.[0]?.nullsFirst ? edge.by : undefined, last: edge.last };
}

function atEdges(call: AggregateCall, { batch, bounds, count, scratch }: RunBatch, input: IdRuns): Vector | undefined {
  const edge = edgeOf(call, input);
  if (!edge) return undefined;
  const { exports } = scratch;
  const times = edge.by && (flatten(evaluate(edge.by, batch, scratch), scratch) as FlatVector);
  // Of rows with one time, an accumulator takes the earliest, which matters unless the time is the result.
  const rewinds = edge.last && edge.by !== call.args[0];
  if (times?.nulls || (rewinds && call.filter)) return undefined;
  const rows = scratch.allocate(4 * count);
  if (call.filter) {
    const { data, nulls } = flatten(evaluate(call.filter, batch, scratch), scratch) as FlatVector;
    const bits = scratch.allocate(batch.length / 8 + 8);
    exports.listFlaggedEdges(data, nulls, bounds, count, edge.last, bits, rows);
  } else exports.addToEach(bounds + 4 * Number(edge.last), -Number(edge.last), count, rows);
  if (rewinds) exports.rewindTies(bounds, count, (times as FlatVector).data, rows);
  return gather(
    evaluate(call.args[0], batch, scratch),
    { rows, length: count, hasGaps: Boolean(call.filter) },
    scratch,
  );
}

/** What any kind of aggregate can do: it takes the runs as groups. */
async function accumulated(call: AggregateCall, runs: RunRows, scratch: Arena): Promise<FinishRuns> {
  const { length, count, args } = runs;
  const accumulator = AGGREGATE_KINDS[call.function.kind].create(call, scratch);
  const rows = { length, groups: groupsOf(runs, scratch), groupCount: count, args, weights: 0 };
  if (length > 0) await accumulator.add(rows, scratch);
  return (one) => accumulator.finish(one, count);
}

function stateOf(call: AggregateCall, batch: RunBatch, input: IdRuns): FinishRuns | Promise<FinishRuns> {
  const edges = atEdges(call, batch, input);
  if (edges) return () => edges;
  const runs = rowsOfCall(call, batch, input);
  const direct = runs.length > 0 ? AGGREGATE_KINDS[call.function.kind].ofRuns?.(call, runs, batch.scratch) : undefined;
  return direct ?? accumulated(call, runs, batch.scratch);
}

/** DISTINCT within a run tells single values apart, none of which is NULL. */
export const canAggregateRuns = (call: AggregateCall): boolean =>
  !isDistinct(call) || (call.args.length === 1 && requiredArguments(call) === 1);

/** What aggregating runs evaluates. */
export function expressionsOfRuns(calls: AggregateCall[], input: IdRuns): Expression[] {
  return calls.flatMap((call) => {
    const edge = edgeOf(call, input);
    return expressionsOfCall(edge && !edge.by ? { ...call, order: [] } : call);
  });
}

/** Gives a function from a batch to a vector for each call, with a value for each run. */
export function runAggregator(given: AggregateCall[], input: IdRuns): (batch: RunBatch) => Promise<Vector[]> {
  const calls = given.map((call) => AGGREGATE_KINDS[call.function.kind].simplify?.(call) ?? call);
  const keys = calls.map(stateKey);
  return async (batch) => {
    const [states, results] = [new Map<string, FinishRuns>(), [] as Vector[]];
    for (const [i, call] of calls.entries()) {
      const finish = states.get(keys[i]) ?? (await stateOf(call, batch, input));
      states.set(keys[i], finish);
      results.push(await finish(call));
    }
    return results;
  };
}
