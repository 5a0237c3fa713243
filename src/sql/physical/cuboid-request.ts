// One grouped read of a cube's cuboids.
import type { Aggregate } from "../../cube/scan/request.ts";
import { junction } from "../../expression/bind/functions/junction.ts";
import { type Column, columnsOf, type Expression } from "../../expression/tree.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import type { LogicalAggregate, Scan } from "../logical/plan.ts";
import type { Lowering } from "./lowering.ts";
import { checkGrain } from "./refusals.ts";
import { Relation } from "./relation.ts";
import { lowerExpression } from "./resolve.ts";

/** A guess at how many values a key of cells has. */
const VALUES_A_KEY = 30;

/** A key of cells: the logical expression, and the stored one that equals it. */
export interface CellKey {
  logical: Expression;
  stored: Expression;
}

/** An aggregate for the cube, with stored expressions as its filters. */
export interface StoredCall {
  slot: Column;
  aggregate: Aggregate;
  filters?: Expression[];
}

/** A scan's conditions: those on dimensions, as stored expressions, and those that cuboids cannot apply. */
export function filtersOf(
  reference: CubeReference,
  { filters }: Scan,
): { pushed: Expression[]; residual: Expression[] } {
  const [pushed, residual]: Expression[][] = [[], []];
  for (const condition of filters) {
    if (reference.holdsForAllRows(condition)) continue;
    const stored = reference.overDimensions(condition);
    if (stored) pushed.push(stored);
    else residual.push(condition);
  }
  return { pushed, residual };
}

/** The aggregate that a cube stores for a call, leaving its filters aside. */
export function storedAggregate(
  reference: CubeReference,
  { function: { kind }, args, distinct }: LogicalAggregate,
): Aggregate | undefined {
  if (args.length !== 1) return args.length === 0 ? { kind: "rows" } : undefined;
  if (kind === "bitmap_agg" || kind === "null_id" || (kind === "count" && distinct)) {
    const column = reference.distinctOf(args[0])?.column;
    return column === undefined
      ? undefined
      : { kind: kind === "count" ? "distinct" : kind === "null_id" ? "nullId" : "ids", column };
  }
  if (distinct || !(kind === "count" || kind === "sum" || kind === "min" || kind === "max")) return undefined;
  const column = reference.measureOf(args[0]);
  return column === undefined ? undefined : { kind, column };
}

/** A condition for the rows that any aggregate reads, if all filter by one column. It spares reading other days. */
function reachOf(calls: StoredCall[]): Expression[] {
  const firsts = calls.flatMap(({ filters }) => filters?.[0] ?? []);
  if (firsts.length < calls.length) return [];
  const reach = junction("or", firsts);
  return columnsOf(reach).length === 1 ? [reach] : [];
}

/** The caller checks the grain of its own keys and calls. */
export function requestCells(
  lowering: Lowering,
  reference: CubeReference,
  pushed: Expression[],
  keys: CellKey[],
  calls: StoredCall[],
): Relation {
  const { planner } = lowering;
  for (const stored of pushed) checkGrain(planner, reference, stored);
  const lowered = (list: Expression[] = []): Expression[] => list.map((stored) => lowerExpression(lowering, stored));
  const logical = [...keys.map((key) => key.logical), ...calls.map((call) => call.slot)];
  const columns = logical.map((expression) => planner.slotFor(expression));
  const relation = new Relation(
    {
      kind: "cuboidScan",
      cube: reference.schema.name,
      reference: reference.index,
      filters: lowered(keys.length === 0 ? [...pushed, ...reachOf(calls)] : pushed),
      keys: keys.map(({ stored }, i) => ({ name: columns[i].name, expression: lowerExpression(lowering, stored) })),
      aggregates: calls.map(({ aggregate, filters }, i) => {
        const { name, type } = columns[keys.length + i];
        return { name, type, aggregate, filters: lowered(filters) };
      }),
    },
    columns,
    Math.min(reference.table.rows.count, VALUES_A_KEY ** keys.length),
  );
  for (const [i, expression] of logical.entries()) relation.hold(expression, columns[i]);
  relation.unique = columns.slice(0, keys.length).map(({ name }) => name);
  return relation;
}
