// Checks the collections that users pass, and cuts them into batches of keys.
import { TriecubeError } from "../../errors.ts";
import { describeValue, requireString } from "../../kernel/utf8.ts";
import {
  checkOffsets,
  checkText,
  columnPieces,
  decodeStrings,
  encodeStrings,
  isUtf8Column,
  type Utf8Column,
} from "../../kernel/utf8-column.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { PIECE_BYTES, PIECE_KEYS } from "../scratch.ts";
import { packedType, toKeyBytes } from "./bytes.ts";
import { isId } from "./ranges.ts";
import { type KeyType, requireKeyType, valuesToKeys } from "./types.ts";

/** The type that a value has when none is named. */
function typeOfValue(value: unknown): KeyType {
  if (typeof value === "bigint") return "integer";
  if (typeof value === "number") return "double";
  if (value instanceof Date) return "date";
  requireString(value);
  return "text";
}

function isPacked(values: unknown): values is PackedValues {
  return values instanceof BigInt64Array || values instanceof Float64Array || isUtf8Column(values);
}

/** Refuses what is no collection. A string would pass as its characters, which nobody means. */
export function requireIterable(values: unknown): Iterable<unknown> {
  if (typeof values === "object" && values !== null && Symbol.iterator in values) return values as Iterable<unknown>;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `${describeValue(values)} is not a collection. Pass an array, an iterable or { bytes, offsets }.`,
  );
}

/** How many values there are, or 0 if that is known only once they are used up. */
export function knownCount(values: unknown): number {
  if (isUtf8Column(values)) return values.offsets?.length - 1 || 0;
  return Array.isArray(values) || isPacked(values) ? (values as ArrayLike<unknown>).length : 0;
}

/** The type that is named or else the one that the values have, and the values, none of them used up. */
export function typedValues(values: unknown, named: KeyType | undefined): [type: KeyType, values: unknown] {
  if (named !== undefined) return [requireKeyType(named), values];
  if (isPacked(values)) return [packedType(values), values];
  if (Array.isArray(values)) {
    if (values.length === 0) return ["text", values];
    // Whole numbers beside bigints are the same kind of value, too small to have needed one.
    const type = typeOfValue(values[0]);
    return [type === "double" && values.some((value) => typeof value === "bigint") ? "integer" : type, values];
  }
  const iterator = requireIterable(values)[Symbol.iterator]();
  const first = iterator.next();
  if (first.done) return ["text", []];
  return [typeOfValue(first.value), prepended(first.value, iterator)];
}

/** Puts back the item that was taken from an iterator. */
export function* prepended<Item>(first: Item, rest: Iterator<Item>): Generator<Item> {
  yield first;
  yield* { [Symbol.iterator]: () => rest };
}

/**
 * Users' values as keys, in batches of a bounded size. Refuses any value that is not of the type. Transient batches
 * share one buffer, since every 64 MB of new ones costs a full collection of the caller's heap. `holding` is read anew for each batch.
 */
export function* keyBatches(values: unknown, type: KeyType, holding = { isTransient: false }): Generator<Utf8Column> {
  if (isUtf8Column(values)) {
    checkOffsets(values);
    checkText(values);
    for (const piece of columnPieces(values, 4 * PIECE_KEYS, 4 * PIECE_BYTES)) {
      yield type === "text" ? piece : valuesToKeys(decodeStrings(piece), type);
    }
  } else if (isPacked(values) && packedType(values) === type) {
    const numbers = values as BigInt64Array | Float64Array;
    for (let done = 0; done < numbers.length; done += PIECE_KEYS) {
      yield toKeyBytes(numbers.subarray(done, done + PIECE_KEYS));
    }
  } else {
    for (const batch of batchesOf(requireIterable(values))) {
      yield type === "text" ? encodeStrings(batch as string[], holding) : valuesToKeys(batch, type);
    }
  }
}

/** Few enough values that even long ones fit one column. */
const BATCH_VALUES = 1024;

function* batchesOf(values: Iterable<unknown>): Generator<unknown[]> {
  if (Array.isArray(values)) {
    for (let done = 0; done < values.length; done += BATCH_VALUES) yield values.slice(done, done + BATCH_VALUES);
    return;
  }
  let batch: unknown[] = [];
  for (const value of values) {
    if (batch.push(value) < BATCH_VALUES) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}

/** Users' ids as a typed array. Refuses any that a dictionary of `size` keys lacks. */
export function requireIds(ids: Iterable<number>, size: number): Uint32Array {
  const list =
    ids instanceof Uint32Array || Array.isArray(ids) ? ids : Array.from(requireIterable(ids) as Iterable<number>);
  for (let i = 0; i < list.length; i++) {
    const id = list[i];
    if (isId(id, size)) continue;
    throw new TriecubeError(
      "INVALID_ARGUMENT",
      `Id ${describeValue(id)}, at index ${i}, is not in this dictionary of ${size} values. Leave out MISSING and foreign ids.`,
    );
  }
  return list instanceof Uint32Array ? list : new Uint32Array(list);
}
