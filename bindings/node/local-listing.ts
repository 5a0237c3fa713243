// The files at a local path.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { TriecubeError } from "../../src/errors.ts";
import type { InputFile, InputStream } from "../../src/input/index.ts";
import { isHiddenName } from "../../src/input/source/hidden-names.ts";
import { isTablePart, LOG_FOLDERS, refuseLakeTable } from "./lake-tables.ts";
import { attempt, localStream, openLocalFile } from "./local-file.ts";
import { isLocalStore } from "./local-store.ts";

/** Inputs by their real path or URL, so that neither a link nor a repeated argument counts rows twice. */
export type Listing = [identity: string, input: InputFile | InputStream][];

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function refuseTableAt(folder: string): void {
  for (const log of LOG_FOLDERS) refuseLakeTable(folder, log, namesIn(join(folder, log)));
}

function refuseTableAbove(folder: string): void {
  for (let part = folder; isTablePart(basename(part)); part = dirname(part)) refuseTableAt(dirname(part));
}

/** A table's current files may be named one by one. All of a folder's, as a shell's `*` gives them, are not those. */
export function refuseGlobbedTable(files: readonly string[]): void {
  const counts = new Map<string, number>();
  for (const file of files) counts.set(dirname(file), (counts.get(dirname(file)) ?? 0) + 1);
  for (const [folder, count] of counts) {
    if (count < 2 || count < namesIn(folder).filter((name) => !isHiddenName(name)).length) continue;
    refuseTableAt(folder);
    refuseTableAbove(folder);
  }
}

/** `parents` are the real paths of the folders above, to which a link may lead back. */
export function listLocal(path: string, parents: string[] = []): Listing {
  const stats = path === "-" ? undefined : attempt(path, () => statSync(path));
  if (!stats || !(stats.isFile() || stats.isDirectory())) return parents.length ? [] : [[path, localStream(path)]];
  const real = attempt(path, () => realpathSync(path));
  if (stats.isFile()) return [[real, openLocalFile(path)]];
  if (parents.includes(real)) return [];
  const names = attempt(path, () => readdirSync(path)).filter((name) => !isHiddenName(name));
  if (isLocalStore(path)) {
    if (parents.length) return [];
    throw storeAsInput(path);
  }
  refuseTableAt(path);
  if (!parents.length) refuseTableAbove(real);
  const found = names.sort().flatMap((name) => listLocal(join(path, name), [...parents, real]));
  return parents.length ? found : found.map(([identity, input]) => [identity, { ...input, folder: resolve(path) }]);
}

export const storeAsInput = (path: string): TriecubeError =>
  new TriecubeError("INVALID_ARGUMENT", `${path} is a store, not a folder of files to read. Name the files.`);
