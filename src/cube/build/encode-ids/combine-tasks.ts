// The tasks that merge lists of keys, and hand their ids back.
import { columnLength } from "../../../kernel/utf8-column.ts";
import { sequence } from "../../cells/cell-scope.ts";
import { concatNumbers, gatherIds } from "../../columns/loops.ts";
import type { ListIds } from "../assemble/pieces.ts";
import type { Saved } from "../schedule/scratch.ts";
import type { TaskContext } from "../schedule/task-context.ts";
import { type KeyRange, type ListedKeys, mergeSlices, sampleList } from "./key-list.ts";

/** A merged list is cut into only a few ranges, so it needs few samples. */
const MERGED_SAMPLES = 256;

/** Merges the slices' keys in a range. `maps` has the place of each in the merged list. */
export async function combineKeys({ scratch }: TaskContext, task: { range: KeyRange; slices: Saved<ListedKeys>[] }) {
  const { keys, maps = [sequence(columnLength(keys))] } = await mergeSlices(scratch, task.slices, task.range);
  return { ...(await scratch.save({ keys, maps })), sampled: sampleList(keys, MERGED_SAMPLES) };
}

/** The final ids of the slices that went into a merged list. */
export async function spreadIds({ scratch }: TaskContext, task: { ids: Saved<ListIds>; maps: Saved<Uint32Array[]> }) {
  const { ids, maps } = await scratch.load<{ ids: ListIds; maps: Uint32Array[] }>(task);
  const all = gatherIds(ids.parts, ids.firstNew, concatNumbers(maps));
  let end = 0;
  const cut = ({ length }: Uint32Array): Uint32Array => {
    end += length;
    return all.subarray(end - length, end);
  };
  return scratch.save(maps.map(cut));
}
