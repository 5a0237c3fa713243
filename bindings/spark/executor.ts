// The coordinator's side: hands tasks to the Python driver, all that are ready as one Spark job.
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import { memoryForTasks } from "../../src/cube/build/budget.ts";
import type { BuildHost, Executor, ReadListener, Task } from "../../src/cube/build/host.ts";
import { TriecubeError } from "../../src/errors.ts";
import { resultOf } from "../node/outcome.ts";
import { fromLine, type SparkReply, type SparkTask, toLine } from "./lines.ts";

/** Sends one job's lines and gives the replies. */
type RunJob = (tasks: string[]) => Promise<string[]>;

class SparkExecutor implements Executor {
  readonly slots: number;
  readonly slotMemory: number;
  readonly #places: Omit<SparkTask, "task">;
  readonly #runJob: RunJob;
  /** The job that still takes tasks. */
  #next: { tasks: string[]; replies: Promise<string[]> } | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(slots: number, slotMemory: number, places: Omit<SparkTask, "task">, runJob: RunJob) {
    this.slots = slots;
    this.slotMemory = slotMemory;
    this.#places = places;
    this.#runJob = runJob;
  }

  async run(task: Task, onRead: ReadListener): Promise<unknown> {
    this.#next ??= this.#queueJob();
    const { tasks, replies } = this.#next;
    const place = tasks.push(toLine({ task, ...this.#places })) - 1;
    const { outcome, rows, bytes } = fromLine<SparkReply>((await replies)[place]);
    if (bytes > 0) onRead(rows, bytes);
    return resultOf(outcome);
  }

  #queueJob(): { tasks: string[]; replies: Promise<string[]> } {
    const tasks: string[] = [];
    const replies = this.#last.then(async () => {
      // Lets the coordinator add every task that the last job's results have made ready.
      await setImmediate();
      this.#next = undefined;
      if (this.#closed) throw new TriecubeError("ABORTED", "The build has ended.");
      return this.#runJob(tasks);
    });
    this.#last = replies;
    return { tasks, replies };
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#last.catch(() => {});
  }
}

/** A host whose tasks go through `driver` to Spark's `cores`. Scratch files go to the store, which they all reach. */
export function sparkHost(driver: Socket, cores: number): BuildHost {
  const answers = createInterface({ input: driver })[Symbol.asyncIterator]();
  const runJob: RunJob = async (tasks) => {
    driver.write(`${JSON.stringify(tasks)}\n`);
    const { done, value } = await answers.next().catch(() => ({ done: true, value: "" }));
    if (done) throw new TriecubeError("IO", "Spark gave up on a task; its log says why. Nothing was committed.");
    return JSON.parse(value);
  };
  return {
    async executor({ store: { address, location }, scratchSpace, memory, workers }) {
      if (!address) {
        throw new TriecubeError("INVALID_ARGUMENT", `Spark cannot reach ${location}. Use S3 or a shared folder.`);
      }
      const { folder } = await scratchSpace();
      const scratch = { address: address.kind === "file" ? { ...address, durable: false } : address, folder };
      return new SparkExecutor(workers || cores, memoryForTasks(memory, 1), { store: address, scratch }, runJob);
    },
  };
}
