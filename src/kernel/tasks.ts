// Work for a kernel as plain data, so that any thread with an instance on the same memory can do it.

/** The name of an export, and its arguments. */
export type KernelCall<Exports = Record<string, (...args: (number | boolean)[]) => unknown>> = {
  [Name in keyof Exports]: Exports[Name] extends (...args: infer Args) => unknown ? [Name, ...Args] : never;
}[keyof Exports];

/** Makes calls in order, and gives the last one's result. */
export function makeCalls(exports: object, calls: readonly KernelCall[]): number {
  let result = 0;
  for (const [name, ...args] of calls)
    result = (exports as Record<string, (...args: unknown[]) => number>)[name](...args);
  return result;
}

/** Threads that share a kernel's memory. */
export interface KernelThreads {
  /** How many there are, with the calling one. */
  readonly count: number;
  /** Has each list of calls made by some thread, and gives their results once all are done. No call may allocate. */
  run(tasks: readonly (readonly KernelCall[])[]): number[];
  close(): Promise<void>;
}
