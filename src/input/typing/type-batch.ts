// Types every column of a batch, and takes out the rows whose values do not fit.

import type { Codes } from "../../values/coded-column.ts";
import { ID_TYPE } from "../../values/id-spellings.ts";
import { MAX_STORED_DIGITS } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { wideDecimal } from "../../values/wide-decimal.ts";
import type { InputKernel, RawBatch } from "../batch/batch-builder.ts";
import { columnKey } from "../batch/column-names.ts";
import type { Reading } from "../batch/reading.ts";
import type { ColumnRequest, Guess, InputBatch, RawColumn, ReadRequest, Style, TypedColumn } from "../batch/split.ts";
import { type Conversion, type Converted, convert, convertToText, spellingAt } from "./convert.ts";
import { countNulls, holdsIds, type RespelledColumn, spellIds } from "./ids.ts";
import { narrowestType } from "./narrowest.ts";
import { isSameSetting, recallStyle, settleStyle } from "./styles.ts";
import { examine, type Finding, hasSemicolons, type Survey, Trait } from "./survey.ts";
import { withWholeNumbers } from "./versions.ts";
import { WHY_CUT, whyNot } from "./why-not.ts";

/** `failed` and `cut` mark the raw values that make a row bad. */
type Outcome = TypedColumn & { failed?: Uint8Array; cut?: Uint8Array };

function addStyle<Entry extends Style>(styles: Entry[], entry: Entry): void {
  if (!styles.some((style) => isSameSetting(style, entry) && style.choice === entry.choice)) styles.push(entry);
}

/** Chooses among the styles that fit. Whatever is not proven is reported as a guess, for the coordinator to check. */
function chooseSurvey(
  { split, report }: Reading,
  batch: RawBatch,
  index: number,
  column: string,
  finding: Finding,
  remembered: Style[],
): Survey {
  const { surveys, setting, usual } = finding;
  const [first] = surveys;
  if (surveys.length === 1) return first;
  const { codes, values } = batch.columns[index];
  const guess: Guess = {
    column,
    setting,
    choice: first.choice,
    options: surveys.map((survey) => survey.choice),
    usual,
    remembered: recallStyle(remembered, { column, setting }),
    line: batch.lineOf(codes.indexOf(first.styled + 1)),
    value: spellingAt(values, first.styled),
  };
  const choice =
    split.styles?.find((style) => isSameSetting(style, guess))?.choice ?? settleStyle(guess, report.evidence, []);
  const chosen = surveys.find((survey) => survey.choice === choice) ?? first;
  addStyle(report.guesses, { ...guess, choice: chosen.choice });
  return chosen;
}

function withoutRows(codes: Codes, rows: number[]): Codes {
  const kept = codes.slice();
  for (const [dropped, row] of rows.entries()) kept.copyWithin(row - dropped, row + 1, rows[dropped + 1]);
  return kept.slice(0, codes.length - rows.length);
}

/** Reports each row that has a failed value, up to `limit`, and gives their indexes. */
function rejectRows(reading: Reading, batch: RawBatch, requests: ColumnRequest[], columns: Outcome[], limit: number) {
  const suspects = columns.flatMap(({ failed, cut, raw }, index) =>
    [cut, failed].flatMap((marks) => (marks ? { failed: marks, isCut: marks === cut, raw, index } : [])),
  );
  const rejected: number[] = [];
  for (let row = 0; suspects.length && row < batch.rows && rejected.length < limit; row++) {
    const suspect = suspects.find(({ failed, raw }) => raw.codes[row] && failed[raw.codes[row] - 1]);
    if (!suspect) continue;
    const spell = ({ codes, values }: RawColumn) => (codes[row] ? spellingAt(values, codes[row] - 1) : null);
    const request = requests[suspect.index];
    const value = spell(suspect.raw) as string;
    reading.reject({
      line: batch.lineOf(row),
      column: request.name,
      value,
      reason: `The value ${suspect.isCut ? WHY_CUT : whyNot(value, columns[suspect.index].type, request)}`,
      row: JSON.stringify(Object.fromEntries(requests.map(({ name }, index) => [name, spell(columns[index].raw)]))),
    });
    rejected.push(row);
  }
  return rejected;
}

/** The batch with its ids in their one spelling. */
function withSpelledIds({ builder, split }: Reading, batch: RawBatch, { columns, remembered = [] }: ReadRequest) {
  const spell = (column: RespelledColumn, index: number): RespelledColumn => {
    if (!holdsIds(columns[index])) return column;
    const { name } = columns[index];
    const shown = hasSemicolons(split) ? "," : recallStyle(remembered, { column: name, setting: "decimalMark" });
    return spellIds(builder.kernel, column, name, split.options.decimalMark ?? shown ?? ".");
  };
  return { ...batch, columns: batch.columns.map(spell) };
}

function countMissingIds({ report }: Reading, requests: ColumnRequest[], columns: TypedColumn[]): void {
  for (const [index, { name, role }] of requests.entries()) {
    const missing = role === "id" ? countNulls(columns[index].codes) : 0;
    if (missing) report.missingIds = { ...report.missingIds, [name]: (report.missingIds?.[name] ?? 0) + missing };
  }
}

/** A decimal of more than 18 digits turns wide only for a value that needs it, so that the others keep their speed. */
function convertOrWiden(
  kernel: InputKernel,
  raw: RawColumn,
  conversion: Conversion,
): Converted & { type?: ColumnType } {
  const { type } = conversion;
  const narrow = convert(kernel, raw, conversion);
  if (!narrow.failed || type.kind !== "decimal" || type.wide || type.precision <= MAX_STORED_DIGITS) return narrow;
  const wider = wideDecimal(type.scale, type.precision);
  const wide = convert(kernel, raw, { ...conversion, type: wider });
  return narrow.failed.some((failed, index) => failed && !wide.failed?.[index]) ? { ...wide, type: wider } : narrow;
}

/** The batch has a raw column for each of the request's. */
export function typeBatch(reading: Reading, unspelled: RawBatch, request: ReadRequest): InputBatch {
  const batch = withSpelledIds(reading, unspelled, request);
  const { kernel } = reading.builder;
  const { columns: requests, zone = "UTC", maxBadRows = 0, remembered = [] } = request;
  // All evidence comes first, since one column may settle another.
  const findings = requests.map((wanted, index) => {
    const finding = examine(kernel, batch.columns[index], wanted, reading.split);
    if (finding?.isEvidence) {
      const { setting, surveys } = finding;
      addStyle(reading.report.evidence, { column: columnKey(wanted.name), setting, choice: surveys[0].choice });
    }
    return finding;
  });
  const columns = requests.map((wanted, index): Outcome => {
    const { origins, cut, ...raw } = batch.columns[index];
    const finding = findings[index];
    if (finding) {
      const survey = chooseSurvey(reading, batch, index, columnKey(wanted.name), finding, remembered);
      const declared = wanted.type?.kind === "unknown" ? undefined : wanted.type;
      const type = declared ?? narrowestType(finding.kind, survey, origins, wanted);
      // With no value that fits, any type of the expected kind tells the blank ones from the bad.
      const tried: ColumnType = type.kind === "unknown" && wanted.role === "time" ? { kind: "date" } : type;
      const keepsDigits = !declared && (survey.traits & Trait.ManyDigits) !== 0;
      const conversion = {
        type: tried,
        choice: survey.choice,
        style: survey.style,
        zone,
        keepsDigits,
        mayRelist: wanted.mayRelist,
      };
      if (type.kind !== "text") return { type, raw, cut, ...convertOrWiden(kernel, raw, conversion) };
    }
    const text = withWholeNumbers(raw, origins, wanted.name);
    return { type: holdsIds(wanted) ? ID_TYPE : { kind: "text" }, raw: text, cut, ...convertToText(text, origins) };
  });

  const rejected = rejectRows(reading, batch, requests, columns, maxBadRows + 1);
  const keep = (codes: Codes) => (rejected.length ? withoutRows(codes, rejected) : codes);
  const kept = columns.map(({ type, codes, values, raw }) => ({
    type,
    codes: keep(codes),
    values,
    raw: { codes: keep(raw.codes), values: raw.values },
  }));
  countMissingIds(reading, requests, kept);
  return { rows: batch.rows - rejected.length, columns: kept };
}
