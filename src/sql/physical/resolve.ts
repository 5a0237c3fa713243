// Turns logical expressions into ones over a relation's columns. Ids stay ids until a value is needed.
import type { DistinctColumn } from "../../cube/model/schema.ts";
import {
  BOOLEAN,
  type Call,
  type Column,
  type Constant,
  canFail,
  columnsOf,
  constant,
  type Expression,
  INTEGER,
  isCall,
  keyOf,
  rewrite,
} from "../../expression/tree.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import type { IdTest } from "../execute/cube/nodes.ts";
import type { SortKey } from "../execute/plan.ts";
import {
  AMONG_FIRST,
  allOf,
  applied,
  bareCall,
  FALSE,
  isNullConstant,
  isPresent,
  isResult,
  OPAQUE,
  onlyIf,
} from "../logical/compose.ts";
import { mapEach } from "../logical/traverse.ts";
import { commonIds, idsByDictionary } from "./common-ids.ts";
import type { Lowering } from "./lowering.ts";
import type { Ids, Relation } from "./relation.ts";

export function idsLike(reference: CubeReference, { column, dictionary }: DistinctColumn): Ids {
  const source = { cube: reference.schema.name, reference: reference.index, column };
  return { expression: constant(null, INTEGER), source, dictionary };
}

/** An expression without the calls that only the planner knows, for a cube to evaluate. */
export function lowerExpression(lowering: Lowering, expression: Expression): Expression {
  return rewrite(expression, (node) => {
    if (node.kind !== "call") return node;
    if (node.name.startsWith(OPAQUE)) return lowerExpression(lowering, node.args[0]);
    if (!lowering.planner.subqueryOf(node)) return undefined;
    return lowering.subqueries.inline({
      ...node,
      args: node.args.map((argument) => lowerExpression(lowering, argument)),
    });
  });
}

/** Whether a call tests its first argument in a way that, for an id, needs no value. */
export function isIdTest({ planner }: Lowering, call: Call): boolean {
  if (planner.joinedSubqueries.has(call.name)) return false;
  if (call.name === "is null" || call.name === AMONG_FIRST || planner.subqueryOf(call)?.form === "in") return true;
  return ["=", "<>", "in"].includes(call.name) && columnsOf(call.args[1]).length === 0;
}

export function idTestOf(lowering: Lowering, call: Call, dictionary: string | null): IdTest {
  if (call.name === "is null") return { kind: "null" };
  if (call.name === AMONG_FIRST) {
    const [count, descending, nullsFirst] = call.args.slice(1).map((argument) => (argument as Constant).value);
    return { kind: "first", count: Number(count), descending: descending === true, nullsFirst: nullsFirst === true };
  }
  if (lowering.planner.subqueryOf(call)) return lowering.subqueries.idTest(call, dictionary);
  return { kind: "values", values: lowerExpression(lowering, call.args[1]), negated: call.name === "<>" };
}

/**
 * The ids of an expression: of a distinct column, or of a choice among such columns. Those may have two dictionaries
 * if `mayTranslate`, which pays where all rows are compared with each other.
 */
export function idsOf(
  lowering: Lowering,
  relation: Relation,
  expression: Expression,
  mayTranslate = false,
): Ids | undefined {
  if (expression.kind === "constant" || relation.ids.size === 0) return undefined;
  const held = relation.ids.get(keyOf(expression));
  if (held || expression.kind !== "call" || relation.sets || relation.values.has(keyOf(expression))) return held;
  if (expression.name.startsWith(OPAQUE)) return idsOf(lowering, relation, expression.args[0], mayTranslate);
  if (expression.name !== "case" && expression.name !== "coalesce") return undefined;
  const isChosen = (i: number): boolean => expression.name === "coalesce" || isResult(i, expression);
  const choices = expression.args.filter((part, i) => isChosen(i) && !isNullConstant(part));
  const found = choices.flatMap((part) => idsOf(lowering, relation, part, mayTranslate) ?? []);
  if (found.length === 0 || found.length < choices.length) return undefined;
  const common = commonIds(
    lowering.planner,
    found.map(() => relation),
    found,
    mayTranslate,
  );
  if (!common) return undefined;
  const args = expression.args.map((part, i) =>
    isChosen(i)
      ? (common[choices.indexOf(part)]?.expression ?? constant(null, INTEGER))
      : resolve(lowering, relation, part),
  );
  return { ...common[0], expression: { ...expression, type: INTEGER, args } };
}

/** Something that is equal where an expression's values are: its ids if it has them, and else its values. */
export function identityExpression(lowering: Lowering, relation: Relation, expression: Expression): Expression {
  return idsOf(lowering, relation, expression, true)?.expression ?? resolve(lowering, relation, expression);
}

function decoded({ planner }: Lowering, relation: Relation, logical: Expression, held: Ids): Column {
  const parts = idsByDictionary(planner, held).map(([ids, source]) => {
    const column = planner.slotFor(logical);
    relation.extend({ kind: "decodeIds", input: relation.plan, column, ids, source }, column);
    return column;
  });
  const column =
    parts.length === 1 ? parts[0] : relation.compute(planner.slotFor(logical), applied("coalesce", ...parts));
  relation.hold(logical, column);
  return column;
}

/** The calls that work on ids in place of values. */
function onIds(lowering: Lowering, relation: Relation, call: Call): Expression | undefined {
  const isTest = isIdTest(lowering, call);
  const isComparison = ["=", "<>", "is distinct from"].includes(call.name);
  const ids = isTest || isComparison ? idsOf(lowering, relation, call.args[0]) : undefined;
  if (!ids) return undefined;
  if (call.name === "is null") return { ...call, args: [ids.expression] };
  if (!isTest) {
    const other = idsOf(lowering, relation, call.args[1]);
    return other?.dictionary === ids.dictionary ? { ...call, args: [ids.expression, other.expression] } : undefined;
  }
  if (ids.overflow) return undefined;
  const column = lowering.planner.slot("test", BOOLEAN);
  const test = idTestOf(lowering, call, ids.dictionary);
  relation.extend(
    { kind: "testIds", input: relation.plan, column, ids: ids.expression, test, source: ids.source },
    column,
  );
  relation.hold(call, column);
  return column;
}

/** A condition on just the value of an id, if the rows seem to outnumber the dictionary's values. */
function onValuesOfIds(lowering: Lowering, relation: Relation, call: Call): Expression | undefined {
  const { planner } = lowering;
  const [value, ...others] = call.type.kind === "boolean" ? columnsOf(call) : [];
  const ids = value && others.length === 0 && !relation.sets ? relation.ids.get(keyOf(value)) : undefined;
  if (!ids || ids.dictionary === null || ids.overflow || relation.values.has(keyOf(value))) return undefined;
  // It meets values that no row has. The parts of AND, OR and NOT are taken one by one, as some may need no value.
  if (canFail(call) || call.args.some((part) => part.type.kind === "boolean")) return undefined;
  const { source, expression } = ids;
  if (planner.references[source.reference].table.idCount(source.column) > relation.rows) return undefined;
  const [column, condition] = [planner.slot("match", BOOLEAN), lowerExpression(lowering, call)];
  relation.extend({ kind: "matchValues", input: relation.plan, column, ids: expression, condition, source }, column);
  relation.hold(call, column);
  return column;
}

function onDictionary(lowering: Lowering, relation: Relation, call: Call): Expression {
  const { planner } = lowering;
  const [bitmap, member] = call.args.map((argument) => resolve(lowering, relation, argument));
  const origin = planner.idColumnOfBitmap(bitmap.type as Parameters<typeof planner.idColumnOfBitmap>[0]);
  const { source } = idsLike(origin.reference, origin);
  const column = planner.slot(member ? "id" : "members", member ? INTEGER : call.type);
  const input = relation.plan;
  if (!member) {
    relation.extend({ kind: "decodeIds", input, column, ids: bitmap, source }, column);
    return column;
  }
  relation.extend({ kind: "encodeIds", input, column, values: member, source }, column);
  return onlyIf([isPresent(member)], applied("coalesce", bareCall("bitmap has", BOOLEAN, [bitmap, column]), FALSE));
}

function ofSubquery(lowering: Lowering, relation: Relation, call: Call): Expression {
  const args = call.args.map((argument) => resolve(lowering, relation, argument));
  const many = args.length > 0 ? lowering.subqueries.members(call) : undefined;
  if (!many) return lowering.subqueries.inline({ ...call, args });
  const mark = lowering.planner.slot("in", BOOLEAN);
  const membership = { left: args[0], right: many.member };
  relation.extend(
    {
      kind: "join",
      type: "mark",
      left: relation.plan,
      right: many.relation.plan,
      keys: [],
      mark: mark.name,
      membership,
    },
    mark,
  );
  relation.hold(call, mark);
  return mark;
}

/** An expression's value. The relation gains the nodes that it takes, such as one that decodes ids. */
export function resolve(lowering: Lowering, relation: Relation, expression: Expression): Expression {
  return rewrite(expression, (node) => {
    if (node.kind === "constant") return node;
    const held = relation.values.get(keyOf(node));
    if (held) return held;
    const ids = relation.ids.get(keyOf(node));
    if (ids?.dictionary === null) return ids.expression;
    if (ids) return decoded(lowering, relation, node, ids);
    if (node.kind === "column") throw new Error(`The plan has lost the column ${node.name}.`);
    if (node.name.startsWith(OPAQUE)) return resolve(lowering, relation, node.args[0]);
    if (isCall(node, "bitmap_to_array") || isCall(node, "bitmap_contains"))
      return onDictionary(lowering, relation, node);
    return (
      onIds(lowering, relation, node) ??
      onValuesOfIds(lowering, relation, node) ??
      (lowering.planner.subqueryOf(node) && ofSubquery(lowering, relation, node))
    );
  });
}

export function sortKeysOf(lowering: Lowering, relation: Relation, keys: SortKey[]): SortKey[] {
  return mapEach(keys, (expression) => resolve(lowering, relation, expression));
}

/** The conditions as one, if there are any. */
export function conditionOf(lowering: Lowering, relation: Relation, conditions: Expression[]): Expression | undefined {
  return conditions.length === 0 ? undefined : allOf(conditions.map((one) => resolve(lowering, relation, one)));
}

/** A guess at the share of rows that a condition keeps. */
export const SELECTIVITY = 0.4;

/** Filters a relation. Ids are decoded only for the rows that pass the conditions before. */
export function applyFilters(lowering: Lowering, relation: Relation, conditions: Expression[]): Relation {
  for (const condition of conditions) {
    const resolved = resolve(lowering, relation, condition);
    const { plan } = relation;
    relation.plan =
      plan.kind === "filter"
        ? { ...plan, condition: allOf([plan.condition, resolved]) }
        : { kind: "filter", input: plan, condition: resolved };
    relation.rows *= SELECTIVITY;
  }
  return relation;
}
