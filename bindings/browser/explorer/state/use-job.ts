// A view names the job that it needs by a key. So it cannot show the answer to another question, or ask one twice.
import { useLayoutEffect, useReducer } from "preact/hooks";
import { Job, type Work } from "./jobs.ts";

const MOST_REMEMBERED = 60;

/** Least recently used first. */
const jobs = new Map<string, Job<unknown>>();
const watchers = new Map<Job<unknown>, number>();

/** Whether a job that is on the screen has not ended. */
export const isWaiting = (): boolean => [...watchers.keys()].some((job) => job.isRunning);

function jobFor<Value>(key: string, start: () => Job<Value>): Job<Value> {
  const job = (jobs.get(key) as Job<Value> | undefined) ?? start();
  jobs.delete(key);
  jobs.set(key, job);
  if (jobs.size > MOST_REMEMBERED) jobs.delete([...jobs].find(([, each]) => !each.isRunning)?.[0] ?? "");
  return job;
}

/** Gives the job, and a function that runs it again. It stops when no view shows it, unless it `outlivesView`. */
export function useJob<Value>(
  identity: unknown,
  label: string,
  work: Work<Value>,
  { outlivesView = false } = {},
): [job: Job<Value>, again: () => void] {
  const key = JSON.stringify(identity);
  const job = jobFor(key, () => new Job(label, work));
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => {
    if (outlivesView) return undefined;
    watchers.set(job, (watchers.get(job) ?? 0) + 1);
    return () => {
      const others = (watchers.get(job) ?? 1) - 1;
      if (others > 0) return void watchers.set(job, others);
      watchers.delete(job);
      const { status } = job.outcome.peek();
      if (status === "running") job.stop();
      if ((status === "running" || status === "failed") && jobs.get(key) === job) jobs.delete(key);
    };
  }, [job]);
  const again = (): void => {
    job.stop();
    jobs.delete(key);
    redraw();
  };
  return [job, again];
}
