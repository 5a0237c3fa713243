import { stoppedError, TriecubeError } from "../errors.ts";
import { lostFiles, successorOf, tryCommit, untilWon } from "./commit.ts";
import { missingFile, readOnlyError } from "./file-errors.ts";
import { listVersions, movePointer, readNewest, readVersion } from "./history.ts";
import type { Contents, Snapshot } from "./manifest.ts";
import type { Store } from "./store.ts";
import { tidy } from "./vacuum.ts";

/**
 * Gives what should follow `base`, or `undefined` to commit nothing. It is called again after a lost race. `restage`
 * says that a vacuum took a file that the last answer named, so new files must be written again.
 */
export type Change<State> = (base: Snapshot<State>, restage: boolean) => Promise<Partial<Contents<State>> | undefined>;

/** Reads and commits the versions of one store. `State` is what each cube keeps in the manifest. */
export class Snapshots<State = unknown> {
  readonly store: Store;
  #known: Snapshot<State> | undefined;
  #lastCommit: Promise<unknown> = Promise.resolve();

  constructor(store: Store) {
    if (typeof store?.read !== "function") {
      throw new TriecubeError("INVALID_ARGUMENT", 'Expected a store, such as memoryStore() or fileStore("./store").');
    }
    this.store = store;
  }

  /** The newest snapshot. It is the same object for as long as nothing is committed. */
  async newest(): Promise<Snapshot<State>> {
    this.#known = await readNewest(this.store, this.#known);
    return this.#known;
  }

  /** The versions that vacuum has not removed, ascending. */
  versions(): Promise<number[]> {
    return listVersions(this.store);
  }

  /** An earlier snapshot. */
  async at(version: number): Promise<Snapshot<State>> {
    const snapshot = await readVersion<State>(this.store, version);
    if (snapshot) return snapshot;
    throw new TriecubeError(
      "NOT_FOUND",
      `${this.store.location} has no version ${version}. It may have been vacuumed.`,
    );
  }

  /** Runs `work` on the newest snapshot, and again on a newer one if a vacuum takes a file from under it. */
  async read<Result>(work: (snapshot: Snapshot<State>) => Promise<Result>): Promise<Result> {
    for (;;) {
      const snapshot = await this.newest();
      try {
        return await work(snapshot);
      } catch (error) {
        if (!(await this.wasVacuumed(snapshot, error))) throw error;
      }
    }
  }

  /** Whether a failure to read `snapshot` may be a vacuum's doing, so that a newer one is worth a try. */
  async wasVacuumed(snapshot: Snapshot<State>, error: unknown): Promise<boolean> {
    return error instanceof TriecubeError && error.code === "NOT_FOUND" && (await this.newest()).id !== snapshot.id;
  }

  /** Commits a change atomically and gives the snapshot that has it. One handle's commits take turns. */
  commit(action: string, change: Change<State>, { signal }: { signal?: AbortSignal } = {}): Promise<Snapshot<State>> {
    const committed = this.#lastCommit.then(() => this.#commit(action, change, signal));
    this.#lastCommit = committed.catch(() => {});
    return committed;
  }

  async #commit(action: string, change: Change<State>, signal?: AbortSignal): Promise<Snapshot<State>> {
    const { store } = this;
    if (store.readOnly) throw readOnlyError(store.location);
    let lost: string[] = [];
    return untilWon(store, async () => {
      const [base, changes] = await this.read(async (base) => [base, await change(base, lost.length > 0)] as const);
      if (!changes) return base;
      const { dictionaries = base.dictionaries, cubes = base.cubes } = changes;
      const next = successorOf(base, { action, dictionaries, cubes });
      const lostBefore = lost;
      lost = await lostFiles(store, base, next);
      const lostForGood = lost.find((path) => lostBefore.includes(path));
      if (lostForGood) throw missingFile(store, lostForGood);
      if (signal?.aborted) throw stoppedError(signal);
      if (lost.length > 0 || !(await tryCommit(store, base, next))) return undefined;
      this.#known = next;
      // The commit stands even if these fail, and later commits make up for them.
      await movePointer(store, next)
        .then(() => tidy(store, base, next))
        .catch(() => {});
      return next;
    });
  }
}
