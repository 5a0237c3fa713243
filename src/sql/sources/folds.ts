// Aggregates that a cube cannot answer whole. They run in memory, on its cells or bundles if those can stand for rows.
import type { DistinctColumn } from "../../cube/model/schema.ts";
import type { Aggregate } from "../../cube/scan/request.ts";
import { type Column, constant, type Expression, INTEGER, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import { allOf, isNull, isPresent, onlyIf } from "../compose.ts";
import { checkDerivable, ignoresDuplicates, storedAggregate } from "../cube/cube-aggregate.ts";
import type { CubeUse } from "../cube/cube-use.ts";
import { CubeScan } from "../cube/scan.ts";
import type { Planner } from "../planner.ts";
import {
  type AggregateCall,
  type AggregateName,
  foldGroups,
  ones,
  weighted,
  withoutRepeats,
} from "../rows/aggregates.ts";
import { SETS, weightsOf } from "../rows/bundles.ts";
import { type Frame, pick, type Step } from "../rows/frame.ts";
import { groupRows } from "../rows/groups.ts";
import { statisticOfGroups } from "../rows/statistics.ts";
import { ALL_COPIES, type CellAggregate, type Demand, demandOf, type GroupKey, type Source } from "./source.ts";

/** How one call is aggregated. */
interface Fold {
  call: AggregateCall;
  name: AggregateName;
  /** The values to fold, before the call's filters. */
  input: Expression;
  /** Whether each of those is already an aggregate of the rows that its row stands for. */
  partial?: boolean;
  /** The aggregate of each cell that `input` is, if a cube gives it. */
  stored?: { cube: CubeUse; aggregate: Aggregate };
}

function copiesFor(calls: AggregateCall[]): number {
  return calls.every(ignoresDuplicates) ? 1 : ALL_COPIES;
}

function foldOfValues(call: AggregateCall): Fold {
  const { name, argument = constant(1, INTEGER) } = call;
  return name === "nullId"
    ? { call, name: "max", input: isNull(argument) }
    : { call, name: name as AggregateName, input: argument };
}

function foldOfSets(call: AggregateCall, input: Expression): Fold {
  return { call, name: call.name === "ids" ? "union" : "unionSize", input, partial: true };
}

function foldOfCells(planner: Planner, source: Source, call: AggregateCall): Fold {
  const { name, argument, slot } = call;
  if (!argument || name === "nullId") return foldOfValues(call);
  for (const cube of source.cubes(copiesFor([call]))) {
    // The values of a dimension go with any test of ids, which its stored aggregates do not.
    if (name !== "ids" && (cube.overDimensions(argument) || planner.evaluator.fetches(argument))) break;
    const aggregate = storedAggregate(cube, call);
    if (aggregate?.kind === "ids" || aggregate?.kind === "distinct") {
      cube.checkGlobal(cube.distinctOf(argument) as DistinctColumn, argument.location);
      return { ...foldOfSets(call, planner.slot(INTEGER)), stored: { cube, aggregate: { ...aggregate, kind: "ids" } } };
    }
    if (aggregate)
      return { ...foldOfValues(call), input: planner.slot(slot.type), partial: true, stored: { cube, aggregate } };
    checkDerivable(cube, call, argument);
  }
  if (name !== "ids") return foldOfValues(call);
  throw planner.error(
    "UNSUPPORTED",
    "A bitmap is made from a distinct column as a cube holds it, and these rows have been through a window function, LIMIT or UNION. Make the bitmap first, or filter the cube with IN (SELECT ...).",
    slot.location,
  );
}

/** What a fold needs evaluated on each row, beside what a cube gives it. */
function inputOf({ call, input, stored }: Fold): Expression {
  return stored ? allOf(call.filters) : onlyIf(call.filters, input);
}

function demandFor(keys: GroupKey[], folds: Fold[]): Demand {
  const expressions = [...keys.map((key) => key.expression), ...folds.map(inputOf)];
  return demandOf(expressions, copiesFor(folds.map((fold) => fold.call)));
}

/** `weights` tell how many rows each row stands for. */
async function foldRows(
  planner: Planner,
  frame: Frame,
  keys: GroupKey[],
  folds: Fold[],
  weights?: Value[],
): Promise<Frame> {
  const expressions = keys.map((key) => key.expression);
  const keyColumns = await planner.evaluator.all(frame, expressions);
  const groups = groupRows(keyColumns, frame.length);
  if (keys.length === 0) groups.firsts = [0];
  const columns = new Map(keys.map(({ slot }, i) => [keyOf(slot), pick(keyColumns[i], groups.firsts)]));
  for (const { call, name, input, partial } of folds) {
    let values = await planner.evaluator.values(frame, onlyIf(call.filters, input));
    if (!partial && call.distinct) values = withoutRepeats(values, groups);
    const copies = partial || ignoresDuplicates(call) ? undefined : weights;
    if (call.statistic) {
      columns.set(keyOf(call.slot), statisticOfGroups(call.statistic, values, groups, copies));
      continue;
    }
    if (!partial && name === "count") values = ones(values);
    if (copies) values = weighted(values, copies, call.slot.type);
    columns.set(keyOf(call.slot), foldGroups(name, call.slot.type, values, groups));
  }
  return { length: groups.firsts.length, columns };
}

function planBatch(planner: Planner, source: Source, keys: GroupKey[], folds: Fold[]): Step {
  const demand = demandFor(keys, folds);
  const cube = folds[0]?.stored?.cube ?? source.cubes(demand.copies)[0];
  const aggregates = folds.flatMap(({ input, stored }): CellAggregate[] =>
    stored ? [{ slot: input as Column, aggregate: stored.aggregate }] : [],
  );
  const weight = planner.slot(INTEGER);
  if (demand.copies > 1) aggregates.push({ slot: weight, aggregate: { kind: "rows" } });
  const step = source.plan({ ...demand, cells: cube && { cube, aggregates } });
  return async () => {
    const frame = await step();
    return foldRows(planner, frame, keys, folds, frame.columns.get(keyOf(weight)));
  };
}

/** Folds with the same text share one read. */
function batchOf(planner: Planner, source: Source, fold: Fold): string {
  if (!source.raw) return "";
  const { cube, aggregate } = fold.stored ?? {};
  const shared = [
    copiesFor([fold.call]),
    cube && planner.uses.indexOf(cube),
    aggregate?.kind === "ids" && aggregate.column,
  ];
  // Reading a cube again is cheaper than reading the cells of several aggregates' dimensions at once; a join is not.
  return JSON.stringify(source instanceof CubeScan ? [shared, keyOf(inputOf(fold))] : shared);
}

/** Plans the calls over bundles, if the source joins or groups by an id whose values nothing needs. */
function planBundled(planner: Planner, source: Source, keys: GroupKey[], calls: AggregateCall[]): Step | undefined {
  const counted: Expression[] = [];
  const folds = calls.map((call): Fold => {
    const { name, argument, distinct } = call;
    if (!argument || !planner.idColumnOf(argument) || !(name === "ids" || name === "count")) return foldOfValues(call);
    counted.push(argument);
    const isSet = name === "ids" || distinct;
    const input = onlyIf([isPresent(argument)], isSet ? SETS : constant(1, INTEGER));
    return isSet ? foldOfSets(call, input) : { call, name, input };
  });
  const readsMeasure = ({ argument }: AggregateCall): boolean =>
    source.cubes(1).some((cube) => argument && cube.measureOf(argument) && !cube.overDimensions(argument));
  const bundles = calls.some(readsMeasure) ? undefined : source.bundle?.(demandFor(keys, folds));
  if (!bundles || !counted.every((id) => bundles.members.some((member) => keyOf(member) === keyOf(id))))
    return undefined;
  return async () => {
    const frame = await bundles.step();
    return foldRows(planner, frame, keys, folds, weightsOf(frame));
  };
}

/** Plans steps that each give all groups, and between them all calls. */
export function planFolds(planner: Planner, source: Source, keys: GroupKey[], calls: AggregateCall[]): Step[] {
  const bundled = planBundled(planner, source, keys, calls);
  if (bundled) return [bundled];
  const batches = new Map<string, Fold[]>(calls.length === 0 ? [["", []]] : []);
  for (const call of calls) {
    const fold = foldOfCells(planner, source, call);
    const batch = batchOf(planner, source, fold);
    batches.set(batch, [...(batches.get(batch) ?? []), fold]);
  }
  return [...batches.values()].map((folds) => planBatch(planner, source, keys, folds));
}
