import type { Arena } from "../../../vector/workspace.ts";
import { STEP_ROWS } from "../sort/order.ts";

/** Adds up the counts of one group's pairs, in their order. */
export class CountWalk {
  readonly #order: number;
  readonly #counts: number;
  readonly #arena: Arena;
  /** The kernel's cursor. */
  readonly #address: number;
  #view: Float64Array = new Float64Array();
  #position = 0;
  #end = 0;

  constructor(order: number, counts: number, arena: Arena) {
    this.#order = order;
    this.#counts = counts;
    this.#arena = arena;
    this.#address = arena.allocate(32);
  }

  get #cursor(): Float64Array {
    if (this.#view.length === 0) this.#view = this.#arena.kernel.f64(this.#address, 4);
    return this.#view;
  }

  get rows(): number {
    return this.#cursor[0];
  }

  /** The last pair that was added. */
  get pair(): number {
    return this.#cursor[1];
  }

  get mostFrequent(): number {
    return this.#cursor[2];
  }

  start(from: number, to: number): void {
    this.#cursor.fill(0);
    this.#position = from;
    this.#end = to;
  }

  /** Takes one step, and tells whether the rows are now more than `limit`, or all added. */
  passes(limit: number): boolean {
    const stop = Math.min(this.#end, this.#position + STEP_ROWS);
    this.#position = this.#arena.exports.walkCounts(
      this.#order,
      this.#counts,
      this.#position,
      stop,
      limit,
      this.#address,
    );
    return this.rows > limit || this.#position === this.#end;
  }
}
