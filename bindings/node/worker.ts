// The script of the pool's threads.
import type { MessagePort } from "node:worker_threads";
import type { StoreAddress } from "../../src/store/store.ts";
import { openStore } from "./open-store.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { type RemoteTask, runRemoteTask } from "./remote-task.ts";
import { openChannel } from "./worker-channel.ts";

export interface WorkerRequest extends RemoteTask {
  port: MessagePort;
  /** The store's, for messages. */
  location: string;
  /** Of a folder, which a worker opens itself to spare copying its bytes through the main thread. */
  address?: StoreAddress;
}

export default async function work(request: WorkerRequest): Promise<Outcome> {
  const { port, location, address } = request;
  const { store, onRead } = openChannel(port, location);
  const outcome = await outcomeOf(async () =>
    runRemoteTask(request, address ? await openStore(address) : store, onRead),
  );
  port.close();
  return outcome;
}
