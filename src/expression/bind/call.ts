import type { DataType } from "../../values/types.ts";
import { evaluateValues, withScratchArena } from "../evaluate/evaluate.ts";
import { ExpressionError } from "../sql-text.ts";
import { type Call, type Constant, constant, type Expression, isConstant, nodeCount } from "../tree.ts";

/** BETWEEN and CASE use an operand several times, so nesting them could otherwise take exponential time. */
const MAX_NODES = 1_000_000;
/** A folded quotient's source is evaluated again by each call around it. */
const MAX_SOURCE_NODES = 64;

/** The value of a call whose arguments are constants. */
export function fold(node: Call): Constant {
  const source = { ...node, args: node.args.map((arg) => (arg as Constant).source ?? arg) };
  const [value] = withScratchArena((arena) => evaluateValues(source, { length: 1, columns: new Map() }, arena));
  const keepsSource = node.type.kind === "double" && node.type.quotient && nodeCount(source) <= MAX_SOURCE_NODES;
  return keepsSource ? { ...constant(value, node.type), source } : constant(value, node.type);
}

/** A call, or its value if the arguments are constants. */
export function call(name: string, type: DataType, args: Expression[]): Expression {
  const node: Call = { kind: "call", type, name, args };
  if (nodeCount(node) > MAX_NODES) {
    throw new ExpressionError(`This expression has over ${MAX_NODES} parts. Simplify it.`, "LIMIT");
  }
  try {
    return args.every(isConstant) ? fold(node) : node;
  } catch (error) {
    // It may stand in a branch that is never taken. If it is taken, it fails again then.
    if (error instanceof ExpressionError) return node;
    throw error;
  }
}
