import { bytesAt, columnLength, firstIndex, sliceColumn, type Utf8Column } from "../../kernel/utf8-column.ts";
import { readBlocks } from "../../store/blocks.ts";
import { damagedFile } from "../../store/file-errors.ts";
import { inParallel } from "../../store/in-parallel.ts";
import type { Store } from "../../store/store.ts";
import { compareKeys, groupRanks, lowerBound, takeKeys } from "../keys/sort.ts";
import { sumOf } from "../scratch.ts";
import { Forest } from "../trie/forest.ts";
import { keyCount, MISSING } from "../trie/trie.ts";
import { type ForestPart, readIndex, type StoredTrie } from "./forest-file.ts";
import type { TrieCache } from "./trie-cache.ts";

/** Tries are read this many bytes at a time, neighbours in one request. */
const READ_BYTES = 1 << 22;

interface RankedTrie extends StoredTrie {
  /** The rank of its first key. */
  base: number;
}

/** Paths are random, so one names the same bytes in every store. */
const cacheKey = (path: string, [offset]: readonly number[]): string => `${path}@${offset}`;

/** A stored forest, whose tries are read as calls need them, each at most once a call. */
export class PagedForest {
  readonly size: number;
  readonly #store: Store;
  readonly #parts: readonly ForestPart[];
  readonly #cache: TrieCache;
  #index: RankedTrie[] | undefined;

  constructor(store: Store, parts: readonly ForestPart[], cache: TrieCache) {
    this.#store = store;
    this.#parts = parts;
    this.#cache = cache;
    this.size = sumOf(parts, (part) => part.count);
  }

  /** The rank of each of the sorted keys, or `MISSING`. */
  async lookup(sorted: Utf8Column): Promise<Uint32Array> {
    const index = await this.#readIndex();
    const count = columnLength(sorted);
    const spans = new Map<RankedTrie, [start: number, end: number]>();
    for (let start = index.length > 0 ? lowerBound(sorted, index[0].firstKey) : count; start < count; ) {
      const next = triesUpTo(index, bytesAt(sorted, start));
      const end = next < index.length ? Math.max(lowerBound(sorted, index[next].firstKey), start + 1) : count;
      spans.set(index[next - 1], [start, end]);
      start = end;
    }
    const ranks = new Uint32Array(count).fill(MISSING);
    for await (const [trie, bytes] of this.#read([...spans.keys()])) {
      const [start, end] = spans.get(trie) as [number, number];
      ranks.set(forestOf(bytes).lookUp(sliceColumn(sorted, start, end), trie.base), start);
    }
    return ranks;
  }

  /** Ranks may come in any order and repeat. Each must be below `size`. */
  async keysAt(ranks: Uint32Array): Promise<Utf8Column> {
    const index = await this.#readIndex();
    const { groups, indexes } = groupRanks(
      ranks,
      Uint32Array.from(index, (trie) => trie.base),
    );
    const wanted = groups.filter((group) => group.length > 0);
    const lists: Utf8Column[] = [];
    for await (const [, bytes] of this.#read(index.filter((_, i) => groups[i].length > 0))) {
      lists.push(forestOf(bytes).keysAt(wanted[lists.length]));
    }
    return takeKeys(lists, indexes);
  }

  /** The keys from rank `start` up to `end`, a trie at a time, which are not kept in the cache. */
  async *batches(start = 0, end = this.size): AsyncGenerator<Utf8Column> {
    const tries = (await this.#readIndex()).filter(
      ({ base, count }) => Math.max(base, start) < Math.min(base + count, end),
    );
    for await (const [{ base }, bytes] of this.#read(tries, false))
      yield forestOf(bytes).slice(start - base, end - base);
  }

  /** Every trie's bytes. */
  async *tries(): AsyncGenerator<Uint8Array> {
    for await (const [, bytes] of this.#read(await this.#readIndex(), false)) yield bytes;
  }

  /** Twice the number of keys that are at most `key`, plus 1 if the last of them equals it. */
  async locate(key: Uint8Array): Promise<number> {
    const index = await this.#readIndex();
    const next = triesUpTo(index, key);
    for await (const [{ base }, bytes] of this.#read(index.slice(Math.max(next - 1, 0), next))) {
      return 2 * base + forestOf(bytes).locate(key);
    }
    return 0;
  }

  async #readIndex(): Promise<RankedTrie[]> {
    if (this.#index) return this.#index;
    const lists: StoredTrie[][] = [];
    await inParallel(this.#parts.entries(), async ([i, part]) => {
      const load = async () => (await readBlocks(this.#store, part.path, [part.index]))[0];
      lists[i] = readIndex(this.#store, part, await this.#cache.get(cacheKey(part.path, part.index), load));
    });
    const index: RankedTrie[] = [];
    let base = 0;
    for (const trie of lists.flat()) {
      index.push({ ...trie, base });
      base += trie.count;
    }
    this.#index = index;
    return index;
  }

  /** Gives the tries' bytes in order, and reads the next group while the caller works on this one. */
  async *#read(tries: readonly RankedTrie[], mayKeep = true): AsyncGenerator<[RankedTrie, Uint8Array]> {
    const groups = readGroups(tries);
    let reading = groups.length > 0 ? this.#readGroup(groups[0]) : undefined;
    for (const [i, group] of groups.entries()) {
      const blocks = (await reading) as Uint8Array[];
      reading = i + 1 < groups.length ? this.#readGroup(groups[i + 1]) : undefined;
      // Its failure is thrown when it is awaited, unless the caller has stopped by then.
      reading?.catch(() => undefined);
      for (const [j, trie] of group.entries()) {
        if (keyCount(blocks[j]) !== trie.count)
          throw damagedFile(this.#store, trie.path, "a trie differs from its index");
        if (mayKeep) this.#cache.keep(cacheKey(trie.path, trie.block), blocks[j]);
        yield [trie, blocks[j]];
      }
    }
  }

  async #readGroup(group: readonly RankedTrie[]): Promise<Uint8Array[]> {
    const cached = group.map((trie) => this.#cache.peek(cacheKey(trie.path, trie.block)));
    const absent = group.filter((_, i) => !cached[i]).map((trie) => trie.block);
    const read = await readBlocks(this.#store, group[0].path, absent);
    return cached.map((block) => block ?? (read.shift() as Uint8Array));
  }
}

const forestOf = (trie: Uint8Array): Forest => new Forest({ smallTries: [trie] });

/** How many tries begin at or before `key`. */
function triesUpTo(index: readonly StoredTrie[], key: Uint8Array): number {
  return firstIndex(index.length, (i) => compareKeys(index[i].firstKey, key) > 0);
}

/** Cuts a list of tries into groups from one file each. */
function readGroups(tries: readonly RankedTrie[]): RankedTrie[][] {
  const groups: RankedTrie[][] = [];
  let bytes = 0;
  for (const trie of tries) {
    bytes += trie.block[1];
    if (bytes > READ_BYTES || groups.at(-1)?.[0].path !== trie.path) {
      groups.push([]);
      bytes = trie.block[1];
    }
    groups[groups.length - 1].push(trie);
  }
  return groups;
}
