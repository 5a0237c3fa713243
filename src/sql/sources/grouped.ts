// GROUP BY. A cube answers what it can in one request. The rest is aggregated in memory, from the cube's cells where
// they can stand for its rows, in batches of aggregates that need the same cells.
import type { Aggregate } from "../../cube/query/request.ts";
import { type Column, constant, type Expression, INTEGER, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import { isNull, onlyIf, testedForPresence } from "../compose.ts";
import { checkDerivable, ignoresDuplicates, storedAggregate } from "../cube/cube-aggregate.ts";
import type { CubeUse } from "../cube/cube-use.ts";
import { CubeScan, type PlannedAggregate } from "../cube/scan.ts";
import type { Planner } from "../planner.ts";
import {
  type AggregateCall,
  type AggregateName,
  foldGroups,
  ones,
  weighted,
  withoutRepeats,
} from "../rows/aggregates.ts";
import { type Frame, pick, rowNumbers, type Step, takeRows } from "../rows/frame.ts";
import { groupBoth, groupRows } from "../rows/groups.ts";
import { withDuplicates } from "./basic.ts";
import { ALL_COPIES, type CellAggregate, demandOf, type Source } from "./source.ts";

/** An expression to group by, and the column that holds it in the result. */
export interface GroupKey {
  slot: Column;
  expression: Expression;
}

/** How one call is aggregated in memory. */
interface Fold {
  call: AggregateCall;
  name: AggregateName;
  /** The values to fold, before the call's filters. */
  input: Expression;
  /** Set if `input` is an aggregate of each cell. */
  stored?: { cube: CubeUse; aggregate: Aggregate };
}

/** Plans one row for each group of a source, with a column for each key and call. */
export function planGroups(planner: Planner, input: Source, keys: GroupKey[], calls: AggregateCall[]): Step {
  const source = calls.every(ignoresDuplicates) ? withDuplicates(input) : input;
  const shortcut = source instanceof CubeScan && planWithoutNullTest(planner, source, keys, calls);
  if (shortcut) return shortcut;
  const direct = source instanceof CubeScan ? planDirect(source, keys, calls) : undefined;
  const rest = direct?.rest ?? calls;
  if (direct && rest.length === 0) return direct.step;
  const batches = new Map<string, Fold[]>(rest.length === 0 ? [["", []]] : []);
  for (const call of rest) {
    const fold = foldOf(planner, source, call);
    const batch = batchOf(planner, source, fold);
    batches.set(batch, [...(batches.get(batch) ?? []), fold]);
  }
  const steps = [...batches.values()].map((folds) => planInMemory(planner, source, keys, folds));
  if (direct) steps.push(direct.step);
  return async () => {
    let frame = await steps[0]();
    for (const step of steps.slice(1)) frame = aligned(frame, await step(), keys);
    return frame;
  };
}

/** One request for the calls that a cube can answer whole, if there are any. */
function planDirect(
  scan: CubeScan,
  keys: GroupKey[],
  calls: AggregateCall[],
): { step: Step; rest: AggregateCall[] } | undefined {
  const { cube } = scan;
  const allHeld = (expressions: Expression[]): Expression[] | undefined => {
    const held = expressions.map((expression) => cube.overDimensions(expression));
    return held.includes(undefined) ? undefined : (held as Expression[]);
  };
  const heldKeys = scan.residual.length === 0 ? allHeld(keys.map((key) => key.expression)) : undefined;
  if (!heldKeys) return undefined;
  const planned: (PlannedAggregate & { slot: Column })[] = [];
  const rest: AggregateCall[] = [];
  for (const call of calls) {
    const [aggregate, filters] = [storedAggregate(cube, call), allHeld(call.filters)];
    if (aggregate && filters) planned.push({ slot: call.slot, aggregate, filters });
    else rest.push(call);
  }
  if (planned.length === 0 && rest.length > 0) return undefined;
  for (const held of [...heldKeys, ...planned.flatMap(({ filters = [] }) => filters)]) cube.checkGrain(held);
  const request = scan.request(heldKeys, planned);
  const step = async (): Promise<Frame> => {
    const result = await request();
    const columns = [...result.keys, ...result.aggregates];
    const named = [...keys, ...planned].map(({ slot }, i) => [keyOf(slot), columns[i]] as const);
    return { length: result.groups, columns: new Map(named) };
  };
  return { step, rest };
}

/**
 * `WHERE x IS NOT NULL` takes nothing from aggregates of `x` but the groups in which they saw no value. So it needs
 * neither bitmaps of a distinct column nor the rows of a measure.
 */
function planWithoutNullTest(
  planner: Planner,
  scan: CubeScan,
  keys: GroupKey[],
  calls: AggregateCall[],
): Step | undefined {
  const tested = scan.residual.length === 1 ? testedForPresence(scan.residual[0]) : undefined;
  if (!tested || !keys.every(({ expression }) => scan.cube.overDimensions(expression))) return undefined;
  const isMeasure = scan.cube.measureOf(tested) !== undefined;
  const skipsNulls = ({ name, argument }: AggregateCall): boolean =>
    argument ? name !== "nullId" && keyOf(argument) === keyOf(tested) : isMeasure;
  if (!(isMeasure || scan.cube.distinctOf(tested)) || !calls.every(skipsNulls)) return undefined;
  const slot = planner.slot(INTEGER);
  const seen: AggregateCall = { slot, name: "count", argument: tested, distinct: !isMeasure, filters: [] };
  const ofTested = calls.map((call) => ({ ...call, argument: tested }));
  if (keys.length === 0) return planGroups(planner, scan.withoutResidual(), keys, ofTested);
  const step = planGroups(planner, scan.withoutResidual(), keys, [...ofTested, seen]);
  return async () => {
    const frame = await step();
    const counts = frame.columns.get(keyOf(slot)) as Value[];
    const kept = rowNumbers(frame.length).filter((row) => counts[row] !== 0);
    return takeRows(frame, kept);
  };
}

function copiesFor(call: AggregateCall): number {
  return ignoresDuplicates(call) ? 1 : ALL_COPIES;
}

function foldOf(planner: Planner, source: Source, call: AggregateCall): Fold {
  const { name, argument } = call;
  if (!argument) return { call, name: "count", input: constant(1, INTEGER) };
  if (name === "nullId") return { call, name: "max", input: isNull(argument) };
  for (const cube of source.cubes(copiesFor(call))) {
    const aggregate = storedAggregate(cube, call);
    if (!aggregate) checkDerivable(cube, call, argument);
    else if (aggregate.kind === "ids" || aggregate.kind === "distinct") {
      const distinct = cube.distinctOf(argument);
      if (distinct?.scope === "local" && cube.overDimensions(argument)) break;
      if (distinct) cube.checkGlobal(distinct, argument.location);
      const stored = { cube, aggregate: { ...aggregate, kind: "ids" } as const };
      return { call, name: name === "ids" ? "union" : "unionSize", input: planner.slot(INTEGER), stored };
    } else
      return { call, name: name as AggregateName, input: planner.slot(call.slot.type), stored: { cube, aggregate } };
  }
  if (name !== "ids") return { call, name, input: argument };
  throw planner.error(
    "UNSUPPORTED",
    "A bitmap is made from a distinct column as a cube holds it, and these rows have been through a window function, LIMIT or UNION. Make the bitmap first, or filter the cube with IN (SELECT ...).",
    call.slot.location,
  );
}

/** What a fold needs evaluated on each row. */
function inputsOf({ call, input, stored }: Fold): Expression[] {
  return stored ? call.filters : [onlyIf(call.filters, input)];
}

/** Folds with the same text share one read. */
function batchOf(planner: Planner, source: Source, fold: Fold): string {
  if (!source.raw) return "";
  const { cube, aggregate } = fold.stored ?? {};
  const shared = `${copiesFor(fold.call)} ${cube && planner.uses.indexOf(cube)} ${aggregate?.kind === "ids" && aggregate.column}`;
  // Reading a cube again is cheaper than reading the cells of several aggregates' dimensions at once; a join is not.
  return source instanceof CubeScan ? [shared, ...inputsOf(fold).map(keyOf)].join("\n") : shared;
}

function planInMemory(planner: Planner, source: Source, keys: GroupKey[], folds: Fold[]): Step {
  const copies = folds.every(({ call }) => ignoresDuplicates(call)) ? 1 : ALL_COPIES;
  const cube = folds[0]?.stored?.cube ?? source.cubes(copies)[0];
  const aggregates = folds.flatMap(({ input, stored }): CellAggregate[] =>
    stored ? [{ slot: input as Column, aggregate: stored.aggregate }] : [],
  );
  const weight = cube && copies > 1 ? planner.slot(INTEGER) : undefined;
  if (weight) aggregates.push({ slot: weight, aggregate: { kind: "rows" } });
  const expressions = keys.map((key) => key.expression);
  const demand = demandOf([...expressions, ...folds.flatMap(inputsOf)], copies);
  const step = source.plan({ ...demand, cells: cube && { cube, aggregates } });
  return async () => {
    const frame = await step();
    const keyColumns = await planner.evaluator.all(frame, expressions);
    const groups = groupRows(keyColumns, frame.length);
    if (keys.length === 0) groups.firsts = [0];
    const columns = new Map(keys.map(({ slot }, i) => [keyOf(slot), pick(keyColumns[i], groups.firsts)]));
    for (const { call, name, input, stored } of folds) {
      let values = await planner.evaluator.values(frame, onlyIf(call.filters, input));
      if (!stored && call.distinct) values = withoutRepeats(values, groups);
      if (!stored && name === "count") values = ones(values);
      if (!stored && weight) values = weighted(values, frame.columns.get(keyOf(weight)) as Value[], call.slot.type);
      columns.set(keyOf(call.slot), foldGroups(name, call.slot.type, values, groups));
    }
    return { length: groups.firsts.length, columns };
  };
}

/** The columns of two frames that hold the same groups, in any order. */
function aligned(frame: Frame, other: Frame, keys: GroupKey[]): Frame {
  const keysOf = ({ columns }: Frame): Value[][] => keys.map(({ slot }) => columns.get(keyOf(slot)) as Value[]);
  const { groupOf } = groupBoth(keysOf(other), keysOf(frame), other.length + frame.length);
  const { columns } = takeRows(other, Array.from(groupOf.subarray(other.length)));
  return { length: frame.length, columns: new Map([...columns, ...frame.columns]) };
}
