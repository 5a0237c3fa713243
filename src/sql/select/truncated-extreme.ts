import type { Node } from "libpg-query";
import type { Binder } from "../../expression/binder.ts";
import { columnReference, functionName, namesOf } from "../../expression/syntax.ts";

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
 * date. Truncating keeps order, so they are equal, and a cube that keeps only days can answer the second.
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
