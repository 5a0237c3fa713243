// Counts how many of a file's rows came before, by their hashes.

/** How one file's rows compare with all the earlier ones of their days. */
export interface RowMatches {
  /** The file's rows on those days, and the earlier ones. */
  rows: number;
  earlierRows: number;
  /** Rows that both sides have, and rows that both have equally often. */
  shared: number;
  equallyOften: number;
  /** The file's different rows that no earlier row is like, and those that exactly one is like. */
  unmatched: number;
  matchedOnce: number;
  /** In a sample of the earlier rows, how many different ones it has, and how many of those came once and twice. */
  sampled: number;
  once: number;
  twice: number;
}

export const NO_MATCHES: RowMatches = {
  ...{ rows: 0, earlierRows: 0, shared: 0, equallyOften: 0, unmatched: 0, matchedOnce: 0 },
  ...{ sampled: 0, once: 0, twice: 0 },
};

/** Rows that were held have no place among the inputs. */
export const HELD = -1;
const SAMPLED_ROWS = 65_536;

/** The fields of a slot. `Source` is 0 in an empty one, 1 before any row is counted, and else a place plus 3. */
const [HASH, SOURCE, EARLIER, OWN, SLOT] = [0, 1, 2, 3, 4];

/** How often the earlier rows have each of the new rows' hashes, and each hash of a sample. */
export class RowCounts {
  readonly #slots: Uint32Array;
  readonly #size: number;
  readonly #ceiling: number;
  #room: number;
  readonly #totals = { earlierRows: 0, sampled: 0, once: 0, twice: 0 };

  /** `sought` are the hashes of all the files that will be matched, and `rows` is about how many will be counted. */
  constructor(sought: readonly Uint32Array[], rows: number) {
    this.#ceiling = 2 ** 32 * Math.min(1, SAMPLED_ROWS / rows);
    this.#room = sought.reduce((sum, { length }) => sum + length, 2 * Math.min(rows, SAMPLED_ROWS));
    this.#size = Math.ceil(1.5 * this.#room) + 1;
    this.#slots = new Uint32Array(SLOT * this.#size);
    for (const hashes of sought) for (const hash of hashes) this.#find(hash, true);
  }

  /** Gives -1 for a hash that is not there and not added. */
  #find(hash: number, adds: boolean): number {
    const slots = this.#slots;
    let at = SLOT * (hash % this.#size);
    while (slots[at + SOURCE] !== 0) {
      if (slots[at + HASH] === hash) return at;
      at = at + SLOT < slots.length ? at + SLOT : 0;
    }
    if (!adds || this.#room === 0) return -1;
    this.#room--;
    slots[at + HASH] = hash;
    slots[at + SOURCE] = 1;
    return at;
  }

  /** Counts rows as earlier than all that are matched from now on. */
  add(hashes: Uint32Array, source: number): void {
    const [slots, totals] = [this.#slots, this.#totals];
    totals.earlierRows += hashes.length;
    for (let row = 0; row < hashes.length; row++) {
      const isSampled = hashes[row] < this.#ceiling;
      const at = this.#find(hashes[row], isSampled);
      if (at < 0) continue;
      const count = ++slots[at + EARLIER];
      if (count === 1) slots[at + SOURCE] = source + 3;
      if (!isSampled || count > 3) continue;
      totals.sampled += Number(count === 1);
      totals.once += Number(count === 1) - Number(count === 2);
      totals.twice += Number(count === 2) - Number(count === 3);
    }
  }

  /** Also gives how many of the shared rows each source had first. */
  match(hashes: Uint32Array): { matches: RowMatches; sources: Map<number, number> } {
    const slots = this.#slots;
    const places = hashes.map((hash) => this.#find(hash, false));
    for (const at of places) slots[at + OWN]++;
    const matches = { ...NO_MATCHES, ...this.#totals, rows: hashes.length };
    const sources = new Map<number, number>();
    for (const at of places) {
      const [own, earlier, source] = [slots[at + OWN], slots[at + EARLIER], slots[at + SOURCE] - 3];
      if (own === 0) continue;
      slots[at + OWN] = 0;
      matches.shared += Math.min(own, earlier);
      if (own === earlier) matches.equallyOften += own;
      if (earlier === 1) matches.matchedOnce++;
      if (earlier === 0) matches.unmatched++;
      else sources.set(source, (sources.get(source) ?? 0) + 1);
    }
    return { matches, sources };
  }
}
