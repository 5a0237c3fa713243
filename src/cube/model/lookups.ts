import { foldName } from "../../values/names.ts";
import { ColumnCatalog, type KnownColumn } from "./column-catalog.ts";
import { modelError, quotedName } from "./errors.ts";
import type { LookupModel, Model } from "./model.ts";
import type { DerivedColumn, LookupSchema } from "./schema.ts";

/** A lookup with its names checked. `derived` is absent where the model leaves it out. */
export interface ResolvedLookup extends LookupSchema {
  derived?: string[];
}

/** The name that a lookup's column has in the cube. */
export const qualified = (lookup: { name: string }, column: string): string => `${lookup.name}.${column}`;

function resolveLookup(lookup: LookupModel, place: string, columns: KnownColumn[], catalog: ColumnCatalog) {
  const own = new ColumnCatalog(false);
  for (const { name, type } of columns) own.add(name, type);
  // Hosts are found before this lookup's columns are known, so that no lookup can depend on itself or a later one.
  const on = Object.entries(lookup.on).map(([host, key]): [string, string] => [
    catalog.find(host, `${place}.on`),
    own.find(String(key), `${place}.on`),
  ]);
  for (const { name, type } of columns) catalog.find(catalog.add(qualified(lookup, name), type, name).name, place);
  const prefix = foldName(qualified(lookup, ""));
  const bare = (name: string): string => (foldName(name).startsWith(prefix) ? name.slice(prefix.length) : name);
  const derived = lookup.derived && own.findAll(lookup.derived.map(bare), `${place}.derived`);
  return { name: lookup.name, file: lookup.file, on, columns: columns.map(({ name }) => name), derived };
}

/** Checks a model's lookups, whose own columns are given in the same order, and adds these to the catalog. */
export function resolveLookups(model: Model, columns: KnownColumn[][], catalog: ColumnCatalog): ResolvedLookup[] {
  const tables = [foldName(model.name)];
  return (model.lookups ?? []).map((lookup, index) => {
    if (tables.includes(foldName(lookup.name))) {
      throw modelError(`lookups[${index}].name`, `is ${quotedName(lookup.name)}, as another table's is. Rename one.`);
    }
    tables.push(foldName(lookup.name));
    return resolveLookup(lookup, `lookups[${index}]`, columns[index], catalog);
  });
}

/**
 * Decides which columns of lookups are derived, and adds to `dimensions` what that takes: a lookup's first key, which
 * tells matched rows from others, is always held. With `mayAddHosts`, so are the hosts of the derived columns.
 */
export function deriveColumns(lookups: ResolvedLookup[], dimensions: string[], mayAddHosts: boolean): DerivedColumn[] {
  const derived: DerivedColumn[] = [];
  for (const [index, lookup] of lookups.entries()) {
    const throughDimensions = ([host]: [string, string]): string[] =>
      derived.find(({ column }) => column === host)?.hosts ?? [host];
    const hosts = [...new Set(lookup.on.flatMap(throughDimensions))];
    const missing = hosts.filter((host) => !dimensions.includes(host));
    const firstKey = qualified(lookup, lookup.on[0][1]);
    if (missing.length > 0 && !lookup.derived?.length) {
      if (!dimensions.includes(firstKey)) dimensions.push(firstKey);
      continue;
    }
    if (missing.length > 0 && !mayAddHosts) {
      throw modelError(
        `lookups[${index}].derived`,
        `needs its key ${quotedName(missing[0])} to be a dimension. Add that to "dimensions", or list the derived columns there instead.`,
      );
    }
    dimensions.push(...missing);
    const laterHosts = lookups.slice(index + 1).flatMap(({ on }) => on.map(([host]) => host));
    const wanted = new Set([
      firstKey,
      ...laterHosts,
      ...(lookup.derived ?? lookup.columns).map((name) => qualified(lookup, name)),
    ]);
    for (const column of lookup.columns.map((name) => qualified(lookup, name))) {
      if (wanted.has(column) && !dimensions.includes(column)) derived.push({ column, hosts });
    }
  }
  return derived;
}
