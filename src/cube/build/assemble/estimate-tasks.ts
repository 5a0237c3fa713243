// The tasks that choose cuboids and estimate sizes.
import { Dictionary } from "../../../dictionary/dictionary.ts";
import { Forest } from "../../../dictionary/trie/forest.ts";
import { columnLength } from "../../../kernel/utf8-column.ts";
import { memoryStore } from "../../../store/memory-store.ts";
import { planCuboids } from "../../cuboids/choose.ts";
import { type CuboidSize, shapeOf } from "../../cuboids/costs.ts";
import type { Cuboid } from "../../cuboids/lattice.ts";
import { Sketcher } from "../../cuboids/sketches.ts";
import type { CubeSchema } from "../../model/schema.ts";
import type { RowPiece } from "../../segment/segment.ts";
import { writeSegment } from "../../write/write-segment.ts";
import { type KeyList, type ListedKeys, spelledKeys } from "../encode-ids/key-list.ts";
import type { TaskContext } from "../schedule/task-context.ts";
import { type BatchSlice, loadPiece } from "./pieces.ts";

/** Runs the planner as a build would. */
export async function weigh({ scratch }: TaskContext, task: { schema: CubeSchema; sample: BatchSlice; rows: number }) {
  const withoutDetails = await loadPiece(scratch, { ...task.schema, rows: false }, task.sample);
  return planCuboids(task.schema, withoutDetails, task.rows);
}

/** The bytes of a batch's row table, with each key's place among the batch's own for its id. */
export async function sizeRows(
  { scratch }: TaskContext,
  { schema, sample }: { schema: CubeSchema; sample: BatchSlice },
) {
  if (schema.rows === false) return 0;
  const { rowTable } = await writeSegment(memoryStore(), schema, [await loadPiece(scratch, schema, sample)], []);
  return rowTable?.bytes ?? 0;
}

/** Sketches the keys of one list, and gives them stand-in ids, which agree with other lists'. */
export async function sketchKeys({ scratch }: TaskContext, list: KeyList["keys"]) {
  const keys = spelledKeys(await scratch.load<ListedKeys>(list));
  const sketcher = new Sketcher();
  const ids = sketcher.standInIds(keys);
  return {
    ids: await scratch.save({ firstNew: 0, parts: [{ ids, shift: 0 }] }),
    sketch: sketcher.sketchIds(ids),
    bytesPerKey: Forest.of(keys).byteLength / columnLength(keys),
  };
}

/** Sizes the cuboids of one segment. */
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
