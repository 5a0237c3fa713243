// GROUP BY and DISTINCT. Cuboids answer what they can in one request, and the rest is computed from what they give.
import { type Column, type Expression, keyOf } from "../../expression/tree.ts";
import { applied, isPresent, ONE, onlyIf } from "../logical/compose.ts";
import type { Aggregation, Distinct, LogicalAggregate, LogicalPlan, Scan } from "../logical/plan.ts";
import { adaptive } from "./combine.ts";
import { filtersOf, requestCells, type StoredCall, storedAggregate } from "./cuboid-request.ts";
import { ALL_COPIES, type Demand, demandOf } from "./demand.ts";
import { type AskedCall, askedCalls } from "./extremes.ts";
import type { GroupKey } from "./group.ts";
import { comparable } from "./join.ts";
import type { Lowering } from "./lowering.ts";
import { cellSources, demandFor, groupMerged, type Merge, planMerges } from "./merge-cells.ts";
import { checkGrain } from "./refusals.ts";
import { type Ids, Relation, sideBySide } from "./relation.ts";
import { idsOf, resolve } from "./resolve.ts";
import { unnestIds, usesValueOf } from "./scan-cuboids.ts";

/** One request for the calls that cuboids can answer whole, if there are any. */
function planDirect(
  lowering: Lowering,
  scan: Scan,
  keys: GroupKey[],
  calls: LogicalAggregate[],
): { relation: Relation; rest: LogicalAggregate[] } | undefined {
  const reference = lowering.planner.references[scan.reference];
  if (reference.readsRows) return undefined;
  const allStored = (expressions: Expression[]): Expression[] | undefined => {
    const stored = expressions.map((expression) => reference.overDimensions(expression));
    return stored.includes(undefined) ? undefined : (stored as Expression[]);
  };
  const { pushed, residual } = filtersOf(reference, scan);
  const storedKeys = residual.length === 0 ? allStored(keys.map((key) => key.expression)) : undefined;
  if (!storedKeys) return undefined;
  const planned: StoredCall[] = [];
  const rest: LogicalAggregate[] = [];
  for (const call of calls) {
    const [aggregate, filters] = [storedAggregate(reference, call), allStored(call.filters)];
    if (aggregate && filters) planned.push({ slot: call.slot, aggregate, filters });
    else rest.push(call);
  }
  if (planned.length === 0 && rest.length > 0) return undefined;
  for (const stored of [...storedKeys, ...planned.flatMap(({ filters = [] }) => filters)])
    checkGrain(lowering.planner, reference, stored);
  const cellKeys = keys.map(({ slot }, i) => ({ logical: slot, stored: storedKeys[i] }));
  return { relation: requestCells(lowering, reference, pushed, cellKeys, planned), rest };
}

/** The columns of two relations that hold the same groups. */
function aligned(lowering: Lowering, left: Relation, right: Relation, keys: GroupKey[]): Relation {
  const pairs = keys.map(({ slot }) => ({ ...comparable(lowering, [left, right], [slot, slot]), nullsEqual: true }));
  return sideBySide(
    { kind: "join", type: "inner", left: left.plan, right: right.plan, keys: pairs },
    [left, right],
    left.rows,
  );
}

/** Plans the calls over sets, if the input joins or groups by an id whose values nothing needs. */
function planOverSets(
  lowering: Lowering,
  input: LogicalPlan,
  keys: GroupKey[],
  calls: LogicalAggregate[],
): Relation | undefined {
  const { planner } = lowering;
  const sources = cellSources(planner, input, 1);
  const readsMeasure = (argument: Expression): boolean =>
    sources.some((cube) => cube.measureOf(argument) && !cube.overDimensions(argument));
  if (input.kind === "scan" || calls.some(({ args }) => args.some(readsMeasure))) return undefined;
  const counted: Expression[] = [];
  const merges = calls.map((call): Merge => {
    const {
      function: { kind },
      args,
      distinct,
    } = call;
    const id =
      args.length === 1 && (kind === "bitmap_agg" || kind === "count") ? planner.idColumnOf(args[0]) : undefined;
    if (!id) return { call };
    counted.push(args[0]);
    const ofPresent = { ...call, args: [], filters: [...call.filters, isPresent(args[0])] };
    if (kind === "count" && !distinct) return { call: ofPresent };
    return {
      call: ofPresent,
      stored: {
        reference: id.reference,
        slot: planner.slot("ids", ONE.type),
        aggregate: { kind: "ids", column: id.column },
      },
    };
  });
  const demand = demandFor(keys, merges);
  const relation = lowering.sets(input, demand);
  const { column, members = [] } = relation?.sets ?? {};
  if (!relation || !column || !counted.every((id) => members.some((member) => keyOf(member) === keyOf(id))))
    return undefined;
  for (const { stored } of merges) if (stored) relation.hold(stored.slot, column);
  const weight = demand.copies > 1 ? onlyIf([isPresent(column)], applied("bitmap_count", column)) : undefined;
  return groupMerged(lowering, relation, keys, merges, weight);
}

/** One row for each group, with a column for each key and call. */
export function planGroups(
  lowering: Lowering,
  input: LogicalPlan,
  keys: GroupKey[],
  calls: LogicalAggregate[],
): Relation {
  const direct = input.kind === "scan" ? planDirect(lowering, input, keys, calls) : undefined;
  if (direct?.rest.length === 0) return direct.relation;
  const onSets = planOverSets(lowering, input, keys, calls);
  const parts = [...planMerges(lowering, input, keys, direct?.rest ?? calls), ...(direct ? [direct.relation] : [])];
  const onIds = parts.reduce((left, right) => aligned(lowering, left, right, keys));
  return onSets
    ? adaptive(
        lowering,
        onSets,
        onIds,
        [...keys, ...calls].map(({ slot }) => slot),
      )
    : onIds;
}

/** Groups of which one key is an id, as sets of the ids that share their other keys and their `min`s, `max`es and counts. */
function groupSets(lowering: Lowering, input: LogicalPlan, keys: GroupKey[], asked: AskedCall[]): Relation | undefined {
  const { planner } = lowering;
  const id = keys.find(({ expression }) => planner.idColumnOf(expression));
  const isOnSets = ({
    call: {
      function: { kind },
      args,
    },
  }: AskedCall): boolean => kind === "min" || kind === "max" || (kind === "count" && args.length < 2);
  if (!id || !asked.every(isOnSets)) return undefined;
  const others = keys.filter((key) => keyOf(key.expression) !== keyOf(id.expression));
  const compared = asked.map(({ call }) => onlyIf(call.filters, call.args[0] ?? ONE));
  const grouped = others.map((key) => key.expression);
  const sources = cellSources(planner, input, 1);
  const readsMeasure = (argument: Expression): boolean =>
    sources.some((cube) => cube.measureOf(argument) && !cube.overDimensions(argument));
  if (asked.some(({ call }) => call.args.some(readsMeasure))) return undefined;
  const countsRows = asked.some(({ call }) => call.function.kind === "count" && !call.distinct);
  const demand = demandOf([...grouped, ...compared], countsRows ? ALL_COPIES : 1);
  const sets = lowering.sets(input, demand, id.expression as Column);
  if (!sets?.sets) return undefined;
  const logical = [...others.map(({ slot }) => slot), ...asked.map(({ result }) => result)];
  const columns = logical.map((expression) => planner.slotFor(expression));
  const named = [...grouped, ...compared].map((expression, i) => ({
    name: columns[i].name,
    expression: resolve(lowering, sets, expression),
  }));
  const calls = asked.map(({ call }, i) => ({
    ...named[others.length + i],
    type: columns[others.length + i].type,
    kind: call.function.kind as "min" | "max" | "count",
    distinct: call.distinct === true,
  }));
  const like = idsOf(lowering, sets, id.expression) as Ids<Column>;
  const { column } = sets.sets;
  const plan = {
    kind: "groupSets" as const,
    input: sets.plan,
    sets: column.name,
    present: like.expression.name,
    keys: named.slice(0, others.length),
    calls,
  };
  const relation = new Relation(plan, [...columns, column, like.expression], sets.rows).hold(
    id.slot,
    like.expression,
    like,
  );
  for (const [i, expression] of logical.entries()) relation.hold(expression, columns[i]);
  relation.sets = { column, members: [id.slot as Column] };
  return relation;
}

function keysOf(node: Aggregation | Distinct): GroupKey[] {
  return node.kind === "aggregate" ? node.keys : node.keys.map((expression) => ({ slot: expression, expression }));
}

function askedOf(lowering: Lowering, node: Aggregation | Distinct, demand: Demand): AskedCall[] {
  return node.kind === "aggregate" ? askedCalls(lowering.planner, node.calls, demand) : [];
}

export function planGroupsOfSets(
  lowering: Lowering,
  node: Aggregation | Distinct,
  demand: Demand,
  id?: Column,
): Relation | undefined {
  if (node.kind === "distinct" && demand.copies === 1) return lowering.sets(node.input, demand, id);
  const keys = keysOf(node);
  const member = keys.find(({ expression }) => lowering.planner.idColumnOf(expression))?.slot as Column | undefined;
  if (!member || (id && id.name !== member.name) || usesValueOf(demand.expressions, member)) return undefined;
  return groupSets(lowering, node.input, keys, askedOf(lowering, node, demand));
}

export function planAggregation(lowering: Lowering, node: Aggregation | Distinct, demand: Demand): Relation {
  if (node.kind === "distinct" && demand.copies === 1) return lowering.rows(node.input, demand);
  const [keys, asked] = [keysOf(node), askedOf(lowering, node, demand)];
  const relation = planGroups(
    lowering,
    node.input,
    keys,
    asked.map(({ call }) => call),
  );
  for (const { call, result } of asked) {
    if (result !== call.slot) relation.hold(result, resolve(lowering, relation, call.slot) as Column);
  }
  const sets = asked.length > 0 ? groupSets(lowering, node.input, keys, asked) : undefined;
  if (!sets?.sets) return relation;
  const { column, members } = sets.sets;
  unnestIds(lowering, sets, column, members, idsOf(lowering, sets, members[0]) as Ids);
  return adaptive(lowering, sets, relation, [...keys.map(({ slot }) => slot), ...asked.map(({ result }) => result)]);
}
