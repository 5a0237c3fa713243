import { dictionaryModule } from "../../kernel/generated/dictionary.ts";
import {
  bytesAt,
  ColumnBuffer,
  columnBytes,
  columnLength,
  encodeStrings,
  sliceColumn,
  type Utf8Column,
} from "../../kernel/utf8-column.ts";
import { compareKeys, firstDescent, groupRanks, sortKeys, takeKeys } from "../keys/sort.ts";
import { LIMITS } from "../limits.ts";
import { sumOf } from "../scratch.ts";
import { Shelf } from "./resident-tries.ts";
import { checkKeyLength, MISSING, TrieWriter } from "./trie.ts";

/** What a guest costs beyond its bytes. */
const GUEST_OVERHEAD = 1024;

// Small forests keep their tries in JavaScript and borrow room in the shared instance. When that is full, all are
// turned out and a new season begins; each copies its tries in again when it is next used.
let guests: Shelf[] = [];
let guestBytes = 0;
let season = 0;

function admit(tries: readonly Uint8Array[]): Shelf[] {
  if (tries.length === 0) return [];
  if (guestBytes > LIMITS.allGuestBytes) {
    for (const guest of guests.reverse()) guest.release();
    guests = [];
    guestBytes = 0;
    season++;
  }
  const shelf = new Shelf(dictionaryModule.shared);
  guests.push(shelf);
  guestBytes += GUEST_OVERHEAD + sumOf(tries, (trie) => trie.length);
  for (const trie of tries) shelf.add(trie);
  return [shelf];
}

/** Sorted keys in memory, as tries. A key's rank is its id. */
export class Forest {
  readonly size: number;
  readonly byteLength: number;
  readonly #guestTries: readonly Uint8Array[] | undefined;
  #shelves: readonly Shelf[];
  #season: number;

  /** A guest keeps its tries, which must not change. */
  constructor(source: { guestTries: readonly Uint8Array[] } | { shelves: readonly Shelf[] }) {
    this.#guestTries = "guestTries" in source ? source.guestTries : undefined;
    this.#shelves = "guestTries" in source ? admit(source.guestTries) : source.shelves;
    this.#season = season;
    this.size = sumOf(this.#shelves, (shelf) => shelf.count);
    this.byteLength = sumOf(this.#shelves, (shelf) => shelf.byteLength);
  }

  static of(sorted: Utf8Column): Forest {
    const builder = new ForestBuilder();
    builder.addKeys(sorted);
    return builder.finish();
  }

  /** Good until another forest is made or used. */
  get shelves(): readonly Shelf[] {
    if (this.#season !== season && this.#guestTries) {
      this.#shelves = admit(this.#guestTries);
      this.#season = season;
    }
    return this.#shelves;
  }

  /** The tries' bytes, each good until this forest is next used. */
  *tries(): Generator<Uint8Array> {
    if (this.#guestTries) yield* this.#guestTries;
    else for (const shelf of this.#shelves) yield* shelf.tries();
  }

  /** Twice the number of keys that are at most `key`, plus 1 if the last of them equals it. */
  locate(key: Uint8Array): number {
    return sumOf(this.shelves, (shelf) => shelf.locate(key));
  }

  /** `locate` for a string. */
  locateText(text: string): number {
    const { shelves } = this;
    if (shelves.length === 0) return this.locate(encodeStrings([text]).bytes);
    let place = 0;
    for (let i = 0; i < shelves.length; i++) place += shelves[i].locateText(text);
    return place;
  }

  /** The rank must be below `size`. */
  textAt(rank: number): string {
    const { shelves } = this;
    let i = 0;
    let rest = rank;
    while (rest >= shelves[i].count) rest -= shelves[i++].count;
    return shelves[i].textAt(rest);
  }

  /** Each key's rank plus `base`, or `MISSING`. */
  lookUp(keys: Utf8Column, base = 0): Uint32Array {
    const ranks = new Uint32Array(columnLength(keys)).fill(MISSING);
    let shelfBase = base;
    for (const shelf of this.shelves) {
      shelf.lookUp(keys, shelfBase, ranks);
      shelfBase += shelf.count;
    }
    return ranks;
  }

  /** Every rank must be below `size`. */
  keysAt(ranks: Uint32Array): Utf8Column {
    const { shelves } = this;
    const target = new ColumnBuffer();
    if (shelves.length < 2) {
      shelves[0]?.read(ranks, ranks.length, target);
      return target.column;
    }
    const bases = Uint32Array.from(shelves, (_, i) => sumOf(shelves.slice(0, i), (shelf) => shelf.count));
    const { groups, places } = groupRanks(ranks, bases);
    for (const [i, group] of groups.entries()) shelves[i].read(group, group.length, target);
    return takeKeys(target.column, places);
  }

  /** The keys from rank `start` up to `end`, or fewer once they reach `maxBytes`. */
  slice(start: number, end: number, maxBytes = Infinity): Utf8Column {
    const target = new ColumnBuffer();
    let base = 0;
    for (const shelf of this.shelves) {
      const first = Math.max(start - base, 0);
      const count = Math.min(end - base, shelf.count) - first;
      if (count > 0) shelf.read(first, count, target, maxBytes);
      base += shelf.count;
    }
    return target.column;
  }
}

/** Collects a forest, from sorted keys or from finished tries. */
export class ForestBuilder {
  readonly #writer = new TrieWriter((trie) => this.addTrie(trie));
  readonly #shelves: Shelf[] = [];
  #guestTries: Uint8Array[] = [];
  #byteLength = 0;
  #lastKey: Uint8Array | undefined;

  /** The keys must come after all earlier ones. */
  addKeys(sorted: Utf8Column): void {
    this.#writer.add(sorted);
  }

  /**
   * Adds keys that ascend from the last one that this method took, ignoring repeats. If one does not, it adds none, and
   * gives that key's index.
   */
  tryKeys(keys: Utf8Column): number | undefined {
    if (columnLength(keys) === 0) return undefined;
    const order = this.#lastKey ? compareKeys(bytesAt(keys, 0), this.#lastKey) : 1;
    const isSorted = firstDescent(keys, false) === columnLength(keys);
    const count = isSorted ? columnLength(keys) : firstDescent(keys);
    if (order < 0 || count < columnLength(keys)) return order < 0 ? 0 : count;
    // A key that is too long must be refused before anything changes.
    if (columnBytes(keys) > LIMITS.keyBytes) for (let i = 0; i < count; i++) checkKeyLength(bytesAt(keys, i).length);
    const sorted = isSorted ? keys : sortKeys(keys).keys;
    this.addKeys(sliceColumn(sorted, order === 0 ? 1 : 0, columnLength(sorted)));
    this.#lastKey = new Uint8Array(bytesAt(keys, count - 1));
    return undefined;
  }

  /** Copies the trie. */
  addTrie(trie: Uint8Array): void {
    this.#byteLength += trie.length;
    if (this.#byteLength <= LIMITS.guestBytes) {
      this.#guestTries.push(new Uint8Array(trie));
      return;
    }
    for (const next of [...this.#guestTries, trie]) {
      let shelf = this.#shelves.at(-1);
      if (!shelf || shelf.byteLength >= LIMITS.shelfBytes) {
        shelf = new Shelf(dictionaryModule.instantiate());
        this.#shelves.push(shelf);
      }
      shelf.add(next);
    }
    this.#guestTries = [];
  }

  finish(): Forest {
    this.#writer.finish();
    return new Forest(this.#shelves.length > 0 ? { shelves: this.#shelves } : { guestTries: this.#guestTries });
  }
}
