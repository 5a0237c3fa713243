// Where the threads of a kernel take their tasks from. It is shared memory, since a message would take longer than most.
import type { KernelCall } from "../../../src/kernel/tasks.ts";

/** The places of the counters. `UNTAKEN` goes below zero as threads find no task. */
const [UNTAKEN, UNDONE, FAILED, PAGES] = [0, 16, 17, 18];
const COUNTERS = 32;
export const MOST_TASKS = 1024;
/** For each call its function, the count of its arguments, and those. */
export const MOST_NUMBERS = 2 ** 15;
/** The next step of a query, and the end of this one, mostly come sooner than a sleeping thread would wake. */
const SPIN_MS = 0.2;
const PAGE_BYTES = 2 ** 16;

type KernelFunction = (...args: number[]) => number;

export class TaskBoard {
  readonly buffer: SharedArrayBuffer;
  readonly #counters: Int32Array;
  /** Where each task's numbers start. The last task comes first, as they are taken from the end. */
  readonly #starts: Int32Array;
  readonly #results: Float64Array;
  readonly #numbers: Float64Array;
  readonly #memory: WebAssembly.Memory;
  readonly #functions: KernelFunction[];
  readonly #places: Map<string, number>;

  /** `exports` are those of this thread's instance. */
  constructor(
    exports: { memory: WebAssembly.Memory },
    buffer = new SharedArrayBuffer(8 * (COUNTERS + 2 * MOST_TASKS + MOST_NUMBERS)),
  ) {
    this.buffer = buffer;
    this.#counters = new Int32Array(buffer, 0, COUNTERS);
    this.#starts = new Int32Array(buffer, 8 * COUNTERS, MOST_TASKS + 1);
    this.#results = new Float64Array(buffer, 8 * (COUNTERS + MOST_TASKS), MOST_TASKS);
    this.#numbers = new Float64Array(buffer, 8 * (COUNTERS + 2 * MOST_TASKS));
    this.#memory = exports.memory;
    this.#functions = Object.values(exports as object);
    this.#places = new Map(Object.keys(exports).map((name, place) => [name, place]));
  }

  /** Offers tasks that fit on the board, does those that no other thread takes, and waits for the rest. */
  run(tasks: readonly (readonly KernelCall[])[]): number[] {
    const [counters, numbers] = [this.#counters, this.#numbers];
    let end = 0;
    for (let task = 0; task < tasks.length; task++) {
      for (const call of tasks[tasks.length - 1 - task]) {
        numbers[end++] = this.#places.get(call[0]) as number;
        numbers[end++] = call.length - 1;
        for (let i = 1; i < call.length; i++) numbers[end++] = Number(call[i]);
      }
      this.#starts[task + 1] = end;
    }
    counters[PAGES] = this.#memory.buffer.byteLength / PAGE_BYTES;
    Atomics.store(counters, UNDONE, tasks.length);
    Atomics.store(counters, UNTAKEN, tasks.length);
    Atomics.notify(counters, UNTAKEN);
    this.#work();
    while (!this.#waitFor(UNDONE, (undone) => undone === 0));
    if (Atomics.exchange(counters, FAILED, 0)) throw new WebAssembly.RuntimeError("A task of the kernel failed.");
    return tasks.map((_, task) => this.#results[tasks.length - 1 - task]);
  }

  /** Does tasks as they come, until there have been none for `idleMs`. */
  serve(idleMs: number): void {
    while (this.#waitFor(UNTAKEN, (untaken) => untaken > 0, idleMs)) this.#work();
  }

  #waitFor(counter: number, isMet: (value: number) => boolean, ms = Number.POSITIVE_INFINITY): boolean {
    for (const spinEnd = performance.now() + SPIN_MS; ; ) {
      const value = Atomics.load(this.#counters, counter);
      if (isMet(value)) return true;
      if (performance.now() > spinEnd && Atomics.wait(this.#counters, counter, value, ms) === "timed-out") return false;
    }
  }

  #work(): void {
    const [counters, numbers] = [this.#counters, this.#numbers];
    for (let task = Atomics.sub(counters, UNTAKEN, 1) - 1; task >= 0; task = Atomics.sub(counters, UNTAKEN, 1) - 1) {
      try {
        // An instance hears late that another thread has grown its memory, unless it asks.
        if (this.#memory.buffer.byteLength < counters[PAGES] * PAGE_BYTES) this.#memory.grow(0);
        for (let at = this.#starts[task]; at < this.#starts[task + 1]; ) {
          const [call, args] = [this.#functions[numbers[at++]], [] as number[]];
          for (let left = numbers[at++]; left > 0; left--) args.push(numbers[at++]);
          this.#results[task] = call(...args);
        }
      } catch {
        Atomics.store(counters, FAILED, 1);
      }
      if (Atomics.sub(counters, UNDONE, 1) === 1) Atomics.notify(counters, UNDONE);
    }
  }
}
