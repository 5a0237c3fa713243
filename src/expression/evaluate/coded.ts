// An expression of one coded column is evaluated once for each value of the book, not once for each row.
import { columnBytes, sliceColumn } from "../../kernel/utf8-column.ts";
import type { Value } from "../../values/types.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { vectorOfPacked } from "../../vector/convert.ts";
import { bookVector, flatten, gather } from "../../vector/gather.ts";
import {
  BATCH_ROWS,
  BATCH_TEXT_BYTES,
  BatchTooLarge,
  type CodedVector,
  constantVector,
  type Vector,
} from "../../vector/vector.ts";
import type { Workspace } from "../../vector/workspace.ts";
import { SCALARS } from "../scalars/index.ts";
import { ExpressionError } from "../sql-text.ts";
import type { Call, Expression } from "../tree.ts";
import { truthsOf } from "./operand.ts";
import { weightOf } from "./per-row.ts";
import type { Rows } from "./rows.ts";

/** The expression's values for some values of its column. */
type Compute = (column: Vector) => Value[];

/** A query forgets all that it has remembered once that is more than this. */
const MAX_REMEMBERED_BYTES = 4 * BATCH_TEXT_BYTES;
/** Results up to this size outlast the query, for as long as its plan and the book are cached. */
const MAX_LASTING_BYTES = 2 ** 14;
/** Text that is longer on average is not copied for each row. */
const LONG_TEXT_BYTES = 256;
const ENTRY_BYTES = 32;
/** Every condition shares these results, and slot 0 means that a value has none yet. */
const SHARED_RESULTS = [null, null, false, true];

/** The results for a whole small book. Codes are one higher in `book` if NULL gives something else. */
interface Mapped {
  book: CodeBook;
  keepsNull: boolean;
  bytes: number;
  /** For a condition: by code, whether it is true and whether it is NULL. */
  flags?: [Uint8Array, Uint8Array | undefined];
}

/** The results for those values of a book that rows have had so far. */
interface Learned {
  /** By code, an index into `results`. */
  slots: Uint32Array;
  results: Value[];
  bytes: number;
  /** Whether the whole book was tried, in vain. */
  isUnmappable: boolean;
}

type Memories = WeakMap<Call, WeakMap<CodeBook, Mapped | Learned>>;

const lasting: Memories = new WeakMap();
const ofQueries = new WeakMap<Workspace, { memories: Memories; bytes: number }>();

/** Absent if a value fails, as no row that matters may have that one, or if the results are too large. */
function mapBook(call: Call, { book, type }: CodedVector, rows: Rows, compute: Compute): Mapped | undefined {
  try {
    const [ofNull] = compute(constantVector(null, type, 1));
    const results = book.size > 0 ? compute({ ...bookVector(book, rows.arena), type }) : [];
    const all = [ofNull, ...results];
    const bytes = all.reduce((total: number, result) => total + ENTRY_BYTES + weightOf(result), 0);
    const mapped = {
      bytes,
      book: new CodeBook(call.type, ofNull === null ? results : all),
      keepsNull: ofNull === null,
    };
    if (call.type.kind !== "boolean") return mapped;
    const flagsOf = (wanted: Value): Uint8Array => new Uint8Array(all.map((result) => Number(result === wanted)));
    return { ...mapped, flags: [flagsOf(true), all.includes(null) ? flagsOf(null) : undefined] };
  } catch (error) {
    if (error instanceof ExpressionError || error instanceof BatchTooLarge) return undefined;
    throw error;
  }
}

function applyMapped({ book, keepsNull, flags }: Mapped, { data }: CodedVector, rows: Rows): Vector {
  const { arena, exports, length } = rows;
  if (flags) {
    const [truths, nulls] = flags.map((table) => {
      const out = table ? rows.newMarks() : 0;
      if (table) exports.lookUpBytes(out, data, length, arena.put(table), table.length);
      return out;
    });
    return truthsOf(truths, rows, nulls);
  }
  const codes = keepsNull ? data : arena.allocate(4 * length);
  if (!keepsNull) exports.addToEach(data, 1, length, codes);
  return { kind: "coded", type: book.type, length, data: codes, book };
}

/** The values of some codes. Text that lies close together in its book is copied in one go. */
function valuesAt(codes: number[], column: CodedVector, { arena }: Rows): Vector {
  const { length } = codes;
  const { packed } = column.book;
  const [low, high] = [codes.reduce((a, b) => Math.min(a, b)), codes.reduce((a, b) => Math.max(a, b))];
  if (packed && "offsets" in packed && low > 0 && high - low < 4 * length) {
    if (packed.offsets[high] - packed.offsets[low - 1] > 2 * BATCH_TEXT_BYTES && length > 1) throw new BatchTooLarge();
    const range = vectorOfPacked(sliceColumn(packed, low - 1, high), column.type, arena);
    return gather(range, { rows: arena.put(Uint32Array.from(codes).map((code) => code - low)), length }, arena);
  }
  return flatten({ ...column, length, data: arena.put(Uint32Array.from(codes)) }, arena);
}

/** Computes the results that the rows need and `memory` lacks. */
function learn(memory: Learned, codes: Uint32Array, column: CodedVector, rows: Rows, compute: Compute): void {
  const { slots } = memory;
  const skipped = rows.arena.kernel.u8(rows.skip, rows.length);
  const fresh: number[] = [];
  for (let row = 0; row < codes.length; row++) {
    if (slots[codes[row]] !== 0 || skipped[row]) continue;
    slots[codes[row]] = 1;
    fresh.push(codes[row]);
  }
  for (const code of fresh) slots[code] = 0;
  if (fresh.length === 0) return;
  const results = compute(valuesAt(fresh, column, rows));
  for (let i = 0; i < fresh.length; i++) {
    const result = results[i];
    if (result === null || typeof result === "boolean") slots[fresh[i]] = result === null ? 1 : 2 + Number(result);
    else {
      slots[fresh[i]] = memory.results.push(result) - 1;
      memory.bytes += ENTRY_BYTES + weightOf(result);
    }
  }
}

function applyLearned(memory: Learned, call: Call, column: CodedVector, rows: Rows, compute: Compute): Vector {
  const { arena, length } = rows;
  const codes = arena.kernel.u32(column.data, length).slice();
  learn(memory, codes, column, rows, compute);
  const { slots, results } = memory;
  if (call.type.kind === "boolean") {
    const [truths, nulls] = [new Uint8Array(length), new Uint8Array(length)];
    for (let row = 0; row < length; row++) {
      truths[row] = Number(slots[codes[row]] === 3);
      nulls[row] = Number(slots[codes[row]] === 1);
    }
    return truthsOf(arena.put(truths), rows, arena.put(nulls));
  }
  // The batch gets a book of its own results, so that its size is bounded.
  const [values, codeOfSlot] = [[] as Value[], new Map([0, 1].map((slot) => [slot, 0]))];
  let weight = 0;
  for (let row = 0; row < length; row++) {
    const slot = slots[codes[row]];
    if (!codeOfSlot.has(slot)) {
      codeOfSlot.set(slot, values.push(results[slot]));
      weight += weightOf(results[slot]);
    }
    codes[row] = codeOfSlot.get(slot) as number;
  }
  if (weight > BATCH_TEXT_BYTES && length > 1) throw new BatchTooLarge();
  return { kind: "coded", type: call.type, length, data: arena.put(codes), book: new CodeBook(call.type, values) };
}

const rowsSeen = new WeakMap<Workspace, WeakMap<Call, WeakMap<CodeBook, number>>>();

const isAllKernels = (node: Expression): boolean =>
  node.kind !== "call" || (!SCALARS.has(node.name) && node.args.every(isAllKernels));

/**
 * Kernels pass over rows several times as fast as results are remembered. So a large book's values are not worth
 * remembering until a query has met more rows than it has values, which a book of URLs or ids may never do.
 */
export function isQuickerByRow(call: Call, { book }: CodedVector, { arena, length }: Rows): boolean {
  const { packed } = book;
  if (book.size * ENTRY_BYTES <= MAX_LASTING_BYTES || !packed || !isAllKernels(call)) return false;
  if ("offsets" in packed && columnBytes(packed) > book.size * LONG_TEXT_BYTES) return false;
  const byCall = rowsSeen.get(arena.workspace) ?? new WeakMap<Call, WeakMap<CodeBook, number>>();
  const byBook = byCall.get(call) ?? new WeakMap<CodeBook, number>();
  const seen = byBook.get(book) ?? 0;
  rowsSeen.set(arena.workspace, byCall.set(call, byBook.set(book, seen + length)));
  return seen < 2 * book.size;
}

export function evaluateCoded(call: Call, column: CodedVector, rows: Rows, compute: Compute): Vector {
  const { book } = column;
  let query = ofQueries.get(rows.arena.workspace);
  if (!query || query.bytes > MAX_REMEMBERED_BYTES) query = { memories: new WeakMap(), bytes: 0 };
  ofQueries.set(rows.arena.workspace, query);
  let memory = lasting.get(call)?.get(book) ?? query.memories.get(call)?.get(book);
  const counted = memory?.bytes ?? 0;
  const isSmall = book.size <= Math.min(BATCH_ROWS, 8 * rows.length + 256);
  if (isSmall && (!memory || ("slots" in memory && !memory.isUnmappable)))
    memory = mapBook(call, column, rows, compute);
  // The slots of a huge book are mostly pages that are never touched.
  const bytes = Math.min(4 * book.size, BATCH_TEXT_BYTES);
  memory ??= { slots: new Uint32Array(book.size + 1), results: [...SHARED_RESULTS], bytes, isUnmappable: isSmall };
  const memories = "slots" in memory || memory.bytes > MAX_LASTING_BYTES ? query.memories : lasting;
  memories.set(call, (memories.get(call) ?? new WeakMap()).set(book, memory));
  const result =
    "slots" in memory ? applyLearned(memory, call, column, rows, compute) : applyMapped(memory, column, rows);
  query.bytes += memory.bytes - counted;
  return result;
}
