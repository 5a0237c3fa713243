import { identityOf } from "../../../values/compare.ts";
import type { DataType, Value } from "../../../values/types.ts";
import { boxedBytes } from "../../../vector/boxed-bytes.ts";
import type { CodeBook } from "../../../vector/code-book.ts";
import { keepText } from "../../../vector/column-store.ts";
import { valuesOf } from "../../../vector/convert.ts";
import { flatten, gather, gatherNumbers, type RowList } from "../../../vector/gather.ts";
import { GrowingArray, inSteps } from "../../../vector/growing-array.ts";
import {
  BATCH_ROWS,
  type CodedVector,
  type FlatVector,
  type IdVector,
  NO_ROW,
  sliceVector,
  type Vector,
} from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { asWords, longRuns } from "./comparable.ts";
import { KeyIndex, type Numbered } from "./key-index.ts";

/** An array with a slot for each integer is used while it has at most this many slots for each key that may come. */
const SLOTS_PER_KEY = 64;
/** Dense ids get this many slots from the start. */
const SLOTS_FOR_IDS = 1 << 22;
/** What an entry of a `Map` takes. */
const ENTRY_BYTES = 64;

/**
 * Numbers the distinct values of one column, whatever its encodings. Dense ids, and other integers that lie close together
 * or whole strides apart, as the starts of hours do, index an array. Codes are looked up once for each book. Other values are hashed.
 */
export class ValueNumbering extends KeyIndex {
  readonly #type: DataType;
  readonly #nulls: GrowingArray;
  #hasNull = false;
  /** The integers that have a slot, while the index is an array. */
  #window: { base: number; size: number; stride: number } | undefined;
  /** The least and the greatest integer among the first `#measured` keys. */
  readonly #range: number;
  #measured = 0;
  /** Divides the distance between any two of those. */
  #stride = 0;
  /** What `translateCodes` knows of one book. Keys are never added after a look-up, so a miss stays one. */
  #recent: { book: CodeBook; entries: number } | undefined;
  /** Takes over from the index once a value can only be boxed. */
  #boxed: { numbers: Map<unknown, number>; values: Value[] } | undefined;

  constructor(type: DataType, arena: Arena) {
    super(arena);
    this.#type = type;
    this.#nulls = new GrowingArray(arena, 1);
    this.#range = arena.put(Float64Array.of(Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY));
  }

  /** The values of the listed numbers. */
  valuesAt(numbers: RowList, scratch: Arena): Vector {
    const values = gather(this.#known, numbers, scratch);
    if (values.kind !== "int64" || this.#type.kind !== "boolean") return values;
    scratch.exports.integersToFlags(values.data, values.length, values.data);
    return { ...values, kind: "boolean" };
  }

  get #known(): Vector {
    const [type, length] = [this.#type, this.count];
    if (this.#boxed) return { kind: "boxed", type, length, values: this.#boxed.values };
    const kind = type.kind === "text" || type.kind === "double" ? type.kind : "int64";
    return { kind, type, length, data: this.words.address, nulls: this.#hasNull ? this.#nulls.address : 0 };
  }

  /** With `adds`, new values get numbers. */
  async number(vector: Vector, adds: boolean, scratch: Arena): Promise<Numbered> {
    const runs = longRuns(vector, scratch);
    if (runs) {
      const { numbers, newRows } = await this.number(gather(vector, runs, scratch), adds, scratch);
      const all = scratch.allocate(4 * vector.length);
      scratch.exports.fillRuns(runs.rows, numbers, runs.length, vector.length, all);
      return { numbers: all, newRows: { ...newRows, rows: gatherNumbers(runs.rows, newRows, scratch) } };
    }
    if (vector.kind === "coded" && vector.book.size <= SLOTS_PER_KEY * vector.length)
      return this.#numberCodes(vector, adds, scratch);
    if (vector.kind === "id" && (await this.#holdsIds(vector, adds)))
      return this.#numberSlots(vector.data, vector, adds, scratch);
    const flat = flatten(vector, scratch);
    if (flat.kind === "boxed" || this.#boxed) return this.#numberBoxed(valuesOf(flat, scratch), adds, scratch);
    const words = asWords(flat, scratch);
    let slots = this.#slotsOf(words, adds, scratch);
    if (!slots && !this.hashHolds(this.count + (adds ? words.length : 0))) {
      await this.#grow(words, scratch);
      slots = this.#slotsOf(words, adds, scratch);
    }
    return slots ? this.#numberSlots(slots, words, adds, scratch) : this.#numberHashed(words, adds, scratch);
  }

  #fits(slots: number, keys: number, allowance: number): boolean {
    return (
      slots <= Math.max(allowance, SLOTS_PER_KEY * keys) &&
      4 * slots <= Math.max(16 * keys, this.arena.workspace.pool.limit / 16)
    );
  }

  /** Whether ids can serve as slots, as they are. */
  async #holdsIds({ bound, length }: IdVector, adds: boolean): Promise<boolean> {
    if (this.count === 0 && adds && !this.#boxed && this.#fits(bound, length, SLOTS_FOR_IDS))
      await this.#useWindow(0, bound);
    return !this.#boxed && this.#window?.base === 0 && this.#window.stride === 1 && bound <= this.#window.size;
  }

  /** Zero if there is no window, or a value that must be added lies outside it. */
  #slotsOf({ data, nulls, length }: FlatVector, adds: boolean, scratch: Arena): number {
    if (!this.#window) return 0;
    const slots = scratch.allocate(4 * length);
    const { base, size, stride } = this.#window;
    const steps = stride > 1 ? scratch.allocate(8 * length) : data;
    if (stride > 1) scratch.exports.countStrides(data, length, base, stride, steps);
    const strays = scratch.exports.integersToSlots(steps, nulls, length, stride > 1 ? 0 : base, size, slots);
    return strays && adds ? 0 : slots;
  }

  async #grow(coming: FlatVector, { exports, kernel }: Arena): Promise<void> {
    const keys = this.count + coming.length;
    const known = this.#known as FlatVector;
    if (coming.kind === "int64") {
      const fresh = sliceVector(known, this.#measured, this.count);
      const [before] = kernel.f64(this.#range, 1);
      for (const { data, nulls, length } of [fresh, coming]) exports.widenRange(data, nulls, length, this.#range);
      this.#measured = this.count;
      const [least, greatest] = kernel.f64(this.#range, 2);
      if (least > greatest) return this.#useWindow(0, 1);
      const isExact = least > -(2 ** 52) && greatest < 2 ** 52;
      for (const { data, nulls, length } of isExact ? [fresh, coming] : [])
        this.#stride = exports.narrowStride(
          data,
          nulls,
          length,
          Number.isFinite(before) ? before : least,
          this.#stride,
        );
      for (const stride of isExact ? [1, this.#stride || 1] : []) {
        // Room on both sides, so that a range that keeps growing is rebuilt only a few times.
        const margin = (Math.ceil((greatest - least) / stride / 2) + 16) * stride;
        const base = stride === 1 && least >= 0 && least <= 2 * margin ? 0 : least - margin;
        const size = (greatest + margin - base) / stride;
        if (greatest + margin - base < 2 ** 52 && this.#fits(size, keys, 1 << 12))
          return this.#useWindow(base, size, stride);
      }
    }
    this.#window = undefined;
    await this.rebuildAsHash(keys, coming.kind === "text", known.nulls);
  }

  async #useWindow(base: number, size: number, stride = 1): Promise<void> {
    [this.#window, this.mask] = [{ base, size, stride }, 0];
    await this.rebuild(size + 2, (from, to, scratch) => {
      const slots = this.#slotsOf(sliceVector(this.#known as FlatVector, from, to), false, scratch);
      const { numbers, newRows } = KeyIndex.answers(to - from, true, scratch);
      scratch.exports.numberSlots(slots, to - from, this.index, from, numbers, newRows.rows);
    });
  }

  async #numberSlots(slots: number, vector: Vector, adds: boolean, scratch: Arena): Promise<Numbered> {
    const numbered = KeyIndex.answers(vector.length, adds, scratch);
    const { numbers, newRows } = numbered;
    const first = this.count;
    this.counted(numbered, scratch.exports.numberSlots(slots, vector.length, this.index, first, numbers, newRows.rows));
    if (newRows.length === 0) return numbered;
    const added = flatten(gather(vector, newRows, scratch), scratch) as FlatVector;
    await this.words.write(first, added.data, added.length);
    await this.#noteNulls(first, added.nulls);
    return numbered;
  }

  async #numberHashed(vector: FlatVector, adds: boolean, scratch: Arena): Promise<Numbered> {
    const { data, nulls, length } = vector;
    const [first, isText] = [this.count, vector.kind === "text"];
    await this.words.reserve(first + (adds ? length : 0));
    const numbered = KeyIndex.answers(length, adds, scratch);
    const { numbers, newRows } = numbered;
    const { index, mask, words } = this;
    this.counted(
      numbered,
      scratch.exports.numberWords(
        data,
        nulls,
        length,
        isText,
        index,
        mask,
        words.address,
        first,
        numbers,
        newRows.rows,
      ),
    );
    if (newRows.length === 0) return numbered;
    const added = gather(vector, newRows, scratch) as FlatVector;
    if (isText) keepText({ ...added, data: words.at(first) }, this.arena);
    await this.#noteNulls(first, added.nulls);
    return numbered;
  }

  async #noteNulls(first: number, nulls: number): Promise<void> {
    this.#hasNull ||= nulls !== 0;
    if (this.#hasNull) await this.#nulls.extend(this.count);
    if (nulls) await this.#nulls.write(first, nulls, this.count - first);
  }

  async #numberCodes(vector: CodedVector, adds: boolean, scratch: Arena): Promise<Numbered> {
    const { book, data, length } = vector;
    const { exports } = scratch;
    if (this.#recent?.book !== book) {
      this.arena.free(this.#recent?.entries ?? 0);
      this.#recent = { book, entries: this.arena.block(4 * (book.size + 1), { zeroed: true }) };
    }
    const { entries } = this.#recent;
    const [numbers, unknown] = [scratch.allocate(4 * length), scratch.allocate(4 * length)];
    const firsts = { rows: unknown, length: exports.translateCodes(data, length, entries, numbers, unknown) };
    if (firsts.length === 0) return { numbers, newRows: firsts };
    const codes = gather(vector, firsts, scratch) as CodedVector;
    const learnt = await this.number(flatten(codes, scratch), adds, scratch);
    exports.learnCodes(codes.data, learnt.numbers, codes.length, entries);
    exports.translateCodes(data, length, entries, numbers, unknown + 4 * firsts.length);
    exports.gatherValues(unknown, 4, learnt.newRows.rows, learnt.newRows.length, learnt.newRows.rows);
    return { numbers, newRows: learnt.newRows };
  }

  async #numberBoxed(values: Value[], adds: boolean, scratch: Arena): Promise<Numbered> {
    if (!this.#boxed) {
      const known = this.#known;
      [this.#boxed, this.count] = [{ numbers: new Map(), values: [] }, 0];
      await inSteps(scratch, known.length, BATCH_ROWS, (from, to) =>
        this.#numberBoxed(valuesOf(sliceVector(known, from, to), scratch), true, scratch),
      );
    }
    const boxed = this.#boxed;
    const newRows: number[] = [];
    const numbers = Uint32Array.from(values, (value, row) => {
      const identity = identityOf(value);
      const number = boxed.numbers.get(identity);
      if (number !== undefined || !adds) return number ?? NO_ROW;
      boxed.numbers.set(identity, this.count);
      boxed.values.push(value);
      newRows.push(row);
      this.arena.charge(ENTRY_BYTES + 2 * boxedBytes(value));
      return this.count++;
    });
    return {
      numbers: scratch.put(numbers),
      newRows: { rows: scratch.put(Uint32Array.from(newRows)), length: newRows.length },
    };
  }
}
