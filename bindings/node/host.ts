// What Node and Deno lend to builds and queries: a temporary folder, and worker threads for large work.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { memoryForTasks } from "../../src/cube/build/schedule/budget.ts";
import type { BuildHost, BuildJob } from "../../src/cube/build/schedule/host.ts";
import { TriecubeError } from "../../src/errors.ts";
import type { Executor, ThreadExecutor } from "../../src/runtime/executor.ts";
import type { QueryHost, Store } from "../../src/store/store.ts";
import { removeLeftScratch, scratchSpace } from "./temporary-folders.ts";

const MB = 2 ** 20;
/** Smaller input is built before workers would have started and warmed up. */
const LEAST_INPUT = 48 * MB;
/** With less than this each, more workers only cut the work into wastefully small tasks. */
const LEAST_WORKER_BUDGET = 256 * MB;

/** A thread of queries takes some 40 MB before it has done anything. */
const LEAST_QUERY_BUDGET = 128 * MB;

const WORKER_SCRIPT = "triecube-worker.js";
const KERNEL_SCRIPT = "triecube-kernel-thread.js";
/** A step of a roll-up takes milliseconds, which more threads could not divide to any gain. */
const MOST_KERNEL_THREADS = 4;

/** An application's bundler leaves the script behind. This spelling keeps it from copying the script without its imports. */
function workerScript(name = WORKER_SCRIPT): URL | undefined {
  const script = import.meta.url && new URL(import.meta.url.replace(/[^/]*$/, name));
  return script && existsSync(script) ? script : undefined;
}

async function executor(job: BuildJob): Promise<Executor | undefined> {
  const fitting = (): number => Math.min(availableParallelism(), Math.floor(job.memory / LEAST_WORKER_BUDGET));
  const workers = job.workers ?? (job.bytes < LEAST_INPUT ? 1 : fitting());
  if (workers <= 1 && !job.background) return undefined;
  const script = workerScript();
  if (!script) {
    if (job.workers === undefined) return undefined;
    throw new TriecubeError(
      "RUNTIME",
      `Workers need ${WORKER_SCRIPT}. Keep triecube out of your bundle, or build with 1 worker.`,
    );
  }
  const { WorkerPool } = await import("./pool.ts");
  return new WorkerPool(script, workers, memoryForTasks(job.memory, workers), job.store, await job.scratchSpace());
}

/** The thread that asks takes a share of each query too, so it needs one helper less than there are workers. */
async function queryThreads(
  store: Store,
  memory: number,
  wanted: number | undefined,
): Promise<ThreadExecutor | undefined> {
  const workers = wanted ?? Math.min(availableParallelism(), Math.floor(memory / LEAST_QUERY_BUDGET));
  const script = workers > 1 && workerScript();
  if (!script) return undefined;
  const { WorkerPool } = await import("./pool.ts");
  return new WorkerPool(script, workers - 1, Math.floor(memory / workers), store);
}

async function sharedKernel(wanted: number | undefined): ReturnType<Required<QueryHost>["sharedKernel"]> {
  const threads = Math.min(wanted ?? availableParallelism(), MOST_KERNEL_THREADS);
  const script = threads > 1 && workerScript(KERNEL_SCRIPT);
  return script ? new (await import("./kernel-threads/shared-kernel.ts")).SharedKernel(script, threads) : undefined;
}

export const nodeHost: BuildHost & QueryHost = {
  scratchSpace,
  removeLeftScratch,
  executor,
  queryThreads,
  sharedKernel,
};
