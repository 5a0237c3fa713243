import { stoppedError, TriecubeError } from "../errors.ts";
import { lostFiles, retryWhileVacuumed, tryCommit, untilWon } from "./commit.ts";
import { isMissingFile, missingFile, readOnlyError } from "./file-errors.ts";
import type { RecordCache } from "./garbage.ts";
import { listVersions, movePointer, readKeptManifest, readNewest } from "./history.ts";
import type { Contents, Snapshot } from "./manifest.ts";
import type { Store } from "./store.ts";
import { propose } from "./successor.ts";
import { Turn } from "./turn.ts";
import { dueVacuum, tidy } from "./vacuum.ts";

/**
 * Gives what should follow `base`, or `undefined` to commit nothing. It is called again after a lost race. `restage`
 * says that a vacuum took a file that the last answer named, so new files must be written again.
 */
export type Change<State> = (base: Snapshot<State>, restage: boolean) => Promise<Partial<Contents<State>> | undefined>;

export interface CommitOptions {
  signal?: AbortSignal;
  /** `false` leaves a vacuum that falls due to a later call of `tidy`, so that the commit does not wait for it. */
  tidy?: boolean;
}

/** A writer that has lost races for this long asks the others to wait for it. */
const PATIENCE_MS = 500;

/** Reads and commits the versions of one store. `State` is what each cube keeps in the manifest. */
export class Snapshots<State = unknown> {
  readonly store: Store;
  readonly #records: RecordCache = new Map();
  #known: Snapshot<State> | undefined;
  #lastCommit: Promise<unknown> = Promise.resolve();
  #dueVacuum: "expired" | "full" | undefined;

  constructor(store: Store) {
    if (typeof store?.read !== "function") {
      throw new TriecubeError("INVALID_ARGUMENT", 'Expected a store, such as memoryStore() or fileStore("./store").');
    }
    this.store = store;
  }

  /** The newest snapshot. It is the same object for as long as nothing is committed. */
  async newest(): Promise<Snapshot<State>> {
    const newest = await readNewest(this.store, this.#known);
    // A call that overlapped this one may have read the same version.
    if (newest.id !== this.#known?.id) this.#known = newest;
    return this.#known;
  }

  /** The unbroken run of versions that vacuum has not removed, ascending. */
  versions(): Promise<number[]> {
    return listVersions(this.store);
  }

  /** An earlier snapshot. */
  async at(version: number): Promise<Snapshot<State>> {
    const manifest = await readKeptManifest(this.store, version);
    if (manifest) return manifest.load(this.#known);
    throw new TriecubeError(
      "NOT_FOUND",
      `${this.store.location} has no version ${version}. It may have been vacuumed.`,
    );
  }

  /** Runs `work` on the newest snapshot, and again on a newer one if a vacuum takes a file from under it. */
  read<Result>(work: (snapshot: Snapshot<State>) => Promise<Result>): Promise<Result> {
    return retryWhileVacuumed(this, work);
  }

  /** Whether a failure to read `snapshot` may be a vacuum's doing, so that a newer one is worth a try. */
  async wasVacuumed(snapshot: Snapshot<State>, error: unknown): Promise<boolean> {
    return isMissingFile(error) && (await this.newest()).id !== snapshot.id;
  }

  /** Commits a change atomically and gives the snapshot that has it. One handle's commits take turns. */
  async commit(action: string, change: Change<State>, options: CommitOptions = {}): Promise<Snapshot<State>> {
    if (this.store.readOnly) throw readOnlyError(this.store.location);
    const turn = new Turn(this.store);
    const committed = this.#lastCommit.then(() =>
      this.#commit(action, change, turn, options.signal).finally(() => turn.release()),
    );
    this.#lastCommit = committed.catch(() => {});
    const snapshot = await committed;
    if (options.tidy !== false) await this.tidy();
    return snapshot;
  }

  /** Runs the vacuum that this handle's commits have made due, if any. If it fails, a later one makes up for it. */
  async tidy(): Promise<void> {
    const scope = this.#dueVacuum;
    this.#dueVacuum = undefined;
    const target = { store: this.store, newest: () => this.newest(), records: this.#records };
    if (scope) await tidy(target, scope).catch(() => {});
  }

  #commit(action: string, change: Change<State>, turn: Turn, signal?: AbortSignal): Promise<Snapshot<State>> {
    const { store } = this;
    let lost: string[] = [];
    let firstTry: number | undefined;
    const stage = async (base: Snapshot<State>) => {
      const changes = await change(base, lost.length > 0);
      if (!changes) return { base };
      const { dictionaries, cubes } = changes;
      return { base, proposal: await propose(store, base, { action, dictionaries, cubes }) };
    };
    return untilWon(store, async () => {
      await turn.wait(signal);
      if (firstTry !== undefined && performance.now() - firstTry > PATIENCE_MS) await turn.claim();
      firstTry ??= performance.now();
      const { base, proposal } = await this.read(stage);
      if (!proposal) return base;
      const lostBefore = lost;
      lost = await lostFiles(store, base, proposal.added);
      const lostForGood = lost.find((path) => lostBefore.includes(path));
      if (lostForGood) throw missingFile(store, lostForGood);
      if (signal?.aborted) throw stoppedError(signal);
      if (lost.length > 0 || !(await tryCommit(store, base, proposal))) return undefined;
      const { next } = proposal;
      this.#known = next;
      if (this.#dueVacuum !== "full") this.#dueVacuum = dueVacuum(base, next) ?? this.#dueVacuum;
      // The commit stands even if this fails, and the next one makes up for it.
      await movePointer(store, next).catch(() => {});
      return next;
    });
  }
}
