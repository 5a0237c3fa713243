import { TriecubeError } from "../errors.ts";
import { decodeUtf8, encodeUtf8, MAX_BYTES_PER_UNIT, requireString, requireWellFormed } from "./utf8.ts";

/** Strings as Arrow lays them out: string `i` is `bytes[offsets[i]]` up to `bytes[offsets[i + 1]]`, in UTF-8. */
export interface Utf8Column {
  bytes: Uint8Array;
  /** One more than there are strings. The first need not be 0. */
  offsets: Uint32Array | Int32Array;
}

/** Text is decoded this many bytes at a time, which is also the most that one kept substring can hold on to. */
const DECODED_PIECE = 1 << 16;
/** Strings are joined into about this many UTF-16 units for one call of the encoder. */
const JOINED_UNITS = 1 << 17;
const MAX_COLUMN_BYTES = 2 ** 32 - 1;

let encoded: Uint8Array | undefined;

export function isUtf8Column(value: unknown): value is Utf8Column {
  return typeof value === "object" && value !== null && "offsets" in value && "bytes" in value;
}

export function columnLength(column: Utf8Column): number {
  return column.offsets.length - 1;
}

/** The bytes of all the strings together. */
export function columnBytes({ offsets }: Utf8Column): number {
  return offsets[offsets.length - 1] - offsets[0];
}

/** A view of one string's bytes. */
export function bytesAt({ bytes, offsets }: Utf8Column, index: number): Uint8Array {
  return bytes.subarray(offsets[index], offsets[index + 1]);
}

/** A view of the strings from `start` up to `end`. */
export function sliceColumn({ bytes, offsets }: Utf8Column, start: number, end: number): Utf8Column {
  return { bytes, offsets: offsets.subarray(start, end + 1) };
}

/** The first index below `count` at which `reached` holds, given that it holds from there on. Else `count`. */
export function firstIndex(count: number, reached: (index: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = Math.floor((low + high) / 2);
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Where a piece that begins at `start` ends: at `maxCount` strings, or with the string that reaches `maxBytes`. */
export function pieceEnd(column: Utf8Column, start: number, maxCount: number, maxBytes: number): number {
  const { offsets } = column;
  const count = Math.min(maxCount, columnLength(column) - start);
  return start + firstIndex(count, (taken) => offsets[start + taken] - offsets[start] >= maxBytes);
}

/** Cuts a column into views, as `pieceEnd` does. */
export function columnPieces(column: Utf8Column, maxCount: number, maxBytes: number): Utf8Column[] {
  const pieces: Utf8Column[] = [];
  for (let start = 0, end = 0; start < columnLength(column); start = end) {
    end = pieceEnd(column, start, maxCount, maxBytes);
    pieces.push(sliceColumn(column, start, end));
  }
  return pieces;
}

/** Refuses more bytes than 32-bit offsets reach. */
export function checkedColumnBytes(bytes: number): number {
  if (bytes <= MAX_COLUMN_BYTES) return bytes;
  throw new TriecubeError("LIMIT", "One call handles at most 4 GiB of text. Pass fewer values at a time.");
}

/** A column that grows. */
export class ColumnBuffer {
  bytes: Uint8Array;
  offsets: Uint32Array;
  length = 0;
  byteLength = 0;

  constructor(expectedCount = 0, expectedBytes = 0) {
    this.bytes = new Uint8Array(Math.min(expectedBytes, MAX_COLUMN_BYTES));
    this.offsets = new Uint32Array(expectedCount + 1);
  }

  /** A view of the strings so far. */
  get column(): Utf8Column {
    return { bytes: this.bytes.subarray(0, this.byteLength), offsets: this.offsets.subarray(0, this.length + 1) };
  }

  /** Makes room for more strings and bytes. */
  reserve(count: number, byteCount: number): void {
    const needed = this.byteLength + byteCount;
    if (needed > this.bytes.length) {
      const bytes = new Uint8Array(
        Math.min(Math.max(checkedColumnBytes(needed), this.bytes.length * 2), MAX_COLUMN_BYTES),
      );
      bytes.set(this.bytes.subarray(0, this.byteLength));
      this.bytes = bytes;
    }
    if (this.length + count >= this.offsets.length) {
      const offsets = new Uint32Array(Math.max(this.length + count + 1, this.offsets.length * 2));
      offsets.set(this.offsets);
      this.offsets = offsets;
    }
  }

  /** Adds the string that the caller wrote into reserved `bytes`, from `byteLength` up to `end`. */
  push(end: number): void {
    this.offsets[++this.length] = end;
    this.byteLength = end;
  }

  append(column: Utf8Column): void {
    const { bytes, offsets } = column;
    const count = columnLength(column);
    this.reserve(count, columnBytes(column));
    this.bytes.set(bytes.subarray(offsets[0], offsets[count]), this.byteLength);
    const target = this.offsets.subarray(this.length);
    const shift = this.byteLength - offsets[0];
    for (let i = 1; i <= count; i++) target[i] = offsets[i] + shift;
    this.length += count;
    this.byteLength += columnBytes(column);
  }

  clear(): void {
    this.length = 0;
    this.byteLength = 0;
  }
}

/** Copies columns into one. */
export function concatColumns(columns: readonly Utf8Column[]): Utf8Column {
  const total = (measure: (column: Utf8Column) => number) => columns.reduce((sum, column) => sum + measure(column), 0);
  const buffer = new ColumnBuffer(total(columnLength), total(columnBytes));
  for (const column of columns) buffer.append(column);
  return buffer.column;
}

/**
 * Refuses what is not a string, and a lone surrogate, which UTF-8 cannot tell from any other. A transient column is
 * good only until the next call.
 */
export function encodeStrings(strings: readonly string[], { isTransient = false } = {}): Utf8Column {
  const pieces: Utf8Column[] = [];
  const offsets = new Uint32Array(strings.length + 1);
  let start = 0;
  do {
    // Offsets count UTF-16 units at first, which for ASCII are bytes already.
    let end = start;
    for (let units = 0; end < strings.length && units < JOINED_UNITS; end++) {
      units += requireString(strings[end]).length;
      offsets[end + 1] = units;
    }
    const isWhole = end - start === strings.length;
    const piece = isWhole ? strings : strings.slice(start, end);
    const bytes = bytesOf(piece.join(""));
    const column = {
      bytes: isTransient && isWhole ? bytes : bytes.slice(),
      offsets: isWhole ? offsets : offsets.slice(start, end + 1).fill(0, 0, 1),
    };
    if (column.bytes.length !== columnBytes(column)) countBytes(column, piece);
    pieces.push(column);
    start = end;
  } while (start < strings.length);
  return pieces.length === 1 ? pieces[0] : concatColumns(pieces);
}

/** Encoding into a kept buffer and copying is several times quicker than `TextEncoder.encode`. */
function bytesOf(text: string): Uint8Array {
  encoded ??= new Uint8Array(2 * JOINED_UNITS * MAX_BYTES_PER_UNIT);
  const room = text.length * MAX_BYTES_PER_UNIT;
  const bytes = room <= encoded.length ? encoded : new Uint8Array(room);
  return bytes.subarray(0, encodeUtf8(text, bytes, 0));
}

/** Turns offsets in UTF-16 units into offsets in bytes. */
function countBytes({ bytes, offsets }: Utf8Column, strings: readonly string[]): void {
  for (let i = 0, at = 0, units = 0, checked = -1; i < strings.length; i++) {
    const end = offsets[i + 1];
    for (; units < end; units++) {
      const lead = bytes[at];
      if (lead < 0x80) at += 1;
      else if (lead < 0xe0) at += 2;
      else if (lead < 0xef) at += 3;
      else {
        // A lone surrogate has become U+FFFD, or half of a pair with one in the next string.
        if (checked !== i) requireWellFormed(strings[i]);
        checked = i;
        at += lead === 0xef ? 3 : 4;
        units += lead === 0xef ? 0 : 1;
      }
    }
    offsets[i + 1] = at;
  }
}

export function decodeStrings(column: Utf8Column): string[] {
  const strings = new Array<string>(columnLength(column));
  let done = 0;
  for (const { bytes, offsets } of columnPieces(column, Infinity, DECODED_PIECE)) {
    const count = offsets.length - 1;
    const text = decodeUtf8(bytes.subarray(offsets[0], offsets[count]));
    const isAscii = text.length === offsets[count] - offsets[0];
    for (let i = 0, start = 0; i < count; i++) {
      const end = start + (isAscii ? offsets[i + 1] - offsets[i] : utf16Length(bytes, offsets[i], offsets[i + 1]));
      strings[done++] = text.slice(start, end);
      start = end;
    }
  }
  return strings;
}

const isContinuation = (byte: number): boolean => (byte & 0xc0) === 0x80;

function utf16Length(bytes: Uint8Array, start: number, end: number): number {
  let units = 0;
  for (let at = start; at < end; at++) if (!isContinuation(bytes[at])) units += bytes[at] >= 0xf0 ? 2 : 1;
  return units;
}

function refuseColumn(problem: string): never {
  throw new TriecubeError("INVALID_ARGUMENT", `${problem}. Pass { bytes, offsets } as Arrow lays out UTF-8 strings.`);
}

/** Refuses a user's column unless its offsets ascend within its bytes. */
export function checkOffsets({ bytes, offsets }: Utf8Column): void {
  if (!(bytes instanceof Uint8Array)) refuseColumn("bytes is not a Uint8Array");
  if (!(offsets instanceof Uint32Array || offsets instanceof Int32Array) || offsets.length === 0) {
    refuseColumn("offsets is not a Uint32Array or Int32Array with one more entry than there are strings");
  }
  const { length } = bytes;
  for (let i = 0, previous = 0; i < offsets.length; previous = offsets[i++]) {
    const offset = offsets[i];
    if (offset < previous || offset > length) refuseColumn(`Offset ${i}, ${offset}, is out of order or past the bytes`);
  }
}

/** Refuses a column unless each string is valid UTF-8. */
export function checkText(column: Utf8Column): void {
  const { bytes, offsets } = column;
  for (let i = 0, last = offsets[offsets.length - 1]; offsets[i] < last; i++) {
    if (isContinuation(bytes[offsets[i]])) refuseColumn(`Offset ${i}, ${offsets[i]}, is inside a character`);
  }
  for (const piece of columnPieces(column, Infinity, DECODED_PIECE)) {
    decodeUtf8(bytes.subarray(piece.offsets[0], piece.offsets.at(-1)));
  }
}
