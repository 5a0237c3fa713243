import { Worker } from "node:worker_threads";
import { stoppedError } from "../../../../src/errors.ts";
import { type Methods, Rpc } from "../../rpc.ts";
import { packagedFile } from "../packaged-file.ts";

/** A call weighs as much again for each of these that it has run, so that new work avoids a slow query's thread. */
const QUICK_MS = 10;

export interface ThreadOptions {
  script: string;
  workerData?: unknown;
  /** What the thread may call. */
  methods?: Methods;
  /** How long a call may go on after its abort. Then the thread is ended. */
  patience: number;
}

/** A worker thread whose calls end at once when they are aborted. */
export class Thread<Remote extends Methods> {
  readonly #worker: Worker;
  readonly #rpc: Rpc<Remote>;
  readonly #patience: number;
  readonly #calls = new Set<{ start: number }>();
  #isEnded = false;

  constructor({ script, workerData, methods, patience }: ThreadOptions) {
    // Options of the main script, such as --input-type, would stop a worker from starting.
    this.#worker = new Worker(packagedFile(script), { workerData, execArgv: [] });
    this.#rpc = new Rpc(this.#worker, methods);
    this.#patience = patience;
  }

  get isEnded(): boolean {
    return this.#isEnded || this.#rpc.ended;
  }

  loadAt(now: number): number {
    let load = 0;
    for (const { start } of this.#calls) load += 1 + (now - start) / QUICK_MS;
    return load;
  }

  call<Name extends keyof Remote & string>(
    method: Name,
    argument: Parameters<Remote[Name]>[0],
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    return new Promise((resolve, reject) => {
      const call = { start: performance.now() };
      let watchdog: NodeJS.Timeout | undefined;
      const abandon = (): void => {
        watchdog = setTimeout(() => this.end(), this.#patience);
        reject(stoppedError(signal));
      };
      this.#calls.add(call);
      signal?.addEventListener("abort", abandon);
      this.#rpc
        .call(method, argument, { signal })
        .finally(() => {
          this.#calls.delete(call);
          signal?.removeEventListener("abort", abandon);
          clearTimeout(watchdog);
        })
        .then(resolve, reject);
    });
  }

  async end(): Promise<void> {
    this.#isEnded = true;
    await this.#worker.terminate();
  }
}
