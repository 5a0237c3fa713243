// The page's side of its Workers. There is one for each kind of work, so that none waits for another kind.
import { proxy, type Remote, wrap } from "comlink";
import type { BuildProgress, BuildReport } from "../../../../src/database/index.ts";
import type { Engine } from "../engine.ts";
import type { BuildRequest, PageBackend } from "./protocol.ts";

type Kind = "figures" | "queries" | "files";

interface Connection {
  engine: Remote<Engine>;
  failed: Promise<never>;
}

const connections = new Map<Kind, Connection>();
let lastId = 0;

function connect(kind: Kind): Connection {
  const worker = new Worker(new URL("engine.js", import.meta.url), { type: "module" });
  const failed = new Promise<never>((_, reject) => {
    worker.onerror = ({ message }) => {
      worker.terminate();
      connections.delete(kind);
      reject(new Error(`Cannot run engine.js: ${message || "the page's host did not send it"}.`));
    };
  });
  return { engine: wrap<Engine>(worker), failed };
}

/** Calls a Worker, which starts on first use. `id` names the call, for `signal` to stop it. */
export async function inWorker<Result>(
  kind: Kind,
  call: (engine: Remote<Engine>, id: number) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  signal?.throwIfAborted();
  const connection = connections.get(kind) ?? connect(kind);
  connections.set(kind, connection);
  const id = ++lastId;
  signal?.addEventListener("abort", () => connection.engine.stop(id));
  return Promise.race([call(connection.engine, id), connection.failed]);
}

export const workers: PageBackend = {
  answer: (store, question, signal) =>
    inWorker(
      question.call === "preview" ? "queries" : "figures",
      (engine, id) => engine.answer(id, store, question),
      signal,
    ),
  csv: (store, request, signal) => inWorker("queries", (engine, id) => engine.csv(id, store, request), signal),
  servedInfo: () => inWorker("figures", (engine) => engine.servedInfo()),
};

export const buildInWorker = (
  request: BuildRequest,
  onProgress: (progress: BuildProgress) => void,
  signal: AbortSignal,
): Promise<BuildReport> => inWorker("files", (engine, id) => engine.build(id, request, proxy(onProgress)), signal);
