// A task's line to the main thread. Workers reach the store through it, so any store serves them: one in memory, one
// whose credentials were options, or a user's own. Bytes travel as ArrayBuffers of their own: cloning a typed array
// copies the whole buffer that it views, and in Deno takes hundreds of times its size.
import type { MessagePort } from "node:worker_threads";
import type { ReadListener } from "../../src/cube/build/schedule/host.ts";
import { concatBytes } from "../../src/store/concat.ts";
import type { ByteRange, Store } from "../../src/store/store.ts";
import { type Outcome, outcomeOf, resultOf } from "./outcome.ts";

type Operation = { path: string; range?: ByteRange } | { path: string; created: ArrayBuffer };
type Message = { id: number; operation: Operation } | { read: Parameters<ReadListener> };

async function perform(store: Store, operation: Operation): Promise<boolean | ArrayBuffer | undefined> {
  if ("created" in operation) return store.create(operation.path, [new Uint8Array(operation.created)]);
  const bytes = await store.read(operation.path, operation.range);
  return bytes && new Uint8Array(bytes).buffer;
}

/** Answers a task's requests. `pending` holds those that the store is still working on. */
export function serveChannel(
  port: MessagePort,
  store: Store,
  onRead: ReadListener,
  pending: Set<Promise<unknown>>,
): void {
  port.on("message", async (message: Message) => {
    if ("read" in message) return onRead(...message.read);
    const answer = outcomeOf(() => perform(store, message.operation));
    pending.add(answer);
    const outcome = await answer;
    pending.delete(answer);
    const moved = "result" in outcome && outcome.result instanceof ArrayBuffer ? [outcome.result] : [];
    port.postMessage({ id: message.id, outcome }, moved);
  });
}

const refuse = (): Promise<never> => Promise.reject(new Error("A task only reads and creates files."));

/** A task's end of the channel. */
export function openChannel(port: MessagePort, location: string): { store: Store; onRead: ReadListener } {
  const waiting = new Map<number, (outcome: Outcome) => void>();
  let requests = 0;
  port.on("message", ({ id, outcome }: { id: number; outcome: Outcome }) => {
    waiting.get(id)?.(outcome);
    waiting.delete(id);
  });
  const ask = async (operation: Operation): Promise<unknown> => {
    const id = requests++;
    const outcome = new Promise<Outcome>((resolve) => waiting.set(id, resolve));
    port.postMessage({ id, operation }, "created" in operation ? [operation.created] : []);
    return resultOf(await outcome);
  };
  const store: Store = {
    location,
    async read(path, range) {
      const buffer = (await ask({ path, range })) as ArrayBuffer | undefined;
      return buffer && new Uint8Array(buffer);
    },
    create: (path, parts) => ask({ path, created: concatBytes(parts).buffer }) as Promise<boolean>,
    size: refuse,
    replace: refuse,
    list: refuse,
    delete: refuse,
  };
  return { store, onRead: (...read) => port.postMessage({ read }) };
}
