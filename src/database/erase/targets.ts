// Finds the columns, dictionaries and ids that an erase is about.
import { Bitmap } from "../../bitmap/bitmap.ts";
import type { CubeSchema, DistinctColumn } from "../../cube/model/schema.ts";
import { listDays } from "../../cube/segment/days.ts";
import { toKeyBytes } from "../../dictionary/keys/bytes.ts";
import { MISSING } from "../../dictionary/trie/trie.ts";
import { TriecubeError } from "../../errors.ts";
import { findOtherSpellings } from "../../global-dictionary/id-forms.ts";
import { DictionaryReader } from "../../global-dictionary/reader.ts";
import type { Store } from "../../store/store.ts";
import { foldName, suggestion } from "../../values/names.ts";
import { pack } from "../../values/packed.ts";
import { parseTypeName, typeName } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { type IdSets, idSpace } from "../shrink/used-ids.ts";
import { cubesOf, requireCube, type StoreContents } from "../state/cube-state.ts";
import { unionOfDays } from "../state/days.ts";
import type { EraseOptions } from "./options.ts";
import { ERASABLE_KINDS, idColumnOf, type SpelledColumn, storedForms } from "./spellings.ts";
import { findUnnumbered, type Unnumbered } from "./unnumbered.ts";

export interface Targets {
  /** The values, as text. */
  texts: readonly string[];
  /** By cube, the distinct columns that may hold them. */
  columns: Map<string, DistinctColumn[]>;
  ids: IdSets;
  /** For each of the texts, its ids in each space that has some. */
  idsOfText: [space: string, id: number][][];
  unnumbered: Unnumbered;
  passedOver: string[];
}

/** The named column in each cube that has it, and every column that shares a dictionary with one of those. */
function findColumns(contents: StoreContents, { cube, column }: EraseOptions): Targets["columns"] {
  const schemas = cubesOf(contents).map(({ schema }) => schema);
  const searched = cube === undefined ? schemas : [requireCube(contents, cube).schema];
  const spacesOf = ({ name, distinct }: CubeSchema): string[] =>
    distinct.filter((ids) => foldName(ids.column) === foldName(column)).map((ids) => idSpace(name, ids, null));
  const named = searched.flatMap(spacesOf);
  // A dictionary may outlive its cubes, or have none.
  const spaces = named.length === 0 && cube === undefined && contents.dictionaries.has(column) ? [column] : named;
  if (spaces.length === 0) {
    const known = [...new Set(searched.flatMap(({ distinct }) => distinct.map((ids) => ids.column)))];
    const isHeld = searched.some(({ columns }) => columns.some(({ name }) => foldName(name) === foldName(column)));
    const help = isHeld
      ? " Make it one first: add it to --distinct of triecube rebuild."
      : suggestion(column, known) || ` The distinct columns are ${known.join(", ") || "none"}.`;
    throw new TriecubeError("INVALID_ARGUMENT", `${JSON.stringify(column)} is no distinct column.${help}`);
  }
  return new Map(
    schemas.map(({ name, distinct }) => [name, distinct.filter((ids) => spaces.includes(idSpace(name, ids, null)))]),
  );
}

/** Each space of ids in which the values are sought, with how it stores them. */
function findSpaces(contents: StoreContents, columns: Targets["columns"], column: string): [string, SpelledColumn][] {
  const spaces = cubesOf(contents).flatMap(({ schema, segments }) =>
    (columns.get(schema.name) ?? []).flatMap((ids) => {
      const days = ids.scope === "local" ? [null, ...listDays(unionOfDays(segments))] : [null];
      return days.map((day): [string, SpelledColumn] => [
        idSpace(schema.name, ids, day),
        idColumnOf(schema, ids.column),
      ]);
    }),
  );
  if (spaces.length > 0) return spaces;
  return [[column, { type: parseTypeName(contents.dictionaries.get(column)?.keyType as string) as ColumnType }]];
}

export async function findTargets(
  store: Store,
  contents: StoreContents,
  options: EraseOptions,
  texts: readonly string[],
): Promise<Targets> {
  const columns = findColumns(contents, options);
  const ids: IdSets = new Map();
  const idsOfText = texts.map((): Targets["idsOfText"][number] => []);
  for (const [space, column] of findSpaces(contents, columns, options.column)) {
    const { type } = column;
    if (!ERASABLE_KINDS.includes(type.kind)) {
      const message = `${JSON.stringify(options.column)} is ${typeName(type)}, and only text, whole numbers, doubles and dates can be erased. Erase by another column.`;
      throw new TriecubeError("UNSUPPORTED", message);
    }
    const state = contents.dictionaries.get(space);
    if (!state && type.kind !== "uint32") continue;
    const others =
      state && type.kind === "text" && !column.verbatim ? await findOtherSpellings(store, state, texts) : [];
    const forms = texts.map((text, i) => [...new Set([...storedForms(text, column), ...(others[i] ?? [])])]);
    const found = state
      ? await new DictionaryReader(store, state).encode(toKeyBytes(pack(forms.flat(), type)))
      : Uint32Array.from(forms.flat(), Number);
    const isId = (id: number): boolean => !state || id !== MISSING;
    let next = 0;
    for (const [text, { length }] of forms.entries()) {
      for (const end = next + length; next < end; next++)
        if (isId(found[next])) idsOfText[text].push([space, found[next]]);
    }
    ids.set(space, Bitmap.union([Bitmap.from(found.filter(isId)), ids.get(space) ?? Bitmap.from([])]));
  }
  const passedOver = cubesOf(contents)
    .filter(({ schema }) => !columns.get(schema.name)?.length)
    .filter(({ schema }) => schema.columns.some(({ name }) => foldName(name) === foldName(options.column)))
    .map(({ schema }) => schema.name);
  return {
    texts,
    columns,
    ids,
    idsOfText,
    passedOver,
    unnumbered: await findUnnumbered(store, contents, columns, texts),
  };
}
