// Says what a column of a sample holds, looking past a few odd values.
import { columnLength } from "../../kernel/utf8-column.ts";
import type { Codes } from "../../values/coded-column.ts";
import { canonicalId, ID_TYPE, isUuid } from "../../values/id-spellings.ts";
import { isTemporal } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { type InputKernel, Origin, type RawBatch } from "../batch/batch-builder.ts";
import type { Split } from "../batch/split.ts";
import { convert, spellingAt } from "./convert.ts";
import { countNulls, holdsIds, spellIds } from "./ids.ts";
import { hintsOf, type NameHints, QUANTITY_WORDS, wordsOf } from "./name-hints.ts";
import { narrowestType } from "./narrowest.ts";
import { examine, type Finding, isConvincing, type Survey, Trait } from "./survey.ts";

export interface SampleColumn {
  name: string;
  /**
   * The narrowest type that holds the sample, but for a few odd values among times or amounts. A spelling that is still
   * ambiguous is read the commonest way.
   */
  type: ColumnType;
  /** Whether it could be a measure: nearly every value is a number. */
  numeric: boolean;
  /** Whether it could be the time column: most rows hold a date, a timestamp, an epoch or the like of 20260131. */
  temporal: boolean;
  /** What else at least half its different values are: numbers or times among text, or times among integers. */
  typeOfMost?: ColumnType;
  distinct: number;
  nulls: number;
  examples: string[];
}

type Column = RawBatch["columns"][number];

/** A column's values, taken for numbers or for times. */
interface Attempt {
  survey: Survey;
  type: ColumnType;
  /** The share of the rows with a value whose value does not fit. */
  oddShare: number;
  oddValues: string[];
}

const EXAMPLES = 5;
/** Odd values are few if they are in no more than this share of the rows. */
const FEW_ODD = 0.1;
/** Where fewer than one different value in this many fits, the rows are not worth counting. */
const HOPELESS = 10;

function countRows(codes: Codes, marks: Uint8Array): number {
  let rows = 0;
  for (const code of codes) if (code) rows += marks[code - 1];
  return rows;
}

function attempt(kernel: InputKernel, split: Split, name: string, column: Column, role: "time" | "measure"): Attempt {
  const { kind, surveys } = examine(kernel, column, { name, role }, split) as Finding;
  const [survey] = surveys;
  const type = narrowestType(kind, survey, column.origins, { name, role });
  if (survey.fits * HOPELESS <= survey.misfits) return { survey, type, oddShare: 1, oddValues: [] };
  if (!survey.misfits) return { survey, type, oddShare: 0, oddValues: [] };
  const conversion = { type, choice: survey.choice, style: survey.style, zone: "UTC" };
  const { codes, failed = new Uint8Array() } = convert(kernel, column, conversion);
  const odd = countRows(column.codes, failed);
  const oddValues = [...failed.keys()]
    .filter((index) => failed[index])
    .map((index) => spellingAt(column.values, index));
  return { survey, type, oddShare: odd / (odd + codes.length - countNulls(codes)), oddValues };
}

/** The type of text that is times, if it is. Times with a zone such as BST count, so that they are refused. */
function timeDespiteOdd({ survey, type, oddShare }: Attempt, { isTime }: NameHints): ColumnType | undefined {
  if (survey.namedZones > 0 && 2 * survey.namedZones + survey.fits > survey.misfits) return { kind: "timestamp" };
  return !(survey.traits & Trait.Loose) && (isTime ? oddShare <= 0.5 : oddShare < 0.5) ? type : undefined;
}

/** The type of text that is amounts, if it is. Codes such as 85123A, and sizes such as XL, are text among digits. */
function amountDespiteOdd(asNumber: Attempt, hints: NameHints, { origins }: Column, split: Split) {
  const { survey, type, oddShare, oddValues } = asNumber;
  if (hints.isCode || !survey.misfits || !isConvincing(survey, split, hints.isAmount)) return undefined;
  if (hints.isAmount) return oddShare <= 0.5 ? type : undefined;
  const isFew = oddShare <= FEW_ODD || (oddValues.length === 1 && oddShare * 3 < 1);
  const areWords = survey.fits >= HOPELESS * oddValues.length && !oddValues.some((value) => /\d/.test(value));
  const hasFractions = type.kind !== "integer" && oddValues.length < survey.fits && !oddValues.some(isDotted);
  return origins !== Origin.String && isFew && (hasFractions || areWords) ? type : undefined;
}

/** 1.2.3 shows the 1.2 beside it to be a version. */
const isDotted = (value: string): boolean => /^\d+(\.\d+){2}/.test(value);

export function describeColumn(kernel: InputKernel, split: Split, name: string, raw: Column): SampleColumn {
  const hints = hintsOf(name);
  const column = holdsIds({ name }) ? spellIds(kernel, raw, name, split.options.decimalMark ?? ".") : raw;
  const { codes, values, origins } = column;
  const distinct = columnLength(values);
  const examples = Array.from({ length: Math.min(EXAMPLES, distinct) }, (_, index) => spellingAt(values, index));
  const finding = examine(kernel, column, { name }, split);
  const asNumber = attempt(kernel, split, name, column, "measure");
  const asTime = attempt(kernel, split, name, column, "time");

  let type: ColumnType = finding
    ? narrowestType(finding.kind, finding.surveys[0], origins, { name })
    : { kind: "text" };
  if (type.kind === "text") {
    const isId = hints.isId || (distinct > 0 && examples.map(canonicalId).every(isUuid));
    const isQuantity = hints.isAmount || QUANTITY_WORDS.has(wordsOf(name).at(-1) ?? "");
    const isBlank = isQuantity && !asNumber.survey.fits && !asNumber.survey.misfits;
    const odd = timeDespiteOdd(asTime, hints) ?? amountDespiteOdd(asNumber, hints, column, split);
    type = isId ? ID_TYPE : isBlank ? { kind: "unknown" } : (odd ?? type);
  }

  // Leading zeros and quotes mean text.
  const isCode = asNumber.survey.traits & Trait.Loose || (origins === Origin.String && !hints.isAmount);
  const isMost = ({ survey }: Attempt): boolean => survey.fits > 0 && survey.fits >= survey.misfits;
  const mostly = [
    ...(type.kind === "text" && !isCode ? [asNumber] : []),
    ...(type.kind === "text" || type.kind === "integer" ? [asTime] : []),
  ].find(isMost);
  const numeric = asNumber.oddShare <= FEW_ODD && !isCode;
  const temporal = isTemporal(type) || asTime.oddShare < 0.5;
  return { name, type, numeric, temporal, typeOfMost: mostly?.type, distinct, nulls: countNulls(codes), examples };
}
