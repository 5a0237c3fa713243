// A call of an aggregate while it is bound, and checks of its arguments.
import type { FuncCall } from "libpg-query";
import { cast } from "../../expression/bind/coercion.ts";
import { functionName } from "../../expression/parse/syntax.ts";
import { constant, type Expression } from "../../expression/tree.ts";
import { typeName } from "../../values/type-names.ts";
import type { DataType, Value } from "../../values/types.ts";
import type { AggregateFunction, SortKey } from "../execute/plan.ts";
import type { LogicalAggregate } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";

/** An aggregate to compute, and the type of its result. */
export interface BoundAggregate extends Omit<LogicalAggregate, "slot"> {
  function: AggregateFunction;
  type: DataType;
  location?: number;
}

/** Computes aggregates: for each group, or over a window. */
export interface AggregateSink {
  add(aggregate: BoundAggregate): Expression;
}

export interface AggregateUse {
  planner: Planner;
  call: FuncCall;
  /** The expression of WITHIN GROUP comes first. */
  args: Expression[];
  order: SortKey[];
  descending: boolean;
  /** Whether only the size of a resulting bitmap is wanted. */
  counted: boolean;
  add(
    computed: AggregateFunction,
    type: DataType,
    args: Expression[],
    extra?: Partial<Pick<BoundAggregate, "distinct" | "filters" | "order">>,
  ): Expression;
}

export interface Definition {
  bind(use: AggregateUse): Expression;
  /** How many arguments it takes: one by default. */
  least?: number;
  most?: number;
  /** Where it takes an ORDER BY. */
  order?: "inside" | "within group";
}

/** An argument, if its type fits. */
export function argumentOf(
  use: AggregateUse,
  fits: (type: DataType) => boolean,
  wanted: string,
  index = 0,
): Expression {
  const { planner, call, args } = use;
  const argument = args[index];
  if (argument.type.kind === "unknown" || fits(argument.type)) return argument;
  const message = `${functionName(call)} takes ${wanted}, not ${typeName(argument.type)}. Cast the value, or use another column.`;
  const name = argument.kind === "column" ? planner.referenceOf(argument)?.nameOf(argument) : undefined;
  const details = { fault: "type mismatch" as const, name: name === undefined ? undefined : [name] };
  throw planner.error("INVALID_SQL", message, argument.location ?? call.location, details);
}

/** The value of an argument that must be a constant number. While a statement is only described, any will do. */
export function constantOf(
  { planner, call, args }: AggregateUse,
  index: number,
  type: DataType,
  isValid: (value: number) => boolean,
  wanted: string,
): number {
  const given = cast(args[index], type, planner.context);
  if (planner.context.parameterTypes) return 0;
  if (given.kind === "constant" && given.value !== null && isValid(Number(given.value))) return Number(given.value);
  throw planner.error("INVALID_SQL", `${functionName(call)} takes ${wanted}.`, args[index].location);
}

export function orderedArgument(use: AggregateUse, index = 0): Expression {
  return argumentOf(use, ({ kind }) => kind !== "bitmap", "a value that has an order", index);
}

/** The items of an array that the query spells out. */
export function elementsOf(list: Expression): Expression[] | undefined {
  if (list.kind === "call" && list.name === "array") return list.args;
  if (list.kind !== "constant" || list.type.kind !== "array") return undefined;
  const { element } = list.type;
  // Text in an array is read as the type of the column that it is compared with, as a bare literal would be.
  const untyped = element.kind === "text" ? { untyped: true as const } : {};
  return (list.value as Value[] | null)?.map((value) => ({
    ...constant(value, element),
    ...untyped,
    location: list.location,
  }));
}
