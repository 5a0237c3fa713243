// Tells a last row of totals by its values, in any format. assembly/input/totals.ts knows those of CSV by their label.
import { columnLength, decodeStrings, encodeStrings } from "../../kernel/utf8-column.ts";
import type { InputKernel, RawBatch } from "../batch/batch-builder.ts";
import type { Reading } from "../batch/reading.ts";
import type { RawColumn } from "../batch/split.ts";
import { convert, spellingAt } from "../typing/convert.ts";

const WHY_TOTALS =
  "The row looks like a row of totals, which would count twice. Remove it or, if it is data, change its label or fill its empty fields.";

const LABEL =
  /^[(\s]*(?:(?:grand |sub-?)?totals?|totale|totaal|totalt|sum|summe|gesamt(?:summe)?|all|overall|razem|итого|всего|合计|总计|合計|합계)(?:$|[\s:)])/i;
const BLANK = /^[\s–—-]*$/;
const NUMBER = /^[(\s-]*\d[\d.,'\s]*(?:e[+-]?\d+)?\)?$/i;

/** By chance, 3 may follow 1 and 2 in a row that lacks a value. The more numbers add up, the less else is needed. */
const ADDENDS = { least: 2, some: 5, many: 20, endOfFile: 1000 };

/** What the last row holds in a column. A gap is empty, or is a word among dates, where no other row is so. */
type Cell = "blank" | "gap" | "label" | "number" | "word" | "data";

function lastCell({ codes, values }: RawColumn): Cell {
  const code = codes[codes.length - 1];
  const text = code ? spellingAt(values, code - 1) : "";
  if (NUMBER.test(text)) return "number";
  const isAlone = codes.indexOf(code) === codes.length - 1;
  if (BLANK.test(text)) return isAlone ? "gap" : "blank";
  if (!isAlone || /^\d/.test(text)) return "data";
  if (LABEL.test(text)) return "label";
  return codes[0] && /^\d+[-/.]\d+[-/.]\d/.test(spellingAt(values, codes[0] - 1)) ? "gap" : "word";
}

/** How many numbers other than 0 add up to the last, or 0 if they do not. */
function addendsOfLast(kernel: InputKernel, column: RawColumn, mark: string): number {
  const conversion = { type: { kind: "double" }, choice: mark, style: mark.charCodeAt(0), zone: "UTC" } as const;
  const { codes, values } = convert(kernel, column, conversion);
  const numberAt = (row: number): number => (codes[row] ? (values as Float64Array)[codes[row] - 1] : 0);
  let [sum, addends] = [0, 0];
  for (let row = 0; row < codes.length - 1; row++) {
    sum += numberAt(row);
    addends += Number(numberAt(row) !== 0);
  }
  const last = numberAt(codes.length - 1);
  // The end of a long file holds only some of the addends.
  const isSum =
    Math.abs(last - sum) <= 1e-9 * Math.abs(last) || (addends >= ADDENDS.endOfFile && sum > 0 && last > sum);
  return isSum && last !== 0 ? addends : 0;
}

function judgeLastRow(kernel: InputKernel, { columns }: RawBatch): "totals" | "doubtful" | "data" {
  const cells = columns.map(lastCell);
  const count = (kind: Cell): number => cells.filter((cell) => cell === kind).length;
  const [gaps, isLabelled] = [count("gap"), count("label") > 0];
  if (!isLabelled && (gaps === 0 || count("data") > 0 || count("word") > 1)) return "data";
  const sums = columns
    .filter((_, index) => cells[index] === "number")
    .map((column) => addendsOfLast(kernel, column, ".") || addendsOfLast(kernel, column, ","));
  const addends = Math.max(0, ...sums);
  if (addends < ADDENDS.least) return "data";
  // A plan may be called "all" and a brand "Total", but then the row has a date or a kind like any other.
  if (isLabelled && count("data") === 0 && sums.every(Boolean)) return "totals";
  if (addends >= ADDENDS.many || (isLabelled && gaps > 0)) return "doubtful";
  return !isLabelled && sums.every(Boolean) && (gaps > 1 || addends >= ADDENDS.some) ? "doubtful" : "data";
}

/** Its value goes with the row, lest a label make a column of dates text. */
function withoutLastRow<Column extends RawColumn>(column: Column): Column {
  const code = column.codes[column.codes.length - 1];
  const codes = column.codes.slice(0, -1);
  if (!code || codes.includes(code)) return { ...column, codes };
  const values = encodeStrings(decodeStrings(column.values).toSpliced(code - 1, 1));
  const isLast = code === columnLength(column.values);
  return { ...column, values, codes: isLast ? codes : codes.map((other) => other - Number(other > code)) };
}

/** The batch without a last row of totals. One that has no label, or may be data, is a bad row. */
export function withoutTotals(reading: Reading, batch: RawBatch): RawBatch {
  const verdict = batch.rows > ADDENDS.least ? judgeLastRow(reading.builder.kernel, batch) : "data";
  if (verdict === "data") return batch;
  const last = batch.rows - 1;
  reading.report.hasTotals = true;
  if (verdict === "doubtful") {
    const spell = ({ codes, values }: RawColumn) => (codes[last] ? spellingAt(values, codes[last] - 1) : null);
    const fields = batch.columns.map((column, index) => [reading.names[index], spell(column)]);
    reading.reject({ line: batch.lineOf(last), reason: WHY_TOTALS, row: JSON.stringify(Object.fromEntries(fields)) });
  }
  return { ...batch, rows: last, columns: batch.columns.map(withoutLastRow) };
}
