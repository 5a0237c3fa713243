// Runs the tasks of builds and queries on worker threads.
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { Worker } from "node:worker_threads";
import type { ReadListener, Task, ThreadExecutor } from "../../src/runtime/executor.ts";
import type { ScratchSpace, Store, StoreAddress } from "../../src/store/store.ts";
import { flushFiles } from "./folder-store.ts";
import { Rpc } from "./rpc.ts";
import { storeMethods } from "./store-rpc.ts";
import type { PoolMethods, WorkerMethods, WorkerSetup } from "./worker-protocol.ts";

/** A thread that has had nothing to do for this long ends, which frees its memory. */
const IDLE_MS = 60_000;

/** A stream holds twice this many results, which are batches of a few hundred kilobytes. */
const WAITING_RESULTS = 16;

/** One thread, which keeps the process alive only while it works. */
class Thread {
  readonly rpc: Rpc<WorkerMethods>;
  onRead: ReadListener | undefined;
  readonly #worker: Worker;
  readonly #listeners = new Map<number, (result: unknown) => Promise<void>>();
  #streams = 0;
  #calls = 0;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #prepared: boolean | undefined;
  #closed = false;

  constructor(script: URL, setup: WorkerSetup, store: Store) {
    // Options of the main script, such as --input-type, would stop a worker from starting.
    this.#worker = new Worker(script, { workerData: setup, execArgv: [] });
    const methods: PoolMethods = {
      ...storeMethods(store),
      progress: (read) => this.onRead?.(...read),
      emit: async ({ stream, result }) => this.#listeners.get(stream)?.(result),
    };
    this.rpc = new Rpc(this.#worker, methods);
    this.#rest();
  }

  get ended(): boolean {
    return this.#closed || this.rpc.ended;
  }

  warm(): boolean {
    if (this.#prepared === undefined) {
      this.#prepared = false;
      // A thread that cannot start is never ready, so its work is done elsewhere.
      this.rpc.call("prepare", undefined).then(
        () => (this.#prepared = true),
        () => {},
      );
    }
    return this.#prepared && !this.ended;
  }

  async busy<Result>(call: () => Promise<Result>): Promise<Result> {
    clearTimeout(this.#idleTimer);
    if (this.#calls++ === 0) this.#worker.ref();
    try {
      return await call();
    } finally {
      if (--this.#calls === 0) this.#rest();
    }
  }

  /** Starts at once. Results wait here until they are read, and the task pauses while they are many. */
  stream(task: Task, signal: AbortSignal): AsyncIterable<unknown> {
    const stream = this.#streams++;
    const results = new PassThrough({ objectMode: true, highWaterMark: WAITING_RESULTS, signal }).on("error", () => {});
    let drained: Promise<unknown> | undefined;
    this.#listeners.set(stream, async (result) => {
      if (results.destroyed) return;
      if (!results.write(result)) drained ??= once(results, "drain").finally(() => (drained = undefined));
      await drained;
    });
    this.busy(() => this.rpc.call("stream", { stream, task }, { signal }))
      .then(
        () => results.end(),
        (error) => results.destroy(error),
      )
      .finally(() => this.#listeners.delete(stream));
    return results;
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#idleTimer);
    await this.#worker.terminate();
    await this.rpc.idle();
  }

  #rest(): void {
    if (this.#closed) return;
    this.#worker.unref();
    this.#idleTimer = setTimeout(() => this.close(), IDLE_MS);
    this.#idleTimer.unref?.();
  }
}

export class WorkerPool implements ThreadExecutor {
  readonly slots: number;
  readonly slotMemory: number;
  readonly #start: () => Thread;
  readonly #store: Store;
  readonly #threads: Thread[] = [];
  readonly #free: number[];
  readonly #waiting: ((slot: number) => void)[] = [];
  #closed = false;

  /** With a `scratch` space it serves a build, and starts its threads at once. */
  constructor(script: URL, slots: number, slotMemory: number, store: Store, scratch?: ScratchSpace) {
    const { location, address } = store;
    const setup: WorkerSetup = {
      location,
      folder: address?.kind === "file" ? address.folder : undefined,
      slotMemory,
      scratch: scratch && { address: scratch.store.address as StoreAddress, folder: scratch.folder },
    };
    this.slots = slots;
    this.slotMemory = slotMemory;
    this.#store = store;
    this.#start = () => new Thread(script, setup, store);
    this.#free = Array.from({ length: slots }, (_, slot) => slot);
    if (scratch) for (const slot of this.#free) this.#thread(slot);
  }

  async run(task: Task, onRead: ReadListener): Promise<unknown> {
    const slot = this.#free.pop() ?? (await new Promise<number>((resolve) => this.#waiting.push(resolve)));
    const thread = this.#thread(slot);
    thread.onRead = onRead;
    const { result, unflushed } = await thread
      .busy(() => thread.rpc.call("run", task))
      .finally(() => this.#release(slot));
    const { address } = this.#store;
    if (address?.kind === "file" && address.durable) await flushFiles(address.folder, unflushed);
    return result;
  }

  warm(slot: number): boolean {
    return !this.#closed && this.#thread(slot).warm();
  }

  stream(slot: number, task: Task, signal: AbortSignal): AsyncIterable<unknown> {
    return this.#thread(slot).stream(task, signal);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }

  #thread(slot: number): Thread {
    if (!this.#threads[slot] || (this.#threads[slot].ended && !this.#closed)) this.#threads[slot] = this.#start();
    return this.#threads[slot];
  }

  #release(slot: number): void {
    const next = this.#waiting.shift();
    if (next) next(slot);
    else this.#free.push(slot);
  }
}
