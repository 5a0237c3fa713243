import type { RowList } from "../../../vector/gather.ts";
import { inSteps, zeroedBlock } from "../../../vector/growing-array.ts";
import { BATCH_ROWS } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { PairNumbering, type Sides } from "./pair-numbering.ts";

/** A bit for every possible pair is used while that takes no more than a table of the pairs would, or this much. */
const SMALL_BYTES = 4 * 2 ** 20;
const BYTES_PER_PAIR = 24;
/** Bits are addressed in 32 bits. */
const MOST_BYTES = 2 ** 28;

/** The pairs of a group and a value's number that have been seen, for DISTINCT in an aggregate. */
export class PairSet {
  readonly #arena: Arena;
  /** A row of `2 ** #shift` bits for each of `#rows` groups. */
  #bits = 0;
  #rows = 0;
  #shift = 3;
  #count = 0;
  #table: PairNumbering | undefined;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** Gives the rows that bring a new pair. */
  async add(sides: Sides, counts: Sides, length: number, scratch: Arena): Promise<RowList> {
    if (!this.#table && (counts[0] > this.#rows || counts[1] > 2 ** this.#shift)) await this.#grow(counts, length);
    if (this.#table) return (await this.#table.number(sides, counts, length, true, scratch)).newRows;
    const rows = scratch.allocate(4 * length);
    const added = scratch.exports.markPairs(...sides, length, this.#shift, this.#bits, rows);
    this.#count += added;
    return { rows, length: added };
  }

  async #grow(counts: Sides, coming: number): Promise<void> {
    const arena = this.#arena;
    const [old, oldRowBytes] = [this.#bits, 2 ** (this.#shift - 3)];
    const rows = counts[0] > this.#rows ? Math.max(counts[0], 2 * this.#rows) : this.#rows;
    const shift = Math.max(this.#shift, Math.ceil(Math.log2(counts[1])));
    const rowBytes = 2 ** (shift - 3);
    const allowed = Math.max(
      Math.min(SMALL_BYTES, arena.workspace.pool.limit / 32),
      BYTES_PER_PAIR * (this.#count + coming),
    );
    if (rows * rowBytes > Math.min(allowed, MOST_BYTES)) await this.#moveToTable(counts);
    else {
      const bits = await zeroedBlock(arena, rows * rowBytes);
      await inSteps(arena, this.#rows, Math.ceil(2 ** 18 / oldRowBytes), (from, to) =>
        arena.exports.spreadRows(old, oldRowBytes, from, to, bits, rowBytes),
      );
      [this.#bits, this.#rows, this.#shift] = [bits, rows, shift];
    }
    arena.free(old);
  }

  async #moveToTable(counts: Sides): Promise<void> {
    const table = new PairNumbering(this.#arena);
    const scratch = this.#arena.workspace.arena();
    await inSteps(scratch, this.#rows * 2 ** (this.#shift - 3), BATCH_ROWS, (from, to) => {
      scratch.reset();
      const sides: Sides = [scratch.allocate(32 * (to - from)), scratch.allocate(32 * (to - from))];
      const length = scratch.exports.listMarkedPairs(this.#bits, from, to, this.#shift, ...sides);
      return table.number(sides, counts, length, true, scratch);
    });
    scratch.close();
    this.#table = table;
  }
}
