// What a pool and its threads say to each other.
import type { ReadListener, Task } from "../../src/runtime/executor.ts";
import type { StoreAddress } from "../../src/store/store.ts";
import type { StoreMethods } from "./store-rpc.ts";

export interface WorkerSetup {
  /** The store's, for messages. */
  location: string;
  /** The store's, if it is a folder, which a worker opens itself to spare copying its bytes through the main thread. */
  folder?: string;
  slotMemory: number;
  /** Where the tasks of a build leave data for each other. */
  scratch?: { address: StoreAddress; folder: string };
}

export type WorkerMethods = {
  /** Loads what streamed tasks need. */
  prepare(): Promise<void>;
  /** `unflushed` files went to the folder. The main thread flushes them, so that no worker waits for the disk. */
  run(task: Task): Promise<{ result: unknown; unflushed: string[] }>;
  /** Resolves once the task has given `emit` its last result. */
  stream(request: { stream: number; task: Task }, signal: AbortSignal): Promise<void>;
};

export type PoolMethods = StoreMethods & {
  progress(read: Parameters<ReadListener>): void;
  /** Resolves when the next result is wanted. */
  emit(message: { stream: number; result: unknown }): Promise<void>;
};
