// Takes the rows of erased values out of a cube's stored lookups.
import { readLookupTable, type StoredLookup, writeLookup } from "../../cube/build/extract/stored-lookup.ts";
import { gatherElements } from "../../cube/columns/loops.ts";
import { markUnlisted } from "../../cube/columns/mark-unlisted.ts";
import { dropRows, splitColumn, type TableColumn } from "../../cube/columns/table.ts";
import { qualified } from "../../cube/model/lookups.ts";
import type { CubeSchema, DistinctColumn, LookupSchema } from "../../cube/model/schema.ts";
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import { columnsNamedBy } from "../../expression/row-expression.ts";
import { hintsOf } from "../../input/typing/name-hints.ts";
import { decodeStrings, encodeStrings, type Utf8Column } from "../../kernel/utf8-column.ts";
import type { Store } from "../../store/store.ts";
import { canonicalId } from "../../values/id-spellings.ts";
import { foldName } from "../../values/names.ts";
import type { CubeState } from "../state/cube-state.ts";
import { markOrphans, valuesIn } from "./orphan-keys.ts";
import { idColumnOf, packForms, type SpelledColumn } from "./spellings.ts";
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

/** Gives 1 for each row whose value in a column is one of the `texts`. */
function markListed(column: TableColumn, texts: readonly string[], spelled: SpelledColumn): Uint32Array {
  const listed = packForms(texts, { ...spelled, type: column.type });
  // A lookup of format 1 has its keys in any spelling.
  const isText = column.type.kind === "text" && !spelled.verbatim;
  const values = isText
    ? encodeStrings(decodeStrings(column.values as Utf8Column).map((key) => canonicalId(key.trim())))
    : column.values;
  const unlisted = [
    markUnlisted(column.values, listed),
    markUnlisted(values, packForms(texts.map(canonicalId), { ...spelled, type: column.type })),
  ];
  return gatherElements(
    Uint32Array.from(unlisted[0], (mark, code) => 1 - (mark & unlisted[1][code])),
    column.codes,
  );
}

/** The cube's lookups without those rows. One that has none of them stays the same file. `erased` held the rows. */
export async function eraseLookupRows(
  store: Store,
  { schema, lookups, segments }: CubeState,
  erased: readonly SegmentEntry[],
  targets: Targets,
  orphansOf: OrphansOf,
): Promise<CubeState["lookups"]> {
  /** The columns of the lookups so far, as they were and as they are, since a later one may be keyed by them. */
  const changes = new Map<string, TableColumn[]>();
  const orphansOn = (host: string, key: TableColumn): Promise<Uint32Array> => {
    const change = changes.get(host);
    if (change) return markOrphans(key, [change[0]], [change[1]]);
    return markOrphans(key, valuesIn(store, schema, erased, host), valuesIn(store, schema, segments, host));
  };
  const holdsIds = (host: string): boolean =>
    schema.distinct.some(({ column, scope }) => column === host && scope === "global");

  const eraseFrom = async (lookup: LookupSchema, stored: StoredLookup): Promise<StoredLookup> => {
    const removed = await valuesToRemove(schema, lookup, targets, orphansOf);
    if (removed.length + erased.length === 0) return stored;
    const whole = await readLookupTable(store, stored, schema.time?.zone);
    let table = whole;
    for (const [own, texts] of removed) {
      const column = table.columns.get(own);
      if (!column || table.rows === 0) continue;
      table = dropRows(table, markListed(column, texts, idColumnOf(schema, qualified(lookup, own))));
    }
    for (const [host, key] of lookup.on) {
      if (table.rows === 0 || holdsIds(host) || host === schema.time?.column) continue;
      table = dropRows(table, await orphansOn(host, table.columns.get(key) as TableColumn));
    }
    for (const [own, column] of table.columns) {
      changes.set(qualified(lookup, own), [whole.columns.get(own) as TableColumn, { ...column }]);
    }
    if (table.rows === stored.rows) return stored;
    // The values of the dropped rows are still listed, and would be written.
    for (const column of table.columns.values()) Object.assign(column, splitColumn(column, [table.rows])[0]);
    return writeLookup(store, table);
  };
  const copies = new Map(lookups);
  for (const lookup of schema.lookups) {
    const stored = copies.get(lookup.name);
    if (stored) copies.set(lookup.name, await eraseFrom(lookup, stored));
  }
  return [...copies];
}
