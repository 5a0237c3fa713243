// The explorer's Worker. It owns the databases, so that the page stays responsive.
import { expose } from "comlink";
import type { BuildProgress } from "../../../src/database/index.ts";
import { sampleEvents } from "../../../src/sample/events.ts";
import type { BuildRequest, CsvRequest, PageQuestion } from "./backend/protocol.ts";
import { answer, csv } from "./worker/answers.ts";
import { deleteBrowserCube, listBrowserCubes } from "./worker/browser-cubes.ts";
import { build, inspect } from "./worker/build.ts";
import { databaseOf, servedInfo } from "./worker/databases.ts";

const SAMPLE = { rows: 600_000, users: 80_000, days: 90, seed: 1 };

const running = new Map<number, AbortController>();

function stoppable<Result>(id: number, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  running.set(id, controller);
  return work(controller.signal).finally(() => running.delete(id));
}

const engine = {
  servedInfo,
  browserCubes: listBrowserCubes,
  deleteCube: deleteBrowserCube,
  inspect,
  sample: (): File => new File([...sampleEvents(SAMPLE)], "sample.csv"),
  answer: (id: number, store: string, question: PageQuestion) =>
    stoppable(id, async (signal) => answer(await databaseOf(store), question, signal)),
  csv: (id: number, store: string, request: CsvRequest) =>
    stoppable(id, async (signal) => csv(await databaseOf(store), request, signal)),
  build: (id: number, request: BuildRequest, onProgress: (progress: BuildProgress) => void) =>
    stoppable(id, (signal) => build(request, { signal, onProgress: (progress) => onProgress(progress) })),
  stop: (id: number): void => running.get(id)?.abort(),
};

export type Engine = typeof engine;

expose(engine);
