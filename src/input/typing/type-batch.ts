// Types every column of a batch, and takes out the rows whose values do not fit.
import type { Codes } from "../../values/coded-column.ts";
import { isTemporal, typeName } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import type { RawBatch } from "../batch/batch-builder.ts";
import { columnKey } from "../batch/column-names.ts";
import type { Reading } from "../batch/reading.ts";
import type { Batch, ColumnRequest, Guess, RawColumn, ReadRequest, Style, TypedColumn } from "../batch/split.ts";
import { convert, keepText, spellingAt } from "./convert.ts";
import { narrowestType } from "./narrowest.ts";
import { isSameSetting, settleStyle } from "./styles.ts";
import { examine, type Finding, type Survey } from "./survey.ts";

type Outcome = TypedColumn & { failed?: Uint8Array };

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
    line: batch.lineOf(codes.indexOf(first.styled + 1)),
    value: spellingAt(values, first.styled),
  };
  const choice =
    split.styles?.find((style) => isSameSetting(style, guess))?.choice ?? settleStyle(guess, report.evidence, []);
  const chosen = surveys.find((survey) => survey.choice === choice) ?? first;
  addStyle(report.guesses, { ...guess, choice: chosen.choice });
  return chosen;
}

function whyNot(type: ColumnType, request: ColumnRequest): string {
  if (type.kind === "text")
    return "is a floating-point number too large to be exact. Write it as an integer or as text.";
  if (isTemporal(type) || request.role === "time") {
    return "is no date or timestamp in this column's spelling. Write it like 2026-01-31 or 2026-01-31 14:30:00.";
  }
  if (request.type) return `does not fit the column's type, ${typeName(type)}. Correct it, or change the model's type.`;
  return "is not a number in this column's spelling. Correct it, or leave the field empty for NULL.";
}

function withoutRows(codes: Codes, rows: number[]): Codes {
  const kept = codes.slice();
  for (const [dropped, row] of rows.entries()) kept.copyWithin(row - dropped, row + 1, rows[dropped + 1]);
  return kept.slice(0, codes.length - rows.length);
}

/** Reports each row that has a failed value, up to `limit`, and gives their indexes. */
function rejectRows(reading: Reading, batch: RawBatch, requests: ColumnRequest[], columns: Outcome[], limit: number) {
  const suspects = columns.flatMap(({ failed, raw }, index) => (failed ? { failed, raw, index } : []));
  const rejected: number[] = [];
  for (let row = 0; suspects.length && row < batch.rows && rejected.length < limit; row++) {
    const suspect = suspects.find(({ failed, raw }) => raw.codes[row] && failed[raw.codes[row] - 1]);
    if (!suspect) continue;
    const spell = ({ codes, values }: RawColumn) => (codes[row] ? spellingAt(values, codes[row] - 1) : null);
    const request = requests[suspect.index];
    reading.reject({
      line: batch.lineOf(row),
      column: request.name,
      value: spell(suspect.raw) as string,
      reason: `The value ${whyNot(columns[suspect.index].type, request)}`,
      row: JSON.stringify(Object.fromEntries(requests.map(({ name }, index) => [name, spell(columns[index].raw)]))),
    });
    rejected.push(row);
  }
  return rejected;
}

/** The batch has a raw column for each of the request's. */
export function typeBatch(reading: Reading, batch: RawBatch, request: ReadRequest): Batch {
  const { kernel } = reading.builder;
  const { columns: requests, zone = "UTC", maxBadRows = 0 } = request;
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
    const { origins, ...raw } = batch.columns[index];
    const finding = findings[index];
    if (finding) {
      const survey = chooseSurvey(reading, batch, index, columnKey(wanted.name), finding);
      const declared = wanted.type?.kind === "unknown" ? undefined : wanted.type;
      const type = declared ?? narrowestType(finding.kind, survey, origins, wanted);
      // With no value that fits, any type of the expected kind tells the blank ones from the bad.
      const tried: ColumnType = type.kind === "unknown" && wanted.role === "time" ? { kind: "date" } : type;
      const conversion = { type: tried, choice: survey.choice, grain: wanted.grain, zone };
      if (type.kind !== "text") return { type, raw, ...convert(kernel, raw, conversion) };
    }
    return { type: { kind: "text" }, raw, ...keepText(raw, origins) };
  });

  const rejected = rejectRows(reading, batch, requests, columns, maxBadRows + 1);
  const keep = (codes: Codes) => (rejected.length ? withoutRows(codes, rejected) : codes);
  return {
    rows: batch.rows - rejected.length,
    columns: columns.map(({ type, codes, values, raw }) => ({
      type,
      codes: keep(codes),
      values,
      raw: { codes: keep(raw.codes), values: raw.values },
    })),
  };
}
