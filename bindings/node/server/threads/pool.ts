import { availableParallelism } from "node:os";
import type { Store } from "../../../../src/store/store.ts";
import { storeMethods } from "../../store-rpc.ts";
import { Admission } from "./admission.ts";
import type { QueryMethods, QueryThreadData } from "./query-thread.ts";
import { Thread } from "./thread.ts";

/** More threads would each have too little of the budget for their caches. */
const LEAST_THREAD_MEMORY = 256 * 2 ** 20;
/** A query stops within a tenth of a second, so a thread that takes this long is stuck. */
const PATIENCE_MS = 10_000;

/** With two, a thread has work while one query waits for a read. */
const SLOTS_A_THREAD = 2;

export type QueryThread = Thread<QueryMethods>;

/** The threads that answer queries. Each has a database of its own, with an equal share of the memory budget. */
export class QueryPool {
  readonly #threads: QueryThread[];
  readonly #start: () => QueryThread;
  readonly #admission: Admission;
  #lastResult = 0;
  #isClosed = false;

  constructor(store: Store, memory: number, workers?: number) {
    const length = workers ?? Math.max(1, Math.min(availableParallelism(), Math.floor(memory / LEAST_THREAD_MEMORY)));
    const { location, readOnly, address } = store;
    const folder = address?.kind === "file" ? address : undefined;
    const workerData: QueryThreadData = { location, readOnly, folder, memory: memory / length };
    const methods = storeMethods(store);
    this.#start = () => new Thread({ script: "triecube-query-thread.js", workerData, methods, patience: PATIENCE_MS });
    this.#admission = new Admission(length * SLOTS_A_THREAD);
    this.#threads = Array.from({ length }, this.#start);
  }

  /** Resolves when every thread can answer. It fails if the store cannot be read. */
  async ready(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.call("start", undefined)));
  }

  leastBusy(): QueryThread {
    const now = performance.now();
    const loads = this.#threads.map((thread) => (thread.isEnded ? 0 : thread.loadAt(now)));
    return this.#living(loads.indexOf(Math.min(...loads)));
  }

  /** All posts go to one thread, so that they can share commits. */
  writer(): QueryThread {
    return this.#living(this.#threads.length - 1);
  }

  /** Has a thread keep a result under a new number. `close` frees it, whether or not it has been read to its end. */
  keep<Opened>(
    signal: AbortSignal,
    open: (thread: QueryThread, id: number) => Promise<Opened>,
  ): Promise<{ opened: Opened; thread: QueryThread; id: number; close(): void }> {
    return this.#admission.run(signal, async () => {
      const [thread, id] = [this.leastBusy(), ++this.#lastResult];
      const close = (): void => void thread.call("close", id).catch(() => {});
      try {
        return { opened: await open(thread, id), thread, id, close };
      } catch (error) {
        close();
        throw error;
      }
    });
  }

  /** Writes that are under way may end first, until `deadline` aborts. */
  async close(deadline: AbortSignal): Promise<void> {
    this.#isClosed = true;
    await this.writer()
      .call("finish", undefined, deadline)
      .catch(() => {});
    await Promise.all(this.#threads.map((thread) => thread.end()));
  }

  #living(index: number): QueryThread {
    if (this.#threads[index].isEnded && !this.#isClosed) this.#threads[index] = this.#start();
    return this.#threads[index];
  }
}
