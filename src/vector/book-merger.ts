import type { DataType, Value } from "../values/types.ts";
import { boxedBytes } from "./boxed-bytes.ts";
import { CodeBook } from "./code-book.ts";
import type { CodedVector } from "./vector.ts";
import type { Arena } from "./workspace.ts";

/** Past this many values, translating books costs more than codes save. */
const MOST_CODES = 1 << 14;

/** Gives the values of several books one set of codes, in which no value repeats. */
export class BookMerger {
  readonly #type: DataType;
  readonly #arena: Arena;
  readonly #codes = new Map<Value, number>();
  readonly #translations = new WeakMap<CodeBook, Uint32Array>();
  #book: CodeBook | undefined;

  /** The values are charged to `arena`. */
  constructor(type: DataType, arena: Arena) {
    this.#type = type;
    this.#arena = arena;
  }

  get book(): CodeBook {
    if (this.#book?.size !== this.#codes.size) this.#book = new CodeBook(this.#type, [...this.#codes.keys()]);
    return this.#book;
  }

  codeOf(value: Value): number {
    if (value === null) return 0;
    if (!this.#codes.has(value)) this.#arena.charge(boxedBytes(value));
    return this.#codes.get(value) ?? this.#codes.set(value, this.#codes.size + 1).size;
  }

  /** The address of a vector's codes in the merged book, unless the values are too many. */
  recode({ book, data, length }: CodedVector, scratch: Arena): number | undefined {
    let translation = this.#translations.get(book);
    if (!translation) {
      if (Math.max(book.size, this.#codes.size) > MOST_CODES) return undefined;
      translation = Uint32Array.from([null, ...book.values], (value) => this.codeOf(value));
      this.#translations.set(book, translation);
    }
    const codes = scratch.allocate(4 * length);
    scratch.exports.gatherValues(scratch.put(translation), 4, data, length, codes);
    return codes;
  }
}
