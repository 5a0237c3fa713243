// Finds the manifests and files that a vacuum may delete. It deletes nothing.
import type { ExpiryRule } from "./expiry.ts";
import { ignoreMissingFile } from "./file-errors.ts";
import { idOfVersion, readKeptManifest } from "./history.ts";
import { inParallel } from "./in-parallel.ts";
import {
  DATA_FOLDER,
  isGeneratedPath,
  keptVersionsAmong,
  SCRATCH_FOLDER,
  VERSIONS_FOLDER,
  versionsAmong,
} from "./layout.ts";
import type { CommitRecord, Snapshot } from "./manifest.ts";
import type { Store, StoredFile } from "./store.ts";
import { removedDays } from "./successor.ts";
import { type FileSizes, filesOf, totalBytes } from "./used-files.ts";

export interface Garbage {
  /** The versions to take out of the numbered run, ascending. */
  expired: number[];
  /** Those of them to set aside first. */
  setAside: number[];
  /** Versions that were set aside earlier, and go now. */
  dropped: number[];
  files: FileSizes;
}

/** What commits recorded of themselves, by version. A handle keeps it, so as to read each manifest once. */
export type RecordCache = Map<number, CommitRecord>;

/** A version's snapshot, unless another vacuum has taken it or its pages. */
async function loadVersion(store: Store, version: number, known: Snapshot): Promise<Snapshot | undefined> {
  return (await readKeptManifest(store, version))?.load(known).catch(ignoreMissingFile);
}

async function filesOfVersion(store: Store, version: number, known: Snapshot): Promise<FileSizes> {
  const snapshot = await loadVersion(store, version, known);
  return (snapshot && (await filesOf(store, snapshot).catch(ignoreMissingFile))) ?? new Map();
}

/** A manifest of format 1 does not say what its commit changed, so it is compared with the one before. */
async function completeRecord(store: Store, record: CommitRecord, known: Snapshot): Promise<CommitRecord> {
  if (record.released) return record;
  const [before, after] = await Promise.all([-1, 0].map((step) => loadVersion(store, record.version + step, known)));
  if (!before || !after) return record;
  const used = await filesOf(store, after);
  const released = [...(await filesOf(store, before))].filter(([path]) => !used.has(path));
  return { ...record, released, removed: removedDays(before, after) };
}

async function readRecords(store: Store, versions: number[], newest: Snapshot, cache: RecordCache) {
  // A store that was deleted and built again has other commits under the same numbers.
  const latest = Math.max(0, ...cache.keys());
  if (latest > 0 && cache.get(latest)?.id !== (await idOfVersion(store, latest))) cache.clear();
  const records = await inParallel(versions, async (version) => {
    const record = cache.get(version) ?? (await readKeptManifest(store, version))?.record;
    return record ? [await completeRecord(store, record, newest)] : [];
  });
  cache.clear();
  for (const record of records.flat()) cache.set(record.version, record);
  return records.flat();
}

/** The files that no version names and nobody has lately written. */
async function findAbandoned(store: Store, needed: FileSizes, abandonedBy: number): Promise<StoredFile[]> {
  const folders = [DATA_FOLDER, VERSIONS_FOLDER, SCRATCH_FOLDER];
  const listings = await Promise.all(folders.map((name) => store.list(`${name}/`)));
  const unused = listings.flat().filter(({ path }) => isGeneratedPath(path) && !needed.has(path));
  // A long build's first scratch files are old, but it lives as long as it adds to its folder.
  const owner = ({ path }: StoredFile): string => /^scratch\/\w+\//.exec(path)?.[0] ?? path;
  const running = new Set(unused.filter((file) => file.modified > abandonedBy).map(owner));
  return unused.filter((file) => !running.has(owner(file)));
}

/** With `abandonedBy`, it also lists the store for files that were last written by then and are in no version. */
export async function findGarbage(
  store: Store,
  newest: Snapshot,
  { rule, cache, abandonedBy }: { rule: ExpiryRule; cache: RecordCache; abandonedBy?: number },
): Promise<Garbage> {
  const list = (): Promise<StoredFile[]> => store.list(`${VERSIONS_FOLDER}/`);
  const numbered = versionsAmong(await list()).filter((version) => version <= newest.version);
  // Another vacuum sets a version aside before it deletes it, so one that the first listing missed is in the second.
  const aside = keptVersionsAmong(await list()).filter((version) => version <= newest.version);
  const versions = [...new Set([...aside, ...numbered])].sort((a, b) => a - b);
  const records = await readRecords(store, versions, newest, cache);
  if (records.at(-1)?.version !== newest.version) return { expired: [], setAside: [], dropped: [], files: new Map() };

  const needed = await filesOf(store, newest);
  const { first, pinned } = rule(records, totalBytes(needed));
  const files: FileSizes = new Map(newest.condemned.map((path) => [path, 0]));
  const inRun = new Set(numbered);
  for (const { version, released = [] } of records) {
    // What only a deleted version needed went with it.
    if (version <= first && !inRun.has(version - 1)) continue;
    for (const [path, bytes] of released) (version > first ? needed : files).set(path, bytes);
  }
  const older = versions.filter((version) => version < first);
  // A version that was set aside also holds files whose release is long forgotten.
  for (const version of older.filter((version) => pinned.has(version) || aside.includes(version))) {
    const held = await filesOfVersion(store, version, newest);
    for (const [path, bytes] of held) (pinned.has(version) ? needed : files).set(path, bytes);
  }
  for (const path of needed.keys()) files.delete(path);
  if (abandonedBy !== undefined) {
    for (const { path, size } of await findAbandoned(store, needed, abandonedBy)) files.set(path, size);
  }
  const expired = numbered.filter((version) => version < first);
  return {
    expired,
    setAside: expired.filter((version) => pinned.has(version)),
    dropped: aside.filter((version) => version < first && !pinned.has(version)),
    files,
  };
}

/** The files of the versions after `since`, up to `newest`. */
export async function filesUsedSince(store: Store, since: number, newest: Snapshot): Promise<Set<string>> {
  const used = new Set(newest.version > since ? (await filesOf(store, newest)).keys() : []);
  for (let version = since + 2; version <= newest.version; version++) {
    for (const [path] of (await readKeptManifest(store, version))?.record.released ?? []) used.add(path);
  }
  return used;
}
