import { TriecubeError } from "../../errors.ts";
import { describeValue } from "../../kernel/utf8.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { keyBatches, requireIds } from "../keys/batches.ts";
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
} from "../keys/ranges.ts";
import { sortKeys } from "../keys/sort.ts";
import {
  expectKeyType,
  type KeyInput,
  type KeyInputs,
  type KeyOutput,
  type KeyType,
  keysToPacked,
  keysToValues,
  valueToKey,
} from "../keys/types.ts";
import { sumOf } from "../scratch.ts";
import { idsOfRanks } from "../trie/look-up.ts";
import { PagedForest } from "./paged-forest.ts";
import { readSaved } from "./saved.ts";
import { TrieCache } from "./trie-cache.ts";

/** Settings of a paged dictionary. */
export interface PagedDictionaryOptions<Type extends KeyType = KeyType> {
  /** The type that its keys must have. */
  type?: Type;
  /** The most bytes of tries to keep in memory. The default is 256 MB. */
  memory?: number;
}

const DEFAULT_MEMORY = 256 * 2 ** 20;

/** A saved `Dictionary` that stays in its store. Its calls are the same but asynchronous, and read what they need. */
export class PagedDictionary<Type extends KeyType = KeyType> {
  /** The type of its keys. */
  readonly type: Type;
  /** The number of values. */
  readonly size: number;
  /** The size of its files. */
  readonly byteLength: number;
  readonly #forest: PagedForest;

  private constructor(forest: PagedForest, type: Type, byteLength: number) {
    this.#forest = forest;
    this.type = type;
    this.size = forest.size;
    this.byteLength = byteLength;
  }

  /** Opens what `Dictionary.save` wrote, with one small read. */
  static async open<Type extends KeyType = KeyType>(
    store: Store,
    name: string,
    options: PagedDictionaryOptions<Type> = {},
  ): Promise<PagedDictionary<Type>> {
    const { memory = DEFAULT_MEMORY } = options;
    if (typeof memory !== "number" || !(memory >= 0)) {
      throw new TriecubeError("INVALID_ARGUMENT", `memory is ${describeValue(memory)}. Give a number of bytes.`);
    }
    const { type, parts } = await readSaved(store, name);
    const forest = new PagedForest(store, parts, new TrieCache(memory));
    return new PagedDictionary(
      forest,
      expectKeyType(type, options),
      sumOf(parts, (part) => part.bytes),
    );
  }

  /** A value's id, or `undefined` if it is absent. */
  async idOf(value: KeyInput<Type>): Promise<number | undefined> {
    return exactId(await this.#locate(value));
  }

  /** Whether the value is present. */
  async has(value: KeyInput<Type>): Promise<boolean> {
    return (await this.idOf(value)) !== undefined;
  }

  /** An id's value, or `undefined` if there is no such id. */
  async at(id: number): Promise<KeyOutput<Type> | undefined> {
    return isId(id, this.size) ? (await this.decode([id]))[0] : undefined;
  }

  /** The id of the greatest value that is at most `value`, if there is one. */
  async floor(value: KeyInput<Type>): Promise<number | undefined> {
    return floorId(await this.#locate(value));
  }

  /** The id of the least value that is at least `value`, if there is one. */
  async ceiling(value: KeyInput<Type>): Promise<number | undefined> {
    return ceilingId(await this.#locate(value), this.size);
  }

  /** The ids of the strings that start with `prefix`. */
  async prefixRange(prefix: string): Promise<IdRange> {
    return this.#within(prefixBounds(prefix, this.type));
  }

  /** The ids of the values within the bounds. */
  async range(bounds: ValueBounds<KeyInput<Type>>): Promise<IdRange> {
    return this.#within(keyBounds(bounds, this.type));
  }

  /** Each value's id, or `MISSING`. No trie is read twice. */
  async encode(values: KeyInputs<Type>): Promise<Uint32Array> {
    const { keys, ranks } = sortKeys([...keyBatches(values, this.type)]);
    return idsOfRanks(await this.#forest.lookup(keys), ranks);
  }

  /** Each id's value. An id that is not in the dictionary is refused. No trie is read twice. */
  async decode(ids: Iterable<number>): Promise<KeyOutput<Type>[]> {
    return keysToValues(await this.#forest.keysAt(requireIds(ids, this.size)), this.type);
  }

  /** Like `decode`, as a `BigInt64Array` for integers, a `Float64Array` for doubles, and else UTF-8 with offsets. */
  async decodePacked(ids: Iterable<number>): Promise<PackedValues> {
    return keysToPacked(await this.#forest.keysAt(requireIds(ids, this.size)), this.type);
  }

  /** The values in order, all of them or those of a range of ids. */
  async *values(first = 0, end: number = this.size): AsyncGenerator<KeyOutput<Type>> {
    requireIdRange(first, end, this.size);
    for await (const keys of this.#forest.batches(first, end)) yield* keysToValues(keys, this.type);
  }

  /** The values in order. */
  [Symbol.asyncIterator](): AsyncGenerator<KeyOutput<Type>> {
    return this.values();
  }

  #locate(value: unknown): Promise<number> {
    return this.#forest.locate(valueToKey(value, this.type));
  }

  async #within(bounds: KeyBound[]): Promise<IdRange> {
    return idRange(bounds, await Promise.all(bounds.map(({ key }) => this.#forest.locate(key))), this.size);
  }
}
