// Gives every key an id: parts of each dictionary number their new keys from zero, and a prefix sum places them.
import { appendParts } from "../../../global-dictionary/append.ts";
import { chooseBoundaries } from "../../../global-dictionary/boundaries.ts";
import { withCanonicalIds } from "../../../global-dictionary/id-forms.ts";
import { bytesAt, columnLength } from "../../../kernel/utf8-column.ts";
import type { DictionaryState } from "../../../store/manifest.ts";
import type { ListIds } from "../assemble/pieces.ts";
import type { Runner } from "../schedule/runner.ts";
import { byteLengthOf, type Saved } from "../schedule/scratch.ts";
import type { PartRequest, TaskResult } from "../schedule/tasks.ts";
import { type KeyList, type KeyRange, stretchOf } from "./key-list.ts";
import type { StartingDictionary } from "./starting-dictionaries.ts";

/** Sorting and merging take about this much for a key, beside its bytes. */
const BYTES_PER_KEY = 12;

const weightOf = (lists: readonly KeyList[]): number =>
  lists.reduce((sum, { keys, count }) => sum + byteLengthOf(keys) + count * BYTES_PER_KEY, 0);

/** Ranges that share the lists' keys evenly. A hot value is in each list only once, so it cannot overload one. */
export function chooseRanges(lists: readonly KeyList[], parts: number): KeyRange[] {
  if (parts === 1) return [{}];
  const samples = lists.map(({ samples, count }) => ({ keys: samples, total: count }));
  const boundaries = chooseBoundaries(samples, parts);
  const edges = Array.from({ length: columnLength(boundaries) }, (_, i) => bytesAt(boundaries, i).slice());
  return [undefined, ...edges].map((low, i) => ({ low, high: edges[i] }));
}

export interface Numbering {
  /** Each dictionary with its new keys. */
  states: Map<string, DictionaryState>;
  ids: Map<KeyList, Saved<ListIds>>;
}

/** One range of one dictionary. */
interface Part {
  weight: number;
  /** The lists that may have keys in the range, in the order of the request's stretches. */
  lists: KeyList[];
  request: PartRequest;
}

function cutDictionary({ state, areIds }: StartingDictionary, lists: readonly KeyList[], partBytes: number): Part[] {
  const weight = weightOf(lists);
  const ranges = chooseRanges(lists, Math.ceil(weight / partBytes));
  return ranges.map((range) => {
    const stretches = lists.map((list) => stretchOf(list, range));
    return {
      weight: weight / ranges.length,
      lists: lists.filter((_, i) => stretches[i]),
      request: { state, areIds, range, stretches: stretches.filter((stretch) => stretch !== undefined) },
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
  const totalWeight = weightOf(allLists);
  const { pageBytes } = runner.budget;
  const partBytes = runner.budget.partBytes(totalWeight);
  const listsOf = new Map<string, KeyList[]>(allLists.map(({ dictionary }) => [dictionary, []]));
  for (const list of allLists) listsOf.get(list.dictionary)?.push(list);
  const partsOf = new Map(
    Array.from(listsOf, ([name, lists]) => [name, cutDictionary(startOf(name), lists, partBytes)]),
  );

  const results = new Map<Part, TaskResult<"number">[number]>();
  await Promise.all(
    packParts([...partsOf.values()].flat(), partBytes).map(async (parts) => {
      const numbered = await runner.run("number", { parts: parts.map(({ request }) => request), pageBytes });
      for (const [i, part] of parts.entries()) results.set(part, numbered[i]);
      runner.advance((rows * parts.reduce((sum, { weight }) => sum + weight, 0)) / totalWeight);
    }),
  );

  const states: Numbering["states"] = new Map();
  const ids: Numbering["ids"] = new Map(
    allLists.map((list) => [list, { firstNew: startOf(list.dictionary).state.size, parts: [] }]),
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
  return { states, ids };
}
