// What a column's name says about its values, where the values alone cannot: 1.10 is a price or a version.
import { foldName } from "../../values/names.ts";

export const words = (list: string): Set<string> => new Set(list.split(" "));

const DATE_WORDS = words("dt ds date timestamp tstamp datetime datum fecha 日期");
export const TIME_NAMES = words(`${[...DATE_WORDS].join(" ")} day time ts 时间`);
export const TIME_WORDS = words(`${[...TIME_NAMES].join(" ")} at epoch created`);
export const ID_WORDS = words("id ids uid uuid guid key no nr number nummer 编号");
/** People who have an account. */
export const USER_WORDS = words(
  "user username uid customer member buyer player person author actor subscriber patient student " +
    "usuario cliente utente utilisateur benutzer nutzer kunde kunden 用户 客户 会员",
);
/** What tells people apart who may have none. */
export const VISITOR_WORDS = words(
  "visitor anonymous anon distinct pseudo cookie cid openid unionid imei idfa idfv gaid oaid msisdn",
);
export const PERSON_WORDS = new Set([...USER_WORDS, ...VISITOR_WORDS, ...words("uuid guid session email ip")]);
/** Words that name a kind, such as a device of "ios", as often as an individual. */
export const AMBIGUOUS_WORDS = words("client device visit account phone mobile login 设备");
export const ACTOR_WORDS = new Set([...PERSON_WORDS, ...AMBIGUOUS_WORDS]);
/** Things that users are broken down by, even where only an id names them. */
export const GROUPING_WORDS = words(
  "country region state province city category campaign channel source platform store shop site app plan brand " +
    "product item sku page ad experiment variant department",
);
/** What a row of a log is called. */
export const ROW_WORDS = words("event request message msg log row record trace span insert");
const TRADE_WORDS = words("order transaction invoice");
/** Quantities that nobody writes in words. */
const AMOUNT_WORDS = words(
  "amount amt price cost revenue sales total sum quantity qty count cnt seconds ms bytes clicks views tax fee " +
    "discount profit spend balance 金额 数量 价格",
);
export const QUANTITY_WORDS = new Set([
  ...AMOUNT_WORDS,
  ...words("value num number duration size score weight distance speed delay"),
]);
export const CATEGORY_WORDS = words(
  "year quarter month week weekday day hour minute code status type kind level tier grade class category group flag " +
    "is has version zip zipcode postcode age gender",
);
const VERSION_WORDS = words("version ver release build sdk os firmware 版本");
const SURE_ID_WORDS = words("id uid uuid guid 编号");

const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}{1,2}/gu;
const GLUED = /^(.+?)(id|nr|nummer|timestamp|datetime|time|date|version)$/;
const STEMS = new Set([...ACTOR_WORDS, ...GROUPING_WORDS, ...ROW_WORDS, ...TRADE_WORDS, ...VERSION_WORDS]);

/** `visitorid` and `eventtime` are two words each, but `paid` and `update` are one. */
function unglued(word: string): string[] {
  const [, stem, end] = GLUED.exec(word) ?? [];
  if (STEMS.has(stem)) return [stem, end];
  return word.startsWith("id") && ACTOR_WORDS.has(word.slice(2)) ? ["id", word.slice(2)] : [word];
}

/** `CustomerID` and `customer_id` both give `customer` and `id`. */
export function allWordsOf(name: string): string[] {
  return (name.match(WORD) ?? []).map(foldName).flatMap(unglued);
}

/** A last field that only says how a value is held, as DynamoDB, Avro, Protobuf, MongoDB and Firestore write it. */
const TYPE_TAG =
  /\.(?:S|N|BOOL|string|int|long|double|boolean|_?seconds|epochSecond|\$binary\.base64|(?:string|integer|double|boolean|timestamp)Value)$/;

/** The words of a path's last field. A bare `id` takes its meaning from its parent, as in `user.id`. */
export function wordsOf(name: string): string[] {
  const fields = name.replace(TYPE_TAG, "").split(".").map(allWordsOf);
  const [own = [], parent = []] = fields.filter((field) => field.length > 0).reverse();
  // `id_customer` is `customer_id`, an `email_address` is an `email`, and a `user.name` is a `username`.
  if (own.length === 2 && own[0] === "id" && STEMS.has(own[1]) && !VERSION_WORDS.has(own[1])) return own.toReversed();
  if (own.at(-1) === "address" && ["email", "ip"].includes(own.at(-2) ?? "")) return own.slice(0, -1);
  if (own.at(-1) === "name" && [...parent, ...own].at(-2) === "user") return [...own.slice(0, -2), "username"];
  return own.length === 1 && ID_WORDS.has(own[0]) ? [...parent, ...own] : own;
}

/** What a name alone shows a column to hold. */
export interface NameHints {
  isId: boolean;
  isVersion: boolean;
  isTime: boolean;
  /** Under `time`, 46023 may as well be a duration. Under `date` or `created_at` it is a spreadsheet's serial number. */
  isDate: boolean;
  isAmount: boolean;
  /** Some of its values may be all digits, and others not. */
  isCode: boolean;
}

export function hintsOf(name: string): NameHints {
  const parts = wordsOf(name);
  const last = parts.at(-1) ?? "";
  const has = (set: Set<string>): boolean => parts.some((word) => set.has(word));
  const isPerson = USER_WORDS.has(last) || VISITOR_WORDS.has(last);
  const isId = SURE_ID_WORDS.has(last) || (parts.length === 1 ? isPerson : ID_WORDS.has(last) && has(ACTOR_WORDS));
  const isVersion = VERSION_WORDS.has(last) || (parts.at(-2) === "version" && /^(name|number|no|string)$/.test(last));
  // `price_per_item` is no item.
  const namesKind = !parts.includes("per") && [ID_WORDS, GROUPING_WORDS, CATEGORY_WORDS].some((set) => set.has(last));
  const isCode = isId || isVersion || namesKind;
  const isAmount = has(AMOUNT_WORDS) && !isCode;
  // `created_at` and `created_utc` are times, and `created_by` is not.
  const isTime = has(TIME_WORDS) && (has(TIME_NAMES) || !(isId || last === "by"));
  const namesMoment = has(DATE_WORDS) || last === "at" || last === "ts" || (last === "time" && parts[0] === "event");
  return { isId, isVersion, isTime, isDate: namesMoment && !isAmount && !isId, isAmount, isCode };
}
