import type { Checkpoint } from "../../../runtime/checkpoint.ts";
import type { Value } from "../../../values/types.ts";
import type { MergeValues } from "../aggregate/accumulator.ts";

/**
 * Merges the values of each frame, with about three merges a row however wide the frames are: a frame is a stored
 * suffix of the positions before `middle`, and a running total of those after it. NULL is the result over none.
 */
export class FrameFold {
  readonly #valueAt: (position: number) => Value;
  readonly #merge: MergeValues;
  readonly #checkpoint: Checkpoint;
  /** The totals of the last 0, 1, 2 and so on positions before `#middle`. */
  #suffixes: Value[] = [null];
  #middle = 0;
  #high = 0;
  #running: Value = null;

  constructor(valueAt: (position: number) => Value, merge: MergeValues, checkpoint: Checkpoint) {
    this.#valueAt = valueAt;
    this.#merge = (a, b) => (a === null ? b : b === null ? a : merge(a, b));
    this.#checkpoint = checkpoint;
  }

  async over(starts: Uint32Array, ends: Uint32Array): Promise<Value[]> {
    const [valueAt, merge, checkpoint] = [this.#valueAt, this.#merge, this.#checkpoint];
    const results = new Array<Value>(starts.length).fill(null);
    let merges = 0;
    const isDue = (): boolean =>
      (++merges & (typeof this.#running === "object" && this.#running ? 0 : 1023)) === 0 && checkpoint.due;
    for (let i = 0; i < starts.length; i++) {
      const [start, end] = [starts[i], ends[i]];
      if (start >= end) continue;
      if (start > this.#middle || end < this.#high) {
        this.#middle = this.#high = end;
        this.#running = null;
        this.#suffixes = [null];
      }
      const suffixes = this.#suffixes;
      while (suffixes.length <= this.#middle - start) {
        suffixes.push(merge(valueAt(this.#middle - suffixes.length), suffixes[suffixes.length - 1]));
        if (isDue()) await checkpoint.pause();
      }
      while (this.#high < end) {
        this.#running = merge(this.#running, valueAt(this.#high++));
        if (isDue()) await checkpoint.pause();
      }
      const isSame = i > 0 && start === starts[i - 1] && end === ends[i - 1];
      results[i] = isSame ? results[i - 1] : merge(suffixes[this.#middle - start], this.#running);
    }
    return results;
  }
}
