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
import { ResidentTries } from "./resident-tries.ts";
import { checkKeyLength, MISSING, TrieWriter } from "./trie.ts";

/** What a forest in the shared instance costs beyond its bytes. */
const SHARED_OVERHEAD = 1024;

// Small forests keep their tries in JavaScript and borrow room in the shared instance. When that is full, all are
// evicted and a new generation begins; each copies its tries in again when it is next used.
let inSharedMemory: ResidentTries[] = [];
let sharedBytes = 0;
let generation = 0;

function loadShared(tries: readonly Uint8Array[]): ResidentTries[] {
  if (tries.length === 0) return [];
  if (sharedBytes > LIMITS.sharedMemoryBytes) {
    for (const resident of inSharedMemory.reverse()) resident.release();
    inSharedMemory = [];
    sharedBytes = 0;
    generation++;
  }
  const resident = new ResidentTries(dictionaryModule.shared);
  inSharedMemory.push(resident);
  sharedBytes += SHARED_OVERHEAD + sumOf(tries, (trie) => trie.length);
  for (const trie of tries) resident.add(trie);
  return [resident];
}

/** Sorted keys in memory, as tries. A key's rank is its id. */
export class Forest {
  readonly size: number;
  readonly byteLength: number;
  /** An upper bound on the bytes of its keys. */
  readonly keyBytes: number;
  readonly #smallTries: readonly Uint8Array[] | undefined;
  #residents: readonly ResidentTries[];
  #generation: number;

  /** A small forest keeps its tries, which must not change. */
  constructor(source: { smallTries: readonly Uint8Array[] } | { residents: readonly ResidentTries[] }) {
    this.#smallTries = "smallTries" in source ? source.smallTries : undefined;
    this.#residents = "smallTries" in source ? loadShared(source.smallTries) : source.residents;
    this.#generation = generation;
    this.size = sumOf(this.#residents, (resident) => resident.count);
    this.byteLength = sumOf(this.#residents, (resident) => resident.byteLength);
    this.keyBytes = sumOf(this.#residents, (resident) => resident.keyBytes);
  }

  static of(sorted: Utf8Column): Forest {
    const builder = new ForestBuilder();
    builder.addKeys(sorted);
    return builder.finish();
  }

  /** Good until another forest is made or used. */
  get residents(): readonly ResidentTries[] {
    if (this.#generation !== generation && this.#smallTries) {
      this.#residents = loadShared(this.#smallTries);
      this.#generation = generation;
    }
    return this.#residents;
  }

  /** The tries' bytes, each good until this forest is next used. */
  *tries(): Generator<Uint8Array> {
    if (this.#smallTries) yield* this.#smallTries;
    else for (const resident of this.#residents) yield* resident.tries();
  }

  /** Twice the number of keys that are at most `key`, plus 1 if the last of them equals it. */
  locate(key: Uint8Array): number {
    return sumOf(this.residents, (resident) => resident.locate(key));
  }

  /** `locate` for a string. */
  locateText(text: string): number {
    const { residents } = this;
    if (residents.length === 0) return this.locate(encodeStrings([text]).bytes);
    let location = 0;
    for (let i = 0; i < residents.length; i++) location += residents[i].locateText(text);
    return location;
  }

  /** The rank must be below `size`. */
  textAt(rank: number): string {
    const { residents } = this;
    let i = 0;
    let rest = rank;
    while (rest >= residents[i].count) rest -= residents[i++].count;
    return residents[i].textAt(rest);
  }

  /** Each key's rank plus `base`, or `MISSING`. */
  lookUp(keys: Utf8Column, base = 0): Uint32Array {
    const ranks = new Uint32Array(columnLength(keys)).fill(MISSING);
    let groupBase = base;
    for (const resident of this.residents) {
      resident.lookUp(keys, groupBase, ranks);
      groupBase += resident.count;
    }
    return ranks;
  }

  /** Every rank must be below `size`. */
  keysAt(ranks: Uint32Array): Utf8Column {
    const { residents } = this;
    const target = new ColumnBuffer();
    if (residents.length < 2) {
      residents[0]?.read(ranks, ranks.length, target);
      return target.column;
    }
    const bases = Uint32Array.from(residents, (_, i) => sumOf(residents.slice(0, i), (resident) => resident.count));
    const { groups, indexes } = groupRanks(ranks, bases);
    for (const [i, group] of groups.entries()) residents[i].read(group, group.length, target);
    return takeKeys(target.column, indexes);
  }

  /** The keys from rank `start` up to `end`, or fewer once they reach `maxBytes`. They replace those in `target`. */
  slice(start: number, end: number, maxBytes = Infinity, target: ColumnBuffer = new ColumnBuffer()): Utf8Column {
    target.clear();
    let base = 0;
    for (const resident of this.residents) {
      const first = Math.max(start - base, 0);
      const count = Math.min(end - base, resident.count) - first;
      if (count > 0) resident.read(first, count, target, maxBytes);
      base += resident.count;
    }
    return target.column;
  }
}

/** Collects a forest, from sorted keys or from finished tries. */
export class ForestBuilder {
  readonly #writer = new TrieWriter((trie) => this.addTrie(trie));
  readonly #residents: ResidentTries[] = [];
  #smallTries: Uint8Array[] = [];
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
    if (this.#byteLength <= LIMITS.smallForestBytes) {
      this.#smallTries.push(new Uint8Array(trie));
      return;
    }
    for (const next of [...this.#smallTries, trie]) {
      let resident = this.#residents.at(-1);
      if (!resident || resident.byteLength >= LIMITS.residentBytes) {
        resident = new ResidentTries(dictionaryModule.instantiate());
        this.#residents.push(resident);
      }
      resident.add(next);
    }
    this.#smallTries = [];
  }

  finish(): Forest {
    this.#writer.finish();
    return new Forest(this.#residents.length > 0 ? { residents: this.#residents } : { smallTries: this.#smallTries });
  }
}
