// Turns a sheet of an Excel workbook into CSV, so that titles, headers and types are found as they are in text.
import { BlobReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
import readWorkbook from "read-excel-file/universal";
import { TriecubeError } from "../../errors.ts";
import type { InputFile } from "../source/inputs.ts";
import { blobFile } from "../source/list-inputs.ts";
import type { ZipEntry } from "../source/zip.ts";
import { decoding } from "./columnar/arrays.ts";

/** A workbook is held in memory whole, as text, and this is near the longest text that JavaScript has. */
const MAX_EXPANDED_BYTES = 500 << 20;
/** Every cell up to a sheet's last row and column takes memory, even an empty one. */
const MAX_CELLS = 30_000_000;
const FILLED_CELL = /<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Z]+)(\d+)["'][^<>]*(?<!\/)>/g;
const ERROR_TYPE = /(<(?:\w+:)?c\s(?:[^<>]*\s)?t=["'])e(?=["'])/g;
const MILLIS_PER_DAY = 86_400_000;

interface Sheet {
  sheet: string;
  data: unknown[][];
}

const isFilled = (cell: unknown): boolean => cell !== null && cell !== "";
const isTable = ({ data }: Sheet): boolean => data.filter((row) => row.filter(isFilled).length > 1).length > 1;

/** The cells from A1 to the last row and column that hold something, if the entry is a sheet, and whether one is an error. */
async function surveySheet(entry: ZipEntry): Promise<{ cells: number; hasErrors: boolean }> {
  const decoder = new TextDecoder();
  let [rows, columns, rest, hasErrors] = [0, 0, "", false];
  for await (const chunk of entry.chunks()) {
    const text = rest + decoder.decode(chunk, { stream: true });
    for (const [, letters, row] of text.matchAll(FILLED_CELL)) {
      let column = 0;
      for (let at = 0; at < letters.length; at++) column = column * 26 + letters.charCodeAt(at) - 64;
      rows = Math.max(rows, Number(row));
      columns = Math.max(columns, column);
    }
    hasErrors ||= text.search(ERROR_TYPE) >= 0;
    // A tag may lie across two chunks.
    rest = text.slice(-200);
  }
  return { cells: rows * columns, hasErrors };
}

/** The workbook's reader takes `#REF!` for an empty cell. As a formula's text, it is judged as it is in CSV. */
async function withErrorsAsText(entries: ZipEntry[], faulty: Set<ZipEntry>): Promise<Uint8Array> {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { level: 0, useWebWorkers: false });
  for (const entry of entries) {
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    for await (const chunk of entry.chunks()) chunks.push(new Uint8Array(chunk));
    const stored = new Blob(chunks);
    const contents = faulty.has(entry) ? new Blob([(await stored.text()).replace(ERROR_TYPE, "$1str")]) : stored;
    await writer.add(entry.path, new BlobReader(contents));
  }
  return writer.close();
}

function chooseSheet(name: string, sheets: Sheet[], wanted: string | undefined): Sheet | undefined {
  const listed = (some: Sheet[]): string => some.map(({ sheet }) => JSON.stringify(sheet)).join(", ");
  if (wanted !== undefined) {
    const found = sheets.find(({ sheet }) => sheet.toLowerCase() === wanted.toLowerCase());
    if (found) return found;
    throw new TriecubeError("INVALID_ARGUMENT", `${name} has no sheet "${wanted}". Its sheets are ${listed(sheets)}.`);
  }
  const filled = sheets.filter(({ data }) => data.some((row) => row.some(isFilled)));
  const tables = filled.some(isTable) ? filled.filter(isTable) : filled;
  if (tables.length <= 1) return tables[0];
  throw new TriecubeError(
    "INVALID_INPUT",
    `${name} has rows in the sheets ${listed(tables)}. Choose one with --sheet (sheet in the API).`,
  );
}

/** A time is a fraction of a day, which is rounded. Its clock has no zone, though the library gives it as UTC. */
function spellDate(date: Date, hasClock: boolean): string {
  const iso = date.toISOString();
  const millis = date.getUTCMilliseconds();
  if (millis === 999 || millis === 1) return spellDate(new Date(Math.round(date.getTime() / 1000) * 1000), hasClock);
  // A time of day alone lies on the day that Excel counts from.
  if (date.getUTCFullYear() < 1900) return iso.slice(11, 19);
  return hasClock ? iso.replace("T", " ").replace(/(?:\.000)?Z$/, "") : iso.slice(0, 10);
}

/** Excel keeps 15 digits of a number. A whole one that had more keeps an exponent, which shows that it is not exact. */
function spellNumber(stored: string): string {
  if (/^-?\d{1,15}$/.test(stored)) return stored;
  const number = Number(Number(stored).toPrecision(15));
  return Math.abs(number) < 1e15 ? String(number) : number.toExponential().toUpperCase();
}

function toCsv(rows: unknown[][]): string[] {
  const withClock = new Set<number>();
  for (const row of rows) {
    for (const [column, cell] of row.entries()) {
      if (cell instanceof Date && cell.getTime() % MILLIS_PER_DAY !== 0) withClock.add(column);
    }
  }
  const spell = (cell: unknown, column: number): string => {
    if (cell instanceof Date) return spellDate(cell, withClock.has(column));
    return isFilled(cell) ? `"${String(cell).replaceAll('"', '""')}"` : "";
  };
  return rows.map((row) => `${row.map(spell).join()}\n`);
}

/** The chosen sheet, or else the only one with a table, as a file of CSV. */
export async function sheetAsCsv(file: InputFile, entries: ZipEntry[], wanted: string | undefined): Promise<InputFile> {
  if (entries.reduce((total, { size }) => total + size, 0) > MAX_EXPANDED_BYTES) {
    throw new TriecubeError(
      "LIMIT",
      `${file.name} expands to more than the limit of 500 MiB for a workbook. Save it as CSV.`,
    );
  }
  let cells = 0;
  const faulty = new Set<ZipEntry>();
  // This also checks each entry's size and checksum, which the workbook's reader does not.
  for (const entry of entries) {
    const sheet = await surveySheet(entry);
    cells += sheet.cells;
    if (sheet.hasErrors) faulty.add(entry);
  }
  if (cells > MAX_CELLS) {
    const finding = `The sheets of ${file.name} span more than the limit of 30 million cells.`;
    throw new TriecubeError("LIMIT", `${finding} Clear any stray cell far from the table, or save it as CSV.`);
  }
  const { buffer } = new Uint8Array(
    await (faulty.size > 0 ? withErrorsAsText(entries, faulty) : file.read({ offset: 0, length: file.size })),
  );
  const lines = await decoding(file.name, "an Excel workbook", async () => {
    const sheets = await readWorkbook(buffer, { trim: false, parseNumber: spellNumber });
    return toCsv(chooseSheet(file.name, sheets, wanted)?.data ?? []);
  });
  return blobFile(new Blob([lines.join("")]), file.name);
}
