import type { JoinExpr, Node } from "libpg-query";
import { locationOf, namesOf } from "../../expression/parse/syntax.ts";
import { columnsOf, conjuncts, type Expression } from "../../expression/tree.ts";
import { onlyIf, operate } from "../compose.ts";
import type { Planner } from "../planner.ts";
import { ONE_ROW } from "../rows/frame.ts";
import { FixedRows } from "../sources/basic.ts";
import { Join, type JoinSide } from "../sources/join.ts";
import { clauseBinder } from "./clause.ts";
import type { Environment } from "./environment.ts";
import { existsAsJoin, termsOf } from "./exists.ts";
import { type Field, type From, findField, sameName, unknownField } from "./fields.ts";
import { LookupRows, modelJoin } from "./lookups.ts";
import { planFunction, planSubselect, planTable } from "./tables.ts";

type Replace = (expression: Expression) => Expression;

/** A join's rows, and how the columns of each side read in them. */
interface Joined {
  source: From["source"];
  left: Replace;
  right: Replace;
}

const MAX_TABLES = 64;

const unchanged: Replace = (expression) => expression;

function mapFields(fields: Field[], replace: Replace): Field[] {
  return fields.map((field) => ({ ...field, expression: replace(field.expression) }));
}

function joinInMemory(planner: Planner, left: From, right: From, type: string, conditions: Expression[]): Joined {
  const sideOf = ({ source }: From, padded: boolean): JoinSide =>
    padded ? { source, present: planner.slot({ kind: "boolean" }) } : { source };
  // A subquery's expression, such as a constant, need not be NULL when the columns that it reads are.
  const readingOf = ({ present }: JoinSide): Replace =>
    present ? (expression) => (expression.kind === "column" ? expression : onlyIf([present], expression)) : unchanged;
  const leftSide = sideOf(left, type === "JOIN_RIGHT" || type === "JOIN_FULL");
  const rightSide = sideOf(right, type === "JOIN_LEFT" || type === "JOIN_FULL");
  const source = new Join(planner, leftSide, rightSide, conditions);
  return { source, left: readingOf(leftSide), right: readingOf(rightSide) };
}

/** A join of the model costs nothing: the cube's rows carry their lookup's columns, as they were at the build. */
function joinByModel(facts: From, lookup: From, outer: boolean, conditions: Expression[]): Joined | undefined {
  const join = modelJoin(facts, lookup, conditions);
  if (!join) return undefined;
  const { substitute, matched } = join;
  if (!outer) return { source: facts.source.where(matched), left: unchanged, right: substitute };
  const right: Replace = (expression) =>
    onlyIf(expression.kind === "column" && matched.length === 1 ? [] : matched, substitute(expression));
  return { source: facts.source, left: unchanged, right };
}

function join(planner: Planner, left: From, right: From, type: string, conditions: Expression[]): Joined {
  const inner = type === "JOIN_INNER";
  const forwards = (inner || type === "JOIN_LEFT") && joinByModel(left, right, !inner, conditions);
  if (forwards) return forwards;
  const backwards = (inner || type === "JOIN_RIGHT") && joinByModel(right, left, !inner, conditions);
  if (backwards) return { source: backwards.source, left: backwards.right, right: backwards.left };
  return joinInMemory(planner, left, right, type, conditions);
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

function planJoin(environment: Environment, node: JoinExpr): From {
  const { planner } = environment;
  const type = node.jointype as string;
  if (node.alias) throw planner.error("UNSUPPORTED", "A join cannot have an alias. Put it in a subquery.");
  const [left, right] = [planItem(environment, node.larg as Node), planItem(environment, node.rarg as Node)];
  const shared = sharedFields(planner, left, right, node);
  const conditions = node.quals
    ? conjuncts(clauseBinder(environment, [...left.fields, ...right.fields], "ON").condition(node.quals, "ON"))
    : shared.map(([a, b]) => operate(planner, "=", a.expression, b.expression));
  const joined = join(planner, left, right, type, conditions);
  const merged = shared.map(([a, b]): Field => {
    const [ofLeft, ofRight] = [joined.left(a.expression), joined.right(b.expression)];
    const expression =
      type === "JOIN_FULL" ? operate(planner, "coalesce", ofLeft, ofRight) : type === "JOIN_RIGHT" ? ofRight : ofLeft;
    return { name: a.name, expression };
  });
  const hideShared = (field: Field): Field =>
    shared.flat().includes(field) ? { ...field, reach: "qualified" } : field;
  const fields = [
    ...merged,
    ...mapFields(left.fields.map(hideShared), joined.left),
    ...mapFields(right.fields.map(hideShared), joined.right),
  ];
  return { source: joined.source, fields };
}

function planItem(environment: Environment, node: Node): From {
  if ("RangeVar" in node) return planTable(environment, node.RangeVar);
  if ("RangeSubselect" in node) return planSubselect(environment, node.RangeSubselect);
  if ("JoinExpr" in node) return planJoin(environment, node.JoinExpr);
  if ("RangeFunction" in node) return planFunction(environment, node.RangeFunction);
  const message = "This kind of table in FROM is not supported. Use a cube, a lookup, a subquery or VALUES.";
  throw environment.planner.error("UNSUPPORTED", message, locationOf(node));
}

/** Joins a list of items by the conditions of WHERE, taking next an item that they link with those before it. */
function joinAll(planner: Planner, items: From[], where: Expression[]): From {
  const isLookup = (item: From): number => Number(item.source instanceof LookupRows);
  const [first, ...waiting] = items.toSorted((a, b) => isLookup(a) - isLookup(b));
  const fieldsOf = new Map(items.map((item) => [item, item.fields]));
  let { source } = first;
  let conditions = where;
  while (waiting.length > 0) {
    const within = (item: From): Expression[] =>
      conditions.filter((one) => columnsOf(one).every((input) => source.owns(input) || item.source.owns(input)));
    const isLinked = (item: From): boolean =>
      within(item).some((one) => new Set(columnsOf(one).map((input) => source.owns(input))).size > 1);
    const [next] = waiting.splice(Math.max(0, waiting.findIndex(isLinked)), 1);
    const ready = within(next);
    const joined = join(planner, { source, fields: [] }, next, "JOIN_INNER", ready);
    fieldsOf.set(next, mapFields(next.fields, joined.right));
    conditions = conditions.filter((one) => !ready.includes(one)).map(joined.right);
    source = joined.source;
  }
  return { source: conditions.length > 0 ? source.where(conditions) : source, fields: [...fieldsOf.values()].flat() };
}

function tablesIn(node: Node): number {
  return "JoinExpr" in node ? tablesIn(node.JoinExpr.larg as Node) + tablesIn(node.JoinExpr.rarg as Node) : 1;
}

/** The rows of FROM that pass WHERE. */
export function planFrom(environment: Environment, nodes: Node[] = [], where?: Node): From {
  const { planner } = environment;
  if (nodes.reduce((count, node) => count + tablesIn(node), 0) > MAX_TABLES) {
    throw planner.error("LIMIT", `A FROM can join at most ${MAX_TABLES} tables. Move some into a subquery.`);
  }
  const items = nodes.map((node) => planItem(environment, node));
  if (items.length === 0) {
    items.push({ source: new FixedRows(planner, [], async () => ONE_ROW), fields: [] });
  }
  const fields = items.flatMap((item) => item.fields);
  const terms = where ? termsOf(where) : [];
  const joins = terms.map((term) => existsAsJoin(environment, term));
  if (joins.filter(Boolean).length > MAX_TABLES) {
    throw planner.error("LIMIT", `A WHERE can join at most ${MAX_TABLES} tables by EXISTS. Merge some of them.`);
  }
  const binder = clauseBinder(environment, fields, "WHERE");
  const conditions = terms.flatMap((term, i) => (joins[i] ? [] : conjuncts(binder.condition(term, "WHERE"))));
  return joins.reduce((rows: From, joinTo) => joinTo?.(rows) ?? rows, joinAll(planner, items, conditions));
}
