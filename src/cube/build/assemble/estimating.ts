// Estimates what extracted input would become, with no dictionary numbered and no cuboid built.
import { Dictionary } from "../../../dictionary/dictionary.ts";
import { Forest } from "../../../dictionary/forest.ts";
import { columnLength, type Utf8Column } from "../../../kernel/utf8-column.ts";
import { memoryStore } from "../../../store/memory-store.ts";
import { planCuboids } from "../../cuboids/choose.ts";
import { type CuboidSize, cellBytes, setBytes, shapeOf } from "../../cuboids/costs.ts";
import { allowedCuboids, type Cuboid, namesOf, requiredCuboids, toCuboid, unique } from "../../cuboids/lattice.ts";
import { Sketcher } from "../../cuboids/sketches.ts";
import type { CubeSchema } from "../../model/schema.ts";
import type { RowPiece } from "../../segment/segment.ts";
import { writeSegment } from "../../write/write-segment.ts";
import type { KeyList } from "../encode-ids/key-list.ts";
import type { PreparedBatch } from "../extract/batch.ts";
import type { Runner } from "../schedule/runner.ts";
import type { TaskContext } from "../schedule/tasks.ts";
import { wholeBatch } from "./cubing.ts";
import { cutSegments } from "./cut-segments.ts";
import { type BatchSlice, loadPiece } from "./pieces.ts";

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

/** A task: runs the planner as a build would. */
export async function weigh({ scratch }: TaskContext, task: { schema: CubeSchema; sample: BatchSlice; rows: number }) {
  return planCuboids(task.schema, await loadPiece(scratch, task.schema, task.sample), task.rows);
}

/** A task: the bytes of a batch's row table, with each key's place among the batch's own for its id. */
export async function sizeRows(
  { scratch }: TaskContext,
  { schema, sample }: { schema: CubeSchema; sample: BatchSlice },
) {
  if (schema.rows === false) return 0;
  const { rowTable } = await writeSegment(memoryStore(), schema, [await loadPiece(scratch, schema, sample)], []);
  return rowTable?.bytes ?? 0;
}

/** A task: sketches the keys of one list, and gives them stand-in ids, which agree with other lists'. */
export async function sketchKeys({ scratch }: TaskContext, list: KeyList["keys"]) {
  const keys = await scratch.load<Utf8Column>(list);
  const sketcher = new Sketcher();
  const ids = sketcher.standInIds(keys);
  return {
    ids: await scratch.save({ firstNew: 0, parts: [{ ids, shift: 0 }] }),
    sketch: sketcher.sketchIds(ids),
    bytesPerKey: Forest.of(keys).byteLength / columnLength(keys),
  };
}

/** A task: sizes the cuboids of one segment. */
export async function sketchSegment(
  { scratch }: TaskContext,
  task: { schema: CubeSchema; slices: BatchSlice[]; cuboids: Cuboid[] },
) {
  const { schema, cuboids } = task;
  const sketcher = new Sketcher();
  const sketches = cuboids.map(() => Array.from({ length: 1 + schema.distinct.length }, () => sketcher.create()));
  const pieces: RowPiece[] = [];
  for (const slice of task.slices) {
    const piece = await loadPiece(scratch, schema, slice);
    pieces.push(piece);
    sketcher.kernel.scoped((scope) => {
      const rows = sketcher.hashRows(scope, schema, piece);
      for (const [i, cuboid] of cuboids.entries()) sketcher.observe(rows, cuboid, sketches[i]);
    });
  }
  const dictionaryBytes = (name: string): number =>
    Math.max(...pieces.map(({ dimensions }) => Dictionary.from(dimensions.get(name)?.values ?? []).byteLength));
  return {
    shape: shapeOf(schema, pieces),
    sizes: sketches.map(
      ([cells, ...ids]): CuboidSize => ({
        cells: sketcher.count(cells),
        ids: ids.map((sketch) => sketcher.count(sketch)),
      }),
    ),
    cells: await scratch.save(sketches.map(([cells]) => sketcher.toBytes(cells))),
    dictionaryBytes: [...pieces[0].dimensions.keys()].reduce((sum, name) => sum + dictionaryBytes(name), 0),
  };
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
    ).map(async (runs) => {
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
      dimensions: namesOf(schema, cuboid),
      rows: Math.min(rows, Math.round(sketcher.count(totals[i].cells))),
      bytes: Math.round(totals[i].bytes),
      built: built.has(String(cuboid)),
    })),
    dictionaryBytes: Math.round(dictionaryBytes),
    rowBytes: Math.round(((await runner.run("sizeRows", { schema, sample: wholeBatch(sample) })) * rows) / sample.rows),
  };
}
