// One trie is position-independent bytes, laid out in assembly/trie/layout.ts.
import { TriecubeError } from "../../errors.ts";
import {
  ColumnBuffer,
  columnBytes,
  columnLength,
  pieceEnd,
  sliceColumn,
  type Utf8Column,
} from "../../kernel/utf8-column.ts";
import { LIMITS } from "../limits.ts";
import { putKeys, sumOf, withScratch } from "../scratch.ts";

/** The id that bulk look-ups give to a value that is absent. */
export const MISSING = 0xffffffff;

export const TRIE_HEADER_BYTES = 32;

export function headerField(trie: Uint8Array, offset: number): number {
  return (trie[offset] | (trie[offset + 1] << 8) | (trie[offset + 2] << 16) | (trie[offset + 3] << 24)) >>> 0;
}

export const keyCount = (trie: Uint8Array): number => headerField(trie, 0);

export const longestKey = (trie: Uint8Array): number => headerField(trie, 4);

export const firstKey = (trie: Uint8Array): Uint8Array =>
  trie.subarray(TRIE_HEADER_BYTES, TRIE_HEADER_BYTES + headerField(trie, 8));

export function refuseTrie(): never {
  throw new TriecubeError(
    "CORRUPT",
    "A trie of this dictionary is malformed. Restore the dictionary or build it again.",
  );
}

/** Builds one trie of the lists' keys. `take` gets a view of WASM memory, and must copy it before it calls a kernel. */
export function withTrieOf<Result>(lists: Utf8Column[], take: (trie: Uint8Array) => Result): Result {
  const [count, keyBytes] = [sumOf(lists, columnLength), sumOf(lists, columnBytes)];
  return withScratch(2 * keyBytes, (kernel, scope) => {
    const starts = putKeys(kernel, scope, lists);
    const trie = scope.allocate(kernel.exports.trieCapacity(count, keyBytes));
    const size = kernel.exports.buildTrie(starts, count, trie);
    if (size === 0) throw new TriecubeError("CORRUPT", "A dictionary's keys are out of order. Build it again.");
    return take(kernel.u8(trie, size));
  });
}

/** Compresses sorted keys piece by piece. The tries depend on the keys alone, not on how they were handed in. */
export class TrieWriter {
  readonly #take: (trie: Uint8Array) => void;
  /** The keys after the last sealed trie. */
  readonly #rest = new ColumnBuffer();
  #count = 0;

  /** `take` is as in `withTrieOf`. */
  constructor(take: (trie: Uint8Array) => void) {
    this.#take = take;
  }

  /** The keys must come after all earlier ones. */
  add(sorted: Utf8Column): void {
    const rest = this.#rest;
    for (let start = 0, end = 0; start < columnLength(sorted); start = end) {
      const keyRoom = LIMITS.trieKeys - rest.length;
      const byteRoom = LIMITS.trieKeyBytes - rest.byteLength;
      end = pieceEnd(sorted, start, keyRoom, byteRoom);
      const piece = sliceColumn(sorted, start, end);
      // Only a piece's last key can be long.
      checkKeyLength(sorted.offsets[end] - sorted.offsets[end - 1]);
      if (end - start === keyRoom || columnBytes(piece) >= byteRoom) this.#seal([rest.column, piece]);
      else rest.append(piece);
    }
  }

  finish(): void {
    if (this.#rest.length > 0) this.#seal([this.#rest.column]);
  }

  #seal(lists: Utf8Column[]): void {
    this.#count += sumOf(lists, columnLength);
    if (this.#count > LIMITS.keys) {
      throw new TriecubeError("LIMIT", `A dictionary holds at most ${LIMITS.keys} keys. Split the keys among several.`);
    }
    withTrieOf(lists, this.#take);
    this.#rest.clear();
  }
}

export function checkKeyLength(length: number): void {
  if (length <= LIMITS.keyBytes) return;
  throw new TriecubeError(
    "LIMIT",
    `A key has ${length} bytes, and a dictionary takes at most ${LIMITS.keyBytes}. Shorten or hash such values.`,
  );
}
