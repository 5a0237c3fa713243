// A cube's rows, from the cells of its cuboids.
import {
  BOOLEAN,
  type Column,
  columnsOf,
  constant,
  type Expression,
  INTEGER,
  isCall,
  keyOf,
  rewrite,
} from "../../expression/tree.ts";
import { bitmapType } from "../catalog/catalog.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import { applied, isPresent, onlyIf, TRUE, ZERO } from "../logical/compose.ts";
import type { Scan } from "../logical/plan.ts";
import { CellColumns, type IdUse } from "./cell-columns.ts";
import { filtersOf, requestCells } from "./cuboid-request.ts";
import type { CellAggregate, Demand } from "./demand.ts";
import type { Lowering } from "./lowering.ts";
import { lacks } from "./refusals.ts";
import type { Ids, Relation } from "./relation.ts";
import { applyFilters, conditionOf, idsLike, idTestOf, resolve, SELECTIVITY } from "./resolve.ts";

/** An expression without its tests of whether a column is NULL. */
export function withoutNullTests(expression: Expression, id: Column): Expression {
  return rewrite(expression, (node) =>
    isCall(node, "is null") && keyOf(node.args[0]) === keyOf(id) ? TRUE : undefined,
  );
}

/** Whether expressions need more of a column than to know if it is NULL. */
export function usesValueOf(expressions: Expression[], id: Column): boolean {
  return expressions.some((one) => columnsOf(withoutNullTests(one, id)).some(({ name }) => name === id.name));
}

/** Gives a row for each id of a column of sets, and holds each of `logical` as that id. */
export function unnestIds(
  lowering: Lowering,
  relation: Relation,
  sets: Column,
  logical: Expression[],
  like: Ids,
): Relation {
  const column = lowering.planner.slot(`${like.source.column} id`, INTEGER);
  relation.plan = { kind: "unnestIds", input: relation.plan, sets: sets.name, column };
  relation.columns = [...relation.columns.filter((one) => one !== sets), column];
  relation.unique &&= [...relation.unique, column.name];
  relation.sets = undefined;
  relation.rows = Math.max(
    relation.rows,
    lowering.planner.references[like.source.reference].table.rows.count * SELECTIVITY ** 2,
  );
  for (const expression of logical) {
    relation.values.delete(keyOf(expression));
    relation.hold(expression, column, like);
  }
  return relation;
}

/** Each cell, repeated for each of its rows up to `copies` times. */
function planCells(
  lowering: Lowering,
  reference: CubeReference,
  pushed: Expression[],
  { keys }: CellColumns,
  aggregates: CellAggregate[],
  copies: number,
): Relation {
  // Without keys, a cube gives a cell even for no rows.
  if (copies === 1 && keys.size > 0) return requestCells(lowering, reference, pushed, [...keys.values()], aggregates);
  const slot = lowering.planner.slot("rows", INTEGER);
  const relation = requestCells(
    lowering,
    reference,
    pushed,
    [...keys.values()],
    [...aggregates, { slot, aggregate: { kind: "rows" } }],
  );
  if (copies === 1) return applyFilters(lowering, relation, [applied(">", slot, ZERO)]);
  const count = resolve(
    lowering,
    relation,
    Number.isFinite(copies) ? applied("least", slot, constant(copies, INTEGER)) : slot,
  );
  return Object.assign(relation, {
    plan: { kind: "repeat", input: relation.plan, count },
    rows: reference.table.rows.count,
    unique: undefined,
  });
}

/** Whether an expression can be evaluated from the parts with these keys. */
function isMadeOf(expression: Expression, parts: Map<string, unknown>, lowering: Lowering): boolean {
  if (expression.kind !== "call") return expression.kind === "constant";
  if (parts.has(keyOf(expression))) return true;
  return (
    !lowering.planner.subqueryOf(expression) && expression.args.every((argument) => isMadeOf(argument, parts, lowering))
  );
}

/** A row for each cell and class of ids on which the tests agree. Gives the conditions that are left to apply. */
function planSets(
  lowering: Lowering,
  reference: CubeReference,
  scan: Scan,
  { keys }: CellColumns,
  id: IdUse,
): { relation: Relation; sets: Column; rest: Expression[] } {
  const { planner } = lowering;
  const { pushed, residual } = filtersOf(reference, scan);
  const { column, dictionary } = id.distinct;
  const relation = requestCells(
    lowering,
    reference,
    pushed,
    [...keys.values()],
    [
      { slot: planner.slot(`${column} set`, bitmapType(id.distinct)), aggregate: { kind: "ids", column } },
      { slot: planner.slot("has null", BOOLEAN), aggregate: { kind: "nullId", column } },
    ],
  );
  const [sets, hasNull] = relation.columns.slice(-2);
  const outcomes = [...id.tests.values()].map((call) => ({ call, column: planner.slot("test", BOOLEAN) }));
  for (const outcome of outcomes) relation.hold(outcome.call, outcome.column);
  const ofTests = residual.filter((condition) => isMadeOf(condition, id.tests, lowering));
  const tests = outcomes.map((outcome) => ({
    name: outcome.column.name,
    test: idTestOf(lowering, outcome.call, dictionary),
  }));
  const [condition, { source }] = [conditionOf(lowering, relation, ofTests), idsLike(reference, id.distinct)];
  relation.extend(
    { kind: "splitSets", input: relation.plan, sets: sets.name, hasNull: hasNull.name, tests, condition, source },
    ...outcomes.map((one) => one.column),
  );
  return { relation, sets, rest: residual.filter((one) => !ofTests.includes(one)) };
}

function columnsFor(
  lowering: Lowering,
  reference: CubeReference,
  residual: Expression[],
  { expressions, pushdown }: Demand,
): CellColumns {
  const columns = new CellColumns(lowering, reference);
  for (const condition of residual) columns.add(condition, "parts");
  for (const expression of expressions) columns.add(expression, pushdown);
  return columns;
}

function finish(
  lowering: Lowering,
  relation: Relation,
  conditions: Expression[],
  { calls }: CellColumns,
  { pushdown }: Demand,
): Relation {
  applyFilters(lowering, relation, conditions);
  if (pushdown === "columns") for (const key of calls) relation.values.delete(key);
  return relation;
}

export function scanCuboids(lowering: Lowering, scan: Scan, demand: Demand): Relation {
  const reference = lowering.planner.references[scan.reference];
  const { pushed, residual } = filtersOf(reference, scan);
  const columns = columnsFor(lowering, reference, residual, demand);
  const aggregates = demand.cells?.reference === reference ? demand.cells.aggregates : undefined;
  const { id } = columns;
  if (!id) {
    const cells = planCells(lowering, reference, pushed, columns, aggregates ?? [], aggregates ? 1 : demand.copies);
    return finish(lowering, cells, residual, columns, demand);
  }
  if (
    demand.copies > 1 ||
    aggregates?.some(({ aggregate }) => aggregate.kind !== "ids" || aggregate.column !== id.distinct.column)
  ) {
    const purpose =
      "tell which rows have which of its values: where a query filters or groups by a distinct column, it can count and list that column's different values, but not rows, measures or other distinct columns";
    throw lacks(lowering.planner, reference, "dimension", id.expression, purpose);
  }
  const { relation, sets, rest } = planSets(lowering, reference, scan, columns, id);
  const slots = aggregates?.map(({ slot }) => slot) ?? [];
  if (id.listed) unnestIds(lowering, relation, sets, [id.listed, ...slots], idsLike(reference, id.distinct));
  else {
    relation.unique = undefined;
    for (const slot of slots) relation.hold(slot, sets);
  }
  return finish(lowering, relation, rest, columns, demand);
}

/** The rows as sets of `id`, if nothing needs its values or how often it occurs. */
export function scanSets(lowering: Lowering, scan: Scan, demand: Demand, id?: Column): Relation | undefined {
  const { planner } = lowering;
  const reference = planner.references[scan.reference];
  const distinct =
    id && reference.owns(id) && !reference.readsRows ? planner.idColumnOf(id) && reference.distinctOf(id) : undefined;
  if (!id || !distinct || demand.copies > 1 || usesValueOf(demand.expressions, id)) return undefined;
  const expressions = demand.expressions.map((expression) => withoutNullTests(expression, id));
  const columns = columnsFor(lowering, reference, filtersOf(reference, scan).residual, { ...demand, expressions });
  const use: IdUse = columns.id ?? { distinct, expression: id, tests: new Map() };
  if (use.listed || use.distinct !== distinct) return undefined;
  const { relation, sets, rest } = planSets(lowering, reference, scan, columns, use);
  relation.hold(
    id,
    relation.compute(planner.slot("has id", BOOLEAN), onlyIf([isPresent(sets)], TRUE)),
    idsLike(reference, distinct),
  );
  relation.sets = { column: sets, members: [id] };
  relation.unique = undefined;
  return finish(lowering, relation, rest, columns, demand);
}
