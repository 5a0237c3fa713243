import { GrowingArray } from "../../../vector/growing-array.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { KeyIndex, type Numbered } from "./key-index.ts";

/** Pairs always get a slot each while there are no more possible ones than this. */
const SMALL_GRID = 1 << 16;

/** The addresses of the two numbers of some pairs, or how many numbers each side has. */
export type Sides = [first: number, second: number];

type Method =
  /** A slot for every possible pair. */
  | { kind: "grid"; shift: number; size: number }
  /** A list for each number of the side that has more of them: a user's days, or a session's users. */
  | { kind: "chains"; owner: 0 | 1; size: number }
  | { kind: "hash" };

const bitsFor = (count: number): number => Math.ceil(Math.log2(Math.max(1, count)));

/** Numbers distinct pairs of numbers. */
export class PairNumbering extends KeyIndex {
  #method: Method | undefined;
  readonly #links: GrowingArray;

  constructor(arena: Arena) {
    super(arena);
    this.#links = new GrowingArray(arena, 12);
  }

  /** The sides of the pairs with the listed numbers, or of all from `start` on if there is no list. */
  sidesAt(numbers: number | undefined, start: number, length: number, scratch: Arena): Sides {
    const words = numbers === undefined ? this.words.at(start) : scratch.allocate(8 * length);
    if (numbers !== undefined) scratch.exports.gatherValues(this.words.address, 8, numbers, length, words);
    const sides: Sides = [scratch.allocate(4 * length), scratch.allocate(4 * length)];
    scratch.exports.unzipPairs(words, length, ...sides);
    return sides;
  }

  async number(sides: Sides, counts: Sides, length: number, adds: boolean, scratch: Arena): Promise<Numbered> {
    const first = this.count;
    const keys = first + (adds ? length : 0);
    await this.words.reserve(keys + 4);
    if (!this.#serves(counts, keys)) await this.#choose(counts, keys);
    const numbered = KeyIndex.answers(length, adds, scratch);
    if (this.#method?.kind === "chains") await this.#links.reserve(keys);
    let count = this.#run(sides, length, first, numbered, scratch);
    if (count < 0) {
      await this.#useHash(keys);
      count = this.#run(sides, length, first, numbered, scratch);
    }
    const { newRows } = this.counted(numbered, count);
    if (this.#method?.kind !== "hash" && newRows.length > 0) {
      const added: Sides = [scratch.allocate(4 * newRows.length), scratch.allocate(4 * newRows.length)];
      for (const side of [0, 1])
        scratch.exports.gatherValues(sides[side], 4, newRows.rows, newRows.length, added[side]);
      scratch.exports.zipPairs(...added, newRows.length, this.words.at(first));
    }
    return numbered;
  }

  #serves(counts: Sides, keys: number): boolean {
    const method = this.#method;
    if (method?.kind === "grid") return counts[1] <= 2 ** method.shift && counts[0] * 2 ** method.shift <= method.size;
    if (method?.kind !== "chains") return this.hashHolds(keys) && method !== undefined;
    return counts[method.owner] <= method.size && counts[1 - method.owner] <= 2 * counts[method.owner];
  }

  async #choose(counts: Sides, keys: number): Promise<void> {
    const [shift, size] = [bitsFor(counts[1]), 2 ** (bitsFor(counts[0]) + bitsFor(counts[1]))];
    const owner = counts[1] > counts[0] ? 1 : 0;
    const fitsGrid = size <= Math.max(Math.min(SMALL_GRID, 16 * keys), 4 * keys);
    if (!fitsGrid && this.#method?.kind === "hash") return this.#useHash(keys);
    const method: Method = fitsGrid
      ? { kind: "grid", shift, size }
      : { kind: "chains", owner, size: 2 * counts[owner] };
    [this.#method, this.mask] = [method, 0];
    if (!fitsGrid) await this.#links.reserve(keys);
    let failed = false;
    await this.rebuild(method.size + 1, (from, to, scratch) => {
      const numbered = KeyIndex.answers(to - from, true, scratch);
      failed ||= this.#run(this.sidesAt(undefined, from, to - from, scratch), to - from, from, numbered, scratch) < 0;
    });
    if (failed) await this.#useHash(keys);
  }

  async #useHash(keys: number): Promise<void> {
    this.#method = { kind: "hash" };
    this.#links.clear();
    await this.rebuildAsHash(keys, false, 0);
  }

  /** Gives the new count, or -1 if chains have proved too long. */
  #run(sides: Sides, length: number, count: number, { numbers, newRows }: Numbered, scratch: Arena): number {
    const { exports } = scratch;
    const [method, index] = [this.#method as Method, this.index];
    if (method.kind === "chains") {
      const [owners, others] = [sides[method.owner], sides[1 - method.owner]];
      return exports.numberChains(owners, others, length, index, this.#links.address, count, numbers, newRows.rows);
    }
    if (method.kind === "grid") {
      const slots = scratch.allocate(4 * length);
      exports.pairsToSlots(...sides, length, method.shift, method.size, slots);
      return exports.numberSlots(slots, length, index, count, numbers, newRows.rows);
    }
    const words = scratch.allocate(8 * length);
    exports.zipPairs(...sides, length, words);
    return exports.numberWords(
      words,
      0,
      length,
      false,
      index,
      this.mask,
      this.words.address,
      count,
      numbers,
      newRows.rows,
    );
  }
}
