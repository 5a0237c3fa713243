// GROUP BY. A cube answers what it can in one request, and the rest is folded in memory.
import { type Column, type Expression, INTEGER, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import { testedForPresence } from "../compose.ts";
import { ignoresDuplicates, storedAggregate } from "../cube/cube-aggregate.ts";
import { CubeScan, type PlannedAggregate } from "../cube/scan.ts";
import type { Planner } from "../planner.ts";
import type { AggregateCall } from "../rows/aggregates.ts";
import { type Frame, rowNumbers, type Step, takeRows } from "../rows/frame.ts";
import { groupBoth } from "../rows/groups.ts";
import { withDuplicates } from "./basic.ts";
import { planFolds } from "./folds.ts";
import type { GroupKey, Source } from "./source.ts";

/** Plans one row for each group of a source, with a column for each key and call. */
export function planGroups(planner: Planner, input: Source, keys: GroupKey[], calls: AggregateCall[]): Step {
  const source = calls.every(ignoresDuplicates) ? withDuplicates(input) : input;
  const shortcut = source instanceof CubeScan && planWithoutNullTest(planner, source, keys, calls);
  if (shortcut) return shortcut;
  const direct = source instanceof CubeScan ? planDirect(source, keys, calls) : undefined;
  const rest = direct?.rest ?? calls;
  if (direct && rest.length === 0) return direct.step;
  const steps = planFolds(planner, source, keys, rest);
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

/** The columns of two frames that hold the same groups, in any order. */
function aligned(frame: Frame, other: Frame, keys: GroupKey[]): Frame {
  const keysOf = ({ columns }: Frame): Value[][] => keys.map(({ slot }) => columns.get(keyOf(slot)) as Value[]);
  const { groupOf } = groupBoth(keysOf(other), keysOf(frame), other.length + frame.length);
  const { columns } = takeRows(other, Array.from(groupOf.subarray(other.length)));
  return { length: frame.length, columns: new Map([...columns, ...frame.columns]) };
}
