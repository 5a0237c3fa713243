import { BOOLEAN, constant, type Expression, isCall, isConstant } from "../../tree.ts";
import { call } from "../call.ts";

/** Makes `and` or `or`, flat and without the constants that change nothing. */
export function junction(name: "and" | "or", args: Expression[]): Expression {
  const decisive = name === "or";
  const flat = args.flatMap((arg) => (isCall(arg, name) ? arg.args : [arg]));
  const kept = flat.filter((arg) => !isConstant(arg) || arg.value !== !decisive);
  if (kept.length === 0) return constant(!decisive, BOOLEAN);
  if (kept.every(isConstant)) return kept.find(({ value }) => value === decisive) ?? kept[0];
  return kept.length === 1 ? kept[0] : call(name, BOOLEAN, kept);
}
