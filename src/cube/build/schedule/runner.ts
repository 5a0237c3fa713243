// Runs a build's tasks, in this thread or on its host's executor, and owns their scratch files.
import { stoppedError, TriecubeError } from "../../../errors.ts";
import type { InputTable } from "../../../input/index.ts";
import { Checkpoint } from "../../../runtime/checkpoint.ts";
import type { Executor, ReadListener, Task } from "../../../runtime/executor.ts";
import { inParallel } from "../../../store/in-parallel.ts";
import { newScratchFolder } from "../../../store/layout.ts";
import type { OwnedSpace, Store } from "../../../store/store.ts";
import { type BuildProgress, DEFAULT_MEMORY, type ExecutionOptions } from "../options.ts";
import { Budget, memoryForTasks } from "./budget.ts";
import type { BuildHost } from "./host.ts";
import { Scratch } from "./scratch.ts";
import { runTask, type TaskInput, type TaskKind, type TaskResult } from "./tasks.ts";
import { keepWarm } from "./warm-kernels.ts";

/** The share of the budget that scratch data may take before it goes to files. */
const SCRATCH_SHARE = 1 / 8;

function spaceInStore(store: Store): OwnedSpace {
  const folder = newScratchFolder();
  const remove = async (): Promise<void> => {
    await inParallel(await store.list(`${folder}/`), ({ path }) => store.delete(path));
  };
  return { store, folder, remove };
}

export class Runner {
  readonly store: Store;
  budget: Budget;
  scratch: Scratch;
  readonly #input: InputTable | undefined;
  readonly #options: ExecutionOptions;
  readonly #memory: number;
  readonly #host: BuildHost | undefined;
  readonly #progress: BuildProgress;
  readonly #stop = new AbortController();
  readonly #stopped: Promise<never>;
  readonly #onAbort = (): void => this.#stop.abort(stoppedError(this.#options.signal));
  #executor: Executor | undefined;
  #space: Promise<OwnedSpace> | undefined;
  /** The end of the queue of tasks that run in this thread. */
  #lastLocal: Promise<unknown> = Promise.resolve();
  /** How many tasks have not succeeded, and so may still write. */
  #unfinished = 0;
  readonly #checkpoint = new Checkpoint();

  /** With no `input`, its tasks work on what is stored, and the store lends the threads. */
  constructor(store: Store, input: InputTable | undefined, options: ExecutionOptions) {
    this.store = store;
    this.#input = input;
    this.#options = options;
    this.#memory = options.memory ?? DEFAULT_MEMORY;
    this.#host = options.host ?? ((input ?? store).host as BuildHost | undefined);
    this.#progress = { phase: "read", rows: 0, totalRows: undefined, bytes: 0, totalBytes: input?.bytes };
    this.budget = new Budget(1, memoryForTasks(this.#memory, 1));
    // A stream may prove large enough for workers, which see only files.
    const workersMayFollow = this.#host && input?.bytes === undefined;
    this.scratch = new Scratch(this.#scratchSpace, workersMayFollow ? 0 : this.#memory * SCRATCH_SHARE);
    const { signal } = this.#stop;
    this.#stopped = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    this.#stopped.catch(() => {});
    if (options.signal?.aborted) this.#onAbort();
    options.signal?.addEventListener("abort", this.#onAbort);
  }

  readonly #scratchSpace = (): Promise<OwnedSpace> => {
    this.#space ??= this.#host?.scratchSpace?.() ?? Promise.resolve(spaceInStore(this.store));
    return this.#space;
  };

  /** Moves the coming tasks to the host's executor, if it finds input of this size worth it. */
  async scaleTo(bytes: number): Promise<void> {
    if (this.#executor) return;
    const { workers } = this.#options;
    const job = { store: this.store, scratchSpace: this.#scratchSpace, bytes, memory: this.#memory, workers };
    this.#executor = await this.#host?.executor(job);
    if (!this.#executor) return;
    this.budget = new Budget(this.#executor.slots, this.#executor.slotMemory);
    this.scratch = new Scratch(this.#scratchSpace);
  }

  /** Runs one task. `local` keeps it in this thread, as input that no other can open needs. */
  run<Kind extends TaskKind>(kind: Kind, input: TaskInput<Kind>, local = false): Promise<TaskResult<Kind>> {
    if (this.#stop.signal.aborted) return this.#stopped;
    const task = { kind, input };
    const result = this.#executor && !local ? this.#executor.run(task, this.#onRead) : this.#runHere(task);
    this.#unfinished++;
    result.then(
      () => this.#unfinished--,
      () => {},
    );
    return Promise.race([this.#stopped, result as Promise<TaskResult<Kind>>]);
  }

  #runHere(task: Task): Promise<unknown> {
    const { signal } = this.#stop;
    this.#lastLocal = this.#lastLocal.then(async () => {
      if (this.#checkpoint.due) await this.#checkpoint.pause();
      signal.throwIfAborted();
      const { store, scratch } = this;
      return runTask(
        {
          store,
          scratch,
          read: async (split, request) =>
            (this.#input as InputTable).read(split, { ...request, signal, onProgress: this.#onRead }),
        },
        task,
      );
    });
    return this.#lastLocal;
  }

  readonly #onRead: ReadListener = (rows, bytes) => {
    const progress = this.#progress;
    // A split may be read twice.
    progress.bytes = Math.min(progress.bytes + bytes, progress.totalBytes ?? Infinity);
    this.advance(rows);
  };

  /** How much input has been read. */
  get bytesRead(): number {
    return this.#progress.bytes;
  }

  startPhase(phase: BuildProgress["phase"], totalRows: number): void {
    Object.assign(this.#progress, { phase, rows: 0, totalRows });
    this.advance(0);
  }

  advance(rows: number): void {
    const progress = this.#progress;
    progress.rows += rows;
    if (this.#stop.signal.aborted) return;
    try {
      this.#options.onProgress?.({ ...progress, rows: Math.round(progress.rows) });
    } catch (error) {
      this.#stop.abort(error);
    }
  }

  /** Stops what still runs, and removes the scratch files. */
  async close(): Promise<void> {
    this.#options.signal?.removeEventListener("abort", this.#onAbort);
    this.#stop.abort(new TriecubeError("ABORTED", "The build has ended."));
    const ended = Promise.allSettled([this.#lastLocal, this.#executor?.close()]);
    if (this.#unfinished > 0) await ended;
    // The build's outcome stands even if its scratch files stay, and a vacuum removes those in a store.
    await Promise.all([ended, this.#space?.then((space) => space.remove()).catch(() => {})]);
    keepWarm();
  }
}
