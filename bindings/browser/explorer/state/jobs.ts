// All work that takes time is a job: a figure, a query, a download or a build. Any can be watched and stopped.
import { type Signal, signal } from "@preact/signals";

export type JobOutcome<Value> =
  | { status: "running" }
  | { status: "stopped" }
  | { status: "failed"; message: string }
  | { status: "done"; value: Value };

export type Work<Value> = (signal: AbortSignal) => Promise<Value>;

/** Quicker jobs would only flicker in the list. */
const LISTED_AFTER_MS = 400;

/** The running jobs that every screen shows. */
export const listedJobs = signal<Job<unknown>[]>([]);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export class Job<Value> {
  readonly label: string;
  readonly began = performance.now();
  readonly outcome: Signal<JobOutcome<Value>> = signal({ status: "running" });
  readonly progress = signal<{ share: number; text: string } | undefined>(undefined);
  readonly ended: Promise<JobOutcome<Value>>;
  readonly #controller = new AbortController();

  /** A job that `writes` is listed at once, and when stopped runs on until it has committed or cleaned up. */
  constructor(label: string, work: Work<Value>, { writes = false } = {}) {
    this.label = label;
    const { signal } = this.#controller;
    const list = (): unknown => (listedJobs.value = [...listedJobs.value, this]);
    const timer = setTimeout(list, writes ? 0 : LISTED_AFTER_MS);
    this.ended = new Promise<Value>((resolve, reject) => {
      if (!writes) signal.addEventListener("abort", reject);
      work(signal).then(resolve, reject);
    })
      .then(
        (value): JobOutcome<Value> => ({ status: "done", value }),
        (error): JobOutcome<Value> =>
          signal.aborted ? { status: "stopped" } : { status: "failed", message: messageOf(error) },
      )
      .then((outcome) => {
        clearTimeout(timer);
        if (listedJobs.value.includes(this)) listedJobs.value = listedJobs.value.filter((job) => job !== this);
        this.outcome.value = outcome;
        return outcome;
      });
  }

  get isRunning(): boolean {
    return this.outcome.value.status === "running";
  }

  readonly stop = (): void => this.#controller.abort();
}
