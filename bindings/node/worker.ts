// The script of the pool's threads.
import type { MessagePort } from "node:worker_threads";
import type { Store } from "../../src/store/store.ts";
import { folderStore } from "./file-store.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { type RemoteTask, runRemoteTask } from "./remote-task.ts";
import { openChannel } from "./worker-channel.ts";

export interface WorkerRequest extends RemoteTask {
  port: MessagePort;
  /** The store's, for messages. */
  location: string;
  /** The store's, if it is a folder, which a worker opens itself to spare copying its bytes through the main thread. */
  folder?: string;
}

export interface WorkerReply {
  outcome: Outcome;
  /** The files that went to the folder. The main thread flushes them, so that no worker waits for the disk. */
  unflushed: string[];
}

export default async function work(request: WorkerRequest): Promise<WorkerReply> {
  const { port, location, folder } = request;
  const channel = openChannel(port, location);
  const own = folder === undefined ? undefined : folderStore(folder, "new folders");
  const unflushed: string[] = [];
  const store: Store = !own
    ? channel.store
    : {
        ...own,
        create(path, parts) {
          unflushed.push(path);
          return own.create(path, parts);
        },
      };
  const outcome = await outcomeOf(() => runRemoteTask(request, store, channel.onRead));
  port.close();
  return { outcome, unflushed };
}
