import { bytesAt, columnLength, firstIndex, sliceColumn, type Utf8Column } from "../../kernel/utf8-column.ts";
import { readBlocks } from "../../store/blocks.ts";
import { damagedFile } from "../../store/file-errors.ts";
import { inParallel } from "../../store/in-parallel.ts";
import type { Store } from "../../store/store.ts";
import { compareKeys, groupRanks, lowerBound, takeKeys } from "../keys/sort.ts";
import { sumOf } from "../scratch.ts";
import { Forest } from "../trie/forest.ts";
import { upgradedTrie } from "../trie/format-1.ts";
import { keyCount, MISSING } from "../trie/trie.ts";
import { type ForestPart, readIndex, type StoredTrie } from "./forest-file.ts";
import { blockKey, type TrieCache } from "./trie-cache.ts";

/** Tries are read this many bytes at a time, neighbours in one request. */
const READ_BYTES = 1 << 22;

interface RankedTrie extends StoredTrie {
  /** The rank of its first key. */
  base: number;
}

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
    const search = (forest: Forest, trie: RankedTrie) => {
      const [start, end] = spans.get(trie) as [number, number];
      return { start, found: forest.lookUp(sliceColumn(sorted, start, end), trie.base) };
    };
    for await (const { start, found } of this.#read([...spans.keys()], search)) ranks.set(found, start);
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
    const tries = index.filter((_, i) => groups[i].length > 0);
    for await (const keys of this.#read(tries, (forest) => forest.keysAt(wanted[lists.length]))) lists.push(keys);
    return takeKeys(lists, indexes);
  }

  /** The keys from rank `start` up to `end`, a trie at a time, which are not kept in the cache. */
  async *batches(start = 0, end = this.size): AsyncGenerator<Utf8Column> {
    const tries = (await this.#readIndex()).filter(
      ({ base, count }) => Math.max(base, start) < Math.min(base + count, end),
    );
    yield* this.#read(tries, (forest, { base }) => forest.slice(start - base, end - base), false);
  }

  /** Every trie's bytes, from the store. */
  async *tries(): AsyncGenerator<Uint8Array> {
    for (const group of readGroups(await this.#readIndex())) yield* await this.#readGroup(group);
  }

  /** Twice the number of keys that are at most `key`, plus 1 if the last of them equals it. */
  async locate(key: Uint8Array): Promise<number> {
    const index = await this.#readIndex();
    const next = triesUpTo(index, key);
    const tries = index.slice(Math.max(next - 1, 0), next);
    for await (const location of this.#read(tries, (forest, { base }) => 2 * base + forest.locate(key)))
      return location;
    return 0;
  }

  async #readIndex(): Promise<RankedTrie[]> {
    if (this.#index) return this.#index;
    const lists: StoredTrie[][] = [];
    await inParallel(this.#parts.entries(), async ([i, part]) => {
      const load = async () => (await readBlocks(this.#store, part.path, [part.index]))[0];
      lists[i] = readIndex(this.#store, part, await this.#cache.get(blockKey(part.path, part.index), load));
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

  /**
   * Gives what `use` makes of each trie, in order, and reads the next group meanwhile. It must keep no hold on the trie,
   * which the cache may turn out at any `await`.
   */
  async *#read<Result>(
    tries: readonly RankedTrie[],
    use: (forest: Forest, trie: RankedTrie) => Result,
    mayKeep = true,
  ): AsyncGenerator<Result> {
    const groups = readGroups(tries);
    let reading = groups.length > 0 ? this.#readAbsent(groups[0]) : undefined;
    for (const [i, group] of groups.entries()) {
      const absent = (await reading) as Map<RankedTrie, Uint8Array>;
      reading = i + 1 < groups.length ? this.#readAbsent(groups[i + 1]) : undefined;
      // Its failure is thrown when it is awaited, unless the caller has stopped by then.
      reading?.catch(() => undefined);
      for (const trie of group) {
        const key = blockKey(trie.path, trie.block);
        let forest = this.#cache.peekTrie(key);
        if (!forest) {
          const bytes = absent.get(trie) ?? (await this.#readGroup([trie]))[0];
          if (mayKeep) this.#cache.keepTrie(key, bytes);
          forest = this.#cache.peekTrie(key) ?? new Forest({ smallTries: [bytes] });
        }
        yield use(forest, trie);
      }
    }
  }

  async #readAbsent(group: readonly RankedTrie[]): Promise<Map<RankedTrie, Uint8Array>> {
    const absent = group.filter((trie) => !this.#cache.has(blockKey(trie.path, trie.block)));
    const read = absent.length > 0 ? await this.#readGroup(absent) : [];
    return new Map(absent.map((trie, i) => [trie, read[i]]));
  }

  async #readGroup(group: readonly RankedTrie[]): Promise<Uint8Array[]> {
    const { path } = group[0];
    const blocks = await readBlocks(
      this.#store,
      path,
      group.map((trie) => trie.block),
    );
    if (blocks.every((bytes, i) => keyCount(bytes) === group[i].count)) return blocks.map(upgradedTrie);
    throw damagedFile(this.#store, path, "a trie differs from its index");
  }
}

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
