// The script of the pool's threads.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Store } from "../../src/store/store.ts";
import { folderStore } from "./folder-store.ts";
import { Rpc } from "./rpc.ts";
import { remoteStore } from "./store-rpc.ts";
import type { PoolMethods, WorkerMethods, WorkerSetup } from "./worker-protocol.ts";

const setup = workerData as WorkerSetup;

const methods: WorkerMethods = {
  async prepare() {},
  async run(task) {
    const { runRemoteTask } = await import("./remote-task.ts");
    const unflushed: string[] = [];
    const create: Store["create"] = (path, parts) => {
      unflushed.push(path);
      return store.create(path, parts);
    };
    const request = {
      task,
      scratch: setup.scratch as NonNullable<WorkerSetup["scratch"]>,
      slotMemory: setup.slotMemory,
    };
    const result = await runRemoteTask(request, { ...store, create }, (...read) => void pool.call("progress", read));
    return { result, unflushed };
  },
  async stream() {},
};

const pool: Rpc<PoolMethods> = new Rpc(parentPort as MessagePort, methods);
const store: Store = setup.folder === undefined ? remoteStore(pool, setup) : folderStore(setup.folder, "new folders");
// A build's threads load its code while the coordinator still plans.
if (setup.scratch) import("./remote-task.ts");
