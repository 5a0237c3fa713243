// A commit is the exclusive creation of the next manifest. There is no lock, so none can go stale.
import { TriecubeError } from "../errors.ts";
import { isMissingFile } from "./file-errors.ts";
import { idOfVersion, isNewest, readNewest } from "./history.ts";
import { inParallel } from "./in-parallel.ts";
import { manifestPath } from "./layout.ts";
import type { Snapshot } from "./manifest.ts";
import { encodeManifest } from "./manifest-file.ts";
import type { Store } from "./store.ts";
import type { Proposal } from "./successor.ts";

const ATTEMPTS = 200;
const LONGEST_PAUSE_MS = 500;

/**
 * The files that a commit brings into use and a vacuum has taken. Vacuum commits its list before it deletes, so each is
 * on the list of `base` or gone already, unless the vacuum commits after `base`, which then makes that commit lose.
 */
export async function lostFiles(store: Store, base: Snapshot, added: readonly string[]): Promise<string[]> {
  const condemned = new Set(base.condemned);
  const lost = await inParallel(added, async (path) => condemned.has(path) || (await store.size(path)) === undefined);
  return added.filter((_, index) => lost[index]);
}

/** Whether `next` is part of the store's history, whatever the store answered to its creation. */
async function hasLanded(store: Store, base: Snapshot, next: Snapshot, created: boolean): Promise<boolean> {
  const holder = created ? next.id : await idOfVersion(store, next.version);
  // While the base exists, vacuum has not freed the number after it, so its holder is the first and only one.
  if ((await idOfVersion(store, base.version)) === base.id) return holder === next.id;
  const newest = await readNewest(store, base);
  if (newest.version < next.version) return false;
  const winner = [newest.id, ...newest.ancestors][newest.version - next.version];
  if (winner === next.id) return true;
  // The number had been used and freed, so the manifest that took it again must not pass for an old version.
  if (holder === next.id) await store.delete(manifestPath(next.version));
  if (winner) return false;
  throw new TriecubeError("CONFLICT", "Too many other commits followed it.");
}

async function createManifest(store: Store, base: Snapshot, next: Snapshot): Promise<boolean> {
  if (!(await isNewest(store, base))) return false;
  let failure: unknown;
  // The request may have arrived though its answer did not.
  const created = await store.create(manifestPath(next.version), [encodeManifest(next)]).catch((error) => {
    failure = error;
    return false;
  });
  const ask = (): Promise<boolean> => hasLanded(store, base, next, created);
  const landed = await ask()
    .catch(ask)
    .catch((cause) => {
      const message = `A commit to ${store.location} may or may not have counted, so look before you repeat it.`;
      throw new TriecubeError(cause.code === "CONFLICT" ? "CONFLICT" : "IO", `${message} ${cause.message}`, { cause });
    });
  if (failure && !landed) throw failure;
  return landed;
}

/** Tries to make a proposal the version after `base`. Gives `false` if another writer or a vacuum came first. */
export async function tryCommit(store: Store, base: Snapshot, { next, pages }: Proposal<unknown>): Promise<boolean> {
  if ((await lostFiles(store, base, pages)).length === 0 && (await createManifest(store, base, next))) return true;
  await Promise.allSettled(pages.map((path) => store.delete(path)));
  return false;
}

/** Runs `work` on the newest snapshot, and again on a newer one if a vacuum takes a file from under it. */
export async function retryWhileVacuumed<State, Result>(
  versions: { newest(): Promise<Snapshot<State>> },
  work: (snapshot: Snapshot<State>) => Promise<Result>,
): Promise<Result> {
  for (;;) {
    const snapshot = await versions.newest();
    try {
      return await work(snapshot);
    } catch (error) {
      if (!isMissingFile(error) || (await versions.newest()).id === snapshot.id) throw error;
    }
  }
}

/** Calls `attempt` until it gives a result, with random pauses so that racing writers drift apart. */
export async function untilWon<Result>(store: Store, attempt: () => Promise<Result | undefined>): Promise<Result> {
  for (let losses = 0; losses < ATTEMPTS; losses++) {
    const result = await attempt();
    if (result) return result;
    const pause = Math.random() * Math.min(2 ** losses - 1, LONGEST_PAUSE_MS);
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
  }
  throw new TriecubeError(
    "CONFLICT",
    `Other writers of ${store.location} came first ${ATTEMPTS} times, so nothing was committed. Run fewer at once.`,
  );
}
