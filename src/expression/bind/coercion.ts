// The conversions that SQL makes unasked.
import { decimalType, parseDecimal, scaleOf } from "../../values/decimal.ts";
import { isNumeric, isTemporal, sameType, typeName } from "../../values/type-names.ts";
import type { DataType, Value } from "../../values/types.ts";
import { converter, unreadable } from "../casts.ts";
import { ExpressionError } from "../sql-text.ts";
import {
  type Constant,
  type Context,
  constant,
  DOUBLE,
  type Expression,
  INTEGER,
  strict,
  TIMESTAMP,
  UNKNOWN,
} from "../tree.ts";

/** The type to which values of both types convert unasked, if there is one. */
export function commonType(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === "unknown") return b;
  if (b.kind === "unknown" || sameType(a, b)) return a;
  if (a.kind === "array" && b.kind === "array") {
    const element = commonType(a.element, b.element);
    return element && { kind: "array", element };
  }
  if (isTemporal(a) && isTemporal(b)) return TIMESTAMP;
  if (!isNumeric(a) || !isNumeric(b)) return undefined;
  if (a.kind === "double" || b.kind === "double") return DOUBLE;
  return a.kind === "decimal" || b.kind === "decimal" ? decimalType(Math.max(scaleOf(a), scaleOf(b))) : INTEGER;
}

export function isUntyped(expression: Expression): expression is Constant & { untyped: true } {
  return expression.kind === "constant" && expression.untyped === true;
}

/** Whether it holds whole numbers, whatever its type is called. */
export function isWhole(type: DataType): boolean {
  return isNumeric(type) && type.kind !== "double" && scaleOf(type) === 0;
}

const elementOf = (type: DataType): DataType => (type.kind === "array" ? type.element : type);

/** An explicit cast. A literal that the type cannot take fails at once. */
export function cast(expression: Expression, type: DataType, context: Context): Expression {
  if (sameType(expression.type, type)) return isUntyped(expression) ? constant(expression.value, type) : expression;
  const convert = converter(expression.type, type, context.zone);
  if (!convert) throw new ExpressionError(`There is no cast from ${typeName(expression.type)} to ${typeName(type)}.`);
  if (!isUntyped(expression)) return strict("cast", type, [expression], convert);
  try {
    return { ...constant(convert(expression.value), type), location: expression.location };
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

/** A cast that loses nothing, or an error. */
export function coerce(expression: Expression, type: DataType, context: Context): Expression {
  const adapted = adapt(expression, type, context);
  const common = commonType(adapted.type, type);
  const fits = common?.kind === type.kind && scaleOf(common) === scaleOf(type);
  if (fits || (isWhole(adapted.type) && isWhole(type))) return cast(adapted, type, context);
  const message = `Expected ${typeName(type)} here, but found ${typeName(adapted.type)}. Add a cast.`;
  throw new ExpressionError(message, "INVALID_SQL", expression.location);
}

function mismatch(a: DataType, b: DataType, what: string): ExpressionError {
  if (a.kind === "bitmap" && b.kind === "bitmap") {
    return new ExpressionError(`${what} cannot mix bitmaps of ${a.column} and ${b.column}, whose dictionaries differ.`);
  }
  const textAndNumber = (a.kind === "text" && isNumeric(b)) || (b.kind === "text" && isNumeric(a));
  const remedy = textAndNumber ? "Put the number in single quotes, or cast the text." : "Cast one of them.";
  return new ExpressionError(`${what} cannot mix ${typeName(a)} and ${typeName(b)}. ${remedy}`);
}

/** The one type of several expressions, in which literals have the last say. `what` names them in an error. */
export function typeOfAll(list: Expression[], what: string): DataType {
  let type = UNKNOWN;
  const include = (next: DataType): void => {
    const common = commonType(type, next);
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
