// Somewhere else to run work, for builds and for queries.

/** One unit of work, as plain data. `kind` names the function that does it. */
export interface Task {
  kind: string;
  input: unknown;
}

/** Told how many more rows and bytes of input have been read. */
export type ReadListener = (rows: number, bytes: number) => void;

/** Runs tasks outside this thread. */
export interface Executor {
  /** How many tasks run at once. */
  readonly slots: number;
  /** The memory that each of them may use, with its garbage. */
  readonly slotMemory: number;
  /** Runs a task in the first slot that is free. */
  run(task: Task, onRead: ReadListener): Promise<unknown>;
  /** Stops every task. None writes anything once this resolves. */
  close(): Promise<void>;
}

/** An executor whose slots are threads, which keep their caches from one task to the next. */
export interface ThreadExecutor extends Executor {
  /** Starts a slot's thread, and tells whether it already takes tasks. */
  warm(slot: number): boolean;
  /** Runs a task that gives its results one by one. Each is made while the caller uses the one before. */
  stream(slot: number, task: Task, signal: AbortSignal): AsyncIterable<unknown>;
}
