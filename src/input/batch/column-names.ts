import { TriecubeError } from "../../errors.ts";
import { foldName, suggestion } from "../../values/names.ts";

export const MAX_COLUMNS = 16_384;
const MAX_LISTED = 30;
const HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

/** Columns of an input match when their keys are equal. */
export function columnKey(name: string): string {
  return foldName(name.trim().normalize());
}

/** Trims names, calls an empty one `column3` by its place, and gives a repeated one a suffix. */
export function uniqueNames(names: string[]): string[] {
  const written = new Set(names.map(columnKey));
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  return names.map((given, index) => {
    const base = given.trim() || `column${index + 1}`;
    let name = base;
    while (taken.has(columnKey(name)) || (name !== given.trim() && written.has(columnKey(name)))) {
      repeats.set(base, (repeats.get(base) ?? 1) + 1);
      name = `${base}_${repeats.get(base)}`;
    }
    taken.add(columnKey(name));
    return name;
  });
}

/** The index in `names` of each wanted name, or -1. */
export function matchColumns(wanted: string[], names: string[]): number[] {
  const indexes = new Map(names.map((name, index) => [columnKey(name), index]));
  return wanted.map((name) => indexes.get(columnKey(name)) ?? -1);
}

/** Escapes that are no UTF-8 stay as they are written, as does the sign in `100%`. */
function percentDecoded(text: string): string {
  return text.replace(/%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f])+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

/** The columns that a path's `key=value` folders give, as Hive writes them, less those that the file has itself. */
export function folderColumns(path: string, ownColumns: string[]): [name: string, value: string | null][] {
  const found = new Map<string, [string, string | null]>();
  for (const folder of path.split(/[\\/]/).slice(0, -1)) {
    const [, name, value] = /^([^=]+)=(.*)$/.exec(folder)?.map(percentDecoded) ?? [];
    if (name) found.set(columnKey(name), [name, value === HIVE_NULL ? null : value]);
  }
  if (found.size) for (const name of ownColumns) found.delete(columnKey(name));
  return [...found.values()];
}

export function tooManyColumns(file: string): TriecubeError {
  return new TriecubeError("LIMIT", `${file} has more than the limit of ${MAX_COLUMNS} columns. Leave some out.`);
}

export function missingColumn(file: string, name: string, columns: string[]): TriecubeError {
  const listed = columns.slice(0, MAX_LISTED).map((column) => JSON.stringify(column));
  const list = `${listed.join(", ")}${columns.length > MAX_LISTED ? " and more" : ""}`;
  const advice = suggestion(name, columns) || (columns.length ? ` Its columns are ${list}.` : "");
  return new TriecubeError("INVALID_INPUT", `${file} has no column ${JSON.stringify(name)}.${advice}`);
}

export function unreadableColumn(file: string, name: string): TriecubeError {
  return new TriecubeError(
    "UNSUPPORTED",
    `${file}: column ${JSON.stringify(name)} is of a type that triecube does not read. ` +
      "Convert it, or do without it.",
  );
}
