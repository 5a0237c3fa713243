import { stoppedError } from "../errors.ts";

/** How long work may run before it lets timers, I/O and painting through. */
const SLICE_MS = 10;

/** Paused work, of which one goes on at each turn of the event loop, so that many queries hold it no longer than one. */
const paused: (() => void)[] = [];

/** Unlike a timer, which browsers delay by 4 ms, this costs microseconds. */
function atNextTurn(callback: () => void): void {
  const { setImmediate } = globalThis as { setImmediate?: (callback: () => void) => unknown };
  if (setImmediate) return void setImmediate(callback);
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = (): void => {
    port1.close();
    callback();
  };
  port2.postMessage(undefined);
}

function resumeOne(): void {
  paused.shift()?.();
  if (paused.length > 0) atNextTurn(resumeOne);
}

const waits = new WeakMap<AbortSignal, Set<() => void>>();

/** What to call on an abort. Many reads may share a signal, and Node warns of more than ten listeners. */
function stopsOf(signal: AbortSignal): Set<() => void> {
  const known = waits.get(signal);
  if (known) return known;
  const stops = new Set<() => void>();
  signal.addEventListener("abort", () => {
    for (const stop of stops) stop();
  });
  waits.set(signal, stops);
  return stops;
}

/** Where long work yields to the event loop and notices an abort: `if (checkpoint.due) await checkpoint.pause()`. */
export class Checkpoint {
  readonly signal: AbortSignal | undefined;
  #sliceEnd = performance.now() + SLICE_MS;

  constructor(signal?: AbortSignal) {
    this.signal = signal;
  }

  get due(): boolean {
    return this.signal?.aborted === true || performance.now() > this.#sliceEnd;
  }

  /** Lets other work run. Rejects with ABORTED once the signal is aborted. */
  async pause(): Promise<void> {
    this.throwIfAborted();
    const turn = new Promise<void>((resolve) => {
      if (paused.push(resolve) === 1) atNextTurn(resumeOne);
    });
    await this.race(turn);
    this.throwIfAborted();
    this.#sliceEnd = performance.now() + SLICE_MS;
  }

  throwIfAborted(): void {
    if (this.signal?.aborted) throw stoppedError(this.signal);
  }

  /** Waits for a read, but no longer than until an abort. The read goes on, so it must not write to a query's memory. */
  race<Result>(work: Promise<Result>): Promise<Result> {
    const { signal } = this;
    if (!signal) return work;
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(stoppedError(signal));
      if (signal.aborted) stop();
      const stops = stopsOf(signal).add(stop);
      work.then(resolve, reject).finally(() => stops.delete(stop));
    });
  }
}
