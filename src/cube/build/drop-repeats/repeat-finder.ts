// Finds the rows whose day and key an earlier row has. A table of bits, set by hash, clears nearly every row at once.
// Only the suspects that share a bit have their keys compared, so the answer is exact and held keys take no memory.
import { Interner } from "../../../dictionary/keys/interner.ts";
import { takeKeys } from "../../../dictionary/keys/sort.ts";
import { concatNumbers, gatherElements, groupRows } from "../../columns/loops.ts";
import { hashKeys, type KeyRows } from "./key-rows.ts";

/** At least this many bits for each new row, so that one row in as many is suspected in vain. */
const BITS_PER_ROW = 32;
const BITS = { least: 22, most: 30 };
const GOLDEN = 0x9e3779b1;

/** Some rows, with the number of each one's key and the rank of its day. */
interface Suspects {
  rows: Uint32Array;
  keys: Uint32Array;
  days: Uint32Array;
}

const NOTHING_TO_MATCH = -1;

export class RepeatFinder {
  readonly #own: { rows: KeyRows; bits: Int32Array }[];
  /** From 1, for the days of the new rows. */
  readonly #dayRanks = new Map<number | null, number>();
  readonly #shift: number;
  /** For each bit of the table: whether a new row has it, and above that whether a second row does. */
  readonly #table: Uint32Array;
  readonly #interner = new Interner();
  readonly #earlier: Suspects[] = [];

  /** `own` are the new rows, in the order in which they came. */
  constructor(own: readonly KeyRows[]) {
    const rows = own.reduce((sum, { codes }) => sum + codes.length, 0);
    const width = Math.min(BITS.most, Math.max(BITS.least, Math.ceil(Math.log2(rows * BITS_PER_ROW))));
    this.#shift = 32 - width;
    this.#table = new Uint32Array(2 ** width / 16);
    for (const day of own.flatMap(({ days }) => days)) {
      if (!this.#dayRanks.has(day)) this.#dayRanks.set(day, this.#dayRanks.size + 1);
    }
    this.#own = own.map((part) => ({ rows: part, bits: this.#bitsOf(part) }));
    const table = this.#table;
    for (const { bits } of this.#own) {
      for (let row = 0; row < bits.length; row++) {
        const bit = bits[row];
        if (bit === NOTHING_TO_MATCH) continue;
        const once = 1 << (2 * (bit & 15));
        table[bit >>> 4] |= once | ((table[bit >>> 4] & once) << 1);
      }
    }
  }

  /** Takes note of rows that came before all the new ones. */
  addEarlier(rows: KeyRows): void {
    const bits = this.#bitsOf(rows);
    const suspects = this.#suspects(rows, bits, 1);
    for (const row of suspects.rows) this.#table[bits[row] >>> 4] |= 2 << (2 * (bits[row] & 15));
    this.#earlier.push(suspects);
  }

  /** For each part of the new rows, a byte for each row: 0 if it is a repeat. Absent for a part that has none. */
  finish(): (Uint8Array | undefined)[] {
    const own = this.#own.map(({ rows, bits }) => this.#suspects(rows, bits, 2));
    const all = [...this.#earlier, ...own];
    const [keys, days] = [concatNumbers(all.map((part) => part.keys)), concatNumbers(all.map((part) => part.days))];
    const isRepeat = new Uint8Array(keys.length);
    const lastDay = new Uint32Array(this.#interner.size);
    const order = keys.length > 0 ? groupRows(days, this.#dayRanks.size + 1).order : undefined;
    for (let i = 0; i < keys.length; i++) {
      const suspect = order ? order[i] : i;
      if (lastDay[keys[suspect]] === days[suspect]) isRepeat[suspect] = 1;
      lastDay[keys[suspect]] = days[suspect];
    }
    let next = this.#earlier.reduce((sum, { rows }) => sum + rows.length, 0);
    return own.map(({ rows }, part) => {
      let stays: Uint8Array | undefined;
      for (const row of rows) {
        if (!isRepeat[next++]) continue;
        stays ??= new Uint8Array(this.#own[part].bits.length).fill(1);
        stays[row] = 0;
      }
      return stays;
    });
  }

  #ranksOf({ days }: KeyRows): Uint32Array {
    return Uint32Array.from(days, (day) => this.#dayRanks.get(day) ?? 0);
  }

  #bitsOf(rows: KeyRows): Int32Array {
    const { codes, dayCodes } = rows;
    const [hashes, ranks, shift] = [hashKeys(rows.keys), this.#ranksOf(rows), this.#shift];
    const bits = new Int32Array(codes.length);
    for (let row = 0; row < bits.length; row++) {
      const day = ranks[dayCodes[row]];
      bits[row] = codes[row] && day ? Math.imul(hashes[codes[row] - 1] + day, GOLDEN) >>> shift : NOTHING_TO_MATCH;
    }
    return bits;
  }

  /** The rows whose bit has a flag: 1 for "a new row has it", 2 for "a second row does". */
  #suspects(source: KeyRows, bits: Int32Array, flag: 1 | 2): Suspects {
    const table = this.#table;
    const found = new Uint32Array(bits.length);
    let count = 0;
    for (let row = 0; row < bits.length; row++) {
      const bit = bits[row];
      if (bit !== NOTHING_TO_MATCH && (table[bit >>> 4] >>> (2 * (bit & 15))) & flag) found[count++] = row;
    }
    const rows = found.slice(0, count);
    if (count === 0) return { rows, keys: rows, days: rows };
    const places = rows.map((row) => source.codes[row] - 1);
    const keys = this.#interner.add(takeKeys(source.keys, places));
    return { rows, keys, days: gatherElements(this.#ranksOf(source), gatherElements(source.dayCodes, rows)) };
  }
}
