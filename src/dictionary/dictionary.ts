import { TriecubeError } from "../errors.ts";
import { requireString } from "../kernel/utf8.ts";
import { columnLength, type Utf8Column } from "../kernel/utf8-column.ts";
import type { Store } from "../store/store.ts";
import type { PackedValues } from "../values/coded-column.ts";
import { keyBatches, knownCount, requireIds, requireIterable, typedValues } from "./keys/batches.ts";
import {
  ceilingId,
  exactId,
  floorId,
  type IdRange,
  idRange,
  isId,
  type KeyBound,
  keyBounds,
  prefixBounds,
  requireIdRange,
  type ValueBounds,
} from "./keys/ranges.ts";
import {
  expectKeyType,
  type KeyInput,
  type KeyInputs,
  type KeyOutput,
  type KeyType,
  keysToPacked,
  keysToValues,
  valueToKey,
} from "./keys/types.ts";
import { PagedForest } from "./paged/paged-forest.ts";
import { readSaved, removeSaved, saveForest } from "./paged/saved.ts";
import { TrieCache } from "./paged/trie-cache.ts";
import { PIECE_BYTES, PIECE_KEYS } from "./scratch.ts";
import { type Forest, ForestBuilder } from "./trie/forest.ts";
import { deservesHashing, lookUpHashed, lookUpKeys } from "./trie/look-up.ts";
import { mergeForests } from "./trie/merge.ts";
import { forestFromBytes, forestToBytes } from "./trie/serialize.ts";
import { forestOfKeys, forestOfValues } from "./trie/unsorted.ts";

/** Settings of a dictionary that is made or read. */
export interface DictionaryOptions<Type extends KeyType> {
  /**
   * The type of its keys. Without it, strings are text, bigints integers, numbers doubles and `Date`s dates. A stored
   * dictionary of another type is refused.
   */
  type?: Type;
}

/** An immutable set of values in which each value's id is its rank. Text is in the order of its UTF-8 bytes. */
export class Dictionary<Type extends KeyType = KeyType> {
  /** The type of its keys. */
  readonly type: Type;
  readonly #forest: Forest;

  /** @internal */
  constructor(forest: Forest, type: Type) {
    if (!forest?.residents) {
      throw new TriecubeError(
        "INVALID_ARGUMENT",
        "Use Dictionary.from(values) or a DictionaryBuilder, not new Dictionary().",
      );
    }
    this.#forest = forest;
    this.type = type;
  }

  /** A dictionary of values in any order, with repeats. */
  static from(values: Iterable<string> | Utf8Column): Dictionary<"text">;
  static from(values: Iterable<bigint>): Dictionary<"integer">;
  static from(values: Iterable<number>): Dictionary<"double">;
  static from(values: Iterable<Date>): Dictionary<"date">;
  static from<Type extends KeyType>(values: KeyInputs<Type>, options?: DictionaryOptions<Type>): Dictionary<Type>;
  static from(values: KeyInputs<KeyType>, options?: DictionaryOptions<KeyType>): Dictionary {
    const [type, all] = typedValues(values, options?.type);
    return new Dictionary(forestOfValues(all, type), type);
  }

  /** Like `from`, and also gives each value's id, which is quicker than to encode the values afterwards. */
  static fromWithIds<Type extends KeyType = KeyType>(
    values: KeyInputs<Type>,
    options?: DictionaryOptions<Type>,
  ): { dictionary: Dictionary<Type>; ids: Uint32Array } {
    const [type, all] = typedValues(values, options?.type);
    const batches = [...keyBatches(all, type)];
    const { forest, ranks } = forestOfKeys(batches);
    const ids = ranks ?? lookUpKeys(forest, batches);
    return { dictionary: new Dictionary(forest, type as Type), ids };
  }

  /** The dictionary of all their values. `maps[i][oldId]` is the new id of a value of dictionary `i`. */
  static merge<Type extends KeyType>(
    dictionaries: Iterable<Dictionary<Type>>,
  ): { dictionary: Dictionary<Type>; maps: Uint32Array[] } {
    const list = [...requireIterable(dictionaries)] as Dictionary<Type>[];
    if (!list.every((item) => item instanceof Dictionary)) {
      throw new TriecubeError("INVALID_ARGUMENT", "Dictionary.merge takes a list of dictionaries and nothing else.");
    }
    const types = [...new Set(list.filter(({ size }) => size > 0).map(({ type }) => type))];
    if (types.length > 1) {
      throw new TriecubeError(
        "INVALID_ARGUMENT",
        `Keys of types ${types.join(" and ")} have no common order. Merge one type.`,
      );
    }
    const maps = list.map(({ size }) => new Uint32Array(size));
    const forest = mergeForests(
      list.map((dictionary) => dictionary.#forest),
      maps,
    );
    return { dictionary: new Dictionary(forest, types[0] ?? list[0]?.type ?? "text"), maps };
  }

  /** Checks and copies what `toBytes` gave. Nothing is rebuilt. With `type`, keys of another type are refused. */
  static fromBytes<Type extends KeyType = KeyType>(
    bytes: Uint8Array | ArrayBuffer,
    options?: DictionaryOptions<Type>,
  ): Dictionary<Type> {
    const { forest, type } = forestFromBytes(bytes);
    return new Dictionary(forest, expectKeyType(type, options));
  }

  /** Reads all of a saved dictionary into memory. `PagedDictionary.open` reads only what calls need. */
  static async load<Type extends KeyType = KeyType>(
    store: Store,
    name: string,
    options?: DictionaryOptions<Type>,
  ): Promise<Dictionary<Type>> {
    const saved = await readSaved(store, name);
    const type = expectKeyType(saved.type, options);
    const builder = new ForestBuilder();
    for await (const trie of new PagedForest(store, saved.parts, new TrieCache(0)).tries()) builder.addTrie(trie);
    return new Dictionary(builder.finish(), type);
  }

  /** Deletes a saved dictionary, or what a failed save left. */
  static remove(store: Store, name: string): Promise<void> {
    return removeSaved(store, name);
  }

  /** The number of values. */
  get size(): number {
    return this.#forest.size;
  }

  /** The size of its tries, which is what it takes in memory and, to within a few bytes a trie, when stored. */
  get byteLength(): number {
    return this.#forest.byteLength;
  }

  /** A value's id, or `undefined` if it is absent. */
  idOf(value: KeyInput<Type>): number | undefined {
    return exactId(this.#locate(value));
  }

  /** Whether the value is present. */
  has(value: KeyInput<Type>): boolean {
    return this.idOf(value) !== undefined;
  }

  /** An id's value, or `undefined` if there is no such id. */
  at(id: number): KeyOutput<Type> | undefined {
    if (!isId(id, this.#forest.size)) return undefined;
    return this.type === "text" ? this.#forest.textAt(id) : keysToValues(this.#forest.slice(id, id + 1), this.type)[0];
  }

  /** The id of the greatest value that is at most `value`, if there is one. */
  floor(value: KeyInput<Type>): number | undefined {
    return floorId(this.#locate(value));
  }

  /** The id of the least value that is at least `value`, if there is one. */
  ceiling(value: KeyInput<Type>): number | undefined {
    return ceilingId(this.#locate(value), this.size);
  }

  /** The ids of the strings that start with `prefix`. */
  prefixRange(prefix: string): IdRange {
    return this.#within(prefixBounds(prefix, this.type));
  }

  /** The ids of the values within the bounds, as in `range({ gte: "a", lt: "c" })`. */
  range(bounds: ValueBounds<KeyInput<Type>>): IdRange {
    return this.#within(keyBounds(bounds, this.type));
  }

  /** Each value's id, or `MISSING`. */
  encode(values: KeyInputs<Type>): Uint32Array {
    const isHashed = deservesHashing(this.#forest, knownCount(values));
    const batches = keyBatches(values, this.type, { isTransient: isHashed });
    return (isHashed ? lookUpHashed : lookUpKeys)(this.#forest, batches);
  }

  /** Each id's value, or with no ids all values in order. An id that is not in the dictionary is refused. */
  decode(ids?: Iterable<number>): KeyOutput<Type>[] {
    return keysToValues(this.#keys(ids), this.type);
  }

  /** Like `decode`, as a `BigInt64Array` for integers, a `Float64Array` for doubles, and else UTF-8 with offsets. */
  decodePacked(
    ids?: Iterable<number>,
  ): Type extends "integer" ? BigInt64Array : Type extends "double" ? Float64Array : Utf8Column;
  decodePacked(ids?: Iterable<number>): PackedValues {
    return keysToPacked(this.#keys(ids), this.type);
  }

  /** The values in order, all of them or those of a range of ids, as in `values(...prefixRange("a"))`. */
  *values(first = 0, end: number = this.size): Generator<KeyOutput<Type>> {
    requireIdRange(first, end, this.size);
    // Batches start small, for callers that stop early.
    for (let next = first, batch = 16; next < end; batch = Math.min(batch * 2, PIECE_KEYS)) {
      const keys = this.#forest.slice(next, Math.min(next + batch, end), PIECE_BYTES);
      next += columnLength(keys);
      yield* keysToValues(keys, this.type);
    }
  }

  /** The values in order. */
  [Symbol.iterator](): Generator<KeyOutput<Type>> {
    return this.values();
  }

  /** Versioned, checksummed bytes. One array holds under 4 GiB; `save` has no such limit. */
  toBytes(): Uint8Array {
    return forestToBytes(this.#forest, this.type);
  }

  /** Writes it to a store under a name that is not yet taken. Readers see all of it or nothing. */
  save(store: Store, name: string): Promise<void> {
    return saveForest(store, name, this.#forest, this.type);
  }

  #locate(value: unknown): number {
    if (this.type === "text") return this.#forest.locateText(requireString(value));
    return this.#forest.locate(valueToKey(value, this.type));
  }

  #within(bounds: KeyBound[]): IdRange {
    return idRange(
      bounds,
      bounds.map(({ key }) => this.#forest.locate(key)),
      this.size,
    );
  }

  #keys(ids: Iterable<number> | undefined): Utf8Column {
    return ids === undefined ? this.#forest.slice(0, this.size) : this.#forest.keysAt(requireIds(ids, this.size));
  }
}
