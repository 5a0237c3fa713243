// The script of the pool's threads.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { PieceRunner } from "../../src/sql/execute/parallel/piece-runner.ts";
import type { PieceTask } from "../../src/sql/execute/parallel/pieces.ts";
import type { Store } from "../../src/store/store.ts";
import { folderStore } from "./folder-store.ts";
import { nodeHost } from "./host.ts";
import { Rpc, transferring } from "./rpc.ts";
import { remoteStore } from "./store-rpc.ts";
import type { PoolMethods, WorkerMethods, WorkerSetup } from "./worker-protocol.ts";

const RESULTS_IN_FLIGHT = 16;
/** Each message wakes the pool's thread, which takes a core from a worker. */
const PROGRESS_ROWS = 1 << 17;

const setup = workerData as WorkerSetup;

let runner: Promise<PieceRunner> | undefined;

function pieceRunner(): Promise<PieceRunner> {
  runner ??= import("../../src/sql/execute/parallel/piece-runner.ts").then(
    ({ PieceRunner }) => new PieceRunner(store, setup.slotMemory, nodeHost.scratchSpace),
  );
  return runner;
}

const unsent = { rows: 0, bytes: 0 };

function sendProgress(): void {
  if (unsent.rows + unsent.bytes > 0) pool.call("progress", [unsent.rows, unsent.bytes]);
  unsent.rows = unsent.bytes = 0;
}

function countRead(rows: number, bytes: number): void {
  unsent.rows += rows;
  unsent.bytes += bytes;
  if (unsent.rows >= PROGRESS_ROWS) sendProgress();
}

const methods: WorkerMethods = {
  prepare: async () => void (await pieceRunner()),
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
    const result = await runRemoteTask(request, { ...store, create }, countRead).finally(sendProgress);
    return { result, unflushed };
  },
  async stream({ stream, task }, signal) {
    // The pool's thread works too, and answers only between its slices.
    const unanswered: Promise<void>[] = [];
    for await (const result of (await pieceRunner()).run(task.input as PieceTask, signal)) {
      const sent = pool.call("emit", transferring({ stream, result }, [result.bytes.buffer]));
      sent.catch(() => {});
      if (unanswered.push(sent) > RESULTS_IN_FLIGHT) await unanswered.shift();
    }
  },
};

const pool: Rpc<PoolMethods> = new Rpc(parentPort as MessagePort, methods);
const store: Store = setup.folder === undefined ? remoteStore(pool, setup) : folderStore(setup.folder, "new folders");
// A build's threads load its code while the coordinator still plans.
if (setup.scratch) import("./remote-task.ts");
