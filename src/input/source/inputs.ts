import type { ByteRange } from "../../store/store.ts";
import type { ArrowTable, ParquetDecoder } from "./arrow-shapes.ts";

export type Chunks = AsyncIterable<Uint8Array>;

/** Bytes in order, read into the caller's memory. */
export interface ByteReader {
  /** Fills `target`, unless the bytes end first, and gives their count. */
  read(target: Uint8Array): Promise<number>;
  close(): Promise<void>;
}

/** How to read input where it cannot be told from the input itself. */
export interface InputOptions {
  /** Of text without a byte-order mark, as the web names it: `gbk`, `windows-1252`. UTF-8 by default. */
  encoding?: string;
  /** The character between the fields of CSV. */
  delimiter?: string;
  /** Whether CSV doubles a quote inside quotes, puts a backslash before it, has no quoting, or has only backslashes. */
  quoting?: "double" | "backslash" | "none" | "escaped";
  /** The names of the columns of CSV that has no header. */
  columns?: string[];
  /** Columns that are NULL in input that lacks them, as files from before they existed do. */
  missingAsNull?: string[];
  /** The sheet of a workbook that has several. */
  sheet?: string;
  /** Whether 03/04/26 starts with the day, the month or the year. */
  dateOrder?: "dmy" | "mdy" | "ymd";
  /** Whether one and a half is `1.5` or `1,5`. */
  decimalMark?: "." | ",";
  /** The same two, but only for values that the input itself does not settle. */
  ifAmbiguous?: Pick<InputOptions, "dateOrder" | "decimalMark">;
}

interface NamedInput {
  /** A path or another name, for messages. Its `key=value` folders are read as columns. */
  name: string;
  /** The folder that was named, if this is one of the files in it. The table is called after it. */
  folder?: string;
  options?: InputOptions;
  /** For plain text that may start anywhere in a stream, so that its first row must not decide its format. */
  format?: "jsonl" | "csv";
  /** What the runtime offers a build, such as workers. */
  host?: unknown;
  /** A faster way to unzip than the web's. */
  gunzip?(chunks: Chunks): Chunks;
}

/** Bytes that can be read in any order, any number of times. */
export interface InputFile extends NamedInput {
  size: number;
  /** A path or URL from which another thread or machine can reopen it. */
  location?: string;
  /** With the size, it tells this content from any other that the file has had or will have: an ETag, for one. */
  version?: string;
  /** The range is cut at the file's end. */
  read(range: ByteRange): Promise<Uint8Array>;
  /** Reads on from an offset without a copy. */
  readFrom?(offset: number): ByteReader;
  /** A faster way to decode it, if it is Parquet. */
  decodeParquet?(): ParquetDecoder | undefined;
}

/** What it takes to reopen a file elsewhere. */
export type FileAddress = Pick<InputFile, "location" | "size" | "version">;

/** Bytes that can be read once. */
export interface InputStream extends NamedInput {
  chunks: Chunks;
}

/** Objects, one for each row, in lists of any length. */
export interface InputRows extends NamedInput {
  rows: AsyncIterable<unknown[]>;
}

/** An Arrow table in memory. */
export interface InputArrow extends NamedInput {
  table: ArrowTable;
}

/** One file, stream, list of rows or table. */
export type OpenedInput = InputFile | InputStream | InputRows | InputArrow;

/** Files that are looked up when they are needed, as `fileSource` gives them. */
export interface FileSource {
  listInputs(): Promise<OpenedInput[]>;
}

/** Rows, bytes in any format that triecube reads, or an Arrow table. */
export type Input =
  | FileSource
  | OpenedInput
  | ArrowTable
  | Blob
  | ArrayBuffer
  | Uint8Array
  | ReadableStream<Uint8Array | object>
  | Iterable<Uint8Array | object>
  | AsyncIterable<Uint8Array | object>;

/** One input or several. */
export type Source = Input | Input[];

export type Fields = Record<string | symbol, unknown>;
export const hasMethod = (value: unknown, name: string | symbol): boolean =>
  typeof (value as Fields)?.[name] === "function";

export const isFile = (input: OpenedInput): input is InputFile => hasMethod(input, "read") && "size" in input;
export const isStream = (input: OpenedInput): input is InputStream =>
  hasMethod((input as InputStream).chunks, Symbol.asyncIterator);
export const isRows = (input: OpenedInput): input is InputRows =>
  hasMethod((input as InputRows).rows, Symbol.asyncIterator);
