// A stored forest is block files in key order. Each holds tries, then an index of them.

import { columnPieces, type Utf8Column } from "../../kernel/utf8-column.ts";
import { type BlockRef, BlockWriter } from "../../store/blocks.ts";
import { concatBytes } from "../../store/concat.ts";
import { damagedFile } from "../../store/file-errors.ts";
import type { Store } from "../../store/store.ts";
import { LIMITS } from "../limits.ts";
import { firstKey, keyCount, TrieWriter } from "../trie/trie.ts";

/** One file of a forest, as plain JSON. */
export interface ForestPart {
  path: string;
  index: BlockRef;
  /** Of keys. */
  count: number;
  /** Of the file. */
  bytes: number;
}

/** What a file's index says of one trie. */
export interface StoredTrie {
  path: string;
  block: BlockRef;
  count: number;
  firstKey: Uint8Array;
}

/** An index entry is five u32, the last of them the length of the first key, which follows. */
const ENTRY_BYTES = 20;

export function readIndex(store: Store, part: ForestPart, index: Uint8Array): StoredTrie[] {
  const view = new DataView(index.buffer, index.byteOffset, index.length);
  const tries: StoredTrie[] = [];
  let at = 0;
  while (at + ENTRY_BYTES <= index.length) {
    const [offset, length, checksum, count, keyLength] = [0, 4, 8, 12, 16].map((field) =>
      view.getUint32(at + field, true),
    );
    at += ENTRY_BYTES + keyLength;
    tries.push({
      path: part.path,
      block: [offset, length, checksum],
      count,
      firstKey: index.subarray(at - keyLength, at),
    });
  }
  if (at !== index.length || tries.reduce((sum, trie) => sum + trie.count, 0) !== part.count) {
    throw damagedFile(store, part.path, "its index does not add up");
  }
  return tries;
}

/** Writes a forest in flat memory, from sorted keys or from finished tries. Await each call before the next. */
export class ForestWriter {
  readonly #store: Store;
  readonly #folder: string;
  readonly #parts: ForestPart[] = [];
  readonly #tries = new TrieWriter((trie) => this.#hold(trie));
  #blocks = new BlockWriter();
  #index: Uint8Array[] = [];
  #count = 0;

  constructor(store: Store, folder: string) {
    this.#store = store;
    this.#folder = folder;
  }

  /** The keys must come after all earlier ones. */
  async add(sorted: Utf8Column): Promise<void> {
    for (const piece of columnPieces(sorted, LIMITS.fileBytes / 16, LIMITS.fileBytes / 4)) {
      this.#tries.add(piece);
      if (this.#blocks.byteLength >= LIMITS.fileBytes) await this.#saveFile();
    }
  }

  async addTrie(trie: Uint8Array): Promise<void> {
    this.#hold(trie);
    if (this.#blocks.byteLength >= LIMITS.fileBytes) await this.#saveFile();
  }

  async finish(): Promise<ForestPart[]> {
    this.#tries.finish();
    if (this.#count > 0) await this.#saveFile();
    return this.#parts;
  }

  #hold(view: Uint8Array): void {
    const trie = new Uint8Array(view);
    const entry = Uint32Array.of(...this.#blocks.add(trie), keyCount(trie), firstKey(trie).length);
    this.#index.push(new Uint8Array(entry.buffer), firstKey(trie));
    this.#count += keyCount(trie);
  }

  async #saveFile(): Promise<void> {
    const index = this.#blocks.add(concatBytes(this.#index));
    const path = await this.#blocks.save(this.#store, this.#folder);
    this.#parts.push({ path, index, count: this.#count, bytes: this.#blocks.byteLength });
    this.#blocks = new BlockWriter();
    this.#index = [];
    this.#count = 0;
  }
}
