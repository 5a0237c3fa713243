// The functions of text and JSON that kernels compute, or whose arguments may have several types.
import type { DataType } from "../../../values/types.ts";
import { BOOLEAN, type Context, constant, type Expression, INTEGER, isConstant, TEXT } from "../../tree.ts";
import { call } from "../call.ts";
import { cast, coerce, isWhole } from "../coercion.ts";
import { array } from "../literals.ts";
import { asArray } from "./arrays.ts";
import { aliased, type Builder, expectCount, typed, wrongTypes } from "./signature.ts";

const TEXTS: DataType = { kind: "array", element: TEXT };

const asText = (args: Expression[], context: Context): Expression[] => args.map((arg) => cast(arg, TEXT, context));

function joining(least: number, most: number): Builder {
  return (args, context, name) => {
    expectCount(name, args, least, most);
    if (args.some(({ type }) => type.kind === "array")) throw wrongTypes(name, args);
    return call(name, TEXT, asText(args, context));
  };
}

/** With text in place of a position, it gives the first group of a regular expression's match, or else all of it. */
const substring: Builder = (args, context) => {
  const isPattern = args.length === 2 && args[1].type.kind === "text" && !(isConstant(args[1]) && args[1].placeholder);
  if (!isPattern) return typed([TEXT, INTEGER, INTEGER], TEXT, 2)(args, context, "substr");
  return call("subscript", TEXT, [typed([TEXT, TEXT], TEXTS)(args, context, "regexp_match"), constant(1, INTEGER)]);
};

const jsonMember: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  return typed([TEXT, isWhole(args[1].type) ? INTEGER : TEXT], TEXT)(args, context, name);
};

const jsonPath: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  return call(name, TEXT, [coerce(args[0], TEXT, context), cast(asArray(args[1]), TEXTS, context)]);
};

const extractPath: Builder = (args, context, name) => {
  expectCount(name, args, 2, Infinity);
  return jsonPath(
    [args[0], array(asText(args.slice(1), context), context)],
    context,
    name.endsWith("text") ? "#>>" : "#>",
  );
};

const like = typed([TEXT, TEXT, TEXT], BOOLEAN, 2);

export const TEXT_FUNCTIONS: Record<string, Builder> = {
  upper: typed([TEXT], TEXT),
  lower: typed([TEXT], TEXT),
  ...aliased("length", ["char_length", "character_length", "len"], typed([TEXT], INTEGER)),
  like,
  ilike: like,
  substring,
  "||": joining(2, 2),
  concat: joining(1, Infinity),
  concat_ws: joining(2, Infinity),
  "->": jsonMember,
  "->>": jsonMember,
  "#>": jsonPath,
  "#>>": jsonPath,
  ...aliased("json_extract_path", ["jsonb_extract_path"], extractPath),
  ...aliased("json_extract_path_text", ["jsonb_extract_path_text"], extractPath),
};
