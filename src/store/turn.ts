// A writer that needs a minute to stage would never win against one that commits every second. So a writer that keeps
// losing asks the others to wait, through a file that it renews. This is only a courtesy: no commit is wrong without it.
import { stoppedError } from "../errors.ts";
import { TURN_PATH } from "./layout.ts";
import { newCommitId } from "./manifest.ts";
import type { Store } from "./store.ts";

const RENEWAL_MS = 500;
/** A claim that has not been renewed for this long, by the clock of whoever waits, is that of a writer that died. */
const ABANDONED_MS = 5000;
const POLL_MS = 20;

/** One commit's place among the writers of a store. */
export class Turn {
  readonly #store: Store;
  readonly #id = newCommitId();
  #renewals = 0;
  #timer: ReturnType<typeof setInterval> | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Another writer's claim, which changes whenever it is renewed. */
  async #otherClaim(): Promise<string | undefined> {
    const bytes = await this.#store.read(TURN_PATH);
    const claim = bytes && new TextDecoder().decode(bytes);
    return claim?.startsWith(this.#id) ? undefined : claim;
  }

  /** Waits while another writer has claimed the turn. */
  async wait(signal?: AbortSignal): Promise<void> {
    // Of two that claimed at once, neither waits: they race, as they would have done anyway.
    if (this.#timer) return;
    let [seen, since] = ["", performance.now()];
    for (let claim = await this.#otherClaim(); claim !== undefined; claim = await this.#otherClaim()) {
      if (claim !== seen) [seen, since] = [claim, performance.now()];
      if (performance.now() - since > ABANDONED_MS) return this.#store.delete(TURN_PATH);
      if (signal?.aborted) throw stoppedError(signal);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  /** Asks the others to wait until `release`. */
  async claim(): Promise<void> {
    if (this.#timer) return;
    const renew = (): void => {
      const claim = new TextEncoder().encode(`${this.#id} ${this.#renewals++}`);
      this.#writing = this.#writing.then(() => this.#store.replace(TURN_PATH, claim)).catch(() => {});
    };
    this.#timer = setInterval(renew, RENEWAL_MS);
    renew();
    await this.#writing;
  }

  async release(): Promise<void> {
    if (!this.#timer) return;
    clearInterval(this.#timer);
    await this.#writing;
    await this.#store.delete(TURN_PATH).catch(() => {});
  }
}
