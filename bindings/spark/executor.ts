// The coordinator's side: hands tasks to the Python driver, all that are ready as one Spark job.
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import { memoryForTasks } from "../../src/cube/build/schedule/budget.ts";
import type { BuildHost } from "../../src/cube/build/schedule/host.ts";
import { TriecubeError } from "../../src/errors.ts";
import type { Fingerprint } from "../../src/input/table/fingerprint.ts";
import type { ReadListener } from "../../src/runtime/executor.ts";
import { unwrapOutcome } from "../node/outcome.ts";
import { fromLine, type SparkReply, type SparkTask, toLine } from "./lines.ts";

/** Spark, as the driver at the other end of a socket offers it: one job at a time. */
class Jobs {
  readonly #driver: Socket;
  readonly #answers: AsyncIterator<string>;
  /** The job that still takes tasks. */
  #next: { tasks: SparkTask[]; replies: Promise<string[]> } | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(driver: Socket) {
    this.#driver = driver;
    this.#answers = createInterface({ input: driver })[Symbol.asyncIterator]();
  }

  async run(task: SparkTask, onRead?: ReadListener): Promise<unknown> {
    this.#next ??= this.#queueJob();
    const { tasks, replies } = this.#next;
    const place = tasks.push(task) - 1;
    const { outcome, rows, bytes } = fromLine<SparkReply>((await replies)[place]);
    if (bytes > 0) onRead?.(rows, bytes);
    return unwrapOutcome(outcome);
  }

  #queueJob(): { tasks: SparkTask[]; replies: Promise<string[]> } {
    const tasks: SparkTask[] = [];
    const replies = this.#last.then(async () => {
      // Lets the coordinator add every task that the last job's results have made ready.
      await setImmediate();
      if (this.#next?.tasks !== tasks) throw new TriecubeError("ABORTED", "The build has ended.");
      this.#next = undefined;
      this.#driver.write(`${JSON.stringify(tasks.map(toLine))}\n`);
      const { done, value } = await this.#answers.next().catch(() => ({ done: true, value: "" }));
      if (done) throw new TriecubeError("IO", "Spark gave up on a task; its log says why. Nothing was committed.");
      return JSON.parse(value);
    });
    this.#last = replies;
    return { tasks, replies };
  }

  /** Drops the job that has not started, and waits for the one that has. */
  async drain(): Promise<void> {
    this.#next = undefined;
    await this.#last.catch(() => {});
    this.#last = Promise.resolve();
  }
}

/** A host whose tasks go through `driver` to Spark's `cores`. Scratch files go to the store, which they all reach. */
export function sparkHost(driver: Socket, cores: number): BuildHost {
  const jobs = new Jobs(driver);
  return {
    hashFile: (file, request) => jobs.run({ file, request }) as Promise<Fingerprint>,
    async executor({ store: { address, location }, scratchSpace, memory, workers }) {
      if (!address) {
        throw new TriecubeError("INVALID_ARGUMENT", `Spark cannot reach ${location}. Use S3 or a shared folder.`);
      }
      const { folder } = await scratchSpace();
      const scratch = { address: address.kind === "file" ? { ...address, durable: false } : address, folder };
      const slotMemory = memoryForTasks(memory, 1);
      return {
        slots: workers || cores,
        slotMemory,
        run: (task, onRead) => jobs.run({ task, store: address, scratch, slotMemory }, onRead),
        close: () => jobs.drain(),
      };
    },
  };
}
