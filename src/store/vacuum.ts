// Vacuum cannot see running writers. So it first commits the list of files that it will delete, which makes a writer
// that staged one of them stage again, and only then deletes them.
import { retryWhileVacuumed, tryCommit, untilWon } from "./commit.ts";
import { DAY_MS, type ExpiryRule, keepByAge, keepByAgeAndSize, releasedBetweenVacuums } from "./expiry.ts";
import { filesUsedSince, findGarbage, type RecordCache } from "./garbage.ts";
import { movePointer, readNewest } from "./history.ts";
import { inParallel } from "./in-parallel.ts";
import { keptManifestPath, manifestPath } from "./layout.ts";
import type { Snapshot } from "./manifest.ts";
import { isInMemory } from "./memory-store.ts";
import type { Store } from "./store.ts";
import { propose } from "./successor.ts";

/** How long vacuum spares what is no longer, or not yet, in use. */
export interface VacuumOptions {
  /**
   * Milliseconds for which a superseded version can still be read and restored. By default a day, or less where old
   * versions would outgrow half the store. What undoes a drop or a replace stays for the whole day.
   */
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

/** A store, as one handle knows it. */
export interface VacuumTarget {
  store: Store;
  newest(): Promise<Snapshot>;
  records: RecordCache;
}

/** The first commit in each such period also looks for the files of writers that died. */
const FULL_VACUUM_MS = DAY_MS / 4;
/** Commits vacuum after this many versions, if their bytes have not called for it sooner. */
const VERSIONS_BETWEEN_VACUUMS = 64;

/** Commits another list of condemned files. */
async function commitFence(target: VacuumTarget, condemn: (base: Snapshot) => Promise<string[]>): Promise<Snapshot> {
  const { store } = target;
  const fence = await untilWon(store, async () => {
    const [base, proposal] = await retryWhileVacuumed(target, async (base) => {
      return [base, await propose(store, base, { action: "vacuum", condemned: await condemn(base) })] as const;
    });
    return (await tryCommit(store, base, proposal)) ? proposal.next : undefined;
  });
  await movePointer(store, fence);
  return fence;
}

async function sweep(target: VacuumTarget, rule: ExpiryRule, abandonedBy?: number): Promise<VacuumReport> {
  const { store, records: cache } = target;
  const [newest, garbage] = await retryWhileVacuumed(target, async (newest) => {
    // With no manifest this is no store, or one that lost its manifests and may yet get them back.
    return [newest, newest.version > 0 && (await findGarbage(store, newest, { rule, cache, abandonedBy }))] as const;
  });
  if (!garbage) return { versions: 0, files: 0, bytes: 0 };
  const { expired, setAside, dropped, files } = garbage;
  let checked = newest.version;
  const condemn = async (base: Snapshot): Promise<string[]> => {
    // Writers that committed meanwhile may have brought some of the files into use.
    for (const path of await filesUsedSince(store, checked, base)) files.delete(path);
    checked = base.version;
    return [...new Set([...base.condemned, ...files.keys()])];
  };
  if (files.size > 0) await commitFence(target, condemn);
  else await movePointer(store, newest);

  await inParallel(setAside, async (version) => {
    const bytes = await store.read(manifestPath(version));
    if (bytes) await store.create(keptManifestPath(version), [bytes]);
  });
  for (const version of expired) await store.delete(manifestPath(version));
  await inParallel(dropped, (version) => store.delete(keptManifestPath(version)));
  const sizes = await inParallel(files, async ([path, known]) => {
    const bytes = known || (await store.size(path));
    await store.delete(path);
    return bytes ?? [];
  });
  // Taking the files that are gone off the list keeps later manifests small.
  if (files.size > 0) await commitFence(target, async (base) => base.condemned.filter((path) => !files.has(path)));
  return {
    versions: expired.length - setAside.length + dropped.length,
    files: sizes.flat().length,
    bytes: sizes.flat().reduce((sum, bytes) => sum + bytes, 0),
  };
}

/** Removes old versions, and the files that no kept version and no running writer needs. */
export async function vacuum({ store }: { store: Store }, options: VacuumOptions = {}): Promise<VacuumReport> {
  const { keep = DAY_MS, keepUnfinished = DAY_MS } = options;
  const rule = options.keep === undefined ? keepByAgeAndSize(isInMemory(store)) : keepByAge(keep);
  return sweep({ store, newest: () => readNewest(store), records: new Map() }, rule, Date.now() - keepUnfinished);
}

/** The vacuum that is due after a commit, if any: of expired versions, or also of the files of writers that died. */
export function dueVacuum(base: Snapshot, next: Snapshot): "expired" | "full" | undefined {
  const period = ({ time }: Snapshot): number => Math.floor(time / FULL_VACUUM_MS);
  if (base.version > 0 && period(base) !== period(next)) return "full";
  const { live = 0, released = 0 } = next.bytes ?? {};
  const steps = (bytes = 0): number => Math.floor(bytes / releasedBetweenVacuums(live));
  const isHeavy = steps(released) > steps(base.bytes?.released);
  return isHeavy || next.version % VERSIONS_BETWEEN_VACUUMS === 0 ? "expired" : undefined;
}

/** The vacuum that follows a commit now and then, so that nobody has to schedule one. */
export async function tidy(target: VacuumTarget, scope: "expired" | "full"): Promise<void> {
  await sweep(target, keepByAgeAndSize(isInMemory(target.store)), scope === "full" ? Date.now() - DAY_MS : undefined);
}
