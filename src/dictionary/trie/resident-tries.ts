import { MAX_BYTES_PER_UNIT, readUtf8, writeUtf8 } from "../../kernel/utf8.ts";
import {
  type ColumnBuffer,
  columnLength,
  columnPieces,
  encodeStrings,
  type Utf8Column,
} from "../../kernel/utf8-column.ts";
import { LIMITS } from "../limits.ts";
import { type DictionaryKernel, PIECE_BYTES, PIECE_KEYS, putKeys } from "../scratch.ts";
import { keyCount, longestKey, refuseTrie, TRIE_HEADER_BYTES } from "./trie.ts";

/** A reader may look this far past an unsound trie. */
const PADDING = 128;
/** The kernel may write this far past a key. */
const SPILL = 32;
/** The least room for the key of a single call. */
const MIN_SLOT_BYTES = 512;

/** Consecutive tries in one WASM memory, where they are queried in place. Its ranks count from its own first key. */
export class ResidentTries {
  readonly kernel: DictionaryKernel;
  count = 0;
  byteLength = 0;
  longestKey = 0;
  /** An upper bound on the bytes of its keys, from the sizes at which tries are sealed. */
  keyBytes = 0;
  readonly #addresses: number[] = [];
  readonly #lengths: number[] = [];
  readonly #bases: number[] = [];
  #directory = 0;
  #slot = 0;
  /** Empty once the memory has grown. */
  #slotView: Uint8Array | undefined;
  /** Likewise, by their lengths. */
  readonly #keyViews: Uint8Array[] = [];

  constructor(kernel: DictionaryKernel) {
    this.kernel = kernel;
  }

  /** The address of the list of tries. None can be added once it is made. */
  get directory(): number {
    this.#directory ||= this.kernel.put(new Uint32Array([this.#bases.length, ...this.#bases, ...this.#addresses]));
    return this.#directory;
  }

  /** Copies a trie in, and refuses it if reading it would be unsafe. */
  add(trie: Uint8Array): void {
    const { kernel } = this;
    const address = kernel.allocate(trie.length + PADDING);
    kernel.bytes.set(trie, address);
    if (trie.length < TRIE_HEADER_BYTES || !kernel.exports.isTrieSound(address, trie.length, LIMITS.keyBytes)) {
      kernel.release(address);
      refuseTrie();
    }
    this.#addresses.push(address);
    this.#lengths.push(trie.length);
    this.#bases.push(this.count);
    this.count += keyCount(trie);
    this.byteLength += trie.length;
    this.keyBytes += Math.min(keyCount(trie) * longestKey(trie), LIMITS.trieKeyBytes + longestKey(trie));
    this.longestKey = Math.max(this.longestKey, longestKey(trie));
  }

  /** Views, each good until the next call of the kernel. */
  *tries(): Generator<Uint8Array> {
    for (const [i, address] of this.#addresses.entries()) yield this.kernel.u8(address, this.#lengths[i]);
  }

  /** Gives the memory back, which is needed only in the shared instance. */
  release(): void {
    this.kernel.release(this.#slot);
    this.kernel.release(this.#directory);
    for (const address of this.#addresses) this.kernel.release(address);
  }

  /** Twice the number of keys that are at most `key`, plus 1 if the last of them equals it. */
  locate(key: Uint8Array): number {
    const { kernel, directory } = this;
    // Bytes past the longest key only ever make a key greater, and one of them does that.
    const decisive = key.subarray(0, this.longestKey + 1);
    return kernel.scoped((scope) => kernel.exports.locate(directory, scope.put(decisive), decisive.length));
  }

  /** `locate` for a string, with no allocation. */
  locateText(text: string): number {
    if (text.length * MAX_BYTES_PER_UNIT > Math.max(this.longestKey, MIN_SLOT_BYTES)) {
      return this.locate(encodeStrings([text]).bytes);
    }
    const { kernel, directory } = this;
    const slot = this.#slot || this.#allocateSlot();
    if (!this.#slotView?.length) this.#slotView = kernel.u8(slot, Math.max(this.longestKey, MIN_SLOT_BYTES));
    return kernel.exports.locate(directory, slot, writeUtf8(text, this.#slotView, 0));
  }

  textAt(rank: number): string {
    const { kernel, directory } = this;
    const slot = this.#slot || this.#allocateSlot();
    const length = kernel.exports.keyAt(directory, rank, slot);
    // Making a view takes as long as finding the key.
    let view = this.#keyViews[length];
    if (!view?.length) {
      view = kernel.u8(slot, length);
      if (length < MIN_SLOT_BYTES) this.#keyViews[length] = view;
    }
    return readUtf8(view);
  }

  #allocateSlot(): number {
    this.#slot = this.kernel.allocate(Math.max(this.longestKey, MIN_SLOT_BYTES) + SPILL);
    return this.#slot;
  }

  /** Sets `base` plus the rank of each key that is here, and leaves the other entries of `ranks` alone. */
  lookUp(keys: Utf8Column, base: number, ranks: Uint32Array): void {
    const { kernel, directory } = this;
    let done = 0;
    for (const piece of columnPieces(keys, PIECE_KEYS, PIECE_BYTES)) {
      const count = columnLength(piece);
      kernel.scoped((scope) => {
        const found = scope.put(ranks.subarray(done, done + count));
        kernel.exports.lookUp(directory, putKeys(kernel, scope, [piece]), count, base, found);
        ranks.set(kernel.u32(found, count), done);
      });
      done += count;
    }
  }

  /** Appends the keys of `count` ranks: those listed, or those from a first one on. Stops early at `maxBytes`. */
  read(ranks: Uint32Array | number, count: number, target: ColumnBuffer, maxBytes = Infinity): void {
    const { kernel, directory } = this;
    const room = Math.min(PIECE_BYTES, maxBytes, count * this.longestKey + 1);
    kernel.scoped((scope) => {
      const most = Math.min(count, PIECE_KEYS);
      const offsets = scope.allocate(8 * most + 4 + room + this.longestKey + SPILL);
      const listed = offsets + 4 * most + 4;
      const keys = listed + 4 * most;
      for (let done = 0; done < count && target.byteLength < maxBytes; ) {
        const wanted = Math.min(most, count - done);
        if (typeof ranks !== "number") kernel.write(listed, ranks.subarray(done, done + wanted));
        const [list, first] = typeof ranks === "number" ? [0, ranks + done] : [listed, 0];
        const read = kernel.exports.keysAt(directory, list, first, wanted, keys, room, offsets);
        const piece = kernel.u32(offsets, read + 1);
        // Growing once, to the size that the first keys suggest, is cheaper than doubling.
        if (done === 0 && read < count && maxBytes === Infinity) {
          target.reserve(count, Math.min(Math.ceil((piece[read] / read) * count), LIMITS.sortBytes));
        }
        target.append({ bytes: kernel.u8(keys, piece[read]), offsets: piece });
        done += read;
      }
    });
  }
}
