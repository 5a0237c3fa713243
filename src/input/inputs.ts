import { TriecubeError } from "../errors.ts";
import { failedOperation } from "../store/file-errors.ts";
import type { ByteRange } from "../store/store.ts";
import type { ArrowTable } from "./columnar/arrow.ts";
import type { ParquetDecoder } from "./columnar/parquet.ts";
import type { ByteReader, Chunks } from "./text/byte-reader.ts";

/** How to read input where it cannot be told from the input itself. */
export interface InputOptions {
  /** Of text without a byte-order mark, as the web names it: `gbk`, `windows-1252`. UTF-8 by default. */
  encoding?: string;
  /** The character between the fields of CSV. */
  delimiter?: string;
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
  options?: InputOptions;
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
  /** The range is cut at the file's end. */
  read(range: ByteRange): Promise<Uint8Array>;
  /** Reads on from an offset without a copy. */
  readFrom?(offset: number): ByteReader;
  /** A faster way to decode it, if it is Parquet. */
  decodeParquet?(): ParquetDecoder | undefined;
}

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

const ROWS_AT_A_TIME = 4096;
const MEMBERS = Object.keys({
  name: true,
  options: true,
  host: true,
  gunzip: true,
  size: true,
  location: true,
  read: true,
  readFrom: true,
  decodeParquet: true,
  chunks: true,
  rows: true,
  table: true,
} satisfies Record<keyof (InputFile & InputStream & InputRows & InputArrow), true>);

type Fields = Record<string | symbol, unknown>;
const hasMethod = (value: unknown, name: string | symbol) => typeof (value as Fields)?.[name] === "function";
const isSequence = (value: unknown) =>
  typeof value === "object" &&
  (hasMethod(value, Symbol.iterator) || hasMethod(value, Symbol.asyncIterator) || hasMethod(value, "getReader"));
const isArrowTable = (value: unknown): value is ArrowTable => hasMethod(value, "getChildAt");

export const isFile = (input: OpenedInput): input is InputFile => hasMethod(input, "read") && "size" in input;
export const isStream = (input: OpenedInput): input is InputStream =>
  hasMethod((input as InputStream).chunks, Symbol.asyncIterator);
export const isRows = (input: OpenedInput): input is InputRows =>
  hasMethod((input as InputRows).rows, Symbol.asyncIterator);

function isOpened(value: unknown): value is OpenedInput {
  const input = value as OpenedInput;
  if (typeof input?.name !== "string") return false;
  return isFile(input) || isStream(input) || isRows(input) || isArrowTable(input.table);
}

/** Tells an input from a row. */
function isInput(value: unknown): boolean {
  if (value instanceof Blob || value instanceof ArrayBuffer || hasMethod(value, "listInputs")) return true;
  if (isOpened(value) || isArrowTable(value)) return true;
  // An array of byte arrays is one stream's chunks, and an array of arrays of values is a mistake.
  if (Array.isArray(value)) return typeof value[0] === "object" || value.length === 0;
  return isSequence(value) && !ArrayBuffer.isView(value);
}

function bytesFile(name: string, bytes: Uint8Array): InputFile {
  return { name, size: bytes.length, read: async ({ offset, length }) => bytes.subarray(offset, offset + length) };
}

export function blobFile(blob: Blob, name: string): InputFile {
  return {
    name: (blob as File).webkitRelativePath || (blob as File).name || name,
    size: blob.size,
    async read({ offset, length }) {
      try {
        return new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer());
      } catch (cause) {
        throw failedOperation("read", this.name, cause);
      }
    },
  };
}

/** Safari cannot iterate over a stream. */
export async function* streamItems<Item>(stream: ReadableStream<Item>): AsyncGenerator<Item> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** Gathers items into lists. Rows are copied, as a generator may fill one object again and again. */
async function* listsOf(sequence: Iterable<unknown> | AsyncIterable<unknown>): AsyncGenerator<unknown[]> {
  if (Array.isArray(sequence)) {
    for (let i = 0; i < sequence.length; i += ROWS_AT_A_TIME) yield sequence.slice(i, i + ROWS_AT_A_TIME);
    return;
  }
  const list: unknown[] = [];
  const isFullWith = (item: unknown) => {
    const isRow = typeof item === "object" && item !== null && !Array.isArray(item) && !ArrayBuffer.isView(item);
    return list.push(isRow ? { ...item } : item) === ROWS_AT_A_TIME || !isRow;
  };
  if (Symbol.asyncIterator in sequence) {
    for await (const item of sequence) if (isFullWith(item)) yield list.splice(0);
  } else {
    for (const item of sequence) if (isFullWith(item)) yield list.splice(0);
  }
  yield list;
}

/** A sequence's first item says whether it holds bytes or rows. */
async function sequenceInput(sequence: Iterable<unknown> | AsyncIterable<unknown>, name: string): Promise<OpenedInput> {
  const lists = listsOf(sequence);
  const first: unknown[] = (await lists.next()).value ?? [];
  async function* rows() {
    try {
      yield first;
      yield* lists;
    } finally {
      await lists.return(undefined);
    }
  }
  async function* chunks() {
    for await (const list of rows()) {
      for (const chunk of list)
        yield typeof chunk === "string" ? new TextEncoder().encode(chunk) : (chunk as Uint8Array);
    }
  }
  const isText = typeof first[0] === "string" && !Array.isArray(sequence);
  return ArrayBuffer.isView(first[0]) || isText ? { name, chunks: chunks() } : { name, rows: rows() };
}

/** Inputs are copied by spreading, which leaves out a class's getters and methods. This one has them as its own. */
function plainInput(input: OpenedInput): OpenedInput {
  const members = MEMBERS.filter((name) => name in input).map((name) => {
    const member = (input as unknown as Fields)[name];
    return [name, typeof member === "function" ? member.bind(input) : member];
  });
  return Object.fromEntries(members);
}

async function inputsOf(input: unknown, name: string): Promise<OpenedInput[]> {
  if (hasMethod(input, "listInputs")) return (await (input as FileSource).listInputs()).map(plainInput);
  if (isOpened(input)) return [plainInput(input)];
  if (isArrowTable(input)) return [{ name, table: input }];
  if (input instanceof Blob) return [blobFile(input, name)];
  if (input instanceof ArrayBuffer) return [bytesFile(name, new Uint8Array(input))];
  if (input instanceof Uint8Array) return [bytesFile(name, input)];
  if (hasMethod(input, "getReader")) return [await sequenceInput(streamItems(input as ReadableStream), name)];
  if (isSequence(input)) return [await sequenceInput(input as Iterable<unknown>, name)];
  const found = input === null ? "null" : `this ${typeof input}`;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `A source is rows, a Blob, bytes, a stream or an Arrow table, not ${found}. ` +
      `For a path, use fileSource from "triecube/node"; for text, new Blob([text]).`,
  );
}

/** The files, streams, lists of rows and tables of a source. The list is a source itself. */
export async function listInputs(source: Source): Promise<OpenedInput[]> {
  if (!Array.isArray(source) || !isInput(source[0])) return inputsOf(source, "input");
  const inputs: OpenedInput[][] = [];
  for (const [index, input] of source.entries()) inputs.push(await inputsOf(input, `input ${index + 1}`));
  return inputs.flat();
}
