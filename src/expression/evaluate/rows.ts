import type { QueryExports } from "../../kernel/generated/query.ts";
import type { Arena } from "../../vector/workspace.ts";

/** The address of a byte for each row that is 1 where the row is marked; or 0, which marks none. */
export type Marks = number;

/** Truth tables for `combineBytes`. */
const [AND, AND_NOT, OR, NOT] = [0b1000, 0b0100, 0b1110, 0b0001];

/**
 * The rows of a batch, as one node of an expression sees them. CASE, AND, OR and NULLs leave some rows out: loops
 * still pass over those, which is quicker than gathering the others, but they never fail on them.
 */
export class Rows {
  readonly arena: Arena;
  readonly exports: QueryExports;
  readonly length: number;
  /** The rows whose value does not matter. */
  readonly skipped: Marks;
  readonly #shared: { zeros?: number };

  constructor(arena: Arena, length: number, skipped: Marks = 0, shared = {}) {
    this.arena = arena;
    this.exports = arena.exports;
    this.length = length;
    this.skipped = skipped;
    this.#shared = shared;
  }

  /** `skipped`, as kernels take it. */
  get skip(): number {
    return this.bytesOf(this.skipped);
  }

  /** The same rows, with some more left out. */
  skipping(marks: Marks): Rows {
    return marks ? new Rows(this.arena, this.length, this.or(this.skipped, marks), this.#shared) : this;
  }

  /** Room for 8 bytes a row. */
  newLane(): number {
    return this.arena.allocate(8 * this.length);
  }

  /** Room for a byte a row. */
  newMarks(): Marks {
    return this.arena.allocate(this.length);
  }

  /** An address, also where no row is marked. */
  bytesOf(marks: Marks): number {
    if (marks) return marks;
    this.#shared.zeros ??= this.arena.allocateZeroed(this.length);
    return this.#shared.zeros;
  }

  and(a: Marks, b: Marks): Marks {
    return a && b && this.#combine(a, b, AND);
  }

  andNot(a: Marks, b: Marks): Marks {
    return a && b ? this.#combine(a, b, AND_NOT) : a;
  }

  or(a: Marks, b: Marks): Marks {
    return a && b && a !== b ? this.#combine(a, b, OR) : a || b;
  }

  not(marks: Marks): Marks {
    return this.#combine(this.bytesOf(marks), this.bytesOf(marks), NOT);
  }

  marksAny(marks: Marks): boolean {
    return marks !== 0 && this.exports.findByte(marks, this.length, 1) < this.length;
  }

  marksAll(marks: Marks): boolean {
    return marks !== 0 && this.exports.findByte(marks, this.length, 0) === this.length;
  }

  #combine(a: number, b: number, table: number): Marks {
    const out = this.newMarks();
    this.exports.combineBytes(out, a, b, this.length, table);
    return out;
  }
}
