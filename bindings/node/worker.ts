// The script of the pool's threads.
import type { MessagePort } from "node:worker_threads";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { type RemoteTask, runRemoteTask } from "./remote-task.ts";
import { openChannel } from "./worker-channel.ts";

export interface WorkerRequest extends RemoteTask {
  port: MessagePort;
  /** The store's, for messages. */
  location: string;
}

export default async function work(request: WorkerRequest): Promise<Outcome> {
  const { store, onRead } = openChannel(request.port, request.location);
  const outcome = await outcomeOf(() => runRemoteTask(request, store, onRead));
  request.port.close();
  return outcome;
}
