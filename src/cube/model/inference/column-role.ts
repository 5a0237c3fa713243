// Guesses what each column of a sample is for, from its name, its type and how many different values it has.
import type { SampleColumn } from "../../../input/index.ts";
import {
  ACTOR_WORDS,
  AMBIGUOUS_WORDS,
  CATEGORY_WORDS,
  GROUPING_WORDS,
  ID_WORDS,
  QUANTITY_WORDS,
  ROW_WORDS,
  TIME_WORDS,
  words,
  wordsOf,
} from "../../../input/typing/name-hints.ts";
import { foldName } from "../../../values/names.ts";
import { isNumeric } from "../../../values/type-names.ts";

export type Role = "dimension" | "distinct" | "measure" | "detail";

/** Text that has ever more values as a log grows. */
const OPEN_TEXT_WORDS = words("url uri href link referrer referer agent query search");

/** Below this many values, a sample says little about how many different ones a column has. */
const TELLING_ROWS = 1000;
/** A column of integers or ids with no more different values than this is a category. */
const FEW_VALUES = 100;
/** Kinds of device or account are no more than this, even in a small sample. */
const FEW_KINDS = 10;
/** A column repeats its values if it has this many rows for each. */
const ROWS_PER_VALUE = 4;
/** A row's own id differs in this share of the rows at least, since some rows are delivered twice. */
const NEARLY_ALL = 0.8;

const RANDOM_ID = /^[\da-f]{8}(-?[\da-f]{4}){2}[\da-f-]*$/i;
/** Sentences, addresses and JSON are no ids. */
const NO_ID = /[ /{[]/;

function inferTextRole({ name, distinct, examples }: SampleColumn, present: number, isGroupable: boolean): Role {
  if (examples.some((example) => /^[{[]/.test(example) && /[}\]]$/.test(example))) return "detail";
  if (distinct <= FEW_VALUES) return "dimension";
  if (examples.every((example) => RANDOM_ID.test(example))) return "distinct";
  const isOpen = OPEN_TEXT_WORDS.has(wordsOf(name).at(-1) ?? "") || examples.some((example) => example.includes("://"));
  return isGroupable && !isOpen && distinct <= present / 2 ? "dimension" : "detail";
}

/** What a column other than the time column is for. */
export function inferRole(column: SampleColumn, rows: number): Role {
  const { name, type, distinct, nulls, numeric, temporal } = column;
  const parts = wordsOf(name);
  const last = parts.at(-1) ?? "";
  const has = (set: Set<string>): boolean => parts.some((word) => set.has(word));
  const present = rows - nulls;
  const few = present >= TELLING_ROWS && distinct <= FEW_VALUES;
  const repeatsOnly = (most: number): boolean => distinct > 0 && distinct <= Math.min(most, present / ROWS_PER_VALUE);
  const isGroupable = distinct <= Math.max(TELLING_ROWS, present / ROWS_PER_VALUE);
  const hasFractions = type.kind === "double" || type.kind === "decimal";

  if (type.kind === "uint32") return "distinct";
  if (type.kind === "timestamp") return "detail";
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
  // It may be a version, and as a measure it could not turn to text once a 1.10 comes.
  if (last === "v" && type.kind === "decimal" && type.scale === 1 && distinct <= FEW_VALUES) return "dimension";
  if (isNumeric(type)) {
    if (temporal && has(TIME_WORDS)) return "detail";
    return type.kind === "integer" && few && !has(QUANTITY_WORDS) ? "dimension" : "measure";
  }
  return numeric && QUANTITY_WORDS.has(last) ? "measure" : inferTextRole(column, present, isGroupable);
}

/** Whether a detail's values look like ids, though its name does not say so. */
export function mayBeId({ type, examples }: SampleColumn): boolean {
  return type.kind === "text" && examples.length > 0 && !examples.some((example) => NO_ID.test(example));
}

/** Whether a column is named like `event_id`, `messageId` or `id`, and its values seldom repeat. */
export function namesRows({ name, distinct }: SampleColumn, rows: number): boolean {
  const parts = wordsOf(name);
  const isNamedSo = /^(id|uuid|guid)$/.test(parts.at(-1) ?? "") && parts.slice(0, -1).every((w) => ROW_WORDS.has(w));
  return isNamedSo && distinct > 0 && distinct >= Math.floor(rows * (rows < TELLING_ROWS ? 0.5 : NEARLY_ALL));
}

/** Whether a column only numbers the rows. Its dictionary would outgrow the cube, to tell what `count(*)` does. */
export function isRowId(column: SampleColumn, rows: number): boolean {
  return rows >= FEW_VALUES && column.distinct >= rows * NEARLY_ALL && namesRows(column, rows);
}

/** `pay_user_id` holds users too, so it shares the dictionary of `user_id`, and the two can be intersected. */
export function inferDictionary(name: string, others: string[]): string {
  const suffixes = others.filter(
    (other) => wordsOf(other).length > 1 && foldName(name).endsWith(`_${foldName(other)}`),
  );
  return suffixes.sort((a, b) => a.length - b.length)[0] ?? name;
}
