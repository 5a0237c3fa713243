// From the command line's arguments to stores and sources.
import { existsSync, statSync } from "node:fs";
import { type Database, type InputOptions, type OpenOptions, open, type Source } from "../../../src/database/index.ts";
import { TriecubeError } from "../../../src/errors.ts";
import { inputOptionsOf } from "../../../src/input/source/input-options.ts";
import { isLocalStore } from "../local-store.ts";
import { openStore } from "../open-store.ts";

const URL_SCHEME = /^[a-z][a-z\d+.-]+:\/\//i;
const DATA_FILE = /\.(csv|tsv|txt|json|jsonl|ndjson|parquet|arrow|feather|ipc|xlsx|zip)(\.gz|\.zstd?)?$/i;

const isFile = (place: string): boolean => existsSync(place) && statSync(place).isFile();

/** Whether an argument names data to read, and not a store. */
export function isSource(place: string): boolean {
  if (URL_SCHEME.test(place)) return DATA_FILE.test(place);
  return place === "-" || DATA_FILE.test(place) ? !isLocalStore(place) : existsSync(place) && !isLocalStore(place);
}

/** Files, folders, `s3://` URLs or `-` as a source. Only now does the code that reads them load. */
export async function openSource(paths: string[], options: InputOptions): Promise<Source> {
  return (await import("../file-source.ts")).fileSource(paths, inputOptionsOf(options));
}

/** Throws unless a local store is there, so that a slip in its path does not pass for an empty one. */
export function requireStore(place: string): string {
  if (URL_SCHEME.test(place) || isLocalStore(place)) return place;
  const message = isFile(place)
    ? `${place} is a file, not a store. Make a store of it first: triecube build ./store ${place}`
    : `There is no store at ${place}. Check the path, or make one with triecube build.`;
  throw new TriecubeError("NOT_FOUND", message);
}

/** Throws if a store cannot be made there, as when the store's argument was forgotten and a file stands in its place. */
export function allowStore(place: string): string {
  if (URL_SCHEME.test(place) || isLocalStore(place) || !(isFile(place) || DATA_FILE.test(place))) return place;
  const finding = isFile(place) ? "is a file" : "is named like a file";
  throw new TriecubeError("INVALID_ARGUMENT", `${place} ${finding}. Give the store's folder first.`);
}

/** The database in a store that must exist. */
export async function openDatabase(place: string, { memory }: OpenOptions = {}): Promise<Database> {
  return open(await openStore(requireStore(place)), { memory });
}
