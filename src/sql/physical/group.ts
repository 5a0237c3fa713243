// The executor's hash aggregate over a relation.

import { makesLongText } from "../../expression/long-text.ts";
import { type Column, columnsOf, type Expression, INTEGER, keyOf } from "../../expression/tree.ts";
import type { AggregateCall, AggregateFunction, AggregateNode, WindowFunction } from "../execute/plan.ts";
import type { LogicalAggregate } from "../logical/plan.ts";
import type { Lowering } from "./lowering.ts";
import { type Ids, Relation } from "./relation.ts";
import { conditionOf, identityExpression, idsLike, idsOf, resolve, sortKeysOf } from "./resolve.ts";

/** A guess at how many rows make a group. */
const ROWS_A_GROUP = { ofIds: 10, other: 1000 };

/** An expression to group by, and the logical expression that it is in the result. */
export interface GroupKey {
  slot: Expression;
  expression: Expression;
}

/** A call of one of the executor's functions. Its result is the logical expression `slot`. */
export interface GroupCall extends Omit<LogicalAggregate, "slot" | "function"> {
  slot: Expression;
  function: AggregateFunction;
}

/** The ids that a bitmap is made of. Where the rows hold only values, those are looked up again. */
function idsForBitmap(lowering: Lowering, relation: Relation, argument: Expression, bitmap: Expression): Expression {
  const known = idsOf(lowering, relation, argument);
  if (known || bitmap.type.kind !== "bitmap") return known?.expression ?? argument;
  const origin = lowering.planner.idColumnOfBitmap(bitmap.type);
  const { source, expression } = idsLike(origin.reference, origin);
  const [values, column] = [resolve(lowering, relation, argument), lowering.planner.slot("id", expression.type)];
  relation.extend({ kind: "encodeIds", input: relation.plan, column, values, source }, column);
  return column;
}

/** The arguments of an aggregate or a window function, and the ids that its result is made of if it passes one on. */
export function argumentsOf(
  lowering: Lowering,
  relation: Relation,
  { slot, function: { kind }, args }: { slot: Expression; function: WindowFunction; args: Expression[] },
): { args: Expression[]; like?: Ids } {
  if (kind === "count") return { args: args.map((argument) => identityExpression(lowering, relation, argument)) };
  if (kind === "bitmap_agg") return { args: [idsForBitmap(lowering, relation, args[0], slot)] };
  const passesOn = ["first", "lag", "lead", "first_value", "last_value", "nth_value"].includes(kind) && args.length < 3;
  const like = passesOn ? idsOf(lowering, relation, args[0]) : undefined;
  return {
    args: args.map((argument, i) => (like && i === 0 ? like.expression : resolve(lowering, relation, argument))),
    like,
  };
}

/** Values of these types are the same if they are equal, and these calls do not mind the order of their rows. */
const PLAIN_TYPES = ["text", "integer", "decimal", "date", "timestamp", "boolean"];
const ORDERLESS_CALLS = ["count", "sum", "avg", "min", "max"];

/** Counts the rows that are alike first, if the node would make long text for each. */
function withFewerTexts({ planner }: Lowering, node: AggregateNode): AggregateNode {
  const expressions = [
    ...node.keys.map((key) => key.expression),
    ...node.calls.flatMap(({ args, filter }) => [...args, filter ?? []].flat()),
  ];
  if (node.weight || !expressions.some(makesLongText)) return node;
  const read = [...new Map(expressions.flatMap(columnsOf).map((column) => [column.name, column])).values()];
  const isOrderless = node.calls.every((call) => ORDERLESS_CALLS.includes(call.function.kind) && !call.order);
  if (read.length === 0 || !isOrderless || !read.every(({ type }) => PLAIN_TYPES.includes(type.kind))) return node;
  const weight = planner.slot("rows", INTEGER);
  const keys = read.map((expression) => ({ name: expression.name, expression }));
  const calls: AggregateCall[] = [{ name: weight.name, type: INTEGER, function: { kind: "count" }, args: [] }];
  return { ...node, weight, input: { kind: "aggregate", input: node.input, keys, calls } };
}

/** `weight` is a physical expression for how many rows each row stands for. */
export function groupRelation(
  lowering: Lowering,
  input: Relation,
  keys: GroupKey[],
  calls: GroupCall[],
  weight?: Expression,
): Relation {
  const { planner } = lowering;
  const outputs: { logical: Expression; column: Column; like?: Ids }[] = [];
  const output = (logical: Expression, like?: Ids): Column => {
    const column = planner.slotFor(like?.expression ?? logical);
    outputs.push({ logical, column, like });
    return column;
  };
  const named = [...new Map(keys.map((key) => [keyOf(key.slot), key])).values()].map(({ slot, expression }) => {
    const ids = idsOf(lowering, input, expression, true);
    return { name: output(slot, ids).name, expression: ids?.expression ?? resolve(lowering, input, expression) };
  });
  const grouped = named.map(({ expression }) => expression);
  const byIds = outputs.some(({ like }) => like);
  const planned = calls.map((call): AggregateCall => {
    const { args, like } = argumentsOf(lowering, input, call);
    const { name, type } = output(call.slot, like);
    const distinct = call.distinct && !(weight === undefined && input.isUniqueIn([...grouped, ...args]));
    const [filter, order] = [conditionOf(lowering, input, call.filters), sortKeysOf(lowering, input, call.order)];
    return { name, type, function: call.function, args, distinct, filter, order: order.length > 0 ? order : undefined };
  });
  const isIdle = calls.length === 0 && keys.length > 0 && input.isUniqueIn(grouped);
  const relation = new Relation(
    isIdle
      ? { kind: "project", input: input.plan, outputs: named }
      : withFewerTexts(lowering, { kind: "aggregate", input: input.plan, keys: named, calls: planned, weight }),
    outputs.map(({ column }) => column),
    keys.length === 0
      ? 1
      : Math.max(Math.min(input.rows, 30), input.rows / (isIdle ? 1 : ROWS_A_GROUP[byIds ? "ofIds" : "other"])),
  );
  for (const { logical, column, like } of outputs) relation.hold(logical, column, like);
  relation.unique = named.map(({ name }) => name);
  return relation;
}
