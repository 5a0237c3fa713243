import type { DataType } from "../../../values/types.ts";
import { rowRange } from "../../../vector/gather.ts";
import type { Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { Numbered } from "./key-index.ts";
import { PairNumbering } from "./pair-numbering.ts";
import { ValueNumbering } from "./value-numbering.ts";

/**
 * Numbers rows by their keys, from 0 and in order of first appearance. NULL equals NULL. Each key's values are numbered
 * alone, and those numbers are then paired, one key after another. With no keys there is exactly one group.
 */
export class Grouper {
  readonly #values: ValueNumbering[];
  readonly #pairs: PairNumbering[];

  constructor(types: DataType[], arena: Arena) {
    this.#values = types.map((type) => new ValueNumbering(type, arena));
    this.#pairs = types.slice(1).map(() => new PairNumbering(arena));
  }

  get count(): number {
    return (this.#pairs.at(-1) ?? this.#values[0])?.count ?? 1;
  }

  add(keys: Vector[], length: number, scratch: Arena): Promise<Numbered> {
    return this.#number(keys, length, true, scratch);
  }

  /** The address of each row's group, which is `NO_ROW` if there is none. Nothing may be added afterwards. */
  async find(keys: Vector[], length: number, scratch: Arena): Promise<number> {
    return (await this.#number(keys, length, false, scratch)).numbers;
  }

  /** The keys of the groups from `start` up to `end`. */
  keysOf(start: number, end: number, scratch: Arena): Vector[] {
    const length = end - start;
    const keys: Vector[] = [];
    let { rows } = rowRange(start, end, scratch);
    for (let key = this.#values.length - 1; key >= 0; key--) {
      let own = rows;
      if (key > 0) [rows, own] = this.#pairs[key - 1].sidesAt(rows, 0, length, scratch);
      keys[key] = this.#values[key].valuesAt({ rows: own, length }, scratch);
    }
    return keys;
  }

  async #number(keys: Vector[], length: number, adds: boolean, scratch: Arena): Promise<Numbered> {
    if (keys.length === 0) return { numbers: scratch.allocateZeroed(4 * length), newRows: { rows: 0, length: 0 } };
    let numbered = await this.#values[0].number(keys[0], adds, scratch);
    let { count } = this.#values[0];
    for (const [i, pairs] of this.#pairs.entries()) {
      const values = this.#values[i + 1];
      const { numbers } = await values.number(keys[i + 1], adds, scratch);
      numbered = await pairs.number([numbered.numbers, numbers], [count, values.count], length, adds, scratch);
      ({ count } = pairs);
    }
    return numbered;
  }
}
