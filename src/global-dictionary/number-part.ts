import { ForestWriter } from "../dictionary/paged/forest-file.ts";
import { columnLength, type Utf8Column } from "../kernel/utf8-column.ts";
import { DATA_FOLDER } from "../store/layout.ts";
import type { DictionaryState } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import type { NewPart } from "./append.ts";
import { lookUpIds } from "./id-forms.ts";
import { fillMissing, gatherEntries, idsFrom, startsOf } from "./id-lists.ts";
import { DictionaryReader } from "./reader.ts";

/**
 * Finds the ids of a range's sorted keys, for each of the lists that `maps` says were merged into them or else for the
 * keys themselves, and stores the keys that are new. An id below `state.size`
 * is final. A new key's id is `state.size` plus its rank among the range's new keys, until `appendParts` places the
 * range. Running it twice gives the same ids, and leaves only unused files behind. With
 * `areIds`, a key is also found in the other spellings that the dictionary is known to hold.
 */
export async function numberPart(
  store: Store,
  state: DictionaryState,
  { keys, maps }: { keys: Utf8Column; maps?: Uint32Array[] },
  areIds = false,
): Promise<{ ids: Uint32Array[]; part: NewPart }> {
  const reader = new DictionaryReader(store, state);
  const known = await (areIds ? lookUpIds(reader, keys) : reader.lookUp(keys));
  const writer = new ForestWriter(store, DATA_FOLDER);
  await writer.add(known.absent);
  const part = { size: columnLength(known.absent), keys: await writer.finish() };
  if (maps && state.size === 0) return { ids: maps, part };
  const ids = fillMissing(known.ids, idsFrom(state.size, part.size));
  return { ids: maps ? cutLike(gatherEntries(ids, maps), maps) : [ids], part };
}

function cutLike(ids: Uint32Array, lists: readonly Uint32Array[]): Uint32Array[] {
  const starts = startsOf(lists.map((list) => list.length));
  return lists.map((list, i) => ids.subarray(starts[i], starts[i] + list.length));
}
