// The kernel of a database's cuboids, on a memory that other threads share. They need no copy of what is cached.
import { Worker } from "node:worker_threads";
import { type SharedCubeExports, sharedCubeModule } from "../../../src/kernel/generated/shared-cube.ts";
import { Kernel } from "../../../src/kernel/kernel.ts";
import { type KernelCall, type KernelThreads, makeCalls } from "../../../src/kernel/tasks.ts";
import { MOST_NUMBERS, MOST_TASKS, TaskBoard } from "./task-board.ts";

/** Starting a thread takes about this long, so it waits until as much work could have been shared. */
const START_MS = 25;

export interface ThreadSetup {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  board: SharedArrayBuffer;
  thread: number;
}

class Helpers implements KernelThreads {
  readonly count: number;
  readonly #script: URL;
  readonly #exports: SharedCubeExports;
  readonly #board: TaskBoard;
  /** By their numbers. One that failed stays, so that it is not started again. */
  readonly #workers = new Map<number, Worker>();
  #msAlone = 0;
  #closed = false;

  constructor(script: URL, count: number, exports: SharedCubeExports) {
    this.count = count;
    this.#script = script;
    this.#exports = exports;
    this.#board = new TaskBoard(exports);
  }

  run(tasks: readonly (readonly KernelCall[])[]): number[] {
    const start = performance.now();
    let numbers = 0;
    for (const calls of tasks) for (const call of calls) numbers += call.length + 1;
    const isShared = this.#workers.size > 0 && tasks.length <= MOST_TASKS && numbers <= MOST_NUMBERS;
    const results = isShared ? this.#board.run(tasks) : tasks.map((calls) => makeCalls(this.#exports, calls));
    if (this.#workers.size < this.count - 1) this.#msAlone += performance.now() - start;
    if (this.#msAlone > START_MS && !this.#closed) this.#start();
    return results;
  }

  async close(): Promise<void> {
    this.#closed = true;
    // A thread that is stopped within a task would never finish it.
    const workers = [...this.#workers.values()];
    this.#workers.clear();
    await Promise.all(workers.map((worker) => worker.terminate()));
  }

  #start(): void {
    this.#msAlone = 0;
    for (let thread = 1; thread < this.count; thread++) {
      if (this.#workers.has(thread)) continue;
      const { memory } = this.#exports;
      const workerData: ThreadSetup = { module: sharedCubeModule.compiled, memory, board: this.#board.buffer, thread };
      // Options of the main script, such as --input-type, would stop a worker from starting.
      const worker = new Worker(this.#script, { workerData, execArgv: [] });
      // The tasks that a thread does not take are done here.
      worker.on("error", () => {}).on("exit", (code) => code === 0 && this.#workers.delete(thread));
      worker.unref();
      this.#workers.set(thread, worker);
    }
  }
}

export class SharedKernel extends Kernel<SharedCubeExports> {
  override readonly threads: KernelThreads;
  #bytes = new Uint8Array();

  constructor(script: URL, threads: number) {
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 2 ** 16, shared: true });
    super(sharedCubeModule.compiled, { memory });
    this.threads = new Helpers(script, threads, this.exports);
  }

  /** Growing a shared memory detaches no view, but leaves it too short. */
  override get bytes(): Uint8Array<ArrayBuffer> {
    const { buffer } = this.exports.memory;
    if (this.#bytes.buffer !== buffer) this.#bytes = new Uint8Array(buffer);
    return this.#bytes;
  }
}
