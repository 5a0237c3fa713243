// A commit is the exclusive creation of the next manifest. There is no lock, so none can go stale.
import { TriecubeError } from "../errors.ts";
import { idOfVersion, isNewest, readNewest } from "./history.ts";
import { inParallel } from "./in-parallel.ts";
import { manifestPath } from "./layout.ts";
import { encodeManifest, filesOf, newCommitId, type Snapshot } from "./manifest.ts";
import type { Store } from "./store.ts";

/** How many commits may follow a writer's own before it has looked whether that one counted. */
const ANCESTORS_KEPT = 64;
const ATTEMPTS = 200;
const LONGEST_PAUSE_MS = 500;

/** The snapshot that would follow `base`. */
export function successorOf<State>(base: Snapshot<State>, changes: Partial<Snapshot<State>>): Snapshot<State> {
  return {
    ...base,
    ...changes,
    version: base.version + 1,
    id: newCommitId(),
    time: Date.now(),
    ancestors: base.version ? [base.id, ...base.ancestors].slice(0, ANCESTORS_KEPT) : [],
  };
}

/**
 * The files that `next` brings into use and a vacuum has taken. Vacuum commits its list before it deletes, so each is
 * on the list of `base` or gone already, unless the vacuum commits after `base`, which then makes `next` lose.
 */
export async function lostFiles(store: Store, base: Snapshot, next: Snapshot): Promise<string[]> {
  const held = filesOf(base);
  const condemned = new Set(base.condemned);
  const lost: string[] = [];
  await inParallel(filesOf(next), async (path) => {
    if (!held.has(path) && (condemned.has(path) || (await store.size(path)) === undefined)) lost.push(path);
  });
  return lost;
}

/** Whether `next` is part of the store's history, whatever the store answered to its creation. */
async function hasLanded(store: Store, base: Snapshot, next: Snapshot, created: boolean): Promise<boolean> {
  const holder = created ? next.id : await idOfVersion(store, next.version);
  // While the base exists, vacuum has not freed the number after it, so its holder is the first and only one.
  if ((await idOfVersion(store, base.version)) === base.id) return holder === next.id;
  const newest = await readNewest(store);
  if (newest.version < next.version) return false;
  const winner = [newest.id, ...newest.ancestors][newest.version - next.version];
  if (winner === next.id) return true;
  // The number had been used and freed, so the manifest that took it again must not pass for an old version.
  if (holder === next.id) await store.delete(manifestPath(next.version));
  if (winner) return false;
  throw new TriecubeError("CONFLICT", "Too many other commits followed it.");
}

/** Tries to make `next` the version after `base`. Gives `false` if another writer came first. */
export async function tryCommit(store: Store, base: Snapshot, next: Snapshot): Promise<boolean> {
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
