import { TriecubeError } from "../errors.ts";
import { describeValue, MAX_BYTES_PER_UNIT, requireString, writeUtf8 } from "../kernel/utf8.ts";
import { ColumnBuffer, columnLength, concatColumns, sliceColumn, type Utf8Column } from "../kernel/utf8-column.ts";
import { Dictionary, type DictionaryOptions } from "./dictionary.ts";
import { keyBatches, typedValues } from "./keys/batches.ts";
import { compareSpans } from "./keys/sort.ts";
import { type KeyInput, type KeyInputs, type KeyType, keysToValues, requireKeyType, valueToKey } from "./keys/types.ts";
import { PIECE_BYTES, PIECE_KEYS } from "./scratch.ts";
import { ForestBuilder } from "./trie/forest.ts";
import { checkKeyLength } from "./trie/trie.ts";

const lastOf = (keys: Utf8Column): Utf8Column => sliceColumn(keys, columnLength(keys) - 1, columnLength(keys));

/** Builds a dictionary of any size from ascending values, in flat working memory. */
export class DictionaryBuilder<Type extends KeyType = KeyType> {
  #type: KeyType | undefined;
  #forest: ForestBuilder | undefined = new ForestBuilder();
  /** Keys not yet passed on. The last key stays even then, to be compared with the next. */
  readonly #pending = new ColumnBuffer();

  /** Without a type, the first value decides it. */
  constructor(options?: DictionaryOptions<Type>) {
    this.#type = options?.type === undefined ? undefined : requireKeyType(options.type);
  }

  /** Adds a value. A repeat of the last is ignored. A smaller one is refused, and the builder stays usable. */
  add(value: KeyInput<Type>): this {
    const forest = this.#open();
    const type = this.#type ?? typedValues([value], undefined)[0];
    const pending = this.#pending;
    const start = pending.byteLength;
    let end: number;
    if (type === "text") {
      pending.reserve(1, requireString(value).length * MAX_BYTES_PER_UNIT);
      end = writeUtf8(value as string, pending.bytes, start);
    } else {
      const key = valueToKey(value, type);
      pending.reserve(1, key.length);
      pending.bytes.set(key, start);
      end = start + key.length;
    }
    checkKeyLength(end - start);
    this.#type = type;
    const { bytes, offsets, length } = pending;
    const order = length > 0 ? compareSpans(bytes, start, end, bytes, offsets[length - 1], start) : 1;
    if (order < 0) this.#refuse(value);
    if (order > 0) pending.push(end);
    if (length >= PIECE_KEYS || start >= PIECE_BYTES) this.#passOn(forest);
    return this;
  }

  /** Adds ascending values in bulk. If one is out of order, those before it stay added. */
  addAll(values: KeyInputs<Type>): this {
    const forest = this.#open();
    const [type, all] = typedValues(values, this.#type);
    this.#passOn(forest);
    for (const keys of keyBatches(all, type)) {
      const descent = forest.tryKeys(keys);
      const taken = descent ?? columnLength(keys);
      if (descent) forest.tryKeys(sliceColumn(keys, 0, descent));
      if (taken > 0) {
        this.#type = type;
        this.#keepLast(sliceColumn(keys, 0, taken));
      }
      if (descent !== undefined) this.#refuse(keysToValues(sliceColumn(keys, descent, descent + 1), type)[0]);
    }
    return this;
  }

  /** Gives the dictionary. The builder cannot be used afterwards. */
  finish(): Dictionary<Type> {
    const forest = this.#open();
    this.#passOn(forest);
    this.#forest = undefined;
    return new Dictionary(forest.finish(), (this.#type ?? "text") as Type);
  }

  #open(): ForestBuilder {
    if (this.#forest) return this.#forest;
    throw new TriecubeError("INVALID_ARGUMENT", "This DictionaryBuilder is finished. Make a new one.");
  }

  #passOn(forest: ForestBuilder): void {
    if (this.#pending.length === 0) return;
    forest.tryKeys(this.#pending.column);
    this.#keepLast(this.#pending.column);
  }

  #keepLast(keys: Utf8Column): void {
    const last = concatColumns([lastOf(keys)]);
    this.#pending.clear();
    this.#pending.append(last);
  }

  #refuse(value: unknown): never {
    const [last] = keysToValues(lastOf(this.#pending.column), this.#type as KeyType);
    const order = this.#type === "text" ? " of code points, which is not always that of Array.sort" : "";
    throw new TriecubeError(
      "INVALID_ARGUMENT",
      `${describeValue(value)} came after the greater ${describeValue(last)}. Add values in ascending order${order}, or use Dictionary.from.`,
    );
  }
}
