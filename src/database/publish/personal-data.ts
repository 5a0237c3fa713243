// What shows, in a column's name or in one of its values, that it tells who a user is.
import {
  ACTOR_WORDS,
  allWordsOf,
  CATEGORY_WORDS,
  GROUPING_WORDS,
  hintsOf,
  ID_WORDS,
  words,
  wordsOf,
} from "../../input/typing/name-hints.ts";

const PERSONAL_WORDS = words(
  "email mail ip ipv ipaddress phone telephone tel msisdn address street birthday birthdate birth dob ssn passport iban " +
    "username surname forename firstname lastname fullname nickname latitude longitude lat lng lon 姓名 邮箱 手机 电话 地址",
);
/** What makes a `name` a person's. */
const NAME_WORDS = words("first last full given family middle display nick screen real contact");
/** What makes a personal word name a kind, as in `email_domain` or `has_phone`. */
const KIND_WORDS = words(
  "is has type kind domain provider country region city verified status count campaign model brand year",
);
/** What else rows are commonly broken down by. */
const BREAKDOWN_WORDS = words(
  "event action step stage os browser device language lang locale currency medium utm continent market segment cohort " +
    "screen feature method mode role section topic genre color colour size result outcome reason zone timezone network " +
    "carrier 国家 城市 省份 渠道 平台 事件 类型",
);

const EMAIL = /[\p{L}\d._%+-](?:@|%40)[\p{L}\d-]+\.\p{L}{2}/u;
const IP_V4 = /(?<![\d.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?![\d.])/;
const IP_V6 = /^(?=.*(?:::|(?::.*){7}))[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}$/i;
const PHONE = /^(?:\+\d[\d ()-]{7,18}|(?:\(\d{3}\) ?|\d{3}-)\d{3,4}-\d{4})$/;

export function isPersonalName(column: string): boolean {
  const parts = wordsOf(column);
  const last = parts.at(-1) ?? "";
  const has = (set: Set<string>): boolean => parts.some((word) => set.has(word));
  if (has(KIND_WORDS)) return false;
  if (last === "name") return has(NAME_WORDS) || has(ACTOR_WORDS) || /^(?:.*(?:user|traits)\.)?name$/i.test(column);
  return has(PERSONAL_WORDS) || (ID_WORDS.has(last) && ACTOR_WORDS.has(parts.at(-2) ?? ""));
}

/** Whether a column's name says that its values are kinds, as `country` and `event_name` do, and `owner` does not. */
export function namesKind(column: string): boolean {
  const lists = [KIND_WORDS, GROUPING_WORDS, CATEGORY_WORDS, BREAKDOWN_WORDS];
  const parts = allWordsOf(column).flatMap((word) => [word, word.replace(/s$/, "")]);
  return hintsOf(column).isVersion || parts.some((word) => lists.some((list) => list.has(word)));
}

export const looksLikeName = (value: unknown): boolean =>
  typeof value === "string" && /\p{Lu}\p{Ll}+,? \p{Lu}\p{Ll}/u.test(value);

/** Short codes and words equal an id by chance. */
export const mayBeTextId = (value: unknown): boolean =>
  typeof value === "string" && /\d/.test(value) && value.length >= (/^\d+$/.test(value) ? 5 : 2);

/** A test of a column's values, which says what kind of personal data one of them is. */
export function personalValueTest(column: string): (value: unknown) => string | undefined {
  // A version may have four parts too, and so may the one in a browser's name.
  const holdsVersions = hintsOf(column).isVersion || /browser|agent/i.test(column);
  return (value) => {
    if (typeof value !== "string") return undefined;
    if (EMAIL.test(value)) return "e-mail addresses";
    if (IP_V6.test(value) || (!holdsVersions && IP_V4.test(value))) return "IP addresses";
    return PHONE.test(value) ? "phone numbers" : undefined;
  };
}
