// A dictionary that an older version or `add` filled may hold `101.0` for the id 101. Such an id keeps its number.
import { takeKeys } from "../dictionary/keys/sort.ts";
import { MISSING } from "../dictionary/trie/trie.ts";
import { decodeStrings, encodeStrings, type Utf8Column } from "../kernel/utf8-column.ts";
import type { DictionaryState } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { canonicalId, type IdForm, respelledId, spellIn } from "../values/id-spellings.ts";
import { fillMissing, missingPositions, startsOf } from "./id-lists.ts";
import { DictionaryReader } from "./reader.ts";
import { RunReader } from "./run-reader.ts";

/** The form of keys that no rule spells, such as UUIDs in mixed case. Only reading all the keys finds them. */
const IRREGULAR = "irregular";

/** The id that a key spells, if it spells it in another way. */
function idOf(key: string): string | undefined {
  const id = canonicalId(key);
  return id === key ? undefined : id;
}

function formOf(key: string): string | undefined {
  const { id, form } = respelledId(key) ?? {};
  if (id !== undefined && form && spellIn(form, id).includes(key)) return form;
  return idOf(key) === undefined ? undefined : IRREGULAR;
}

async function findIrregular(reader: DictionaryReader, absent: string[], found: Uint32Array): Promise<void> {
  const indexes = new Map(absent.map((id, index) => [id, index]));
  for await (const { keys, ids } of reader.entries()) {
    for (const [index, key] of decodeStrings(keys).entries()) {
      const id = idOf(key);
      const place = id === undefined ? undefined : indexes.get(id);
      if (place !== undefined) found[place] = Math.min(found[place], ids[index]);
    }
  }
}

/** The state with all its keys surveyed for other spellings than the canonical one. Each key is read only once ever. */
export async function surveyIdForms(store: Store, state: DictionaryState): Promise<DictionaryState> {
  const { surveyed = 0, forms = [] } = state.idForms ?? {};
  if (surveyed === state.size) return state;
  const found = new Set(forms);
  const bases = startsOf(state.runs.map((run) => run.size));
  for (const [index, run] of state.runs.entries()) {
    if (bases[index] + run.size <= surveyed) continue;
    for await (const { keys } of new RunReader(store, run, bases[index]).entries()) {
      for (const key of decodeStrings(keys)) {
        const form = formOf(key);
        if (form) found.add(form);
      }
    }
  }
  return { ...state, idForms: { surveyed: state.size, forms: [...found] } };
}

/** A surveyed state, after canonical ids were added to it. */
export function withCanonicalIds(state: DictionaryState): DictionaryState {
  const { surveyed = 0, forms = [] } = state.idForms ?? {};
  return surveyed === state.size ? state : { ...state, idForms: { surveyed: state.size, forms } };
}

/** As `reader.lookUp`, for canonical ids that a surveyed dictionary may hold in another spelling. */
export async function lookUpIds(reader: DictionaryReader, sorted: Utf8Column): ReturnType<DictionaryReader["lookUp"]> {
  const known = await reader.lookUp(sorted);
  const forms = reader.state.idForms?.forms ?? [];
  if (forms.length === 0) return known;
  const absent = decodeStrings(known.absent);
  const found = new Uint32Array(absent.length).fill(MISSING);
  const isIrregular = forms.includes(IRREGULAR);
  if (isIrregular && absent.length > 0) await findIrregular(reader, absent, found);
  for (const form of isIrregular ? [] : (forms as IdForm[])) {
    const spellings = absent.map((id, index) => (found[index] === MISSING ? spellIn(form, id) : []));
    const ids = await reader.encode(encodeStrings(spellings.flat()));
    let next = 0;
    for (const [index, { length }] of spellings.entries()) {
      for (const end = next + length; next < end; next++) found[index] = Math.min(found[index], ids[next]);
    }
  }
  return { ids: fillMissing(known.ids, found), absent: takeKeys(known.absent, missingPositions(found)) };
}

export const mayHoldOtherSpellings = ({ idForms, size }: DictionaryState): boolean =>
  idForms?.surveyed !== size || idForms.forms.length > 0;

const surveys = new WeakMap<DictionaryState, DictionaryState>();

/** For each of some ids, spellings other than the canonical one that the dictionary may hold. */
export async function findOtherSpellings(
  store: Store,
  state: DictionaryState,
  texts: readonly string[],
): Promise<string[][]> {
  const surveyed = surveys.get(state) ?? (await surveyIdForms(store, state));
  surveys.set(state, surveyed);
  const forms = surveyed.idForms?.forms ?? [];
  if (forms.length === 0) return [];
  const ids = texts.map((text) => idOf(text) ?? text);
  if (!forms.includes(IRREGULAR)) return ids.map((id) => forms.flatMap((form) => spellIn(form as IdForm, id)));
  const held = new Map(ids.map((id): [string, string[]] => [id, []]));
  for await (const { keys } of new DictionaryReader(store, state).entries()) {
    for (const key of decodeStrings(keys)) {
      const id = idOf(key);
      if (id !== undefined) held.get(id)?.push(key);
    }
  }
  return ids.map((id) => held.get(id) as string[]);
}
