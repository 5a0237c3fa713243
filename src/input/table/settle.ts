// Checks the reports of splits that were read apart against each other.
import { TriecubeError } from "../../errors.ts";
import { columnKey, missingColumn } from "../batch/column-names.ts";
import type { BadRow, ReadRequest, Split, SplitReport, Style } from "../batch/split.ts";
import { ambiguous, inconsistent, isSameSetting, settleStyle } from "../typing/styles.ts";

const MAX_SHOWN = 100;

export interface Settlement {
  /** Splits whose batches must be thrown away and read again, in the form given. */
  redo: { index: number; split: Split }[];
  /** In order, with their true lines. */
  badRows: BadRow[];
  rows: number;
}

type Redo = Settlement["redo"];

const fileOf = ({ input, entry }: Split) => `${input} ${entry}`;
const continues = (splits: Split[], index: number) => index > 0 && fileOf(splits[index - 1]) === fileOf(splits[index]);
const gaveUp = (report: SplitReport, maxBadRows: number) => report.failure || report.badRows.length > maxBadRows;

/** The splits that did not begin where the one before ended. */
function wrongStarts(splits: Split[], reports: SplitReport[]): Redo {
  return splits.flatMap((split, index) => {
    const start = continues(splits, index) ? reports[index - 1].end : undefined;
    if (start === undefined || !split.range || start === reports[index].start) return [];
    return { index, split: { ...split, range: { ...split.range, start, startsRow: true } } };
  });
}

/** For each split, the lines of its input that lie before it. */
function linesBefore(splits: Split[], reports: SplitReport[]): number[] {
  let lines = 0;
  return splits.map(({ layout }, index) => {
    lines = continues(splits, index) ? lines + reports[index - 1].lines : "lines" in layout ? layout.lines : 0;
    return lines;
  });
}

function placeOf({ name, layout }: Split, line: number, column?: string): string {
  const place = `${name}, ${"lines" in layout ? "line" : "row"} ${line}`;
  return column === undefined ? place : `${place}, column ${JSON.stringify(column)}`;
}

/** The splits that guessed a spelling which the others disprove. */
function wrongGuesses(splits: Split[], reports: SplitReport[], bases: number[], request: ReadRequest): Redo {
  const inFiles = new Map<string, Style[]>();
  const everywhere = new Map<string, Style>();
  for (const [index, { evidence }] of reports.entries()) {
    const known = inFiles.get(fileOf(splits[index])) ?? [];
    inFiles.set(fileOf(splits[index]), known);
    for (const style of evidence) {
      const earlier = known.find((other) => isSameSetting(other, style));
      if (earlier && earlier.choice !== style.choice) throw inconsistent(splits[index].name, earlier, style);
      if (!earlier) known.push(style);
      everywhere.set(JSON.stringify(style), style);
    }
  }
  return reports.flatMap(({ guesses }, index) => {
    const split = splits[index];
    const styles = guesses.map((guess) => {
      const choice =
        settleStyle(guess, inFiles.get(fileOf(split)) ?? [], [...everywhere.values()]) ??
        guess.options.find((option) => option === split.options.ifAmbiguous?.[guess.setting]);
      const isLost =
        choice !== guess.choice &&
        (!split.repeatable || split.styles?.some((s) => isSameSetting(s, guess) && s.choice === choice));
      if (choice && !isLost) return { column: guess.column, setting: guess.setting, choice };
      const column = request.columns.find(({ name }) => columnKey(name) === guess.column)?.name;
      throw ambiguous(placeOf(split, bases[index] + guess.line, column), guess);
    });
    return styles.some((style, i) => style.choice !== guesses[i].choice) ? { index, split: { ...split, styles } } : [];
  });
}

function tooManyBadRows(split: Split, { line, column, value, reason }: BadRow, maxBadRows: number): TriecubeError {
  const shown = value && value.length > MAX_SHOWN ? `${value.slice(0, MAX_SHOWN)}…` : value;
  const cause = shown === undefined ? reason : reason.replace("The value", () => `The value ${JSON.stringify(shown)}`);
  const advice = maxBadRows
    ? `That is one more bad row than the ${maxBadRows} allowed.`
    : "To skip such rows, set --max-bad-rows (maxBadRows in the API).";
  return new TriecubeError("INVALID_INPUT", `${placeOf(split, line, column)}: ${cause} ${advice}`);
}

/** The first fault of a split that starts its input. */
export function firstFault(split: Split, report: SplitReport): TriecubeError | undefined {
  const fault = report.badRows[0] ?? report.failure;
  if (!fault) return undefined;
  const [base] = linesBefore([split], [report]);
  return new TriecubeError("INVALID_INPUT", `${placeOf(split, base + fault.line)}: ${fault.reason}`);
}

/** Refuses a name that no row of JSON or of objects has, as it is more likely a slip than a column of NULLs. */
function requireSeen(splits: Split[], reports: SplitReport[], request: ReadRequest): void {
  const read = reports.filter((report) => report.rows);
  for (const { name, known } of request.columns) {
    const isUnseen = ({ unseen }: SplitReport) => unseen.some((other) => columnKey(other) === columnKey(name));
    if (known || !read.length || !read.every(isUnseen)) continue;
    throw missingColumn(splits[0].name, name, splits[0].layout.columns);
  }
}

/**
 * Says which splits must be read again, because they guessed wrong where a row starts or how a value is spelled. When
 * none must, it throws the first fault with its true line, or gives the bad rows that were tolerated.
 */
export function settleSplits(splits: Split[], reports: SplitReport[], request: ReadRequest): Settlement {
  const { maxBadRows = 0 } = request;
  const moved = wrongStarts(splits, reports);
  const stopped = reports.findIndex((report) => gaveUp(report, maxBadRows));
  if (moved.length && (stopped < 0 || moved[0].index <= stopped)) return { redo: moved, badRows: [], rows: 0 };

  const layout = reports[stopped]?.layout;
  if (layout && splits[stopped].repeatable) {
    const redo = splits.flatMap((split, index) =>
      fileOf(split) === fileOf(splits[stopped]) ? { index, split: { ...split, layout } } : [],
    );
    return { redo, badRows: [], rows: 0 };
  }

  // After a split that gave up, the starts of the rest are unproven.
  const trusted = stopped < 0 ? reports : reports.slice(0, stopped + 1);
  const bases = linesBefore(splits, reports);
  let redo: Redo = [];
  try {
    redo = wrongGuesses(splits, trusted, bases, request);
  } catch (error) {
    // What would have settled a spelling may lie after the fault.
    if (stopped < 0) throw error;
  }
  if (redo.length) return { redo, badRows: [], rows: 0 };

  const badRows: BadRow[] = [];
  for (const [index, report] of trusted.entries()) {
    for (const row of report.badRows.toSorted((a, b) => a.line - b.line)) {
      badRows.push({ ...row, line: bases[index] + row.line });
      if (badRows.length > maxBadRows) throw tooManyBadRows(splits[index], badRows[maxBadRows], maxBadRows);
    }
    const { failure } = report;
    if (failure) {
      throw new TriecubeError(
        failure.code,
        `${placeOf(splits[index], bases[index] + failure.line)}: ${failure.reason}`,
      );
    }
  }
  requireSeen(splits, reports, request);
  return { redo, badRows, rows: reports.reduce((total, report) => total + report.rows, 0) };
}
