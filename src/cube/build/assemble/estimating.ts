import { cellBytes, setBytes } from "../../cuboids/costs.ts";
import { allowedCuboids, type Cuboid, cuboidNames, requiredCuboids, toCuboid, unique } from "../../cuboids/lattice.ts";
import { Sketcher } from "../../cuboids/sketches.ts";
import type { CubeSchema } from "../../model/schema.ts";
import type { KeyList } from "../encode-ids/key-list.ts";
import type { PreparedBatch } from "../extract/batch.ts";
import type { Runner } from "../schedule/runner.ts";
import { wholeBatch } from "./cubing.ts";
import { cutSegments } from "./cut-segments.ts";

/** Past this many allowed cuboids, or this many times their rows, only those that the planner weighed are estimated. */
const MOST_ESTIMATED = 2048;
const MOST_OBSERVED = 2e9;

export interface CuboidEstimate {
  dimensions: string[];
  /** The distinct combinations of its dimensions. */
  rows: number;
  bytes: number;
  built: boolean;
}

export interface BuildEstimate {
  cuboids: CuboidEstimate[];
  /** Of the global dictionaries, and of the dimensions' in every segment. */
  dictionaryBytes: number;
  /** Of the row tables. */
  rowBytes: number;
}

async function estimateDictionaries(runner: Runner, lists: KeyList[]) {
  const sketched = await Promise.all(lists.map((list) => runner.run("sketchKeys", list.keys)));
  const sketcher = new Sketcher();
  const sizes = new Map<string, { keys: number; bytes: number }>();
  for (const name of new Set(lists.map(({ dictionary }) => dictionary))) {
    const own = sketched.filter((_, i) => lists[i].dictionary === name);
    const sketch = sketcher.create();
    for (const list of own) sketcher.merge(sketch, list.sketch);
    const keys = sketcher.count(sketch);
    // Keys share more the denser they lie, so the best-packed list is the nearest to the whole.
    sizes.set(name, { keys, bytes: keys * own.reduce((least, list) => Math.min(least, list.bytesPerKey), Infinity) });
  }
  return { sizes, ids: new Map(lists.map((list, i) => [list, sketched[i].ids])) };
}

/** `sample` is the batch that a build would plan from. */
export async function estimateBuild(
  runner: Runner,
  schema: CubeSchema,
  batches: readonly PreparedBatch[],
  sample: PreparedBatch,
): Promise<BuildEstimate> {
  const rows = batches.reduce((sum, batch) => sum + batch.rows, 0);
  const { chosen, weighed } = await runner.run("weigh", { schema, sample: wholeBatch(sample), rows });
  const toCuboids = (lists: string[][]): Cuboid[] =>
    unique([...requiredCuboids(schema), ...lists.map((names) => toCuboid(schema, names))]);
  const built = new Map(chosen.map(({ dimensions, distinct }) => [String(toCuboid(schema, dimensions)), distinct]));
  const limit = Math.min(MOST_ESTIMATED, MOST_OBSERVED / rows);
  const cuboids =
    allowedCuboids(schema, limit) ??
    toCuboids([...chosen.map(({ dimensions }) => dimensions), ...weighed]).slice(0, Math.max(limit, built.size + 1));

  const dictionaries = await estimateDictionaries(
    runner,
    batches.flatMap(({ lists }) => lists),
  );
  const universes = schema.distinct.map(
    ({ dictionary }) => Math.ceil(dictionaries.sizes.get(dictionary ?? "")?.keys ?? rows) + 1,
  );
  const wholes = batches.map((batch) => ({
    ...wholeBatch(batch),
    ids: batch.lists.flatMap((list) => dictionaries.ids.get(list) ?? []),
  }));
  const sketcher = new Sketcher();
  const totals = cuboids.map(() => ({ cells: sketcher.create(), bytes: 0 }));
  let dictionaryBytes = [...dictionaries.sizes.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  await Promise.all(
    cutSegments(
      batches.map(({ days }) => days),
      runner.budget.segmentRows(schema, batches),
    ).map(async ({ runs }) => {
      const slices = runs.map(({ batch, start, end }) => ({ ...wholes[batch], start, end }));
      const segment = await runner.run("sketchSegment", { schema, slices, cuboids });
      for (const [i, cells] of (await runner.scratch.load<Uint8Array[]>(segment.cells)).entries()) {
        sketcher.merge(totals[i].cells, cells);
        totals[i].bytes += cellBytes(cuboids[i], segment.sizes[i], segment.shape);
        schema.distinct.forEach(({ column }, place) => {
          if (built.get(String(cuboids[i]))?.includes(column) === false) return;
          totals[i].bytes += setBytes(segment.sizes[i], place, segment.shape, universes[place]);
        });
      }
      dictionaryBytes += segment.dictionaryBytes;
    }),
  );
  return {
    cuboids: cuboids.map((cuboid, i) => ({
      dimensions: cuboidNames(schema, cuboid),
      rows: Math.min(rows, Math.round(sketcher.count(totals[i].cells))),
      bytes: Math.round(totals[i].bytes),
      built: built.has(String(cuboid)),
    })),
    dictionaryBytes: Math.round(dictionaryBytes),
    rowBytes: Math.round(((await runner.run("sizeRows", { schema, sample: wholeBatch(sample) })) * rows) / sample.rows),
  };
}
