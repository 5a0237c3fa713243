// Turns whatever a caller gives as a source into a list of inputs.
import { TriecubeError } from "../../errors.ts";
import { failedOperation } from "../../store/file-errors.ts";
import type { ArrowTable } from "./arrow-shapes.ts";
import { streamItems } from "./decompress.ts";
import {
  type Fields,
  type FileSource,
  hasMethod,
  type InputArrow,
  type InputFile,
  type InputRows,
  type InputStream,
  isFile,
  isRows,
  isStream,
  type OpenedInput,
  type Source,
} from "./inputs.ts";

const ROWS_AT_A_TIME = 4096;
const MAX_COPIED_DEPTH = 8;
const MEMBERS = Object.keys({
  name: true,
  options: true,
  host: true,
  gunzip: true,
  size: true,
  location: true,
  version: true,
  folder: true,
  format: true,
  read: true,
  readFrom: true,
  decodeParquet: true,
  chunks: true,
  rows: true,
  table: true,
} satisfies Record<keyof (InputFile & InputStream & InputRows & InputArrow), true>);

const isSequence = (value: unknown) =>
  typeof value === "object" &&
  (hasMethod(value, Symbol.iterator) || hasMethod(value, Symbol.asyncIterator) || hasMethod(value, "getReader"));
const isArrowTable = (value: unknown): value is ArrowTable => hasMethod(value, "getChildAt");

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

const isPlainObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

function copyOf(row: Fields, depth: number): Fields {
  const copy = { ...row };
  const copied = (value: unknown) => (isPlainObject(value) ? copyOf(value, depth + 1) : value);
  for (const key in depth < MAX_COPIED_DEPTH ? copy : {}) {
    const value = copy[key];
    if (typeof value === "object") copy[key] = Array.isArray(value) ? value.map(copied) : copied(value);
  }
  return copy;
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
    return list.push(isRow ? copyOf(item as Fields, 0) : item) === ROWS_AT_A_TIME || !isRow;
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
