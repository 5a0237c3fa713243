// Tells rows of totals by their values, in any format. assembly/input/totals.ts knows those of CSV by their label.
import { decodeStrings, encodeStrings } from "../../kernel/utf8-column.ts";
import type { InputKernel, RawBatch } from "../batch/batch-builder.ts";
import type { Reading } from "../batch/reading.ts";
import type { RawColumn } from "../batch/split.ts";
import { isFooter } from "../formats/csv/footer.ts";
import { convert, spellingAt } from "../typing/convert.ts";
import { withoutRows } from "./resolve-columns.ts";

const WHY_TOTALS =
  "The row looks like a row of totals, which would count twice. Remove it or, if it is data, change its label or fill its empty fields.";

const LABEL =
  /^[(\s]*(?:(?:grand |sub-?)?totals?|totale|totaal|totalt|sum|summe|gesamt(?:summe|ergebnis)?|ergebnis|somme|suma|soma|toplam|all|overall|razem|итого|всего|合计|总计|合計|합계)(?:$|[\s:)])/i;
const SUBTOTAL = /(?:^|\s)(?:(?:sub-?)?total|ergebnis|汇总)$/i;
/** What a report may put under its totals. */
const STATISTIC =
  /^\s*(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|std(?:dev)?|mittelwert|平均值?)\s*:?$/i;
const BLANK = /^[\s–—-]*$/;
const NUMBER = /^[(\s-]*\d[\d.,'\s]*(?:e[+-]?\d+)?\)?$/i;

/** By chance, 3 may follow 1 and 2 in a row that lacks a value. The more numbers add up, the less else is needed. */
const ADDENDS = { least: 2, some: 5, many: 20, partOfFile: 1000 };

/** What a row holds in a column. A gap is empty, or is a word among dates, where no other row is so. */
type Cell = "blank" | "gap" | "label" | "number" | "word" | "data";

const textAt = ({ codes, values }: RawColumn, row: number): string =>
  codes[row] ? spellingAt(values, codes[row] - 1) : "";

const hasDateElsewhere = (column: RawColumn, row: number): boolean =>
  /^\d+[-/.]\d+[-/.]\d/.test(textAt(column, row === 1 ? 0 : 1));

function cellAt(column: RawColumn, row: number): Cell {
  const { codes } = column;
  const text = textAt(column, row);
  if (NUMBER.test(text)) return "number";
  if (/^\d/.test(text)) return "data";
  const isAlone = codes.indexOf(codes[row]) === codes.lastIndexOf(codes[row]);
  if (BLANK.test(text)) return isAlone ? "gap" : "blank";
  if (!isAlone) return "data";
  if (LABEL.test(text)) return "label";
  return hasDateElsewhere(column, row) ? "gap" : "word";
}

/** How many of the other rows' numbers, 0 aside, add up to a row's. Gives 0 if they do not. */
function addendsOf(kernel: InputKernel, column: RawColumn, row: number, mark: string, isPart: boolean): number {
  const conversion = { type: { kind: "double" }, choice: mark, style: mark.charCodeAt(0), zone: "UTC" } as const;
  const { codes, values } = convert(kernel, column, conversion);
  const numberAt = (at: number): number => (codes[at] ? (values as Float64Array)[codes[at] - 1] : 0);
  let [sum, addends] = [0, 0];
  for (let other = 0; other < codes.length; other++) {
    const addend = other === row ? 0 : numberAt(other);
    sum += addend;
    addends += Number(addend !== 0);
  }
  const own = numberAt(row);
  // A part of a long file holds only some of the addends.
  const isSum =
    Math.abs(own - sum) <= 1e-9 * Math.abs(own) || (isPart && addends >= ADDENDS.partOfFile && sum > 0 && own > sum);
  return isSum && own !== 0 ? addends : 0;
}

/** Whether rows of the file lie before the batch. */
function followsRows({ split: { range, layout }, report }: Reading): boolean {
  return report.rows > 0 || (range !== undefined && range.start > ("start" in layout ? layout.start : 0));
}

function judgeRow(reading: Reading, { rows, columns }: RawBatch, row: number): "totals" | "doubtful" | "data" {
  const { layout } = reading.split;
  // Under more columns, the scanner has found it too short.
  const isOneField = layout.format === "csv" && layout.width === 1;
  if (isOneField && columns.some((column) => isFooter(textAt(column, row)))) return "totals";
  const cells = columns.map((column) => cellAt(column, row));
  const count = (kind: Cell): number => cells.filter((cell) => cell === kind).length;
  const [gaps, isLabelled] = [count("gap"), count("label") > 0];
  if (!isLabelled && (gaps === 0 || count("data") > 0 || count("word") > 1)) return "data";
  const [{ kernel }, isPart] = [reading.builder, row > 0 ? followsRows(reading) : isLabelled];
  const sums = columns
    .filter((_, index) => cells[index] === "number")
    .map((column) => addendsOf(kernel, column, row, ".", isPart) || addendsOf(kernel, column, row, ",", isPart));
  const addends = Math.max(0, ...sums);
  // The totals of a file's only row repeat its numbers, and have neither its date nor its words.
  const lacksDate = columns.some((column, index) => cells[index] !== "data" && hasDateElsewhere(column, row));
  const isOfOneRow = rows === 2 && lacksDate && count("word") === 0 && !followsRows(reading);
  if (addends < (isOfOneRow ? 1 : ADDENDS.least)) return "data";
  // A plan may be called "all" and a brand "Total", but then the row has a date or a kind like any other.
  if (isLabelled && count("data") === 0 && sums.every(Boolean)) return "totals";
  if (addends >= ADDENDS.many || (isLabelled && (gaps > 0 || count("data") === 0))) return "doubtful";
  return !isLabelled && sums.every(Boolean) && (gaps > 1 || addends >= ADDENDS.some) ? "doubtful" : "data";
}

/** The rows that are labelled as the last one is, like "Spain Total", if they alone leave some column empty. */
function findSubtotals({ rows, columns }: RawBatch): number[] {
  const labels = columns.find((column) => SUBTOTAL.test(textAt(column, rows - 1)));
  if (!labels) return [];
  const rowsWith = ({ codes, values }: RawColumn, pattern: RegExp): number[] => {
    const matches = ["", ...decodeStrings(values)].map((text) => pattern.test(text));
    return [...codes.keys()].filter((row) => matches[codes[row]]);
  };
  const labelled = rowsWith(labels, SUBTOTAL);
  const hasOnlyNumbers = (column: RawColumn): boolean =>
    column === labels || labelled.every((row) => BLANK.test(textAt(column, row)) || NUMBER.test(textAt(column, row)));
  const isSetApart =
    columns.every(hasOnlyNumbers) && columns.some((one) => `${rowsWith(one, BLANK)}` === `${labelled}`);
  return labelled.length > 1 && isSetApart ? labelled : [];
}

/** The last rows, if they are statistics such as `Average` under a row of totals, and that row. */
function findSummary(reading: Reading, batch: RawBatch): number[] {
  const isStatistic = (row: number): boolean =>
    batch.columns.some((column) => STATISTIC.test(textAt(column, row)) && cellAt(column, row) === "word");
  const summary: number[] = [];
  let row = batch.rows - 1;
  while (row > ADDENDS.least && isStatistic(row)) summary.push(row--);
  if (summary.length === 0) return [];
  return judgeRow(reading, withoutRows(batch, new Set(summary)), row) === "data" ? [] : [row, ...summary];
}

/** Drops the values that no row has any longer, lest a label make a column of dates text. */
function withUsedValues<Column extends RawColumn>(column: Column): Column {
  const used = new Map([[0, 0]]);
  for (const code of column.codes) if (!used.has(code)) used.set(code, used.size);
  const texts = decodeStrings(column.values);
  const values = encodeStrings([...used.keys()].slice(1).map((code) => texts[code - 1]));
  return { ...column, values, codes: column.codes.map((code) => used.get(code) as number) };
}

/** The batch without its rows of totals. One that has no label, or may be data, is a bad row. */
export function withoutTotals(reading: Reading, batch: RawBatch): RawBatch {
  if (batch.rows === 0) return batch;
  const verdicts = new Map([0, batch.rows - 1].map((row) => [row, judgeRow(reading, batch, row)]));
  for (const row of [...findSubtotals(batch), ...findSummary(reading, batch)]) verdicts.set(row, "doubtful");
  const dropped = new Set([...verdicts.keys()].filter((row) => verdicts.get(row) !== "data"));
  if (dropped.size === 0) return batch;
  reading.report.hasTotals = true;
  for (const row of dropped) {
    if (verdicts.get(row) === "totals") continue;
    const fields = batch.columns.map((column, index) => [reading.names[index], textAt(column, row) || null]);
    reading.reject({ line: batch.lineOf(row), reason: WHY_TOTALS, row: JSON.stringify(Object.fromEntries(fields)) });
  }
  const rest = withoutRows(batch, dropped);
  return { ...rest, columns: rest.columns.map(withUsedValues) };
}
