// Guesses what each column of a sample is for, from its name, its type and how many different values it has.
import type { SampleColumn } from "../../../input/index.ts";
import { foldName } from "../../../values/names.ts";
import { isNumeric, isTemporal } from "../../../values/type-names.ts";

export type Role = "dimension" | "distinct" | "measure";

const words = (list: string): Set<string> => new Set(list.split(" "));

const TIME_NAMES = words("dt ds date day time ts timestamp datetime 日期 时间");
const TIME_WORDS = words(`${[...TIME_NAMES].join(" ")} at epoch created`);
/** Times of the user, or of what later became of a row, rather than of the event itself. */
const SIDE_TIME_WORDS = words(
  "signup sign registered registration register joined join install first last updated update modified deleted " +
    "received ingested loaded processed expires expiry due end ended ship shipped delivery delivered",
);
const ID_WORDS = words("id ids uid uuid guid key no nr number 编号");
const PERSON_WORDS = words(
  "user username uid uuid guid customer visitor session member buyer player person author actor subscriber patient " +
    "student email ip cookie anonymous distinct openid unionid imei idfa idfv gaid oaid msisdn 用户 客户 会员",
);
/** Words that name a kind, such as a device of "ios", as often as an individual. */
const AMBIGUOUS_WORDS = words("client device visit account phone mobile login 设备");
const ACTOR_WORDS = new Set([...PERSON_WORDS, ...AMBIGUOUS_WORDS]);
/** Things that users are broken down by, even where only an id names them. */
const GROUPING_WORDS = words(
  "country region state province city category campaign channel source platform store shop site app plan brand " +
    "product item sku page ad experiment variant department",
);
/** What a row of a log is called. */
const ROW_WORDS = words("event request message log row record trace span insert");
const TRADE_WORDS = words("order transaction invoice");
const PROSE_WORDS = words("message msg comment comments text body note notes review content description");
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
/** Kinds of device or account are no more than this, even in a small sample. */
const FEW_KINDS = 10;
/** A column repeats its values if it has this many rows for each. */
const ROWS_PER_VALUE = 4;

const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}{1,2}/gu;
const GLUED = /^(.+?)(id|timestamp|datetime|time|date)$/;
const RANDOM_ID = /^[\da-f]{8}(-?[\da-f]{4}){2}[\da-f-]*$/i;

/** `visitorid` and `eventtime` are two words each, but `paid` and `update` are one. */
function unglued(word: string): string[] {
  const [, stem, end] = GLUED.exec(word) ?? [];
  return [ACTOR_WORDS, GROUPING_WORDS, ROW_WORDS, TRADE_WORDS].some((set) => set.has(stem)) ? [stem, end] : [word];
}

/** `CustomerID` and `customer_id` both give `customer` and `id`. */
function wordsOf(name: string): string[] {
  return (name.match(WORD) ?? []).map(foldName).flatMap(unglued);
}

/** The column that most likely says when a row happened. */
export function inferTime(columns: SampleColumn[], rows: number): string | undefined {
  const scored = columns.flatMap(({ name, type, temporal, nulls }) => {
    const parts = wordsOf(name);
    const named = parts.some((word) => TIME_WORDS.has(word));
    // A number is a time only under a name that says so, and a birthday is not when anything was logged.
    if (!(isTemporal(type) || (temporal && named)) || /birth|dob/i.test(name)) return [];
    const score = 4 * (1 - nulls / rows) + Number(isTemporal(type)) + Number(TIME_NAMES.has(foldName(name)));
    const isAside = parts.some((word) => SIDE_TIME_WORDS.has(word));
    return [{ name, score: score + Number(parts.includes("event")) - 2 * Number(isAside) }];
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
  const repeatsOnly = (most: number): boolean => distinct > 0 && distinct <= Math.min(most, present / ROWS_PER_VALUE);
  const isGroupable = distinct <= Math.max(TELLING_ROWS, present / ROWS_PER_VALUE);
  const hasFractions = type.kind === "double" || type.kind === "decimal";

  if (type.kind === "timestamp") return undefined;
  if (type.kind === "boolean" || type.kind === "date" || parts[0] === "is" || parts[0] === "has") return "dimension";
  if (ID_WORDS.has(last) && !(last === "number" && (hasFractions || parts.length === 1))) {
    return !has(ACTOR_WORDS) && (few || (has(GROUPING_WORDS) && isGroupable)) ? "dimension" : "distinct";
  }
  // `price_per_user` and `revenue_by_store` are quantities.
  const isAmount = isNumeric(type) && (has(QUANTITY_WORDS) || parts.includes("per"));
  if (ACTOR_WORDS.has(last) && !isAmount) {
    const isKind = AMBIGUOUS_WORDS.has(last) ? few || repeatsOnly(FEW_KINDS) : parts.length > 1 && repeatsOnly(2);
    return isKind ? "dimension" : "distinct";
  }
  if (GROUPING_WORDS.has(last) && type.kind === "integer" && !isAmount && !has(TIME_WORDS)) {
    return isGroupable ? "dimension" : "distinct";
  }
  if (CATEGORY_WORDS.has(last) || (has(CATEGORY_WORDS) && !has(QUANTITY_WORDS) && type.kind === "integer")) {
    if (!hasFractions) return "dimension";
  }
  if (type.kind === "unknown") return has(QUANTITY_WORDS) ? "measure" : "dimension";
  if (isNumeric(type)) {
    if (temporal && has(TIME_WORDS)) return undefined;
    return type.kind === "integer" && few && !has(QUANTITY_WORDS) ? "dimension" : "measure";
  }
  if (numeric && QUANTITY_WORDS.has(last)) return "measure";
  const hasSpaces = examples.some((example) => example.includes(" "));
  if (hasSpaces && PROSE_WORDS.has(last) && distinct > Math.max(FEW_VALUES, present / 2)) return undefined;
  if (distinct > FEW_VALUES && examples.every((example) => RANDOM_ID.test(example))) return "distinct";
  if (isGroupable) return "dimension";
  return hasSpaces ? undefined : "distinct";
}

/** Whether a column only numbers the rows. Its dictionary would outgrow the cube, to tell what `count(*)` does. */
export function isRowId({ name, distinct }: SampleColumn, rows: number): boolean {
  const parts = wordsOf(name);
  const isNamedSo = parts.length === 1 ? parts[0] === "id" : parts.length === 2 && ROW_WORDS.has(parts[0]);
  return isNamedSo && rows >= TELLING_ROWS && distinct === rows;
}

/** `pay_user_id` holds users too, so it shares the dictionary of `user_id`, and the two can be intersected. */
export function inferDictionary(name: string, others: string[]): string {
  const suffixes = others.filter(
    (other) => wordsOf(other).length > 1 && foldName(name).endsWith(`_${foldName(other)}`),
  );
  return suffixes.sort((a, b) => a.length - b.length)[0] ?? name;
}
