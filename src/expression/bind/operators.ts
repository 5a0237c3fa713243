// The forms that SQL spells with signs and keywords.
import type { A_Expr, A_Indirection, JsonIsPredicate, Node } from "libpg-query";
import { functionName, namesOf } from "../parse/syntax.ts";
import { ExpressionError, faultOf } from "../sql-text.ts";
import { BOOLEAN, type Context, constant, type Expression, INTEGER, isCall, isConstant, TEXT } from "../tree.ts";
import { adapt } from "./coercion.ts";
import { asArray } from "./functions/arrays.ts";
import { memberOf } from "./functions/comparison.ts";
import { INTERVAL_PARTS } from "./functions/time-arithmetic.ts";

/** What these forms need of the binder. */
interface OperandBinder {
  context: Context;
  bind(node: Node): Expression;
  operator(name: string, args: Expression[], location?: number): Expression;
}

/** The parser's spellings of LIKE and of a regular expression's match. `!` negates them, and `*` ignores case. */
const PATTERN_OPERATOR = /^(!?)(~~?)(\*?)$/;

/** `rest` is the right side, and an escape character if there is one. */
function binary(name: string, left: Expression, rest: Expression[], node: A_Expr, binder: OperandBinder): Expression {
  const apply = (operator: string, ...args: Expression[]): Expression => binder.operator(operator, args, node.location);
  const [, negated, tildes, anyCase] = PATTERN_OPERATOR.exec(name) ?? [];
  if (!tildes) return apply(name, left, ...rest);
  const flags = anyCase ? [constant("i", TEXT)] : [];
  const test = tildes === "~" ? apply("~", left, ...rest, ...flags) : apply(anyCase ? "ilike" : "like", left, ...rest);
  return negated ? apply("not", test) : test;
}

/** `left operator ANY (array)`, or ALL. */
function quantified(name: string, left: Expression, node: A_Expr, binder: OperandBinder): Expression {
  const isAny = node.kind === "AEXPR_OP_ANY";
  const array = adapt(asArray(binder.bind(node.rexpr as Node)), left.type, binder.context);
  if (name === (isAny ? "=" : "<>")) {
    const test = binder.operator("in", [left, array]);
    return isAny ? test : binder.operator("not", [test]);
  }
  if (isConstant(array) && array.value === null) return constant(null, BOOLEAN);
  const { type } = array;
  const listed =
    isConstant(array) && type.kind === "array" && (array.value as []).map((item) => constant(item, type.element));
  const items = isCall(array, "array") ? array.args : listed;
  if (!items) throw new ExpressionError(`${name} with ANY or ALL needs an array that is written out.`, "UNSUPPORTED");
  return binder.operator(
    isAny ? "or" : "and",
    items.map((item) => binary(name, left, [item], node, binder)),
  );
}

/** `(a, b) operator (c, d)`. */
function compareRowValues(name: string, left: Node, right: Node, binder: OperandBinder): Expression {
  const [as, bs] = [left, right].map((side) => ("RowExpr" in side ? (side.RowExpr.args ?? []) : [side]));
  if (as.length !== bs.length)
    throw faultOf("type mismatch", `A row of ${as.length} values meets one of ${bs.length}.`);
  const pairs = as.map((a, i) => [binder.bind(a), binder.bind(bs[i])]);
  const test = (operator: string, i: number): Expression => binder.operator(operator, pairs[i]);
  if (!/^[<>]=?$/.test(name))
    return binder.operator(
      name === "=" ? "and" : "or",
      pairs.map((_, i) => test(name, i)),
    );
  let result = test(name, pairs.length - 1);
  for (let i = pairs.length - 2; i >= 0; i--) {
    result = binder.operator("or", [test(name[0], i), binder.operator("and", [test("=", i), result])]);
  }
  return result;
}

function rowOperator(name: string, node: A_Expr, binder: OperandBinder): Expression | undefined {
  const [left, right] = [node.lexpr as Node, node.rexpr as Node];
  if (!("RowExpr" in left)) return undefined;
  if (node.kind === "AEXPR_OP" && /^(=|<>|[<>]=?)$/.test(name)) return compareRowValues(name, left, right, binder);
  if (node.kind !== "AEXPR_IN" || !("List" in right)) return undefined;
  const tests = (right.List.items ?? []).map((item) => compareRowValues(name, left, item, binder));
  return binder.operator(name === "=" ? "or" : "and", tests);
}

export function bindOperator(node: A_Expr, binder: OperandBinder): Expression {
  const name = namesOf(node.name).at(-1) as string;
  const right = node.rexpr as Node;
  const apply = (operator: string, ...args: Expression[]): Expression => binder.operator(operator, args, node.location);
  const negatedIf = (negated: boolean, test: Expression): Expression => (negated ? apply("not", test) : test);
  if (!node.lexpr) return apply(name, binder.bind(right));
  const ofRows = rowOperator(name, node, binder);
  if (ofRows) return ofRows;

  const left = binder.bind(node.lexpr);
  const list = "List" in right ? (right.List.items ?? []).map((item) => binder.bind(item)) : [];
  const between = (low: Expression, high: Expression): Expression =>
    apply("and", apply(">=", left, low), apply("<=", left, high));

  switch (node.kind) {
    case "AEXPR_IN":
      return negatedIf(name === "<>", memberOf(left, list, binder.context));
    case "AEXPR_OP_ANY":
    case "AEXPR_OP_ALL":
      return quantified(name, left, node, binder);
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
      const escaped = "FuncCall" in right && functionName(right.FuncCall) === "like_escape";
      const rest = (escaped ? (right.FuncCall.args ?? []) : [right]).map((arg) => binder.bind(arg));
      return binary(name, left, rest, node, binder);
    }
  }
}

/** `array[2]` and `array[2:3]`. */
export function bindSubscripts({ arg, indirection = [] }: A_Indirection, binder: OperandBinder): Expression {
  return indirection.reduce(
    (array, step) => {
      if (!("A_Indices" in step)) throw new ExpressionError("A field selection is not supported.", "UNSUPPORTED");
      const { is_slice, lidx, uidx } = step.A_Indices;
      const to = uidx ? binder.bind(uidx) : constant(Number.MAX_SAFE_INTEGER, INTEGER);
      if (!is_slice) return binder.operator("subscript", [array, to]);
      return binder.operator("slice", [array, lidx ? binder.bind(lidx) : constant(1, INTEGER), to]);
    },
    binder.bind(arg as Node),
  );
}

/** `x IS JSON`, with OBJECT or ARRAY if given. */
export function bindJsonTest({ expr, item_type, unique_keys }: JsonIsPredicate, binder: OperandBinder): Expression {
  if (unique_keys) throw new ExpressionError("WITH UNIQUE KEYS is not supported.", "UNSUPPORTED");
  const text = binder.bind(expr as Node);
  const scalars = ["string", "number", "boolean", "null"];
  const kinds = { JS_TYPE_OBJECT: ["object"], JS_TYPE_ARRAY: ["array"], JS_TYPE_SCALAR: scalars }[item_type as string];
  const wanted = (kinds ?? [...scalars, "object", "array"]).map((kind) => constant(kind, TEXT));
  const kind = binder.operator("coalesce", [binder.operator("json_typeof", [text]), constant("", TEXT)]);
  const isNull = binder.operator("is null", [text]);
  return binder.operator("case", [isNull, constant(null, BOOLEAN), memberOf(kind, wanted, binder.context)]);
}

/** Puts the arguments of make_interval, which may be named, in their order. */
export function intervalArguments(nodes: Node[], binder: OperandBinder): Expression[] {
  const names = Object.keys(INTERVAL_PARTS);
  const args: Expression[] = names.map(() => constant(0, INTEGER));
  for (const [i, node] of nodes.entries()) {
    const { name = names[i], arg = node } = "NamedArgExpr" in node ? node.NamedArgExpr : {};
    if (!names.includes(name)) throw new ExpressionError(`make_interval takes ${names.join(", ")}.`);
    args[names.indexOf(name)] = binder.bind(arg);
  }
  return args;
}
