import type { DataType } from "../../../values/types.ts";
import { parseArray } from "../../scalars/read-text.ts";
import { BOOLEAN, constant, type Expression, INTEGER, isConstant, TEXT } from "../../tree.ts";
import { call } from "../call.ts";
import { cast, coerce, isUntyped, typeOfAll, unify } from "../coercion.ts";
import { array } from "../literals.ts";
import { aliased, type Builder, expectCount, typed, wrongTypes } from "./signature.ts";

const arrayOf = (element: DataType): DataType => ({ kind: "array", element });

/** Where an array is wanted, a string spells one. */
export function asArray(operand: Expression): Expression {
  if (!isUntyped(operand) || operand.type.kind !== "text") return operand;
  return {
    ...operand,
    type: arrayOf(TEXT),
    value: operand.value === null ? null : parseArray(operand.value as string),
  };
}

/** Checks the count of arguments, and gives the type of the first one's elements. */
function elementType(name: string, args: Expression[], count: number): DataType {
  expectCount(name, args, count);
  if (args[0].type.kind !== "array") throw wrongTypes(name, args);
  return args[0].type.element;
}

const picking: Builder = (args, context, name) => {
  const element = elementType(name, args, name === "slice" ? 3 : 2);
  const positions = args.slice(1).map((arg) => coerce(arg, INTEGER, context));
  // To PostgreSQL a[-1] is always NULL, so whoever writes it means DuckDB's last item.
  const [first] = positions;
  if (name === "subscript" && isConstant(first) && Number(first.value) < 0)
    positions[0] = call("+", INTEGER, [
      call("cardinality", INTEGER, [args[0]]),
      constant(Number(first.value) + 1, INTEGER),
    ]);
  return call(name, name === "slice" ? args[0].type : element, [args[0], ...positions]);
};

export const cardinality: Builder = (args, _, name) => {
  elementType(name, args, 1);
  return call("cardinality", INTEGER, args);
};

const containment: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  if (name !== "&&" && args.some((arg) => arg.type.kind === "text" && !isUntyped(arg))) {
    return typed([TEXT, TEXT], BOOLEAN)(name === "<@" ? args.toReversed() : args, context, "json_contains");
  }
  const sides = unify(args.map(asArray), name, context);
  elementType(name, sides, 2);
  return name === "<@" ? call("@>", BOOLEAN, sides.toReversed()) : call(name, BOOLEAN, sides);
};

/** Joins two arrays, or an array and an item. */
export const joinArrays: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const isList = ({ type }: Expression): boolean => type.kind === "array" || type.kind === "unknown";
  const lists = args.map((arg) =>
    name === "||" && /^\s*\{/.test(String(isUntyped(arg) && arg.value)) ? asArray(arg) : arg,
  );
  const sides = unify(
    lists.map((arg) => (isList(arg) ? arg : array([arg], context))),
    name,
    context,
  );
  return call("array_cat", arrayOf(elementType(name, sides, 2)), sides);
};

export const hasItem: Builder = (args, context, name) => {
  elementType(name, args, 2);
  const test = containment([args[0], array([args[1]], context)], context, "@>");
  return call("case", BOOLEAN, [call("is null", BOOLEAN, [args[1]]), constant(null, BOOLEAN), test]);
};

export const ARRAYS: Record<string, Builder> = {
  array,
  subscript: picking,
  slice: picking,
  cardinality,
  // As in PostgreSQL, an empty array has no length, and neither has any other dimension than the first.
  ...aliased("array_length", ["array_upper"], (args, context, name) => {
    if (args.length === 1) return cardinality(args, context, name);
    expectCount(name, args, 2);
    const length = call("nullif", INTEGER, [cardinality([args[0]], context, name), constant(0, INTEGER)]);
    const isFirst = call("=", BOOLEAN, [coerce(args[1], INTEGER, context), constant(1, INTEGER)]);
    return call("case", INTEGER, [isFirst, length, constant(null, INTEGER)]);
  }),
  array_position: (args, context, name) => {
    const type = typeOfAll([constant(null, elementType(name, args, 2)), args[1]], name);
    return call(name, INTEGER, [cast(args[0], arrayOf(type), context), cast(args[1], type, context)]);
  },
  array_to_string: (args, context, name) => {
    elementType(name, args, 2);
    return call(name, TEXT, [cast(args[0], arrayOf(TEXT), context), coerce(args[1], TEXT, context)]);
  },
  ...aliased("array_cat", ["list_concat"], joinArrays),
  ...aliased("array_contains", ["list_contains"], hasItem),
  "@>": containment,
  "<@": containment,
  "&&": containment,
};
