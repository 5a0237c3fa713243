// What Node and Deno lend to a build: a temporary folder, and worker threads for large input.
import { existsSync } from "node:fs";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { memoryForTasks } from "../../src/cube/build/schedule/budget.ts";
import type { BuildHost, BuildJob, Executor, OwnedSpace } from "../../src/cube/build/schedule/host.ts";
import { TriecubeError } from "../../src/errors.ts";
import { failedOperation } from "../../src/store/file-errors.ts";
import { fileStore } from "./file-store.ts";

const MB = 2 ** 20;
/** Smaller input is built before workers would have started and warmed up. */
const LEAST_INPUT = 48 * MB;
/** With less than this each, more workers only cut the work into wastefully small tasks. */
const LEAST_WORKER_BUDGET = 256 * MB;

const WORKER_SCRIPT = "triecube-worker.js";

const FOLDER_PREFIX = "triecube-build-";
/** No running build leaves its folder untouched for this long. */
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

const removeFolder = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });

/** Removes the folders of builds that were killed. Those of other users resist, and stay. */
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
      store: fileStore(parent, { durable: false }),
      folder: basename(folder),
      remove: () => removeFolder(folder),
    };
  } catch (error) {
    throw failedOperation("make a temporary folder in", parent, error, "Set TMPDIR to a folder that can be written.");
  }
}

async function executor(job: BuildJob): Promise<Executor | undefined> {
  const fitting = (): number => Math.min(availableParallelism(), Math.floor(job.memory / LEAST_WORKER_BUDGET));
  const workers = job.workers ?? (job.bytes < LEAST_INPUT ? 1 : fitting());
  if (workers <= 1) return undefined;
  // An application's bundler leaves the script behind. This spelling keeps it from copying the script without its imports.
  const script = import.meta.url && new URL(import.meta.url.replace(/[^/]*$/, WORKER_SCRIPT));
  if (!script || !existsSync(script)) {
    if (job.workers === undefined) return undefined;
    throw new TriecubeError(
      "RUNTIME",
      `Workers need ${WORKER_SCRIPT}. Keep triecube out of your bundle, or build with 1 worker.`,
    );
  }
  const { WorkerPool } = await import("./pool.ts");
  return new WorkerPool(script, workers, memoryForTasks(job.memory, workers), job.store, await job.scratchSpace());
}

export const nodeHost: BuildHost = { scratchSpace, executor };
