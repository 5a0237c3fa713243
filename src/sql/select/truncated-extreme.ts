// The `min` and `max` of timestamps that a cube keeps only by their grain.
import type { Node } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { columnReference, functionName, namesOf } from "../../expression/parse/syntax.ts";
import { type Column, column, columnsOf, constant, type Expression, rewrite, TEXT } from "../../expression/tree.ts";
import { operate } from "../compose.ts";
import type { CubeUse } from "../cube/cube-use.ts";
import type { Planner } from "../planner.ts";
import type { AggregateCall } from "../rows/aggregates.ts";

/** The timestamp that a node truncates, and how to truncate another in the same way. */
function truncation(node: Node): { operand: Node; around(other: Node): Node } | undefined {
  if ("TypeCast" in node && namesOf(node.TypeCast.typeName?.names).at(-1) === "date") {
    return { operand: node.TypeCast.arg as Node, around: (arg) => ({ TypeCast: { ...node.TypeCast, arg } }) };
  }
  if (!("FuncCall" in node) || !["date", "date_trunc"].includes(functionName(node.FuncCall))) return undefined;
  const { args = [] } = node.FuncCall;
  const around = (other: Node): Node => ({ FuncCall: { ...node.FuncCall, args: args.with(-1, other) } });
  return args.length > 0 ? { operand: args[args.length - 1], around } : undefined;
}

/**
 * Turns `date_trunc('month', min(ts))` into `min(date_trunc('month', ts))`, and likewise for `max` and for a cast to
 * date. Truncating keeps order, so they are equal, and the second needs fewer cells of the cube.
 */
export function truncatedInside(node: Node, rows: () => Binder): Node | undefined {
  const outer = truncation(node);
  const call = outer && "FuncCall" in outer.operand ? outer.operand.FuncCall : undefined;
  if (!outer || !call || call.over || call.args?.length !== 1 || !["min", "max"].includes(functionName(call)))
    return undefined;
  const [argument] = call.args;
  const isTimestamp = columnReference(argument) && rows().bind(argument).type.kind === "timestamp";
  return isTimestamp ? { FuncCall: { ...call, args: [outer.around(argument)] } } : undefined;
}

/** Extremes of a cube's time, which are known only as the start of their grain. That does for most of their uses. */
export class TruncatedExtremes {
  readonly #planner: Planner;
  readonly #extremes: { slot: Column; cube: CubeUse; time: string }[] = [];

  constructor(planner: Planner) {
    this.#planner = planner;
  }

  /** The call to run in place of this one. */
  truncate(call: AggregateCall): AggregateCall {
    const { name, argument, slot } = call;
    if ((name !== "min" && name !== "max") || argument?.kind !== "column" || argument.type.kind !== "timestamp") {
      return call;
    }
    const cube = this.#planner.useOf(argument);
    const time = cube?.schema.time;
    if (!time || cube.nameOf(argument) !== time.column) return call;
    this.#extremes.push({ slot, cube, time: time.column });
    return { ...call, argument: operate(this.#planner, "date_trunc", constant(time.grain, TEXT), argument) };
  }

  /** Refuses expressions that could tell an extreme from the start of its grain. */
  check(expressions: Expression[]): void {
    for (const { slot, cube, time } of this.#extremes) {
      const isSlot = (node: Expression): boolean => node.kind === "column" && node.name === slot.name;
      for (const expression of expressions.filter((one) => columnsOf(one).some(isSlot))) {
        cube.checkGrain(
          rewrite(expression, (node) => (isSlot(node) ? column(time, node.type, node.location) : undefined)),
        );
      }
    }
  }
}
