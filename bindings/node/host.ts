// What Node and Deno lend to builds and queries: a temporary folder, and worker threads for large work.
import { existsSync } from "node:fs";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { memoryForTasks } from "../../src/cube/build/schedule/budget.ts";
import type { BuildHost, BuildJob } from "../../src/cube/build/schedule/host.ts";
import { TriecubeError } from "../../src/errors.ts";
import type { Executor, ThreadExecutor } from "../../src/runtime/executor.ts";
import { failedOperation } from "../../src/store/file-errors.ts";
import type { OwnedSpace, QueryHost, Store } from "../../src/store/store.ts";
import { folderStore } from "./folder-store.ts";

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

const FOLDER_PREFIX = "triecube-build-";
/** No running build or query leaves its folder untouched for this long. */
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

const removeFolder = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });

/** Removes the folders of processes that were killed. Those of other users resist, and stay. */
async function removeAbandoned(parent: string): Promise<void> {
  const folders = (await readdir(parent)).filter((name) => name.startsWith(FOLDER_PREFIX));
  await Promise.allSettled(
    folders.map(async (name) => {
      const folder = join(parent, name);
      if (Date.now() - (await stat(folder)).mtimeMs > ABANDONED_AFTER_MS) await removeFolder(folder);
    }),
  );
}

async function scratchSpace(): Promise<OwnedSpace> {
  const parent = tmpdir();
  try {
    await removeAbandoned(parent);
    const folder = await mkdtemp(join(parent, FOLDER_PREFIX));
    return {
      store: folderStore(resolve(parent), "none"),
      folder: basename(folder),
      remove: () => removeFolder(folder),
    };
  } catch (error) {
    throw failedOperation("make a temporary folder in", parent, error, "Set TMPDIR to a folder that can be written.");
  }
}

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

export const nodeHost: BuildHost & QueryHost = { scratchSpace, executor, queryThreads, sharedKernel };
