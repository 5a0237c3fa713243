// Aggregates that cuboids cannot answer whole. They are merged from the cuboids' cells, if those can stand for rows.
import type { DistinctColumn } from "../../cube/model/schema.ts";
import type { Aggregate } from "../../cube/scan/request.ts";
import { canFail, column, columnsOf, type Expression, INTEGER, keyOf } from "../../expression/tree.ts";
import { isNumeric } from "../../values/type-names.ts";
import { bitmapType } from "../catalog/catalog.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import { applied, bareCall, FALSE, isNull, ONE, ZERO } from "../logical/compose.ts";
import type { LogicalAggregate, LogicalPlan } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { ignoresDuplicates, scansUnder } from "../logical/properties.ts";
import { inputsOf, mentions } from "../logical/traverse.ts";
import { storedAggregate } from "./cuboid-request.ts";
import { ALL_COPIES, type CellAggregate, type Demand, demandOf } from "./demand.ts";
import { type GroupCall, type GroupKey, groupRelation } from "./group.ts";
import type { Lowering } from "./lowering.ts";
import { checkGlobal, lacks } from "./refusals.ts";
import type { Relation } from "./relation.ts";
import { resolve } from "./resolve.ts";

const NOT_STORED = column("not stored", INTEGER);

/** How one call is computed. */
export interface Merge {
  call: LogicalAggregate;
  /** The aggregate of each cell that it merges, if a cube gives one. */
  stored?: CellAggregate & { reference: CubeReference };
}

/** The cubes whose cells can stand for their rows, for a reader that tells apart so many `copies`. */
export function cellSources(planner: Planner, plan: LogicalPlan, copies: number): CubeReference[] {
  return scansUnder(plan, copies)
    .map((scan) => planner.references[scan.reference])
    .filter((reference) => !reference.readsRows);
}

function copiesFor(calls: LogicalAggregate[]): number {
  return calls.every(ignoresDuplicates) ? 1 : ALL_COPIES;
}

/** Refuses a call that cuboids neither store nor can work out from their dimensions and the values of their ids. */
function checkDerivable(planner: Planner, reference: CubeReference, call: LogicalAggregate): void {
  const {
    function: { kind },
    args: [argument],
    distinct,
  } = call;
  if (!reference.covers(argument) || call.args.length > 1) return;
  const isListable = (input: Expression): boolean =>
    Boolean(reference.overDimensions(input) ?? reference.distinctOf(input));
  if (ignoresDuplicates(call) && columnsOf(argument).every(isListable)) return;
  if (kind === "count" && distinct) throw lacks(planner, reference, "distinct", argument, "count its different values");
  if (!["count", "sum", "min", "max"].includes(kind)) {
    const missing = columnsOf(argument).find((input) => !reference.overDimensions(input)) ?? argument;
    throw lacks(planner, reference, "dimension", missing, "tell how its values are spread");
  }
  throw lacks(
    planner,
    reference,
    isNumeric(argument.type) && !distinct ? "measure" : "dimension",
    argument,
    `give its ${kind}`,
  );
}

function joinsOn(plan: LogicalPlan, id: Expression): boolean {
  const isOn =
    plan.kind === "join" &&
    id.kind === "column" &&
    plan.conditions.some((one) => one.kind === "call" && one.name === "=" && mentions(one, [id]));
  return isOn || inputsOf(plan).some((input) => joinsOn(input, id));
}

function mergeOf(planner: Planner, input: LogicalPlan, call: LogicalAggregate): Merge {
  const {
    function: { kind },
    args: [argument],
    slot,
  } = call;
  if (!argument || kind === "null_id") return { call };
  for (const reference of cellSources(planner, input, copiesFor([call]))) {
    // The values of a dimension go with any test of ids, which its stored aggregates do not.
    if (kind !== "bitmap_agg" && reference.overDimensions(argument)) break;
    const aggregate = storedAggregate(reference, call);
    if (aggregate?.kind === "ids" || aggregate?.kind === "distinct") {
      const distinct = reference.distinctOf(argument) as DistinctColumn;
      checkGlobal(planner, reference, distinct, argument.location);
      // A join on the id has a row for each id as it is.
      if (planner.idColumnOf(argument) && joinsOn(input, argument)) break;
      return {
        call,
        stored: {
          reference,
          slot: planner.slot(`${distinct.column} set`, bitmapType(distinct)),
          aggregate: { ...aggregate, kind: "ids" },
        },
      };
    }
    if (aggregate) return { call, stored: { reference, slot: planner.slot(kind, slot.type), aggregate } };
    checkDerivable(planner, reference, call);
  }
  return { call };
}

const isTotal = (aggregate: Aggregate | undefined): boolean => ["rows", "count", "sum"].includes(aggregate?.kind ?? "");

/** What a merge needs evaluated on each row, beside what a cube gives it. */
function inputsOfMerge({ call, stored }: Merge): Expression[] {
  const args = call.function.kind === "null_id" ? call.args.map(isNull) : call.args;
  const inputs = stored ? [] : [...args, ...call.order.map((key) => key.expression)];
  // Inside a call that no cube works out, a value that a filter guards is left for after the filter.
  const guarded = (expression: Expression): Expression =>
    bareCall("guarded", expression.type, [expression, NOT_STORED]);
  const [first, ...later] = call.filters;
  return first ? [first, ...[...later, ...inputs].map((one) => (canFail(one) ? guarded(one) : one))] : inputs;
}

export function demandFor(keys: GroupKey[], merges: Merge[]): Demand {
  const expressions = [...keys.map((key) => key.expression), ...merges.flatMap(inputsOfMerge)];
  return demandOf(expressions, copiesFor(merges.map(({ call }) => call)));
}

/** Groups a relation by calls that may need a default for no rows. */
export function groupMerged(
  lowering: Lowering,
  relation: Relation,
  keys: GroupKey[],
  merges: Merge[],
  weight?: Expression,
): Relation {
  const defaults: [slot: Expression, value: Expression][] = [];
  const calls = merges.map(({ call, stored }): GroupCall => {
    const orElse = (value: Expression): Expression => {
      const slot = lowering.planner.slotFor(call.slot);
      defaults.push([call.slot, applied("coalesce", slot, value)]);
      return slot;
    };
    if (call.function.kind === "null_id")
      return { ...call, slot: orElse(FALSE), function: { kind: "max" }, args: call.args.map(isNull) };
    const plain = { ...call, function: call.function };
    if (!stored) return plain;
    const { kind } = stored.aggregate;
    if (relation.ids.has(keyOf(stored.slot)) || !(kind === "ids" || kind === "rows" || kind === "count"))
      return { ...plain, args: [stored.slot] };
    if (kind === "ids")
      return {
        ...call,
        function: { kind: call.distinct ? "bitmap_union_count" : "bitmap_union" },
        args: [stored.slot],
        distinct: false,
      };
    // A row that an outer join made up is one row, with no value.
    return {
      ...call,
      slot: orElse(ZERO),
      function: { kind: "sum" },
      args: [kind === "rows" ? applied("coalesce", stored.slot, ONE) : stored.slot],
    };
  });
  const groups = groupRelation(lowering, relation, keys, calls, weight);
  for (const [slot, value] of defaults)
    groups.hold(slot, groups.compute(lowering.planner.slotFor(slot), resolve(lowering, groups, value)));
  return groups;
}

/** The parts of one cell's set share no id. So if each group has a single cell, they are only counted, and never built. */
function asSizes(lowering: Lowering, relation: Relation, keys: GroupKey[], merges: Merge[]): Merge[] | undefined {
  const { plan } = relation;
  if (plan.kind !== "splitSets" || plan.input.kind !== "cuboidScan") return undefined;
  const grouped = keys.map(({ expression }) => relation.values.get(keyOf(expression))?.name);
  const isCount = ({ call, stored }: Merge): boolean => !stored || call.distinct;
  if (!merges.every(isCount) || !plan.input.keys.every(({ name }) => grouped.includes(name))) return undefined;
  const slot = lowering.planner.slot("size", INTEGER);
  relation.extend({ ...plan, sizes: slot.name }, slot).hold(slot, slot);
  return merges.map(({ call, stored }) =>
    stored
      ? { call: { ...call, distinct: false }, stored: { ...stored, slot, aggregate: { kind: "count", column: "" } } }
      : { call },
  );
}

function planRead(lowering: Lowering, input: LogicalPlan, keys: GroupKey[], merges: Merge[]): Relation {
  const demand = demandFor(keys, merges);
  const stored = merges.flatMap((merge) => merge.stored ?? []);
  const reference = stored[0]?.reference ?? cellSources(lowering.planner, input, demand.copies)[0];
  const isWeighted = reference && demand.copies > 1 && !stored.some(({ aggregate }) => isTotal(aggregate));
  const weight = isWeighted ? lowering.planner.slot("rows", INTEGER) : undefined;
  const aggregates: CellAggregate[] = weight ? [...stored, { slot: weight, aggregate: { kind: "rows" } }] : stored;
  const expressions = [...demand.expressions, ...aggregates.map(({ slot }) => slot)];
  const relation = lowering.rows(input, { ...demand, expressions, cells: reference && { reference, aggregates } });
  const counted = asSizes(lowering, relation, keys, merges);
  return groupMerged(lowering, relation, keys, counted ?? merges, weight && resolve(lowering, relation, weight));
}

/** Plans relations that each give all groups, and between them all calls. */
export function planMerges(
  lowering: Lowering,
  input: LogicalPlan,
  keys: GroupKey[],
  calls: LogicalAggregate[],
): Relation[] {
  const { planner } = lowering;
  const merges = calls.map((call) => mergeOf(planner, input, call));
  if (calls.length === 0 || cellSources(planner, input, 1).length === 0)
    return [planRead(lowering, input, keys, merges)];
  const total = merges.find(({ stored }) => isTotal(stored?.aggregate))?.stored;
  const reads = new Map<string, Merge[]>();
  for (const merge of merges) {
    if (total && merge.call.args.length === 0)
      merge.stored = { ...total, slot: planner.slot("rows", INTEGER), aggregate: { kind: "rows" } };
    const { reference, aggregate } = merge.stored ?? {};
    const shared = [copiesFor([merge.call]), reference?.index, aggregate?.kind === "ids" && aggregate.column];
    // Reading a cube again is cheaper than reading the cells of several aggregates' dimensions at once; a join is not.
    const read = JSON.stringify(input.kind === "scan" ? [shared, inputsOfMerge(merge).map(keyOf)] : shared);
    reads.set(read, [...(reads.get(read) ?? []), merge]);
  }
  return [...reads.values()].map((some) => planRead(lowering, input, keys, some));
}
