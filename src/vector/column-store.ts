// Rows that outlast their batches.
import type { DataType, Value } from "../values/types.ts";
import { BookMerger } from "./book-merger.ts";
import { boxedBytes } from "./boxed-bytes.ts";
import { valuesOf } from "./convert.ts";
import { flatten } from "./gather.ts";
import { GrowingArray, inSteps } from "./growing-array.ts";
import {
  BATCH_ROWS,
  type Batch,
  constantVector,
  type FlatVector,
  isFlat,
  sliceVector,
  type Vector,
  widthOf,
} from "./vector.ts";
import type { Arena } from "./workspace.ts";

/** The copies of a column's vectors, end to end. Ids and codes stay 32 bits wide for as long as all batches have them. */
export class ColumnStore {
  readonly type: DataType;
  length = 0;
  readonly #arena: Arena;
  #kind: Exclude<Vector["kind"], "constant"> | undefined;
  #data: GrowingArray | undefined;
  #nulls: GrowingArray | undefined;
  #boxed: Value[] = [];
  #bound = 0;
  readonly #books: BookMerger;

  constructor(type: DataType, arena: Arena) {
    this.type = type;
    this.#arena = arena;
    this.#books = new BookMerger(type, arena);
  }

  /** Valid until the next `append`. */
  get vector(): Vector {
    const { type, length } = this;
    const [kind, data] = [this.#kind, this.#data?.address ?? 0];
    if (!kind) return constantVector(null, type, 0);
    if (kind === "boxed") return { kind, type, length, values: this.#boxed };
    if (kind === "id") return { kind, type, length, data, bound: this.#bound };
    if (kind !== "coded") return { kind, type, length, data, nulls: this.#nulls?.address ?? 0 };
    return { kind, type, length, data, book: this.#books.book };
  }

  async append(given: Vector, scratch: Arena): Promise<void> {
    if (given.length === 0) return;
    const vector = this.#compact(given, scratch) ?? flatten(given, scratch);
    if (this.#kind !== undefined && this.#kind !== vector.kind && this.#kind !== "boxed")
      await this.#become(vector.kind);
    this.#kind ??= vector.kind;
    await this.#write(vector, scratch);
  }

  /** The vector as ids or as this store's codes, if the store can keep it so. */
  #compact(vector: Vector, scratch: Arena): Extract<Vector, { kind: "id" | "coded" }> | undefined {
    if ((this.#kind ?? vector.kind) !== vector.kind) return undefined;
    if (vector.kind === "id") return vector;
    if (vector.kind !== "coded" || this.type.kind !== "text") return undefined;
    const data = this.#books.recode(vector, scratch);
    return data === undefined ? undefined : { ...vector, data };
  }

  /** Writes the rows so far again, in a kind that also holds the next. */
  async #become(kind: Exclude<Vector["kind"], "constant">): Promise<void> {
    const [old, data, nulls] = [this.vector, this.#data, this.#nulls];
    [this.#kind, this.#data, this.#nulls, this.length] = [kind, undefined, undefined, 0];
    const scratch = this.#arena.workspace.arena();
    await inSteps(scratch, old.length, BATCH_ROWS, (from, to) => {
      scratch.reset();
      return this.#write(flatten(sliceVector(old, from, to), scratch), scratch);
    });
    scratch.close();
    data?.clear();
    nulls?.clear();
  }

  async #write(vector: Exclude<Vector, { kind: "constant" }>, scratch: Arena): Promise<void> {
    const arena = this.#arena;
    const at = this.length;
    this.length += vector.length;
    if (this.#kind === "boxed" || vector.kind === "boxed") {
      const values = valuesOf(vector, scratch);
      for (const value of values) this.#boxed.push(value);
      return arena.charge(values.reduce((sum: number, value) => sum + boxedBytes(value), 0));
    }
    if (vector.kind === "id") this.#bound = Math.max(this.#bound, vector.bound);
    this.#data ??= new GrowingArray(arena, widthOf(vector.kind));
    await this.#data.write(at, vector.data, vector.length);
    if (!isFlat(vector)) return;
    if (vector.kind === "text") keepText({ ...vector, data: this.#data.at(at) }, arena);
    if (vector.nulls) this.#nulls ??= new GrowingArray(arena, 1);
    await this.#nulls?.extend(this.length);
    if (vector.nulls) await this.#nulls?.write(at, vector.nulls, vector.length);
  }
}

/** Copies a text vector's bytes into an arena, and points its spans at the copies. */
export function keepText({ data, nulls, length }: Pick<FlatVector, "data" | "nulls" | "length">, arena: Arena): void {
  arena.exports.packSpans(data, nulls, length, arena.allocate(arena.exports.spanBytes(data, nulls, length)), data, 0);
}

/** The copies of batches, end to end. */
export class RowStore {
  length = 0;
  readonly #arena: Arena;
  readonly #columns = new Map<string, ColumnStore>();

  constructor(columns: { name: string; type: DataType }[], arena: Arena) {
    this.#arena = arena;
    for (const { name, type } of columns) this.#columns.set(name, new ColumnStore(type, arena));
  }

  /** Valid until the next `append`. */
  get batch(): Batch {
    return {
      length: this.length,
      columns: new Map(Array.from(this.#columns, ([name, store]) => [name, store.vector])),
    };
  }

  async append(batch: Batch): Promise<void> {
    const scratch = this.#arena.workspace.arena();
    for (const [name, store] of this.#columns) await store.append(batch.columns.get(name) as Vector, scratch);
    this.length += batch.length;
    scratch.close();
  }
}

/** Builds a long vector in `arena` from parts, for each of which `scratch` is reset. */
export async function buildVector(
  type: DataType,
  length: number,
  arena: Arena,
  part: (from: number, to: number, scratch: Arena) => Vector | Promise<Vector>,
): Promise<Vector> {
  const store = new ColumnStore(type, arena);
  const scratch = arena.workspace.arena();
  await inSteps(arena, length, BATCH_ROWS, async (from, to) => {
    scratch.reset();
    await store.append(await part(from, to, scratch), scratch);
  });
  scratch.close();
  return store.vector;
}
