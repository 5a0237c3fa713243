// Gives every key an id: parts of each dictionary number their new keys from zero, and a prefix sum places them.
import { appendParts } from "../../global-dictionary/append.ts";
import { chooseBoundaries } from "../../global-dictionary/boundaries.ts";
import { bytesAt, columnLength } from "../../kernel/utf8-column.ts";
import type { DictionaryState } from "../../store/manifest.ts";
import { type KeyList, type KeyRange, stretchOf } from "./key-list.ts";
import type { ListIds } from "./pieces.ts";
import type { Runner } from "./runner.ts";
import { byteLengthOf, type Saved } from "./scratch.ts";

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

/** `stateOf` gives each dictionary as it stands before the build. */
export async function numberKeys(
  runner: Runner,
  allLists: readonly KeyList[],
  stateOf: (dictionary: string) => DictionaryState,
  rows: number,
): Promise<Numbering> {
  const numbering: Numbering = { states: new Map(), ids: new Map() };
  const totalWeight = weightOf(allLists);
  const { pageBytes } = runner.budget;
  const partBytes = runner.budget.partBytes(totalWeight);

  async function numberDictionary([name, lists]: [string, KeyList[]]): Promise<void> {
    const before = stateOf(name);
    const weight = weightOf(lists);
    const ranges = chooseRanges(lists, Math.ceil(weight / partBytes));
    const parts = await Promise.all(
      ranges.map(async (range) => {
        const touched = lists.flatMap((list) => {
          const stretch = stretchOf(list, range);
          return stretch ? [{ list, stretch }] : [];
        });
        const stretches = touched.map(({ stretch }) => stretch);
        const result = await runner.run("number", { state: before, range, stretches, pageBytes });
        runner.advance((rows * weight) / totalWeight / ranges.length);
        return { ...result, lists: touched.map(({ list }) => list) };
      }),
    );
    const { state, shifts } = appendParts(
      name,
      before,
      parts.map(({ part }) => part),
    );
    numbering.states.set(name, state);
    for (const list of lists) numbering.ids.set(list, { firstNew: before.size, parts: [] });
    parts.forEach((part, p) => {
      for (const [i, list] of part.lists.entries()) {
        numbering.ids.get(list)?.parts.push({ ids: part.ids[i], shift: shifts[p] });
      }
    });
  }

  const byDictionary = new Map<string, KeyList[]>(allLists.map(({ dictionary }) => [dictionary, []]));
  for (const list of allLists) byDictionary.get(list.dictionary)?.push(list);
  await Promise.all(Array.from(byDictionary, numberDictionary));
  return numbering;
}
