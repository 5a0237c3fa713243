import { parseTimestamp } from "../../../values/calendar.ts";
import { decimalType, scaleOf } from "../../../values/decimal.ts";
import { idSpellings } from "../../../values/id-spellings.ts";
import { formatValue } from "../../../values/present.ts";
import { isNumeric } from "../../../values/type-names.ts";
import type { DataType, Value } from "../../../values/types.ts";
import { zoneNamed } from "../../../values/zones.ts";
import { ExpressionError } from "../../sql-text.ts";
import {
  BOOLEAN,
  type Constant,
  type Context,
  constant,
  type Expression,
  isCall,
  isConstant,
  TEXT,
} from "../../tree.ts";
import { call } from "../call.ts";
import { adapt, cast, idsAsNumbers, isWhole, typeOfAll, unify } from "../coercion.ts";
import { junction } from "./junction.ts";
import { type Builder, expectCount } from "./signature.ts";

/** The operator that each becomes when its sides swap. */
const MIRRORS: Record<string, string> = { "=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
const TEXTS: DataType = { kind: "array", element: TEXT };

/** A cast, unless values of the two types look the same. */
function represent(expression: Expression, type: DataType, context: Context): Expression {
  const from = expression.type;
  const decimals = from.kind === "decimal" && type.kind === "decimal" && scaleOf(from) === scaleOf(type);
  const instants = from.kind === "timestamp" && type.kind === "timestamp" && !from.clock;
  const same = !isConstant(expression) && (decimals || instants || (isWhole(from) && isWhole(type)));
  return same ? expression : cast(expression, type, context);
}

function comparable(args: Expression[], what: string, context: Context): Expression[] {
  const type = typeOfAll(args, what);
  if (type.kind === "bitmap") throw new ExpressionError("Bitmaps cannot be compared. Compare their bitmap_count.");
  return args.map((arg) => represent(arg, type, context));
}

/** All that a column of ids may hold for some constants, which may be numbers. Absent for any other comparison. */
function spellingsOf({ type }: Expression, values: Value[], of: DataType): Value[] | undefined {
  if (type.kind !== "text" || !type.id || (of.kind !== "text" && !isNumeric(of))) return undefined;
  return [
    ...new Set(values.flatMap((value): Value[] => (value === null ? [null] : idSpellings(formatValue(value, of))))),
  ];
}

const isDateText = (value: Value): boolean =>
  typeof value === "string" && /^\d{4}[-/]/.test(value) && parseTimestamp(value) !== undefined;

const isCompactDate = (value: Value): boolean =>
  typeof value === "string" && /^(19|20)\d{6}$/.test(value) && parseTimestamp(value) !== undefined;

/** Such a literal can be equal to a text, but nothing tells whether it comes before one. */
const isYearLast = (value: Value): boolean =>
  typeof value === "string" && /^\d\d?([-/.])\d\d?\1(19|20)\d\d\b/.test(value);

/** Text that meets a date is compared as the date that it spells, not by its characters. */
function asIsoText(text: Expression, context: Context, spelling = "iso_spelling"): Expression {
  const { zone = "UTC" } = context;
  return call(spelling, TEXT, zoneNamed(zone).isUtc ? [text] : [text, constant(zone, TEXT)]);
}

/** Text that the statement lays out itself is spelled as its author means to compare it. */
function mayHoldDates(text: Expression): boolean {
  if (text.type.kind !== "text" || text.type.id || text.kind === "constant") return false;
  return (
    text.kind === "column" || !["to_char", "strftime", "cast", "iso_spelling", "compact_spelling"].includes(text.name)
  );
}

function compare(given: Expression[], context: Context, name: string): Expression {
  expectCount(name, given, 2);
  const isOrder = name !== "=" && name !== "<>";
  const args = isOrder ? idsAsNumbers(given, context) : given;
  const [left, right] = args;
  if (isConstant(left) && !isConstant(right)) return compare([right, left], context, MIRRORS[name]);
  if (isConstant(right) && right.value !== null) {
    const spellings = !isOrder && spellingsOf(left, [right.value], right.type);
    if (spellings && (spellings.length > 1 || right.type.kind !== "text")) {
      const test = call("in", BOOLEAN, [left, constant(spellings, TEXTS)]);
      return name === "=" ? test : call("not", BOOLEAN, [test]);
    }
    if (mayHoldDates(left) && isCompactDate(right.value))
      return call(name, BOOLEAN, [asIsoText(left, context, "compact_spelling"), cast(right, TEXT, context)]);
    if (mayHoldDates(left) && (isDateText(right.value) || (isOrder && isYearLast(right.value))))
      return call(
        name,
        BOOLEAN,
        args.map((arg) => asIsoText(arg, context)),
      );
  }
  return call(name, BOOLEAN, comparable(args, "A comparison", context));
}

/** `subject IN (list)`. */
export function memberOf(subject: Expression, list: Expression[], context: Context): Expression {
  const constants = list.filter(isConstant);
  const tests = list.filter((item) => !isConstant(item)).map((item) => compare([subject, item], context, "="));
  if (constants.length === 0) return junction("or", tests);
  const isId = subject.type.kind === "text" && subject.type.id;
  const type = isId ? TEXT : typeOfAll([subject, ...constants], "IN");
  const values = constants.map((item) => (cast(item, type, context) as Constant).value);
  return junction("or", [inArray([subject, constant(values, { kind: "array", element: type })], context), ...tests]);
}

/** `subject = ANY (array)`. */
function inArray([subject, list]: Expression[], context: Context): Expression {
  if (isCall(list, "array")) return memberOf(subject, list.args, context);
  if (list.type.kind === "unknown") return constant(null, BOOLEAN);
  if (list.type.kind !== "array") throw new ExpressionError("ANY and ALL need an array, such as array[1, 2].");
  const { element } = list.type;
  const listed = isConstant(list) ? ((list.value ?? []) as Value[]) : [];
  const spellings = listed.length > 0 && spellingsOf(subject, listed, element);
  if (spellings) return call("in", BOOLEAN, [subject, constant(spellings, TEXTS)]);
  if (mayHoldDates(subject) && listed.length > 0 && listed.every(isDateText)) {
    const dates = listed.map((date) => (asIsoText(constant(date, TEXT), context) as Constant).value);
    return call("in", BOOLEAN, [asIsoText(subject, context), constant(dates, TEXTS)]);
  }
  if (mayHoldDates(subject) && listed.length > 0 && listed.every(isCompactDate))
    return call("in", BOOLEAN, [asIsoText(subject, context, "compact_spelling"), constant(listed, TEXTS)]);
  const adapted = adapt(subject, element, context);
  const [side, { type }] = comparable([adapted, constant(null, element)], "IN", context);
  return call("in", BOOLEAN, [side, cast(list, { kind: "array", element: type }, context)]);
}

const extreme: Builder = (args, context, name) => {
  expectCount(name, args, 1, Infinity);
  const unified = unify(idsAsNumbers(args, context), name.toUpperCase(), context);
  comparable(unified, name.toUpperCase(), context);
  return call(name, unified[0].type, unified);
};

/** As in PostgreSQL, a number becomes the kind that it is compared with: n / nullif(d, 0.0) keeps its fraction. */
const nullIf: Builder = (args, context, name) => {
  expectCount(name, args, 2);
  const [given, other] = [adapt(args[0], args[1].type, context), adapt(args[1], args[0].type, context)];
  const [{ type: common }] = comparable([given, other], "NULLIF", context);
  const kind = typeOfAll([given, other], "NULLIF").kind;
  const wider = kind === "decimal" ? decimalType(0) : common;
  const value =
    isNumeric(given.type) && kind !== given.type.kind && kind !== "integer" ? cast(given, wider, context) : given;
  return call(name, value.type, [value, common.kind === "text" ? cast(other, common, context) : other]);
};

export const COMPARISON: Record<string, Builder> = {
  ...Object.fromEntries(Object.keys(MIRRORS).map((name) => [name, compare])),
  "==": (args, context) => compare(args, context, "="),
  in: inArray,
  "is distinct from": (args, context, name) => call(name, BOOLEAN, comparable(args, "A comparison", context)),
  nullif: nullIf,
  greatest: extreme,
  least: extreme,
};
