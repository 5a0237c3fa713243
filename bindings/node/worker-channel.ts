// A task's line to the main thread. Workers reach the store through it, so any store serves them: one in memory, one
// whose credentials were options, or a user's own.
import type { MessagePort } from "node:worker_threads";
import type { ReadListener } from "../../src/cube/build/host.ts";
import { concatBytes } from "../../src/store/concat.ts";
import type { Store } from "../../src/store/store.ts";
import { type Outcome, outcomeOf, resultOf } from "./outcome.ts";

type Operation = "read" | "size" | "create" | "replace" | "list" | "delete";
type Request = { id: number; operation: Operation; args: unknown[] } | { read: Parameters<ReadListener> };

/** Answers a task's requests. `pending` holds those that the store is still working on. */
export function serveChannel(
  port: MessagePort,
  store: Store,
  onRead: ReadListener,
  pending: Set<Promise<unknown>>,
): void {
  port.on("message", async (request: Request) => {
    if ("read" in request) return onRead(...request.read);
    const answer = outcomeOf(() => Reflect.apply(store[request.operation], store, request.args));
    pending.add(answer);
    port.postMessage({ id: request.id, outcome: await answer });
    pending.delete(answer);
  });
}

/** A task's end of the channel. */
export function openChannel(port: MessagePort, location: string): { store: Store; onRead: ReadListener } {
  const waiting = new Map<number, (outcome: Outcome) => void>();
  let requests = 0;
  port.on("message", ({ id, outcome }: { id: number; outcome: Outcome }) => {
    waiting.get(id)?.(outcome);
    waiting.delete(id);
  });
  const ask = async <Result>(operation: Operation, args: unknown[], moved: ArrayBuffer[] = []): Promise<Result> => {
    const id = requests++;
    const outcome = new Promise<Outcome>((resolve) => waiting.set(id, resolve));
    port.postMessage({ id, operation, args }, moved);
    return resultOf(await outcome) as Result;
  };
  const store: Store = {
    location,
    read: (path, range) => ask("read", [path, range]),
    size: (path) => ask("size", [path]),
    create(path, parts) {
      // Cloning a part would copy the whole buffer that it views.
      const bytes = concatBytes(parts);
      return ask("create", [path, [bytes]], [bytes.buffer]);
    },
    replace: (path, bytes) => ask("replace", [path, bytes]),
    list: (prefix) => ask("list", [prefix]),
    delete: (path) => ask("delete", [path]),
  };
  return { store, onRead: (...read) => port.postMessage({ read }) };
}
