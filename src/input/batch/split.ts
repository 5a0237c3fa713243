// What a coordinator and the readers of splits send each other. All of it but callbacks and batches is plain JSON.
import type { ErrorCode } from "../../errors.ts";
import type { Utf8Column } from "../../kernel/utf8-column.ts";
import type { CodedColumn } from "../../values/coded-column.ts";
import type { ColumnType } from "../../values/types.ts";
import type { TextCoding } from "../source/byte-reader.ts";
import type { InputOptions } from "../source/inputs.ts";
import type { KeyCount } from "./key-census.ts";

export interface ColumnLayout {
  columns: string[];
  /** Columns of a type that triecube does not read. */
  unreadable?: string[];
  /** Columns that may hold JSON, whose fields are columns too. Those that are not among `columns` hold nothing else. */
  json?: string[];
}

export interface TextLayout extends ColumnLayout, TextCoding {
  /** Where the rows start in the decoded text, and how many lines lie before that. */
  start: number;
  lines: number;
  /** Whether a line feed usually starts a row, so that a reader can begin anywhere. */
  isDivisible: boolean;
}

export interface CsvLayout extends TextLayout {
  format: "csv";
  delimiter: string;
  padded: boolean;
  /** `lenient` is `double`, but takes a quote that does not enclose a field as text. */
  quoting: NonNullable<InputOptions["quoting"]> | "lenient";
  /** Whether it is a W3C log, where a line of `#` is no row and `-` is NULL. */
  isLog?: boolean;
  /** A log's field that holds the date. With the time that follows it, it gives one more column. */
  dateField?: number;
  /** The fields of a row, which may end with empty ones that are no columns. */
  width: number;
  /** The header's line, which is no row wherever it comes again. Empty for one column, whose name may be a value too. */
  header: string;
}

/** The keys that lead to a list of rows. `null` stands for each element of an array on the way. */
export type ListPath = (string | null)[];

export interface JsonLayout extends TextLayout {
  format: "json";
  /** Present if the rows are in a list. */
  list?: ListPath;
}

/** What the start of an input says about all of it. */
export type Layout = CsvLayout | JsonLayout | (ColumnLayout & { format: "parquet" | "arrow" | "rows"; rows?: number });

/** A choice of how to read a column whose values could be spelled in more than one way. */
export interface Style {
  column: string;
  setting: "dateOrder" | "decimalMark";
  choice: string;
  /** Whether nothing showed it, so that values were read in the usual way. */
  assumed?: boolean;
}

/** A style that a batch needed but could not prove. */
export interface Guess extends Style {
  options: string[];
  /** What holds when nothing in the file says otherwise. */
  usual?: string;
  /** What the cube's earlier loads showed. */
  remembered?: string;
  line: number;
  value: string;
}

/** A part of an input that is read on its own. */
export interface Split {
  /** Its input's index in the source. */
  input: number;
  /** Its file's index, if the input is an archive. */
  entry?: number;
  name: string;
  /** Present if another thread or machine can reopen the input. */
  location?: string;
  /** The version of its file, which is the only one that may be read. */
  version?: string;
  /** Whether it can be read more than once. */
  repeatable: boolean;
  /** The stored size of this part and of its whole input, or 0 if that is not known. */
  bytes: number;
  size: number;
  layout: Layout;
  options: InputOptions;
  /** Of text, the rows that start in these bytes; of Parquet, these row groups. Absent for a whole input. */
  range?: { start: number; end: number; startsRow: boolean };
  /** What other splits have settled. */
  styles?: Style[];
  /** For columns that a request gives no role. */
  roles?: [column: string, role: ColumnRequest["role"]][];
  /** Columns to read beside the requested ones, since they tell a row of totals from data. */
  witnesses?: string[];
}

/** A column to read, and what its type should be. */
export interface ColumnRequest {
  /** Matches without regard to case or stray spaces. */
  name: string;
  /** A type to enforce: a value that does not fit makes a bad row. */
  type?: ColumnType;
  /** Without `type`, the batch's type is the narrowest one that holds its values and this type's. */
  atLeast?: ColumnType;
  /**
   * Without `type`, a value that is no time, or no number, makes a bad row, where it would make the column text. Ids
   * are given their one spelling before they are typed.
   */
  role?: "time" | "measure" | "id";
  /** Whether the name is beyond doubt, so that JSON or rows that never use it mean NULL. */
  known?: boolean;
  /** Whether a text or a timestamp may be listed twice, which spares a column of unique ones their look-ups. */
  mayRelist?: boolean;
}

export interface ReadRequest {
  columns: ColumnRequest[];
  /** About the most that a batch and the work on it take. */
  memoryBytes: number;
  maxBadRows?: number;
  /** The zone into which offsets and epochs are converted. UTC by default. */
  zone?: string;
  /** The styles of earlier loads, for values that this input leaves ambiguous. */
  remembered?: Style[];
  signal?: AbortSignal;
  /** Gets the rows and stored bytes read since its last call. */
  onProgress?: (rows: number, bytes: number) => void;
}

/** A column's values as its input spells them. */
export type RawColumn = CodedColumn<Utf8Column>;

export interface TypedColumn extends CodedColumn {
  type: ColumnType;
  /** The same rows as text. */
  raw: RawColumn;
}

/** Good rows, in the requested columns. Codes are as narrow as they can be, and no value is listed twice unless the request allows it. */
export interface InputBatch {
  rows: number;
  columns: TypedColumn[];
}

/** A row that was left out, and why. */
export interface BadRow {
  file: string;
  /** From 1. In input that is not text, the row's number. */
  line: number;
  column?: string;
  value?: string;
  reason: string;
  /** The row's text, or the columns that were read as a JSON object. */
  row: string;
}

/** What reading a split found. Its lines count from the split's start. */
export interface SplitReport {
  rows: number;
  /** The lines of text, or other rows, that it passed. */
  lines: number;
  /** Of text, the offsets at which it really began and, unless it gave up, ended. */
  start?: number;
  end?: number;
  badRows: BadRow[];
  /** A fault after which no row can be trusted. */
  failure?: { code: ErrorCode; line: number; reason: string };
  /** The layout that the failure shows its input to have. */
  layout?: Layout;
  /** Requested columns that JSON or rows never mentioned. */
  unseen: string[];
  /** The keys that JSON or rows did mention. */
  keys?: KeyCount[];
  evidence: Style[];
  guesses: Guess[];
  /** Whether its values showed a row to be totals. */
  hasTotals?: boolean;
  /** For each column with the role `id`, how many rows have none. */
  missingIds?: Record<string, number>;
}

/** The batches of a split. At too many bad rows it ends early: `settleSplits` says whether they are real. */
export interface SplitReader extends AsyncIterable<InputBatch> {
  /** Complete when the batches have ended. */
  readonly report: SplitReport;
}
