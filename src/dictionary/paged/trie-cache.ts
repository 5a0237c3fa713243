import { dictionaryModule } from "../../kernel/generated/dictionary.ts";
import { LruCache } from "../../runtime/lru-cache.ts";
import { LIMITS } from "../limits.ts";
import type { DictionaryKernel } from "../scratch.ts";
import { Forest } from "../trie/forest.ts";
import { ResidentTries } from "../trie/resident-tries.ts";

/** Up to this much is kept on first sight. Past it a block must come twice, so one pass over a forest copies nothing. */
const EAGER_BYTES = 1 << 24;
const MAX_REMEMBERED = 100_000;
/** A smaller trie is copied in some microseconds, and is not worth a WASM instance. */
const LEAST_RESIDENT_BYTES = 1 << 15;

/** Paths are random, so one names the same bytes in every store. */
export const blockKey = (path: string, [offset]: readonly number[]): string => `${path}@${offset}`;

/** Keeps recently used blocks within a budget. Any number of forests and stores may share one. */
export class TrieCache {
  readonly #held: LruCache<string, Uint8Array | ResidentTries>;
  /** When each block that was not kept was last offered. */
  readonly #offered = new Map<string, number>();
  /** Where the next large trie goes. It is freed with the last one that it holds. */
  #kernel: WeakRef<DictionaryKernel> | undefined;

  constructor(budgetBytes: number) {
    this.#held = new LruCache({
      capacity: budgetBytes,
      entryBytes: 0,
      onEvict: (held) => held instanceof ResidentTries && held.release(),
    });
  }

  get byteLength(): number {
    return this.#held.bytes;
  }

  get budget(): number {
    return this.#held.capacity;
  }

  set budget(bytes: number) {
    // WASM memory never shrinks, so only letting go of all of it gives any back.
    if (bytes < this.byteLength / 2 && this.#kernel?.deref()) this.clear();
    this.#held.capacity = bytes;
  }

  peek(key: string): Uint8Array | undefined {
    return this.#held.get(key) as Uint8Array | undefined;
  }

  /** Whether a block is kept. That counts as a use. */
  has(key: string): boolean {
    return this.#held.get(key) !== undefined;
  }

  /** Offers a block. It is kept as a copy if it is a view that would hold on to more. */
  keep(key: string, block: Uint8Array): void {
    if (!this.#admits(key, block.length)) return;
    this.#held.set(key, block.length < block.buffer.byteLength ? new Uint8Array(block) : block, block.length);
  }

  /** A trie that is kept. It is good until the cache next changes. */
  peekTrie(key: string): Forest | undefined {
    const held = this.#held.get(key);
    if (!held) return undefined;
    return new Forest(held instanceof ResidentTries ? { residents: [held] } : { smallTries: [held] });
  }

  /** Offers a trie. A large one is kept where it is searched, so that a few keys do not pay for copying and checking it. */
  keepTrie(key: string, trie: Uint8Array): void {
    if (trie.length < LEAST_RESIDENT_BYTES) this.keep(key, trie);
    else if (this.#admits(key, trie.length)) {
      this.#held.makeRoom(trie.length);
      let kernel = this.#kernel?.deref();
      if (!kernel || kernel.bytes.length >= LIMITS.residentBytes) kernel = dictionaryModule.instantiate();
      this.#kernel = new WeakRef(kernel);
      const resident = new ResidentTries(kernel);
      resident.add(trie);
      this.#held.set(key, resident, trie.length);
    }
  }

  /** Lets go of the blocks of files that will not be read again. */
  forget(paths: readonly string[]): void {
    const gone = new Set(paths);
    for (const blocks of [this.#held, this.#offered]) {
      for (const key of blocks.keys()) if (gone.has(key.slice(0, key.lastIndexOf("@")))) blocks.delete(key);
    }
  }

  async get(key: string, load: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const block = this.peek(key) ?? (await load());
    this.keep(key, block);
    return block;
  }

  clear(): void {
    this.#held.clear();
    this.#offered.clear();
    this.#kernel = undefined;
  }

  #admits(key: string, size: number): boolean {
    if (size > this.budget || this.#held.has(key)) return false;
    const isDeserved = this.#deserves(key, size);
    if (isDeserved) this.#offered.delete(key);
    else {
      if (this.#offered.size >= MAX_REMEMBERED) this.#offered.clear();
      this.#offered.set(key, this.#held.tick());
    }
    return isDeserved;
  }

  /** A block displaces others only if it came twice since the oldest was used. Repeated scans then keep a fixed share. */
  #deserves(key: string, size: number): boolean {
    const total = this.byteLength + size;
    if (total <= Math.min(this.budget, EAGER_BYTES)) return true;
    const lastOffer = this.#offered.get(key);
    return lastOffer !== undefined && (total <= this.budget || lastOffer > (this.#held.oldestUse() as number));
  }
}
