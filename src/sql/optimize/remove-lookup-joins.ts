// A join of the model costs nothing: the cube's rows carry their lookup's columns, as they were at the build.
import { type Column, type Expression, isCall, keyOf } from "../../expression/tree.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import { filtered, widens } from "../logical/build.ts";
import { isPresent, onlyIf, TRUE } from "../logical/compose.ts";
import type { LogicalPlan, LookupScan, Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { scansUnder } from "../logical/properties.ts";
import { type Rewritten, replacementsOf, replacing, rewriteUp } from "../logical/traverse.ts";
import { pushDownFilters } from "./push-down-filters.ts";

/** Keys of different number types are compared through a cast. */
function uncast(expression: Expression): Expression {
  if (!isCall(expression, "cast")) return expression;
  const [operand] = expression.args;
  return widens(operand.type, expression.type) ? operand : expression;
}

function equates(condition: Expression, a: Expression, b: Expression): boolean {
  if (condition.kind !== "call" || condition.name !== "=") return false;
  const keys = condition.args.map((argument) => keyOf(uncast(argument)));
  return keys.includes(keyOf(a)) && keys.includes(keyOf(b));
}

interface ModelJoin {
  /** What the cube has in place of each of the lookup's columns. */
  columns: Expression[];
  /** What is true of the rows that have a match. */
  matched: Expression[];
}

function joinThrough(
  planner: Planner,
  cube: CubeReference,
  rows: LookupScan,
  conditions: Expression[],
): ModelJoin | undefined {
  const [lookup, read] = [cube, planner.cubes.find(({ table }) => table.schema.name === rows.cube)?.table].map((one) =>
    one?.schema.lookups.find(({ name }) => name === rows.lookup),
  );
  if (!lookup || lookup.columns.join("\0") !== read?.columns.join("\0")) return undefined;
  const slotOf = (name: string): Column => rows.slots[lookup.columns.indexOf(name)];
  const onKeys = lookup.on.map(([host, key]) => conditions.find((one) => equates(one, cube.column(host), slotOf(key))));
  if (onKeys.includes(undefined)) return undefined;
  const ofCube = (name: string): Column => cube.column(`${lookup.name}.${name}`);
  const found = isPresent(ofCube(lookup.on[0][1]));
  const columns = lookup.columns.map((name) => {
    const [host] = lookup.on.find(([, key]) => key === name) ?? [];
    const { kind } = ofCube(name).type;
    const isSameAsHost = host !== undefined && cube.column(host).type.kind === kind && kind !== "decimal";
    return isSameAsHost && !cube.overDimensions(ofCube(name)) ? onlyIf([found], cube.column(host)) : ofCube(name);
  });
  const others = conditions.filter((one) => !onKeys.includes(one));
  return { columns, matched: [found, ...others.map(replacing(replacementsOf(rows.slots, columns)))] };
}

/** `present` is set if the facts' rows stay without a match. */
function withoutJoin(
  planner: Planner,
  [facts, other]: LogicalPlan[],
  on: Expression[],
  present?: Column,
): Rewritten | undefined {
  const [rows, conditions] = other.kind === "filter" ? [other.input, [...on, ...other.conditions]] : [other, on];
  if (rows.kind !== "lookup") return undefined;
  for (const { reference } of scansUnder(facts, Number.POSITIVE_INFINITY)) {
    const { columns, matched } = joinThrough(planner, planner.references[reference], rows, conditions) ?? {};
    if (!columns || !matched) continue;
    if (!present) return { plan: filtered(facts, matched), replacements: replacementsOf(rows.slots, columns) };
    const guarded = matched.length === 1 ? columns : columns.map((column) => onlyIf(matched, column));
    return { plan: facts, replacements: replacementsOf([present, ...rows.slots], [onlyIf(matched, TRUE), ...guarded]) };
  }
  return undefined;
}

export function removeLookupJoins(query: Query, planner: Planner): Query {
  let removed = false;
  const rewritten = rewriteUp(query, (node) => {
    if (node.kind !== "join" || node.domain) return undefined;
    const { type, left, right, conditions } = node;
    const forwards =
      type === "inner" || type === "left"
        ? withoutJoin(planner, [left, right], conditions, node.rightPresent)
        : undefined;
    const result =
      forwards ??
      (type === "inner" || type === "right"
        ? withoutJoin(planner, [right, left], conditions, node.leftPresent)
        : undefined);
    removed ||= result !== undefined;
    return result;
  });
  return removed ? pushDownFilters(rewritten) : query;
}
