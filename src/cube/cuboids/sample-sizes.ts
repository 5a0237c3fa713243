import { Scope } from "../../kernel/kernel.ts";
import type { CubeSchema } from "../model/schema.ts";
import type { RowPiece } from "../segment/segment.ts";
import type { CuboidSize } from "./costs.ts";
import type { Cuboid } from "./lattice.ts";
import { Sketcher } from "./sketches.ts";

const SAMPLE_ROWS = 16_384;
/** New cells turn up more and more slowly, so a sample's rate of growth overstates the whole's. */
const GROWTH_DAMPING = 1.3;

/** Given `places`, it counts the ids of only those distinct columns, and gives 0 for the others. */
export type SizeOfCuboid = (cuboid: Cuboid, places?: number[]) => CuboidSize;

/** Estimates any cuboid of a piece from a sample of its ids, each with all its rows. */
export function sampleSizes(schema: CubeSchema, piece: RowPiece): SizeOfCuboid {
  const sketcher = new Sketcher();
  // Its blocks go with the sketcher's kernel.
  const scope = new Scope(sketcher.kernel);
  const share = Math.min(1, SAMPLE_ROWS / piece.rows);
  const sample = sketcher.sample(scope, schema, piece, share);
  const all = sketcher.hashRows(scope, schema, piece, sample);
  const skipHalf = (hashes: number): number => hashes + 8 * sample.half;
  const halves = [
    { ...all, count: sample.half },
    { count: all.count - sample.half, dimensions: all.dimensions.map(skipHalf), ids: all.ids.map(skipHalf) },
  ];
  const scale = piece.rows / Math.max(1, all.count);
  const sketches = Array.from({ length: 1 + schema.distinct.length }, () => sketcher.create());
  return (cuboid, places) => {
    for (const sketch of sketches) sketcher.clear(sketch);
    const [half, whole] = halves.map((rows) => {
      sketcher.observe(rows, cuboid, sketches, places);
      return Math.max(1, sketcher.count(sketches[0]));
    });
    const growth = Math.min(1, Math.max(0, Math.log2(whole / half))) ** GROWTH_DAMPING;
    return { cells: whole * scale ** growth, ids: sketches.slice(1).map((sketch) => sketcher.count(sketch) * scale) };
  };
}
