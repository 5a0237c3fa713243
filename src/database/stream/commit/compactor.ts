// Merges and vacuums beside a writer of small commits, which never waits for it unless it falls far behind.

import type { SegmentEntry } from "../../../cube/segment/segment.ts";
import { mergeClosing, mergeDue } from "../../maintenance/merge.ts";
import { mergeDueRuns } from "../../maintenance/merge-runs.ts";
import { Merger } from "../../maintenance/merger.ts";
import { shrinkIfDue } from "../../shrink/due.ts";
import type { DatabaseContext } from "../../state/cube-state.ts";

/** With this many commits since the running round began, the writer waits, so that segments cannot pile up. */
const MOST_COMMITS_AHEAD = 32;

export class Compactor {
  readonly #context: DatabaseContext;
  readonly #merger: Merger;
  readonly #onError: (error: Error) => void;
  /** For each cube that has had commits since the last round began, the segments of the latest. */
  readonly #due = new Map<string, readonly SegmentEntry[]>();
  /** Likewise since the start, of the latest that had rows. */
  readonly #latest = new Map<string, readonly SegmentEntry[]>();
  #commitsAhead = 0;
  #round: Promise<void> | undefined;

  /** After a failure the rows stay as they were committed, and the next round tries again. */
  constructor(context: DatabaseContext, onError: (error: Error) => void) {
    this.#context = context;
    this.#merger = new Merger(context);
    this.#onError = onError;
  }

  /** Call after each commit. */
  wake(cube: string, loaded: readonly SegmentEntry[]): void {
    this.#due.set(cube, loaded);
    if (loaded.length > 0) this.#latest.set(cube, loaded);
    this.#commitsAhead++;
    this.#round ??= this.#run();
  }

  async #run(): Promise<void> {
    const due = [...this.#due];
    this.#due.clear();
    this.#commitsAhead = 0;
    try {
      for (const [cube, loaded] of due) await mergeDue(this.#context, { cube, merger: this.#merger }, loaded);
      await mergeDueRuns(this.#context, this.#merger);
      await shrinkIfDue(this.#context);
    } catch (error) {
      this.#onError(error as Error);
    }
    await this.#context.snapshots.tidy();
    this.#round = this.#due.size > 0 ? this.#run() : undefined;
  }

  /** Call before each commit. */
  async keepUp(): Promise<void> {
    if (this.#commitsAhead >= MOST_COMMITS_AHEAD) await this.#round;
  }

  /** Waits for the work that is due, merges what is left of the lowest tiers, and stops the workers. */
  async finish(): Promise<void> {
    while (this.#round) await this.#round;
    for (const [cube, loaded] of this.#latest) {
      await mergeClosing(this.#context, { cube, merger: this.#merger }, loaded).catch(this.#onError);
    }
    this.#latest.clear();
    await this.#context.snapshots.tidy();
    await this.#merger.close();
  }
}
