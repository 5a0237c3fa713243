import { stoppedError } from "../../../../src/errors.ts";

/** A query that runs longer gives up its slot and runs on, so that slow queries keep nobody waiting. */
const SLOT_MS = 100;

/** Starts queries a few at a time, in order. Hundreds at once would finish no sooner, and each would hold its memory. */
export class Admission {
  readonly #slots: number;
  #free: number;
  #running = 0;
  readonly #waiting = new Set<() => void>();

  constructor(slots: number) {
    this.#slots = this.#free = slots;
  }

  async run<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    if (this.#free > 0) this.#free--;
    else await this.#wait(signal);
    let holdsSlot = true;
    const release = (): void => {
      if (holdsSlot) this.#release();
      holdsSlot = false;
    };
    // On a crowded server every query takes longer, and that alone must not let ever more of them in.
    const crowding = Math.ceil(++this.#running / this.#slots);
    const timer = setTimeout(release, SLOT_MS * crowding);
    try {
      return await work();
    } finally {
      this.#running--;
      clearTimeout(timer);
      release();
    }
  }

  #wait(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.add(resolve);
      signal.addEventListener("abort", () => this.#waiting.delete(resolve) && reject(stoppedError(signal)));
    });
  }

  #release(): void {
    const [next] = this.#waiting;
    if (this.#waiting.delete(next)) next();
    else this.#free++;
  }
}
