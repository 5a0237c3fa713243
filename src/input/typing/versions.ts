// Tells versions from fractions where the name alone does not. As numbers, 1.1 and 1.10 would be one value.
import { columnLength, decodeStrings, encodeStrings } from "../../kernel/utf8-column.ts";
import { scaleOf } from "../../values/decimal.ts";
import { Origin, type RawBatch } from "../batch/batch-builder.ts";
import type { ColumnRequest, RawColumn } from "../batch/split.ts";
import { hintsOf, QUANTITY_WORDS, words, wordsOf } from "./name-hints.ts";

/** What has versions, and may as well head a column of amounts. */
const PRODUCT_WORDS = words(
  "ios ipados android macos osx windows app apk browser chrome safari firefox api lib kernel fw rev revision vers vsn",
);
const MOST_VERSIONS = 500;
/** No minor version is written as 05. */
const VERSION = /^\d{1,4}(?:\.(?:\d|[1-9]\d))?$/;
const TENTH_MINOR = /^(\d+\.)[123]0$/;

const namesProduct = (name: string): boolean => PRODUCT_WORDS.has(wordsOf(name).at(-1) ?? "");

/** Whether a column of numbers, whose type is not declared, holds versions that must stay as they are written. */
export function holdsVersions({ values, origins }: RawBatch["columns"][number], request: ColumnRequest): boolean {
  // Binary numbers have no spelling of their own.
  const isWritten = !(origins & Origin.Scalar) || origins & Origin.Written;
  if (!isWritten || columnLength(values) > MOST_VERSIONS) return false;
  const { name, role, known, atLeast = { kind: "unknown" } } = request;
  const hasFractionsAlready = atLeast.kind === "decimal" || atLeast.kind === "double";
  const hadOnePlace = atLeast.kind === "decimal" && scaleOf(atLeast) === 1;
  // An earlier load may have taken versions for a measure. Text there stops the load.
  if (role && !(known && hadOnePlace && (hintsOf(name).isVersion || name === "v"))) return false;
  if (wordsOf(name).some((word) => QUANTITY_WORDS.has(word))) return false;
  const texts = decodeStrings(values).filter((text) => /\d/.test(text));
  if (!texts.every((text) => VERSION.test(text))) return false;
  if (!hasFractionsAlready && namesProduct(name)) return texts.some((text) => text.includes("."));
  // Programs write all of a column's fractions with their zeros, or none, so 1.10 beside 1.9 is no fraction.
  const majors = new Set(texts.filter((text) => /\.\d$/.test(text)).map((text) => text.slice(0, -1)));
  return texts.some((text) => {
    const [, major] = TENTH_MINOR.exec(text) ?? [];
    return major !== undefined && (majors.has(major) || hadOnePlace);
  });
}

/** A column for reading as text, with JSON's 17850.0 spelled as 17850, unless it may be a version such as 2.0. */
export function withWholeNumbers(column: RawColumn, origins: number, name: string): RawColumn {
  if (!(origins & Origin.Written) || hintsOf(name).isVersion || namesProduct(name)) return column;
  const texts = decodeStrings(column.values);
  const fractions = texts.filter((text) => /^-?\d+\.\d+$/.test(text));
  if (fractions.every((text) => VERSION.test(text)) && fractions.some((text) => !text.endsWith(".0"))) return column;
  const codeOf = new Map<string, number>();
  const codes = texts.map((text) => {
    const spelled = text.replace(/^(?:-(?=0\.0+$))?(-?\d+)\.0+$/, "$1");
    if (!codeOf.has(spelled)) codeOf.set(spelled, codeOf.size + 1);
    return codeOf.get(spelled) as number;
  });
  return { codes: column.codes.map((code) => code && codes[code - 1]), values: encodeStrings([...codeOf.keys()]) };
}
