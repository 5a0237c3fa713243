// Looks at some rows of CSV without reading them into a batch.
import type { InputKernel } from "../../batch/batch-builder.ts";
import type { CsvLayout } from "../../batch/split.ts";
import { readCursor, TextWindow, textAt } from "../text-scanner.ts";

/** In the order of assembly/input/csv-quotes.ts. */
const QUOTINGS: CsvLayout["quoting"][] = ["double", "lenient", "backslash", "none", "escaped"];

/** How rows are cut into fields. */
export type CsvSyntax = Pick<CsvLayout, "delimiter" | "padded" | "quoting" | "width" | "isLog">;

/** A row, whatever its width. */
export interface PeekedRow {
  /** Trimmed. */
  cells: string[];
  /** Whether a field goes on after its closing quote. */
  hasStray: boolean;
  /** The offset after it, and the line breaks up to there. */
  end: number;
  lines: number;
}

/** The address of a new scanner. */
export function createCsv(kernel: InputKernel, { delimiter, padded, quoting, width, isLog }: CsvSyntax): number {
  return kernel.exports.createCsv(delimiter.charCodeAt(0), padded, QUOTINGS.indexOf(quoting), width, !!isLog) >>> 0;
}

/** The first `count` whole rows of some text that are not empty. */
export function peekRows(
  kernel: InputKernel,
  text: Uint8Array,
  syntax: CsvSyntax,
  count: number,
  isLast: boolean,
): PeekedRow[] {
  const window = new TextWindow(kernel, text.length);
  const rows = kernel.scoped((scope) => {
    const csv = scope.own(createCsv(kernel, syntax));
    const spans = scope.allocate((text.length + 1) * 8);
    window.load(text, isLast);
    kernel.exports.beginCsv(csv, window.data, window.length, window.length, window.room, isLast);
    const found: PeekedRow[] = [];
    for (let width = kernel.exports.peekCsv(csv, spans); width && found.length < count; ) {
      const pairs = kernel.u32(spans, width * 2);
      const cells = Array.from({ length: width }, (_, i) =>
        pairs[2 * i] ? textAt(kernel, pairs[2 * i], pairs[2 * i] + pairs[2 * i + 1]).trim() : "",
      );
      const { at, lines, detail } = readCursor(kernel, csv);
      const end = Math.min(at - window.data, text.length);
      if (cells.some(Boolean)) found.push({ cells, hasStray: detail !== 0, end, lines });
      width = kernel.exports.peekCsv(csv, spans);
    }
    return found;
  });
  window.release();
  return rows;
}

export const fits = ({ cells, hasStray }: PeekedRow, width: number): boolean => cells.length === width && !hasStray;
