import type { ResultValue } from "../values/present.ts";
import { escapeControls } from "./escape.ts";
import { cellText } from "./json.ts";

/** What a spreadsheet would take for the start of a formula, in full width too. A plain negative number is none. */
const FORMULA = /^(?!-\d+(\.\d+)?$)(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
/** Besides separators: the empty string and Hive's `\N`, which unquoted are NULL, and spaces that a reader might trim. */
const NEEDS_QUOTES = /[",;|\t\r\n]|^\s|\s$|^$|^\\N$/;

/** Writes the fields of CSV lines. Unless it is `raw`, it keeps spreadsheets and terminals from running any of them. */
export class CsvWriter {
  /** How many values it had to alter for that. */
  altered = 0;
  readonly #raw: boolean;

  constructor(raw: boolean) {
    this.#raw = raw;
  }

  /** `isText` tells users' text from numbers and dates, which may be strings too. */
  field(value: ResultValue, isText: boolean): string {
    if (value === null) return "";
    let text = cellText(value);
    if (isText && !this.#raw) {
      const lines = text.split("\r\n").map((line) => escapeControls(line, "\n\t"));
      const harmless = (FORMULA.test(text) ? "'" : "") + lines.join("\r\n");
      if (harmless !== text) this.altered++;
      text = harmless;
    }
    return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
}
