import type { JoinExpr, Node, ResTarget, SelectStmt } from "libpg-query";
import { locationOf, namesOf } from "../../expression/parse/syntax.ts";
import { type Column, conjuncts } from "../../expression/tree.ts";
import { filtered, joined } from "../logical/build.ts";
import { onlyIf } from "../logical/compose.ts";
import { type Assignment, type Join, type LogicalPlan, ONE_ROW } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { provides } from "../logical/properties.ts";
import { type ExpressionRewrite, mapEach } from "../logical/traverse.ts";
import { clauseBinder } from "./clause.ts";
import { among, type Environment, Parameters } from "./environment.ts";
import { type Field, type From, findField, sameName, unknownField } from "./fields.ts";
import { bindFunction, bindSubselect, bindTable } from "./tables.ts";

const MAX_TABLES = 64;

/** How a side's columns read in a join. A subquery's expression need not be NULL when the columns that it reads are. */
function readingOf(side: LogicalPlan, present: Column | undefined): ExpressionRewrite {
  return (expression) =>
    !present || (expression.kind === "column" && provides(side, expression))
      ? expression
      : onlyIf([present], expression);
}

/** The pairs of fields that USING or NATURAL equates. */
function sharedFields(planner: Planner, left: From, right: From, { isNatural, usingClause = [] }: JoinExpr): Field[][] {
  const visible = ({ fields }: From): string[] => fields.filter((field) => !field.reach).map((field) => field.name);
  const names = isNatural
    ? visible(left).filter((name) => visible(right).some((other) => sameName(other, name)))
    : namesOf(usingClause);
  return names.map((name) =>
    [left, right].map(({ fields }) => {
      const field = findField(planner, fields, [name]);
      if (!field) throw unknownField(planner, fields, [name], []);
      return field;
    }),
  );
}

/** Binds an item whose lateral parts see the fields before it, and tells which of those they read. */
function bindAfter(environment: Environment, before: Field[], node: Node): From & { parameters?: Assignment[] } {
  const parameters = new Parameters(environment.planner);
  const lateral = parameters.through(among(environment.planner, before, environment.lateral ?? environment.outer));
  const item = bindItem({ ...environment, lateral }, node);
  return parameters.all.length > 0 ? { ...item, parameters: parameters.all } : item;
}

function bindJoin(environment: Environment, node: JoinExpr): From {
  const { planner } = environment;
  const type = (node.jointype as string).replace("JOIN_", "").toLowerCase() as Join["type"];
  if (node.alias) throw planner.error("UNSUPPORTED", "A join cannot have an alias. Put it in a subquery.");
  const left = bindItem(environment, node.larg as Node);
  const right = bindAfter(environment, left.fields, node.rarg as Node);
  if (right.parameters && type !== "inner" && type !== "left") {
    throw planner.error("INVALID_SQL", "A LATERAL subquery that reads the left side needs an inner or a left join.");
  }
  const shared = sharedFields(planner, left, right, node);
  const conditions = node.quals
    ? conjuncts(clauseBinder(environment, [...left.fields, ...right.fields], "ON").condition(node.quals, "ON"))
    : shared.map(([a, b]) => planner.operate("=", a.expression, b.expression));
  const plan = { ...joined(planner, type, [left.plan, right.plan], conditions), parameters: right.parameters };
  const [readLeft, readRight] = [readingOf(left.plan, plan.leftPresent), readingOf(right.plan, plan.rightPresent)];
  const merged = shared.map(([a, b]): Field => {
    const [ofLeft, ofRight] = [readLeft(a.expression), readRight(b.expression)];
    const expression =
      type === "full" ? planner.operate("coalesce", ofLeft, ofRight) : type === "right" ? ofRight : ofLeft;
    return { name: a.name, expression };
  });
  const hideShared = (field: Field): Field =>
    shared.flat().includes(field) ? { ...field, reach: "qualified" } : field;
  const fields = [
    ...merged,
    ...mapEach(left.fields.map(hideShared), readLeft),
    ...mapEach(right.fields.map(hideShared), readRight),
  ];
  return { plan, fields };
}

function bindItem(environment: Environment, node: Node): From {
  if ("RangeVar" in node) return bindTable(environment, node.RangeVar);
  if ("RangeSubselect" in node) return bindSubselect(environment, node.RangeSubselect);
  if ("JoinExpr" in node) return bindJoin(environment, node.JoinExpr);
  if ("RangeFunction" in node) return bindFunction(environment, node.RangeFunction);
  const message = "This kind of table in FROM is not supported. Use a cube, a lookup, a subquery or VALUES.";
  throw environment.planner.error("UNSUPPORTED", message, locationOf(node));
}

function tablesIn(node: Node): number {
  return "JoinExpr" in node ? tablesIn(node.JoinExpr.larg as Node) + tablesIn(node.JoinExpr.rarg as Node) : 1;
}

/** The rows of FROM that pass WHERE. */
export function bindFrom(
  environment: Environment,
  { fromClause: nodes = [], whereClause: where, targetList = [] }: SelectStmt,
): From {
  const { planner } = environment;
  if (nodes.reduce((count, node) => count + tablesIn(node), 0) > MAX_TABLES) {
    throw planner.error("LIMIT", `A FROM can join at most ${MAX_TABLES} tables. Move some into a subquery.`);
  }
  let { plan, fields }: From = nodes.length > 0 ? bindItem(environment, nodes[0]) : { plan: ONE_ROW, fields: [] };
  for (const node of nodes.slice(1)) {
    const next = bindAfter(environment, fields, node);
    plan = { ...joined(planner, "inner", [plan, next.plan]), parameters: next.parameters };
    fields = [...fields, ...next.fields];
  }
  const targets = targetList.flatMap((target) => {
    const { name, val } = (target as { ResTarget: ResTarget }).ResTarget;
    return name === undefined ? [] : { name, node: val as Node };
  });
  if (where) plan = filtered(plan, [clauseBinder(environment, fields, "WHERE", { targets }).condition(where, "WHERE")]);
  return { plan, fields };
}
