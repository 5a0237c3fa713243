// What the parser calls an A_Expr: operators, and the forms that it spells with keywords.
import type { A_Expr, Node } from "libpg-query";
import { parseArray } from "../casts.ts";
import { functionName, namesOf } from "../parse/syntax.ts";
import { ExpressionError } from "../sql-text.ts";
import { type Expression, TEXT } from "../tree.ts";
import type { Binder } from "./binder.ts";
import { adapt, isUntyped } from "./coercion.ts";
import { memberOf } from "./functions/comparison.ts";

/** The parser's spellings of LIKE and ILIKE, which `!` negates. */
const PATTERN_OPERATOR = /^(!?)~~(\*?)$/;

/** Where an array is wanted, a string spells one. */
function asArray(operand: Expression): Expression {
  if (!isUntyped(operand) || typeof operand.value !== "string") return operand;
  return { ...operand, type: { kind: "array", element: TEXT }, value: parseArray(operand.value) };
}

export function bindOperator(node: A_Expr, binder: Binder): Expression {
  const name = namesOf(node.name).at(-1) as string;
  const right = node.rexpr as Node;
  const apply = (operator: string, ...args: Expression[]): Expression => binder.operator(operator, args, node.location);
  const negatedIf = (negated: boolean, test: Expression): Expression => (negated ? apply("not", test) : test);
  if (!node.lexpr) return apply(name, binder.bind(right));
  if (node.kind === "AEXPR_SIMILAR") throw new ExpressionError("SIMILAR TO is not supported. Use LIKE.", "UNSUPPORTED");

  const left = binder.bind(node.lexpr);
  const list = "List" in right ? (right.List.items ?? []).map((item) => binder.bind(item)) : [];
  const between = (low: Expression, high: Expression): Expression =>
    apply("and", apply(">=", left, low), apply("<=", left, high));

  switch (node.kind) {
    case "AEXPR_IN":
      return negatedIf(name === "<>", memberOf(left, list, binder.context));
    case "AEXPR_OP_ANY":
    case "AEXPR_OP_ALL": {
      if (name !== (node.kind === "AEXPR_OP_ANY" ? "=" : "<>")) {
        throw new ExpressionError("Of ANY and ALL, only = ANY and <> ALL are supported.", "UNSUPPORTED");
      }
      return negatedIf(name === "<>", apply("in", left, adapt(asArray(binder.bind(right)), left.type, binder.context)));
    }
    case "AEXPR_BETWEEN":
    case "AEXPR_NOT_BETWEEN":
      return negatedIf(node.kind === "AEXPR_NOT_BETWEEN", between(list[0], list[1]));
    case "AEXPR_BETWEEN_SYM":
    case "AEXPR_NOT_BETWEEN_SYM": {
      const eitherWay = apply("or", between(list[0], list[1]), between(list[1], list[0]));
      return negatedIf(node.kind === "AEXPR_NOT_BETWEEN_SYM", eitherWay);
    }
    case "AEXPR_DISTINCT":
    case "AEXPR_NOT_DISTINCT":
      return negatedIf(node.kind === "AEXPR_NOT_DISTINCT", apply("is distinct from", left, binder.bind(right)));
    case "AEXPR_NULLIF":
      return apply("nullif", left, binder.bind(right));
    default: {
      const pattern = PATTERN_OPERATOR.exec(name);
      if (!pattern) return apply(name, left, binder.bind(right));
      const escaped = "FuncCall" in right && functionName(right.FuncCall) === "like_escape";
      const rest = (escaped ? (right.FuncCall.args ?? []) : [right]).map((arg) => binder.bind(arg));
      return negatedIf(pattern[1] === "!", apply(pattern[2] ? "ilike" : "like", left, ...rest));
    }
  }
}
