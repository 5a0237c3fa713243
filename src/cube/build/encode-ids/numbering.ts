// Gives every key an id: parts of each dictionary number their new keys from zero, and a prefix sum places them.
import { appendParts } from "../../../global-dictionary/append.ts";
import { withCanonicalIds } from "../../../global-dictionary/id-forms.ts";
import type { DictionaryState } from "../../../store/manifest.ts";
import type { ListIds } from "../assemble/pieces.ts";
import type { Runner } from "../schedule/runner.ts";
import type { Saved } from "../schedule/scratch.ts";
import type { PartRequest, TaskResult } from "../schedule/tasks.ts";
import { type CombinedList, combineLists, spreadToSources } from "./combine-lists.ts";
import { chooseRanges, type KeyList, sliceOf, weightOfLists } from "./key-list.ts";
import type { StartingDictionary } from "./starting-dictionaries.ts";

export interface Numbering {
  /** Each dictionary with its new keys. */
  states: Map<string, DictionaryState>;
  ids: Map<KeyList, Saved<ListIds>>;
}

/** One range of one dictionary. */
interface Part {
  weight: number;
  /** The lists that may have keys in the range, in the order of the request's slices. */
  lists: KeyList[];
  request: PartRequest;
}

function cutDictionary({ state, areIds }: StartingDictionary, lists: readonly KeyList[], partBytes: number): Part[] {
  const weight = weightOfLists(lists);
  const ranges = chooseRanges(lists, Math.ceil(weight / partBytes));
  return ranges.map((range) => {
    const slices = lists.map((list) => sliceOf(list, range));
    return {
      weight: weight / ranges.length,
      lists: lists.filter((_, i) => slices[i]),
      request: { state, areIds, range, slices: slices.filter((slice) => slice !== undefined) },
    };
  });
}

/** Lets small parts, as of years of local dictionaries, share a task. The heaviest tasks come first. */
function packParts(parts: readonly Part[], partBytes: number): Part[][] {
  const tasks: Part[][] = [];
  let room = 0;
  for (const part of parts.toSorted((a, b) => b.weight - a.weight)) {
    if (part.weight > room) {
      tasks.push([]);
      room = partBytes;
    }
    tasks[tasks.length - 1].push(part);
    room -= part.weight;
  }
  return tasks;
}

/** `startOf` gives each dictionary as it stands before the build. */
export async function numberKeys(
  runner: Runner,
  allLists: readonly KeyList[],
  startOf: (dictionary: string) => StartingDictionary,
  rows: number,
): Promise<Numbering> {
  const { pageBytes } = runner.budget;
  const partBytes = runner.budget.partBytes(weightOfLists(allLists));
  const listsOf = new Map<string, KeyList[]>(allLists.map(({ dictionary }) => [dictionary, []]));
  for (const list of allLists) listsOf.get(list.dictionary)?.push(list);
  const combined: CombinedList[] = [];
  const partsOf = new Map<string, Part[]>();
  for (const [name, lists] of listsOf) {
    const isHuge = (lists.length * weightOfLists(lists)) / partBytes > runner.budget.mostSlices;
    const bands = isHuge ? await combineLists(runner, lists, partBytes) : undefined;
    for (const list of bands?.flat() ?? []) combined.push(list);
    const cut = (band: KeyList[]): Part[] => (band.length > 0 ? cutDictionary(startOf(name), band, partBytes) : []);
    partsOf.set(name, (bands ?? [lists]).flatMap(cut));
  }
  const allParts = [...partsOf.values()].flat();
  const partsWeight = allParts.reduce((sum, { weight }) => sum + weight, 0);

  const results = new Map<Part, TaskResult<"number">[number]>();
  await Promise.all(
    packParts(allParts, partBytes).map(async (parts) => {
      const numbered = await runner.run("number", { parts: parts.map(({ request }) => request), pageBytes });
      for (const [i, part] of parts.entries()) results.set(part, numbered[i]);
      runner.advance((rows * parts.reduce((sum, { weight }) => sum + weight, 0)) / partsWeight);
    }),
  );

  const states: Numbering["states"] = new Map();
  const ids: Numbering["ids"] = new Map(
    [...allLists, ...combined].map((list) => [list, { firstNew: startOf(list.dictionary).state.size, parts: [] }]),
  );
  for (const [name, parts] of partsOf) {
    const numbered = parts.flatMap((part) => results.get(part) ?? []);
    const { state, shifts } = appendParts(
      name,
      startOf(name).state,
      numbered.map(({ part }) => part),
    );
    states.set(name, startOf(name).areIds ? withCanonicalIds(state) : state);
    for (const [p, { lists }] of parts.entries()) {
      for (const [i, list] of lists.entries()) ids.get(list)?.parts.push({ ids: numbered[p].ids[i], shift: shifts[p] });
    }
  }
  await spreadToSources(runner, combined, ids);
  return { states, ids };
}
