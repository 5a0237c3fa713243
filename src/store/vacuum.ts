// Vacuum cannot see running writers. So it first commits the list of files that it will delete, which makes a writer
// that staged one of them stage again, and only then deletes them.
import { TriecubeError } from "../errors.ts";
import { successorOf, tryCommit, untilWon } from "./commit.ts";
import { listVersions, movePointer, readNewest, readVersion } from "./history.ts";
import { inParallel } from "./in-parallel.ts";
import { DATA_FOLDER, isGeneratedPath, manifestPath, SCRATCH_FOLDER, VERSIONS_FOLDER } from "./layout.ts";
import { filesOf, type Snapshot } from "./manifest.ts";
import type { Store, StoredFile } from "./store.ts";

/** How long vacuum spares what is no longer, or not yet, in use. */
export interface VacuumOptions {
  /** Milliseconds for which a superseded version can still be read and restored. A day by default. */
  keep?: number;
  /** Milliseconds for which files that no commit names are taken to be a running writer's. A day by default. */
  keepUnfinished?: number;
}

/** What a vacuum removed. */
export interface VacuumReport {
  versions: number;
  /** Data and scratch files. */
  files: number;
  /** The size of those files. */
  bytes: number;
}

const DAY_MS = 86_400_000;
const TIDY_INTERVAL_MS = DAY_MS / 4;
/** Commits tidy after this many versions, and leave at least as many. */
const TIDY_VERSIONS = 64;

/** Whether a version may go, given the one that superseded it. */
type Expiry = (version: Snapshot, successor: Snapshot) => boolean;

/** Counts the expired versions at the start of `versions`, and collects their files. */
async function findExpired(store: Store, versions: number[], hasExpired: Expiry): Promise<[number, Set<string>]> {
  const files = new Set<string>();
  let count = 0;
  let previous: Snapshot | undefined;
  for (const [index, version] of versions.entries()) {
    const snapshot = await readVersion(store, version);
    // Another vacuum may have taken it already.
    if (!snapshot) continue;
    if (previous) {
      if (!hasExpired(previous, snapshot)) break;
      for (const path of filesOf(previous)) files.add(path);
    }
    count = index;
    previous = snapshot;
  }
  return [count, files];
}

async function findGarbage(store: Store, base: Snapshot, hasExpired: Expiry, abandonedBy: number) {
  const versions = (await listVersions(store)).filter((version) => version <= base.version);
  const [count, superseded] = await findExpired(store, versions, hasExpired);
  const needed = filesOf(base);
  await inParallel(versions.slice(count), async (version) => {
    const snapshot = await readVersion(store, version);
    if (snapshot) for (const path of filesOf(snapshot)) needed.add(path);
  });
  for (const path of base.condemned) superseded.add(path);

  const listings = await Promise.all(
    [DATA_FOLDER, VERSIONS_FOLDER, SCRATCH_FOLDER].map((name) => store.list(`${name}/`)),
  );
  const unused = listings.flat().filter(({ path }) => isGeneratedPath(path) && !needed.has(path));
  // A long build's first scratch files are old, but it lives as long as it adds to its folder.
  const owner = ({ path }: StoredFile): string => /^scratch\/\w+\//.exec(path)?.[0] ?? path;
  const running = new Set(unused.filter((file) => file.modified > abandonedBy).map(owner));
  const files = unused.filter((file) => superseded.has(file.path) || !running.has(owner(file)));
  return { expired: versions.slice(0, count), files };
}

async function commitFence(store: Store, base: Snapshot, condemned: string[]): Promise<Snapshot | undefined> {
  const fence = successorOf(base, { action: "vacuum", condemned });
  return (await tryCommit(store, base, fence)) ? fence : undefined;
}

async function sweep(store: Store, hasExpired: Expiry, keepUnfinished: number): Promise<VacuumReport> {
  let newest = await readNewest(store);
  // With no manifest this is no store, or one that lost its manifests and may yet get them back.
  if (newest.version === 0) return { versions: 0, files: 0, bytes: 0 };
  const garbage = await findGarbage(store, newest, hasExpired, Date.now() - keepUnfinished);
  let { files } = garbage;
  if (files.length > 0) {
    let checked = newest.version;
    newest = await untilWon(store, async () => {
      const base = await readNewest(store);
      // Writers that committed meanwhile may have brought some of the files into use.
      for (; checked < base.version; checked++) {
        const used = filesOf((await readVersion(store, checked + 1)) ?? base);
        files = files.filter(({ path }) => !used.has(path));
      }
      return commitFence(store, base, [...new Set([...base.condemned, ...files.map(({ path }) => path)])]);
    });
  }
  await movePointer(store, newest);
  for (const version of garbage.expired) await store.delete(manifestPath(version));
  await inParallel(files, ({ path }) => store.delete(path));
  if (newest.condemned.length > 0) await liftFence(store);
  return {
    versions: garbage.expired.length,
    files: files.length,
    bytes: files.reduce((sum, { size }) => sum + size, 0),
  };
}

/** Takes the files that are gone off the list, which keeps later manifests small. */
async function liftFence(store: Store): Promise<void> {
  const lifted = await untilWon(store, async () => {
    const base = await readNewest(store);
    const present = new Set((await store.list(`${DATA_FOLDER}/`)).map(({ path }) => path));
    const condemned = base.condemned.filter((path) => present.has(path));
    return commitFence(store, base, condemned);
  });
  await movePointer(store, lifted);
}

/** Removes old versions, and the files that no kept version and no running writer needs. */
export async function vacuum({ store }: { store: Store }, options: VacuumOptions = {}): Promise<VacuumReport> {
  const { keep = DAY_MS, keepUnfinished = DAY_MS } = options;
  for (const [name, value] of Object.entries({ keep, keepUnfinished })) {
    if (typeof value !== "number" || !(value >= 0)) {
      throw new TriecubeError("INVALID_ARGUMENT", `${name} is ${String(value)}. Give 0 or more milliseconds.`);
    }
  }
  const supersededBy = Date.now() - keep;
  return sweep(store, (_, successor) => keep === 0 || successor.time <= supersededBy, keepUnfinished);
}

/** The vacuum that follows a commit now and then, so that nobody has to schedule one. */
export async function tidy(store: Store, base: Snapshot, next: Snapshot): Promise<void> {
  const cubesOf = ({ cubes }: Snapshot): string => JSON.stringify([...cubes]);
  // Dictionaries only grow, so a version that differs from the next in them alone has nothing to restore.
  const hasExpired: Expiry = (version, successor) =>
    successor.time <= next.time - DAY_MS ||
    (version.version <= next.version - TIDY_VERSIONS && cubesOf(version) === cubesOf(successor));
  const period = ({ time }: Snapshot): number => Math.floor(time / TIDY_INTERVAL_MS);
  const due =
    (base.version > 0 && period(base) !== period(next)) ||
    (next.version % TIDY_VERSIONS === 0 &&
      (await findExpired(store, (await listVersions(store)).slice(0, 2), hasExpired))[0]);
  if (due) await sweep(store, hasExpired, DAY_MS);
}
