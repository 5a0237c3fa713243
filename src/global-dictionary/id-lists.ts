// Loops over lists of ids, in which a key that is not found yet has the id MISSING. Each gives a new list.
import { sumOf } from "../dictionary/scratch.ts";
import { type IdsExports, idsModule } from "../kernel/generated/ids.ts";
import type { Kernel, Scope } from "../kernel/kernel.ts";

/** WASM memory never shrinks, so longer lists stay out of the shared instance. */
const MOST_SHARED_IDS = 1 << 18;
/** Few enough to stay in the processor's cache. */
const WINDOW_IDS = 1 << 14;

/** The instance for work on this many ids. */
export function idsKernel(count: number): Kernel<IdsExports> {
  return count > MOST_SHARED_IDS ? idsModule.recent : idsModule.shared;
}

/** Lets `change` work on a copy of `ids` in WASM memory. */
export function changed(
  ids: Uint32Array,
  change: (exports: IdsExports, list: number, scope: Scope) => void,
): Uint32Array {
  const kernel = idsKernel(ids.length);
  return kernel.scoped((scope) => {
    const pointer = scope.put(ids);
    change(kernel.exports, pointer, scope);
    return kernel.u32(pointer, ids.length).slice();
  });
}

/** `count` consecutive ids. */
export function idsFrom(first: number, count: number): Uint32Array {
  return changed(new Uint32Array(count), (exports, list) => exports.countUp(list, count, first));
}

/** The positions of the missing ids. */
export function missingPositions(ids: Uint32Array): Uint32Array {
  let found = 0;
  const positions = changed(ids, (exports, list) => {
    found = exports.listMissing(list, ids.length);
  });
  return positions.subarray(0, found);
}

/** Gives the missing ids the `answers` in turn. */
export function fillMissing(ids: Uint32Array, answers: Uint32Array): Uint32Array {
  return changed(ids, (exports, list, scope) => exports.fillMissing(list, ids.length, scope.put(answers)));
}

/** Adds `shift` to each id that is not missing. */
export function shiftIds(ids: Uint32Array, shift: number): Uint32Array {
  return shift === 0 ? ids : changed(ids, (exports, list) => exports.shiftIds(list, ids.length, shift));
}

/** The table's entries at the positions in the lists, end to end. */
export function gatherEntries(table: Uint32Array, lists: readonly Uint32Array[]): Uint32Array {
  const result = new Uint32Array(sumOf(lists, (list) => list.length));
  const kernel = idsKernel(table.length);
  kernel.scoped((scope) => {
    const entries = scope.put(table);
    const window = scope.allocate(4 * WINDOW_IDS);
    let done = 0;
    for (const list of lists) {
      for (let start = 0; start < list.length; start += WINDOW_IDS) {
        const positions = list.subarray(start, start + WINDOW_IDS);
        kernel.write(window, positions);
        kernel.exports.gather(window, positions.length, entries);
        result.set(kernel.u32(window, positions.length), done);
        done += positions.length;
      }
    }
  });
  return result;
}

/** A list of `count` ids, in which those of each of `lists` stand at the matching `positions`. */
export function scatter(lists: readonly Uint32Array[], positions: readonly Uint32Array[], count: number): Uint32Array {
  return changed(new Uint32Array(count), (exports, table, scope) => {
    for (const [i, ids] of lists.entries()) exports.scatter(scope.put(ids), scope.put(positions[i]), ids.length, table);
  });
}

/** Where each of some consecutive spans starts. */
export function startsOf(lengths: readonly number[]): Uint32Array {
  const starts = new Uint32Array(lengths.length);
  for (let i = 1; i < starts.length; i++) starts[i] = starts[i - 1] + lengths[i - 1];
  return starts;
}
