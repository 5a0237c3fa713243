// Runs a build's tasks on worker threads.
import { once } from "node:events";
import { MessageChannel } from "node:worker_threads";
import { Tinypool } from "tinypool";
import type { Executor, ReadListener, Task } from "../../src/cube/build/schedule/host.ts";
import type { ScratchSpace } from "../../src/cube/build/schedule/scratch.ts";
import { TriecubeError } from "../../src/errors.ts";
import type { Store, StoreAddress } from "../../src/store/store.ts";
import { flushFiles } from "./file-store.ts";
import { resultOf } from "./outcome.ts";
import type { WorkerReply, WorkerRequest } from "./worker.ts";
import { serveChannel } from "./worker-channel.ts";

function threadFailed(cause: Error): never {
  const message = `A worker thread failed: ${cause.message}. Nothing was committed. Try again with 1 worker.`;
  throw new TriecubeError("RUNTIME", message, { cause });
}

export class WorkerPool implements Executor {
  readonly slots: number;
  readonly slotMemory: number;
  readonly #pool: Tinypool;
  readonly #store: Store;
  readonly #scratch: WorkerRequest["scratch"];
  readonly #storeRequests = new Set<Promise<unknown>>();

  constructor(script: URL, slots: number, slotMemory: number, store: Store, scratch: ScratchSpace) {
    this.slots = slots;
    this.slotMemory = slotMemory;
    this.#store = store;
    this.#scratch = { address: scratch.store.address as StoreAddress, folder: scratch.folder };
    // Options of the main script, such as --input-type, would stop a worker from starting.
    this.#pool = new Tinypool({
      filename: script.href,
      minThreads: slots,
      maxThreads: slots,
      execArgv: [],
      useAtomics: false,
    });
    // A thread's failure also rejects its task, which is where it is reported.
    this.#pool.on("error", () => {});
  }

  async run(task: Task, onRead: ReadListener): Promise<unknown> {
    const { port1: own, port2: port } = new MessageChannel();
    serveChannel(own, this.#store, onRead, this.#storeRequests);
    const closed = once(own, "close");
    try {
      const { location, address } = this.#store;
      const files = address?.kind === "file" ? address : undefined;
      const request: WorkerRequest = {
        task,
        scratch: this.#scratch,
        slotMemory: this.slotMemory,
        port,
        location,
        folder: files?.folder,
      };
      const { outcome, unflushed }: WorkerReply = await this.#pool
        .run(request, { transferList: [port] as never })
        .catch(threadFailed);
      // The last progress may still be on its way.
      await closed;
      const result = resultOf(outcome);
      if (files?.durable) await flushFiles(files.folder, unflushed);
      return result;
    } finally {
      own.close();
    }
  }

  async close(): Promise<void> {
    await this.#pool.destroy();
    await Promise.all(this.#storeRequests);
  }
}
