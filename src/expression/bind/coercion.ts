// The conversions that SQL makes unasked.
import { decimalType, parseDecimal, scaleOf } from "../../values/decimal.ts";
import { isIdType } from "../../values/id-spellings.ts";
import { isNumeric, isTemporal, sameType, typeName } from "../../values/type-names.ts";
import type { DataType, Value } from "../../values/types.ts";
import { widen } from "../../values/widen.ts";
import { unreadable } from "../scalars/read-text.ts";
import { ExpressionError, faultOf } from "../sql-text.ts";
import { type Constant, type Context, constant, type Expression, INTEGER, timestampIn, UNKNOWN } from "../tree.ts";
import { call, fold } from "./call.ts";

/** The type to which values of two types convert unasked, if there is one. A conversion never limits their digits. */
export function commonType(a: DataType, b: DataType): DataType | undefined {
  const type = widen(a, b);
  return type?.kind === "decimal" && isNumeric(a) && isNumeric(b) && !sameType(a, b) ? decimalType(type.scale) : type;
}

export function canCast(from: DataType, to: DataType): boolean {
  if (from.kind === "unknown") return true;
  if (to.kind === "array") return from.kind === "array" ? canCast(from.element, to.element) : from.kind === "text";
  if ([from.kind, to.kind].some((kind) => kind === "array" || kind === "bitmap")) return from.kind === to.kind;
  if (from.kind === to.kind || from.kind === "text" || to.kind === "text") return true;
  if (isNumeric(from)) return isNumeric(to) || to.kind === "boolean";
  return isTemporal(from) ? isTemporal(to) : from.kind === "boolean" && to.kind === "integer";
}

export function isUntyped(expression: Expression): expression is Constant & { untyped: true } {
  return expression.kind === "constant" && expression.untyped === true;
}

/** Whether it holds whole numbers, whatever its type is called. */
export function isWhole(type: DataType): boolean {
  return isNumeric(type) && type.kind !== "double" && scaleOf(type) === 0;
}

const elementOf = (type: DataType): DataType => (type.kind === "array" ? type.element : type);

/** Notes the type that a parameter with no value has taken. */
function noteParameterType({ placeholder = [] }: Constant, type: DataType, { parameterTypes = [] }: Context): void {
  for (const number of [placeholder].flat()) {
    if (number && parameterTypes[number - 1]?.kind === "text") {
      parameterTypes[number - 1] = Array.isArray(placeholder) ? elementOf(type) : type;
    }
  }
}

/** An explicit cast. A literal that the type cannot take fails at once, unless the cast is `try_cast`. */
export function cast(expression: Expression, type: DataType, context: Context, name = "cast"): Expression {
  if (isUntyped(expression)) noteParameterType(expression, type, context);
  if (sameType(expression.type, type)) return isUntyped(expression) ? constant(expression.value, type) : expression;
  if (!canCast(expression.type, type)) {
    throw faultOf("type mismatch", `There is no cast from ${typeName(expression.type)} to ${typeName(type)}.`);
  }
  if (!isUntyped(expression)) return call(name, type, [expression]);
  try {
    return { ...fold({ kind: "call", name, type, args: [expression] }), location: expression.location };
  } catch (error) {
    throw context.text.place(error, expression.location);
  }
}

/** The decimal type that holds every digit of a literal, or of an array of them. */
export function exactDecimalType({ value, type, location }: Constant): DataType {
  let scale = scaleOf(elementOf(type));
  for (const text of [value].flat() as Value[]) {
    if (typeof text !== "string") continue;
    const decimal = parseDecimal(text.trim());
    if (!decimal) throw unreadable(text, decimalType(0), location);
    scale = Math.max(scale, decimal.scale);
  }
  return decimalType(scale);
}

/** The type that a literal or parameter takes beside a value of another type. */
function typeBeside(literal: Constant, other: DataType): DataType {
  const [own, wanted] = [elementOf(literal.type), elementOf(other)];
  if (wanted.kind === "unknown" || wanted.kind === "bitmap") return literal.type;
  if (own.kind !== "text" && wanted.kind !== "text") return literal.type;
  const element = wanted.kind === "decimal" ? exactDecimalType(literal) : wanted;
  return literal.type.kind === "array" ? { kind: "array", element } : element;
}

/** Gives a literal or parameter the type that it has beside `other`, and leaves anything else alone. */
export function adapt(expression: Expression, other: DataType, context: Context): Expression {
  return isUntyped(expression) ? cast(expression, typeBeside(expression, other), context) : expression;
}

/** Where a number is wanted, an id is the integer that it spells. */
function idAsNumber(expression: Expression, context: Context): Expression {
  return isIdType(expression.type) && !context.idsStayText ? cast(expression, INTEGER, context) : expression;
}

/** A cast that loses nothing, or an error. Asked for a timestamp, it leaves one in its zone. */
export function coerce(expression: Expression, wanted: DataType, context: Context): Expression {
  if (wanted.kind === "timestamp" && expression.type.kind === "timestamp") return expression;
  const type = wanted.kind === "timestamp" && !wanted.clock && !wanted.zone ? timestampIn(context) : wanted;
  const adapted = adapt(isNumeric(type) ? idAsNumber(expression, context) : expression, type, context);
  const common = commonType(adapted.type, type);
  const fits = common?.kind === type.kind && scaleOf(common) === scaleOf(type);
  if (fits || (isWhole(adapted.type) && isWhole(type))) return cast(adapted, type, context);
  const message = `Expected ${typeName(type)} here, but found ${typeName(adapted.type)}. Add a cast.`;
  throw faultOf("type mismatch", message, expression.location);
}

function mismatch(a: DataType, b: DataType, what: string): ExpressionError {
  if (a.kind === "bitmap" && b.kind === "bitmap") {
    return new ExpressionError(`${what} cannot mix bitmaps of ${a.column} and ${b.column}, whose dictionaries differ.`);
  }
  const textAndNumber = (a.kind === "text" && isNumeric(b)) || (b.kind === "text" && isNumeric(a));
  const remedy = textAndNumber ? "Put the number in single quotes, or cast the text." : "Cast one of them.";
  return faultOf("type mismatch", `${what} cannot mix ${typeName(a)} and ${typeName(b)}. ${remedy}`);
}

/** Ids are text even where they are all digits. A whole number among them is the id that it spells. */
const idTypeBeside = (type: DataType, other: DataType): DataType | undefined =>
  isIdType(type) && isWhole(other) ? type : undefined;

/** For arithmetic and order, ids that meet a number are numbers. */
export function idsAsNumbers(list: Expression[], context: Context): Expression[] {
  return list.some(({ type }) => isNumeric(type)) ? list.map((item) => idAsNumber(item, context)) : list;
}

/** The one type of several expressions, in which literals have the last say. `what` names them in an error. */
export function typeOfAll(list: Expression[], what: string): DataType {
  let type = UNKNOWN;
  const include = (next: DataType): void => {
    const common = commonType(type, next) ?? idTypeBeside(type, next) ?? idTypeBeside(next, type);
    if (!common) throw mismatch(type, next, what);
    type = common;
  };
  const literals = list.filter(isUntyped);
  for (const item of list) if (!isUntyped(item)) include(item.type);
  for (const literal of literals) if (literal.type.kind !== "text") include(typeBeside(literal, type));
  for (const literal of literals) if (literal.type.kind === "text") include(typeBeside(literal, type));
  return type;
}

/** Casts expressions to their one type. */
export function unify(list: Expression[], what: string, context: Context): Expression[] {
  const type = typeOfAll(list, what);
  return list.map((item) => cast(item, type, context));
}
