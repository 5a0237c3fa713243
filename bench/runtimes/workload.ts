// The same work for every runtime, on one thread and in memory.
import type * as Package from "../../bindings/browser/cube-bundle.ts";
import { randomStream } from "../../src/sample/distributions.ts";
import { type Timings, timeBatches, timeQueries } from "./timing.ts";

export type Api = Pick<typeof Package, "Bitmap" | "Dictionary" | "open" | "querySource">;

export const BUILD = "Build the cube";

export async function timeKernels({ Bitmap, Dictionary, open }: Api, log: Blob): Promise<Timings> {
  const start = performance.now();
  const db = await open();
  const { rows } = await db.build(log, { cube: "events" });
  const timings: Timings = { [BUILD]: { ms: performance.now() - start, rows: [[rows]] } };
  Object.assign(timings, await timeQueries(async (sql) => (await db.query(sql)).rows));

  const random = randomStream(1);
  const ids = (length: number): Uint32Array => Uint32Array.from({ length }, () => random() * 2_000_000);
  const sets = Array.from({ length: 30 }, (_, i) => Bitmap.from(ids(i % 2 ? 200_000 : 20_000)));
  timings["Count the union of 30 bitmaps"] = await timeBatches(() => [[Bitmap.unionSize(sets)]]);
  timings["Intersect 29 pairs of bitmaps"] = await timeBatches(() => [
    sets.slice(1).map((set, i) => set.intersection(sets[i]).size),
  ]);

  const keys = Array.from(ids(200_000), (id) => `user-${id}`);
  const dictionary = Dictionary.from(keys);
  timings["Make a dictionary of 200,000 keys"] = await timeBatches(() => [[Dictionary.from(keys).size]]);
  timings["Encode those keys"] = await timeBatches(() => [[dictionary.encode(keys)[0]]]);
  return timings;
}
