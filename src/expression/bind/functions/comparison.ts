import { comparator, identityOf } from "../../../values/compare.ts";
import { scaleOf } from "../../../values/decimal.ts";
import type { DataType, Value } from "../../../values/types.ts";
import { type Converter, converter } from "../../casts.ts";
import { ExpressionError } from "../../sql-text.ts";
import {
  BOOLEAN,
  type Constant,
  type Context,
  call,
  constant,
  type Expression,
  isCall,
  isConstant,
  rowwise,
  strict,
} from "../../tree.ts";
import { adapt, cast, isWhole, typeOfAll, unify } from "../coercion.ts";
import { junction } from "./junction.ts";
import { type Builder, expectCount } from "./signature.ts";

/** What each operator asks of an order, and the operator that it becomes when its sides swap. */
const ORDERS: Record<string, { holds: (order: number) => boolean; mirror: string }> = {
  "=": { holds: (order) => order === 0, mirror: "=" },
  "<>": { holds: (order) => order !== 0, mirror: "<>" },
  "<": { holds: (order) => order < 0, mirror: ">" },
  "<=": { holds: (order) => order <= 0, mirror: ">=" },
  ">": { holds: (order) => order > 0, mirror: "<" },
  ">=": { holds: (order) => order >= 0, mirror: "<=" },
};

/** A cast, unless values of the two types look the same. */
function represent(expression: Expression, type: DataType, context: Context): Expression {
  const from = expression.type;
  const decimals = from.kind === "decimal" && type.kind === "decimal" && scaleOf(from) === scaleOf(type);
  const same = !isConstant(expression) && (decimals || (isWhole(from) && isWhole(type)));
  return same ? expression : cast(expression, type, context);
}

function comparable(args: Expression[], what: string, context: Context): Expression[] {
  const type = typeOfAll(args, what);
  if (type.kind === "bitmap") throw new ExpressionError("Bitmaps cannot be compared. Compare their bitmap_count.");
  return args.map((arg) => represent(arg, type, context));
}

function compare(args: Expression[], context: Context, name: string): Expression {
  expectCount(name, args, 2);
  if (isConstant(args[0]) && !isConstant(args[1])) return compare([args[1], args[0]], context, ORDERS[name].mirror);
  const sides = comparable(args, "A comparison", context);
  if (name === "=" && sides[0].type.kind === "text") return strict(name, BOOLEAN, sides, (a, b) => a === b);
  const order = comparator(sides[0].type);
  const { holds } = ORDERS[name];
  return strict(name, BOOLEAN, sides, (a, b) => holds(order(a, b)));
}

/** `subject IN (list)`. */
export function memberOf(subject: Expression, list: Expression[], context: Context): Expression {
  const constants = list.filter(isConstant);
  const tests = list.filter((item) => !isConstant(item)).map((item) => compare([subject, item], context, "="));
  if (constants.length === 0) return junction("or", tests);
  const type = typeOfAll([subject, ...constants], "IN");
  const values = constants.map((item) => (cast(item, type, context) as Constant).value);
  return junction("or", [inArray([subject, constant(values, { kind: "array", element: type })], context), ...tests]);
}

/** `subject = ANY (array)`. */
function inArray([subject, list]: Expression[], context: Context): Expression {
  if (isCall(list, "array")) return memberOf(subject, list.args, context);
  if (list.type.kind === "unknown") return constant(null, BOOLEAN);
  if (list.type.kind !== "array") throw new ExpressionError("ANY and ALL need an array, such as array[1, 2].");
  const { element } = list.type;
  const adapted = adapt(subject, element, context);
  const [side, { type }] = comparable([adapted, constant(null, element)], "IN", context);
  const items = cast(list, { kind: "array", element: type }, context);
  let [known, members]: [Value, Set<Value>] = [null, new Set()];
  return call("in", BOOLEAN, [side, items], ([values, arrays]) =>
    values.map((value, i) => {
      if (arrays[i] === null) return null;
      if (arrays[i] !== known) [known, members] = [arrays[i], new Set((arrays[i] as Value[]).map(identityOf))];
      if (value === null) return members.size === 0 ? false : null;
      return members.has(identityOf(value)) || (members.has(null) ? null : false);
    }),
  );
}

/** GREATEST and LEAST pass over NULLs. */
const extreme: Builder = (args, context, name) => {
  expectCount(name, args, 1, Infinity);
  const unified = unify(args, name.toUpperCase(), context);
  const order = comparator(unified[0].type);
  const sign = name === "least" ? -1 : 1;
  return rowwise(name, unified[0].type, unified, (row) =>
    row.reduce((best, value) => (value !== null && (best === null || sign * order(value, best) > 0) ? value : best)),
  );
};

export const COMPARISON: Record<string, Builder> = {
  ...Object.fromEntries(Object.keys(ORDERS).map((name) => [name, compare])),
  "==": (args, context) => compare(args, context, "="),
  in: inArray,
  "is distinct from": (args, context, name) => {
    const sides = comparable(args, "A comparison", context);
    const order = comparator(sides[0].type);
    return rowwise(name, BOOLEAN, sides, ([a, b]) => (a === null || b === null ? a !== b : order(a, b) !== 0));
  },
  nullif: (args, context, name) => {
    expectCount(name, args, 2);
    const [value, other] = [adapt(args[0], args[1].type, context), adapt(args[1], args[0].type, context)];
    const type = typeOfAll([value, other], "NULLIF");
    const order = comparator(type);
    // The result keeps the first argument's type, so the sides are converted only to be compared.
    const [left, right] = [value, other].map((side) => converter(side.type, type) as Converter);
    return call(name, value.type, [value, other], ([values, others]) =>
      values.map((a, i) => (a !== null && others[i] !== null && order(left(a), right(others[i])) === 0 ? null : a)),
    );
  },
  greatest: extreme,
  least: extreme,
};
