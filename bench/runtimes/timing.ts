// Timing that works in a page too, where the clock is too coarse for one short run.
import { REFERENCE_QUERIES } from "../cubes/reference-queries.ts";

export type Rows = (object | unknown[])[];

export interface Timed {
  ms: number;
  rows: Rows;
}

export type Timings = Record<string, Timed>;

export const WARM_QUERIES = REFERENCE_QUERIES.slice(0, 5);
export const DAILY_USERS = REFERENCE_QUERIES[1].ours;
export const FROM_FILE = "Page load to daily users, straight from the file";
export const FROM_LOADED = "Page load to daily users, with every column loaded";

/** A page's clock starts when its navigation does. */
export const sincePageLoad = (rows: Rows): Timed => ({ ms: performance.now(), rows });

const BATCH_MS = 50;
const BATCHES = 3;

/** The time of a warm run, in the fastest of a few batches. */
export async function timeBatches(run: () => Rows | Promise<Rows>): Promise<Timed> {
  const rows = await run();
  let ms = Infinity;
  for (let batch = 0; batch < BATCHES; batch++) {
    const start = performance.now();
    let runs = 0;
    for (; performance.now() - start < BATCH_MS; runs++) await run();
    ms = Math.min(ms, (performance.now() - start) / runs);
  }
  return { ms, rows };
}

export async function timeQueries(query: (sql: string) => Promise<Rows>): Promise<Timings> {
  const timings: Timings = {};
  for (const { name, ours } of WARM_QUERIES) timings[name] = await timeBatches(() => query(ours));
  return timings;
}
