// A cube's rows, from its row table.
import { rowColumns } from "../../cube/model/schema.ts";
import { toRowFilters } from "../../cube/rows/push-down.ts";
import { GRAIN } from "../../cube/rows/request.ts";
import { cutOfGrain } from "../../expression/grain.ts";
import {
  type Call,
  type Column,
  canFail,
  columnsOf,
  type Expression,
  INTEGER,
  isCall,
  keyOf,
} from "../../expression/tree.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import type { RowScanNode } from "../execute/cube/nodes.ts";
import type { Scan } from "../logical/plan.ts";
import type { Demand } from "./demand.ts";
import type { Lowering } from "./lowering.ts";
import { lacks } from "./refusals.ts";
import { Relation } from "./relation.ts";
import { applyFilters, idsLike, idTestOf, isIdTest, lowerExpression, resolve, SELECTIVITY } from "./resolve.ts";

/** A condition as a test of ids that the scan can apply, if it is one. */
function idFilterOf(
  lowering: Lowering,
  reference: CubeReference,
  condition: Expression,
): RowScanNode["idFilters"][0] | undefined {
  const wanted = !isCall(condition, "not");
  const tested = wanted ? condition : (condition as Call).args[0];
  const nullIsFalse =
    isCall(tested, "coalesce") && tested.args.length === 2 && keyOf(tested.args[1]) === "boolean false";
  const call = nullIsFalse ? (tested as Call).args[0] : tested;
  if (call.kind !== "call" || call.args[0]?.kind !== "column" || !isIdTest(lowering, call)) return undefined;
  const id =
    reference.owns(call.args[0]) && (reference.path.usesComputed || !reference.definitionOf(call.args[0]))
      ? reference.distinctOf(call.args[0])
      : undefined;
  return id?.scope === "global"
    ? { column: id.column, test: idTestOf(lowering, call, id.dictionary), wanted, nullIsFalse }
    : undefined;
}

function subqueriesIn(lowering: Lowering, expression: Expression): Call[] {
  if (expression.kind !== "call") return [];
  return [
    ...(lowering.planner.subqueryOf(expression) ? [expression] : []),
    ...expression.args.flatMap((one) => subqueriesIn(lowering, one)),
  ];
}

/** Gives the scan the conditions that it can apply itself, and returns the others. */
function takeFilters(
  lowering: Lowering,
  reference: CubeReference,
  node: RowScanNode,
  conditions: Expression[],
): Expression[] {
  return conditions.filter((condition) => {
    if (reference.holdsForAllRows(condition)) return false;
    const idFilter = idFilterOf(lowering, reference, condition);
    if (idFilter) return !node.idFilters.push(idFilter);
    const columns = columnsOf(condition);
    const isStored = columns.length === 1 && (reference.path.usesComputed || !reference.definitionOf(columns[0]));
    if (!isStored || reference.distinctOf(columns[0])) return true;
    const subqueries = subqueriesIn(lowering, condition);
    if (subqueries.length > 0) {
      if (subqueries.every(({ args }) => args.length === 0))
        node.hints.push(lowerExpression(lowering, reference.stored(condition)));
      return true;
    }
    const stored = lowerExpression(lowering, reference.stored(condition));
    // The scan tries a condition on all of a column's values, also those that an earlier condition rules out.
    if (canFail(stored) || !reference.covers(condition)) return true;
    const { filters, rest } = toRowFilters(reference.schema, [stored]);
    node.filters.push(...filters);
    return rest.length > 0;
  });
}

export function scanRows(lowering: Lowering, scan: Scan, demand: Demand): Relation {
  const { planner } = lowering;
  const reference = planner.references[scan.reference];
  const { schema } = reference;
  const node: RowScanNode = {
    kind: "rowScan",
    cube: schema.name,
    reference: scan.reference,
    columns: [],
    filters: [],
    idFilters: [],
    hints: [],
    ignoresRepeats: demand.copies === 1,
  };
  const residual = takeFilters(lowering, reference, node, scan.filters);
  const relation = new Relation(
    node,
    [],
    reference.table.rows.count * SELECTIVITY ** (scan.filters.length - residual.length),
  );
  const stored = new Set(rowColumns(schema));
  const recomputed: [Column, Expression][] = [];

  function read(logical: Expression, name: string): void {
    const id = schema.distinct.find((one) => one.column === name && one.scope === "global");
    const column = id ? planner.slot(`${name} id`, INTEGER) : planner.slot(name, logical.type);
    node.columns.push({ name: column.name, type: column.type, stored: name });
    relation.extend(node, column).hold(logical, column, id && idsLike(reference, id));
  }

  function visit(part: Expression): void {
    if (part.kind === "constant" || relation.holds(part)) return;
    if (part.kind === "call") {
      // A computed distinct column has ids, which its expression would not.
      const id = demand.pushdown === "columns" ? undefined : reference.distinctOf(part);
      if (id?.scope === "global") read(part, id.column);
      else part.args.forEach(visit);
    } else if (reference.owns(part)) {
      const definition = reference.path.usesComputed ? undefined : reference.definitionOf(part);
      if (definition) recomputed.push([part, definition]);
      if (definition) visit(definition);
      else if (stored.has(reference.nameOf(part))) read(part, reference.nameOf(part));
      else throw lacks(planner, reference, "dimension", part, "filter, group or list rows by it");
    }
  }

  const evaluated = [...residual, ...demand.expressions];
  evaluated.forEach(visit);
  const { time } = schema;
  const exactTime = node.columns.find((column) => column.stored === time?.column && column.type.kind === "timestamp");
  if (time && exactTime && recomputed.length === 0) {
    const { name } = reference.column(time.column);
    if (!evaluated.some((one) => cutOfGrain(one, name, time.grain))) exactTime.stored = GRAIN;
  }
  for (const [column, definition] of recomputed) {
    if (!relation.holds(column))
      relation.hold(column, relation.compute(planner.slotFor(column), resolve(lowering, relation, definition)));
  }
  return applyFilters(lowering, relation, residual);
}
