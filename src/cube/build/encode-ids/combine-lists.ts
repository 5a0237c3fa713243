import type { ListIds } from "../assemble/pieces.ts";
import type { Runner } from "../schedule/runner.ts";
import type { Saved } from "../schedule/scratch.ts";
import {
  chooseRanges,
  countListed,
  type KeyList,
  type KeyRange,
  type ListedKeys,
  sliceOf,
  weightOfLists,
} from "./key-list.ts";

/** A merged list, and where its keys came from. */
export interface CombinedList extends KeyList {
  sources: KeyList[];
  maps: Saved<Uint32Array[]>;
}

/** Packs the lists' slices in a range into groups of at most `partBytes`. */
function groupSlices(lists: readonly KeyList[], range: KeyRange, partBytes: number) {
  const groups: { sources: KeyList[]; slices: Saved<ListedKeys>[] }[] = [];
  let room = 0;
  for (const list of lists) {
    const slice = sliceOf(list, range);
    if (!slice) continue;
    const weight = (weightOfLists([list]) * countListed(slice)) / list.count;
    if (weight > room) [room, groups[groups.length]] = [partBytes, { sources: [], slices: [] }];
    groups[groups.length - 1].sources.push(list);
    groups[groups.length - 1].slices.push(slice);
    room -= weight;
  }
  return groups;
}

/** The merged lists of each band of one dictionary, in the order of their keys. */
export function combineLists(runner: Runner, lists: readonly KeyList[], partBytes: number): Promise<CombinedList[][]> {
  const ranges = weightOfLists(lists) / partBytes;
  // The bands' slices, and the ranges' of the merged lists, are then equally many and fewest together.
  const bands = Math.ceil(ranges / Math.sqrt(lists.length));
  const combineBand = async (range: KeyRange): Promise<CombinedList[]> => {
    const merging = groupSlices(lists, range, partBytes).map(async ({ sources, slices }) => {
      const { keys, maps, sampled } = await runner.run("combine", { range, slices });
      return { dictionary: lists[0].dictionary, keys, ...sampled, sources, maps };
    });
    return (await Promise.all(merging)).filter(({ count }) => count > 0);
  };
  return Promise.all(chooseRanges(lists, bands).map(combineBand));
}

/** Gives the ids of merged lists, which are in the order of their bands, to the lists that they were made of. */
export async function spreadToSources(
  runner: Runner,
  merged: CombinedList[],
  ids: Map<KeyList, Saved<ListIds>>,
): Promise<void> {
  const spread = await Promise.all(
    merged.map((list) => runner.run("spreadIds", { ids: ids.get(list) as Saved<ListIds>, maps: list.maps })),
  );
  merged.forEach((list, i) => {
    for (const [place, source] of list.sources.entries())
      ids.get(source)?.parts.push({ ids: spread[i][place], shift: 0 });
    ids.delete(list);
  });
}
