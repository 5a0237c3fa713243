// The functions of text and JSON that kernels compute, or whose arguments may have several types.
import type { DataType, Value } from "../../../values/types.ts";
import { ARROW_FUNCTIONS, keysOfPath } from "../../json-path.ts";
import { ExpressionError } from "../../sql-text.ts";
import { BOOLEAN, type Context, constant, type Expression, INTEGER, isCall, isConstant, TEXT } from "../../tree.ts";
import { call } from "../call.ts";
import { cast, coerce, isWhole } from "../coercion.ts";
import { array } from "../literals.ts";
import { asArray, cardinality, hasItem, joinArrays } from "./arrays.ts";
import { aliased, type Builder, expectCount, typed, wrongTypes } from "./signature.ts";

const TEXTS: DataType = { kind: "array", element: TEXT };
const MAX_PATH_LENGTH = 100;

const asText = (args: Expression[], context: Context): Expression[] => args.map((arg) => cast(arg, TEXT, context));

function orOfArrays(ofText: Builder, ofArrays: Builder): Builder {
  return (args, context, name) =>
    (args.some(({ type }) => type.kind === "array") ? ofArrays : ofText)(args, context, name);
}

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
  return call(
    "regexp_first_group",
    TEXT,
    args.map((arg) => coerce(arg, TEXT, context)),
  );
};

const jsonMember: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const key = isWhole(args[1].type) ? cast(args[1], TEXT, context) : args[1];
  return typed([TEXT, TEXT], TEXT)([args[0], key], context, name);
};

function followKeys(json: Expression, keys: Expression[], context: Context, lastArrow: string): Expression {
  if (keys.length > MAX_PATH_LENGTH)
    throw new ExpressionError(`A path can have up to ${MAX_PATH_LENGTH} keys.`, "UNSUPPORTED");
  return keys.reduce(
    (outer, key, i) => jsonMember([outer, key], context, i === keys.length - 1 ? lastArrow : "->"),
    json,
  );
}

const arrow: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const [json, key] = args;
  const isWritten = isConstant(key) && typeof key.value === "string" && !key.placeholder;
  const keys = isWritten ? keysOfPath(key.value as string).map((one) => constant(one, TEXT)) : [key];
  return followKeys(json, keys, context, ARROW_FUNCTIONS.get(name) ?? name);
};

const jsonPath: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const path = cast(asArray(args[1]), TEXTS, context);
  const listed = isConstant(path) && ((path.value ?? [null]) as Value[]).map((key) => constant(key, TEXT));
  const keys = isCall(path, "array") ? path.args : listed;
  if (!keys) throw new ExpressionError("A path must be written out.", "UNSUPPORTED");
  return followKeys(args[0], keys, context, name === "#>>" ? "->>" : "->");
};

const overlay: Builder = (args, context, name) => {
  expectCount(name, args, 3, 4);
  const [text, part, start, given] = args.map((arg, i) => coerce(arg, i < 2 ? TEXT : INTEGER, context));
  const [one, count] = [constant(1, INTEGER), given ?? call("length", INTEGER, [part])];
  const before = call("substr", TEXT, [text, one, call("-", INTEGER, [start, one])]);
  const after = call("substr", TEXT, [text, call("+", INTEGER, [start, count])]);
  return call("||", TEXT, [call("||", TEXT, [before, part]), after]);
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
  ...aliased("length", ["char_length", "character_length", "len"], orOfArrays(typed([TEXT], INTEGER), cardinality)),
  like,
  ilike: like,
  substring,
  substr: typed([TEXT, INTEGER, INTEGER], TEXT, 2),
  left: typed([TEXT, INTEGER], TEXT),
  right: typed([TEXT, INTEGER], TEXT),
  split_part: typed([TEXT, TEXT, INTEGER], TEXT),
  ...aliased("strpos", ["position"], typed([TEXT, TEXT], INTEGER)),
  ...aliased("starts_with", ["^@"], typed([TEXT, TEXT], BOOLEAN)),
  ends_with: typed([TEXT, TEXT], BOOLEAN),
  contains: orOfArrays(typed([TEXT, TEXT], BOOLEAN), hasItem),
  ...aliased("regexp_like", ["~"], like),
  regexp_match: typed([TEXT, TEXT, TEXT], TEXTS, 2),
  regexp_substr: typed([TEXT, TEXT], TEXT),
  regexp_extract: typed([TEXT, TEXT, INTEGER], TEXT, 2),
  regexp_replace: typed([TEXT, TEXT, TEXT, TEXT], TEXT, 3),
  regexp_count: typed([TEXT, TEXT], INTEGER),
  regexp_split_to_array: typed([TEXT, TEXT, TEXT], TEXTS, 2),
  overlay,
  "||": orOfArrays(joining(2, 2), joinArrays),
  format: joining(1, Infinity),
  concat: joining(1, Infinity),
  concat_ws: joining(2, Infinity),
  ...Object.fromEntries(["->", "->>", ...ARROW_FUNCTIONS.keys()].map((name) => [name, arrow])),
  "#>": jsonPath,
  "#>>": jsonPath,
  ...aliased("json_extract_path", ["jsonb_extract_path"], extractPath),
  ...aliased("json_extract_path_text", ["jsonb_extract_path_text"], extractPath),
};
