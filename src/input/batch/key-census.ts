// Counts the keys of JSON and objects, whose columns are known only as far as their rows have been read.
import { columnKey } from "./column-names.ts";

/** Where a row starts: in which input and entry of an archive, and at which offset or, of objects, index. */
export interface RowAddress {
  input: number;
  entry?: number;
  start: number;
}

export interface KeyCount {
  /** Its path, such as `context.os.name`. */
  name: string;
  /** The rows in which it has a value other than null or an object. */
  rows: number;
  isObject: boolean;
  /** The first row that mentions it. */
  first?: RowAddress;
}

/** A key that only ever holds objects is no column: its fields are. */
export const isColumn = ({ rows, isObject }: KeyCount): boolean => rows > 0 || !isObject;

/** Keys may be data, such as ids, so past this many the rarer half is forgotten. */
const MAX_KEYS = 1 << 15;
/** A key is rare if a smaller share of the rows has it. */
const RARE_SHARE = 0.05;
/** More rare keys than this under one top-level key, or at the top, are a crowd. */
const CROWD = 100;
const MAX_RARE_COLUMNS = 300;

const byRows = (a: KeyCount, b: KeyCount): number => b.rows - a.rows;

/** The keys that stand well above a crowd, or all of them if they are no more than `limit`. */
function standingOut(keys: KeyCount[], limit: number): KeyCount[] {
  const floor = keys.toSorted(byRows)[limit]?.rows;
  return floor === undefined ? keys : keys.filter(({ rows }) => rows > 2 * floor + 2);
}

export class KeyCensus {
  rows = 0;
  #keys = new Map<string, KeyCount>();

  /** In the order in which they were first met. */
  get keys(): KeyCount[] {
    return [...this.#keys.values()];
  }

  add(keys: Iterable<KeyCount>, rows = 0): this {
    this.rows += rows;
    for (const key of keys) {
      const folded = columnKey(key.name);
      const known = this.#keys.get(folded);
      if (known) {
        known.rows += key.rows;
        known.isObject ||= key.isObject;
        known.first ??= key.first;
      } else {
        if (this.#keys.size === MAX_KEYS) this.#forgetRarest();
        this.#keys.set(folded, { ...key });
      }
    }
    return this;
  }

  /** Divides the keys into those that are worth a column each, and crowds of rare ones, commonest first. */
  select(): { columns: KeyCount[]; rare: KeyCount[] } {
    const keys = this.keys.filter(isColumn);
    const isRare = ({ rows }: KeyCount): boolean => this.rows > 1 && rows <= Math.max(1, this.rows * RARE_SHARE);
    const families = new Map<string, KeyCount[]>();
    for (const key of keys.filter(isRare)) {
      const top = key.name.slice(0, key.name.indexOf(".") + 1);
      const family = families.get(top) ?? [];
      families.set(top, family);
      family.push(key);
    }
    const uncrowded = [...families.values()].flatMap((family) => standingOut(family, CROWD));
    const kept = new Set(standingOut(uncrowded, MAX_RARE_COLUMNS));
    const isKept = (key: KeyCount): boolean => !isRare(key) || kept.has(key);
    return { columns: keys.filter(isKept), rare: keys.filter((key) => !isKept(key)).sort(byRows) };
  }

  #forgetRarest(): void {
    const kept = new Set(this.keys.sort(byRows).slice(0, MAX_KEYS / 2));
    this.#keys = new Map([...this.#keys].filter(([, key]) => kept.has(key)));
  }
}
