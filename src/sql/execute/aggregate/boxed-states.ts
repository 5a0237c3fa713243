import type { Value } from "../../../values/types.ts";
import { boxedBytes } from "../../../vector/boxed-bytes.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import type { Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { MergeValues } from "./accumulator.ts";

/** The part of some groups' states that a kernel cannot hold, such as a number past 64 bits. */
export class BoxedStates {
  readonly #states = new Map<number, Value>();
  readonly #merge: MergeValues;
  readonly #arena: Arena;

  constructor(merge: MergeValues, arena: Arena) {
    this.#merge = merge;
    this.#arena = arena;
  }

  get isEmpty(): boolean {
    return this.#states.size === 0;
  }

  add(group: number, value: Value): void {
    const held = this.#states.get(group);
    if (held === undefined) this.#arena.charge(2 * boxedBytes(value));
    this.#states.set(group, held === undefined ? value : this.#merge(held, value));
  }

  /** Merges them into the kernel's results for the groups from `first` on. */
  mergeInto(results: Vector, first: number, scratch: Arena): Vector {
    if (this.isEmpty) return results;
    const merged = valuesOf(results, scratch).map((value, i) => {
      const held = this.#states.get(first + i) ?? null;
      return held === null || value === null ? (held ?? value) : this.#merge(held, value);
    });
    return vectorOf(merged, results.type, scratch);
  }
}
