// Guesses what each column of a sample is for, from its name, its type and how many different values it has.
import type { SampleColumn } from "../../input/index.ts";
import { foldName } from "../../values/names.ts";
import { isNumeric, isTemporal } from "../../values/type-names.ts";

export type Role = "dimension" | "distinct" | "measure";

const words = (list: string): Set<string> => new Set(list.split(" "));

const TIME_NAMES = words("dt ds date day time ts timestamp datetime 日期 时间");
const TIME_WORDS = words(`${[...TIME_NAMES].join(" ")} at epoch created`);
const ID_WORDS = words("id ids uid uuid guid key no 编号");
const ACTOR_WORDS = words(
  "user username uid uuid guid userid customer client visitor device session visit account member buyer player person " +
    "email phone ip cookie anonymous distinct openid 用户 客户 设备 会员",
);
const QUANTITY_WORDS = words(
  "amount amt price cost revenue sales value total sum quantity qty count cnt num number duration seconds ms bytes " +
    "size score weight distance speed delay clicks views 金额 数量 价格",
);
const CATEGORY_WORDS = words(
  "year quarter month week weekday day hour minute code status type kind level tier grade class category group flag " +
    "is has version zip zipcode postcode age gender",
);

/** Below this many values, a sample says little about how many different ones a column has. */
const TELLING_ROWS = 1000;
/** A column of integers or ids with no more different values than this is a category. */
const FEW_VALUES = 100;

const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}{1,2}/gu;

/** `CustomerID` and `customer_id` both give `customer` and `id`. */
function wordsOf(name: string): string[] {
  return (name.match(WORD) ?? []).map(foldName);
}

/** The column that most likely says when a row happened. */
export function inferTime(columns: SampleColumn[], rows: number): string | undefined {
  const scored = columns.flatMap(({ name, type, temporal, nulls }) => {
    const parts = wordsOf(name);
    const named = parts.some((word) => TIME_WORDS.has(word));
    // A number is a time only under a name that says so, and a birthday is not when anything was logged.
    if (!(isTemporal(type) || (temporal && named)) || /birth|dob/i.test(name)) return [];
    const score = 4 * (1 - nulls / rows) + Number(isTemporal(type)) + Number(TIME_NAMES.has(foldName(name)));
    return [{ name, score: score + Number(parts.includes("event")) }];
  });
  return scored.sort((a, b) => b.score - a.score)[0]?.name;
}

/** What a column other than the time column is for. Free text and further timestamps are for nothing. */
export function inferRole(column: SampleColumn, rows: number): Role | undefined {
  const { name, type, distinct, nulls, numeric, temporal, examples } = column;
  const parts = wordsOf(name);
  const last = parts.at(-1) ?? "";
  const has = (set: Set<string>): boolean => parts.some((word) => set.has(word));
  const present = rows - nulls;
  const few = present >= TELLING_ROWS && distinct <= FEW_VALUES;

  if (type.kind === "timestamp") return undefined;
  if (type.kind === "boolean" || type.kind === "date") return "dimension";
  if (ID_WORDS.has(last)) return few && !has(ACTOR_WORDS) ? "dimension" : "distinct";
  if (ACTOR_WORDS.has(last) && !few) return "distinct";
  if (CATEGORY_WORDS.has(last) || (has(CATEGORY_WORDS) && !has(QUANTITY_WORDS) && type.kind === "integer")) {
    if (type.kind !== "double" && type.kind !== "decimal") return "dimension";
  }
  if (type.kind === "unknown") return has(QUANTITY_WORDS) ? "measure" : "dimension";
  if (isNumeric(type)) {
    if (temporal && has(TIME_WORDS)) return undefined;
    return type.kind === "integer" && few && !has(QUANTITY_WORDS) ? "dimension" : "measure";
  }
  if (numeric && QUANTITY_WORDS.has(last) && last !== "number") return "measure";
  if (distinct <= Math.max(TELLING_ROWS, present / 4)) return "dimension";
  return examples.some((example) => example.includes(" ")) ? undefined : "distinct";
}

/** `pay_user_id` holds users too, so it shares the dictionary of `user_id`, and the two can be intersected. */
export function inferDictionary(name: string, others: string[]): string {
  const suffixes = others.filter(
    (other) => wordsOf(other).length > 1 && foldName(name).endsWith(`_${foldName(other)}`),
  );
  return suffixes.sort((a, b) => a.length - b.length)[0] ?? name;
}
