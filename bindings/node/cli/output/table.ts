import { escapeControls } from "../../../../src/output/escape.ts";
import { cellText } from "../../../../src/output/json.ts";
import type { QueryResult } from "../../../../src/sql/index.ts";
import type { ResultValue } from "../../../../src/values/present.ts";

/** A column is not padded to fit a longer value than this, lest one long value swell every line. */
const WIDEST_COLUMN = 120;
const NUMERIC = /^(integer|uint32|double|decimal\(\d+,(\d+)\))$/;
const NOT_ASCII = /[^ -~]/;

/** Shows a column's values, a decimal with all its places so that the points line up. */
function presenter(type: string): (value: ResultValue) => string {
  const scale = Number(NUMERIC.exec(type)?.[2] ?? 0);
  return (value) => {
    if (value === null) return "NULL";
    const text = cellText(value);
    if (scale === 0 || text.includes("e")) return escapeControls(text);
    const [whole, fraction = ""] = text.split(".");
    return `${whole}.${fraction.padEnd(scale, "0")}`;
  };
}

/** Lays rows out in columns. Later batches of rows keep the widths of earlier ones, unless they need more. */
export class TableWriter {
  readonly #columns: QueryResult["columns"];
  readonly #widths: number[];
  #needsHeader = true;

  constructor(columns: QueryResult["columns"]) {
    this.#columns = columns;
    this.#widths = columns.map(() => 0);
  }

  async lines(rows: QueryResult["rows"]): Promise<string[]> {
    const columns = this.#columns;
    const presenters = columns.map(({ type }) => presenter(type));
    const cells = rows.map((row) => columns.map(({ name }, i) => presenters[i](row[name])));
    if (this.#needsHeader) cells.unshift(columns.map(({ name }) => escapeControls(name)));

    // Measuring wide characters takes tables that are slow to load.
    const isPlain = cells.every((line) => !line.some((cell) => NOT_ASCII.test(cell)));
    const measure = isPlain ? (text: string) => text.length : (await import("string-width")).default;
    const measured = cells.map((line) => line.map((cell) => measure(cell)));
    const widths = this.#widths;
    for (const line of measured) {
      for (const [i, width] of line.entries()) widths[i] = Math.max(widths[i], Math.min(width, WIDEST_COLUMN));
    }

    const toRight = columns.map(({ type }) => NUMERIC.test(type));
    const pad = (cell: string, width: number, i: number): string => {
      const space = " ".repeat(Math.max(0, widths[i] - width));
      return toRight[i] ? space + cell : i === columns.length - 1 ? cell : cell + space;
    };
    const lines = cells.map((line, row) => line.map((cell, i) => pad(cell, measured[row][i], i)).join("  "));
    if (this.#needsHeader) lines.splice(1, 0, widths.map((width) => "-".repeat(width)).join("  "));
    this.#needsHeader = false;
    return lines;
  }
}
