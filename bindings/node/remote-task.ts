// Runs a task away from its coordinator, in a worker thread or a Spark executor.

import { arenaBytes } from "../../src/cube/build/schedule/budget.ts";
import { Scratch } from "../../src/cube/build/schedule/scratch.ts";
import type { TaskContext } from "../../src/cube/build/schedule/task-context.ts";
import { runTask } from "../../src/cube/build/schedule/tasks.ts";
import type { StoredSplit } from "../../src/cube/build/stored-input/read-stored.ts";
import { readSplit } from "../../src/input/index.ts";
import { withArena } from "../../src/kernel/arena.ts";
import type { ReadListener, Task } from "../../src/runtime/executor.ts";
import type { Store, StoreAddress } from "../../src/store/store.ts";
import { reopenFile } from "./file-source.ts";
import { openStore } from "./open-store.ts";

/** A task with all that it takes to run it elsewhere. */
export interface RemoteTask {
  task: Task;
  scratch: { address: StoreAddress; folder: string };
  slotMemory: number;
}

export function runRemoteTask(
  { task, scratch, slotMemory }: RemoteTask,
  store: Store,
  onProgress: ReadListener,
): Promise<unknown> {
  const space = openStore(scratch.address).then((opened) => ({ store: opened, folder: scratch.folder }));
  const context: TaskContext = {
    store,
    scratch: new Scratch(() => space),
    async read(split, request) {
      if (!("stored" in split)) return readSplit(split, await reopenFile(split), { ...request, onProgress });
      const { readStoredSplit } = await import("../../src/cube/build/stored-input/read-stored.ts");
      return readStoredSplit(store, split as StoredSplit, { ...request, onProgress });
    },
  };
  return space.then(() => withArena(arenaBytes(slotMemory), () => runTask(context, task)));
}
