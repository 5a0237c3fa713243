// Takes the rows of erased values out of a cube's stored lookups.
import { readLookupTable, type StoredLookup, writeLookup } from "../../cube/build/extract/stored-lookup.ts";
import { gatherElements } from "../../cube/columns/loops.ts";
import { markUnlisted } from "../../cube/columns/mark-unlisted.ts";
import { dropRows, splitColumn } from "../../cube/columns/table.ts";
import { qualified } from "../../cube/model/lookups.ts";
import type { CubeSchema, DistinctColumn, LookupSchema } from "../../cube/model/schema.ts";
import { columnsNamedBy } from "../../expression/row-expression.ts";
import { hintsOf } from "../../input/typing/name-hints.ts";
import type { Store } from "../../store/store.ts";
import { foldName } from "../../values/names.ts";
import type { CubeState } from "../state/cube-state.ts";
import { idColumnOf, packForms } from "./spellings.ts";
import type { Targets } from "./targets.ts";

/** Gives, as text, the values of a distinct column that only the erased rows held. */
export type OrphansOf = (column: DistinctColumn) => Promise<string[]>;

/** A lookup's columns that hold the values of `ids`: those named like it, and those that it is computed from. */
async function columnsHolding(schema: CubeSchema, lookup: LookupSchema, ids: string): Promise<string[]> {
  const sql = schema.computed.find(({ column }) => column === ids)?.sql;
  const sources = sql === undefined ? [] : (await columnsNamedBy(sql)).map(foldName);
  return lookup.columns.filter((own) => {
    const names = [own, qualified(lookup, own)].map(foldName);
    // A number that merely equals an id, such as a flag that the formula tests, is nobody's.
    const mayBeId = hintsOf(own).isId || idColumnOf(schema, qualified(lookup, own)).type.kind === "text";
    return names.includes(foldName(ids)) || (mayBeId && names.some((name) => sources.includes(name)));
  });
}

/** For some of a lookup's columns, the values whose rows go. */
async function valuesToRemove(schema: CubeSchema, lookup: LookupSchema, targets: Targets, orphansOf: OrphansOf) {
  const erased = targets.columns.get(schema.name) ?? [];
  const removed: [column: string, texts: readonly string[]][] = [];
  for (const [host, key] of lookup.on) {
    const ids = schema.distinct.find(({ column }) => column === host);
    if (ids) removed.push([key, erased.includes(ids) ? targets.texts : await orphansOf(ids)]);
  }
  for (const { column } of erased) {
    for (const own of await columnsHolding(schema, lookup, column)) removed.push([own, targets.texts]);
  }
  return removed;
}

/** The cube's lookups without those rows. One that has none of them stays the same file. */
export async function eraseLookupRows(
  store: Store,
  { schema, lookups }: CubeState,
  targets: Targets,
  orphansOf: OrphansOf,
): Promise<CubeState["lookups"]> {
  const eraseFrom = async (lookup: LookupSchema, stored: StoredLookup): Promise<StoredLookup> => {
    const removed = await valuesToRemove(schema, lookup, targets, orphansOf);
    if (removed.length === 0) return stored;
    let table = await readLookupTable(store, stored, schema.time?.zone);
    for (const [own, texts] of removed) {
      const column = table.columns.get(own);
      if (!column || table.rows === 0) continue;
      const listed = packForms(texts, { ...idColumnOf(schema, qualified(lookup, own)), type: column.type });
      const isListed = Uint32Array.from(markUnlisted(column.values, listed), (mark) => 1 - mark);
      table = dropRows(table, gatherElements(isListed, column.codes));
    }
    if (table.rows === stored.rows) return stored;
    // The values of the dropped rows are still listed, and would be written.
    for (const column of table.columns.values()) Object.assign(column, splitColumn(column, [table.rows])[0]);
    return writeLookup(store, table);
  };
  const erased: CubeState["lookups"] = [];
  for (const entry of lookups) {
    const [name, stored] = entry;
    const copy = await eraseFrom(schema.lookups.find((lookup) => lookup.name === name) as LookupSchema, stored);
    erased.push(copy === stored ? entry : [name, copy]);
  }
  return erased;
}
