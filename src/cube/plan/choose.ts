import type { CubeSchema } from "../model/schema.ts";
import type { RowPiece } from "../segment/segment.ts";

/** The cuboids to build beside the base: those that the model names, and the one of time alone. */
export function chooseCuboids(schema: CubeSchema, _sample: RowPiece, _totalRows: number): string[][] {
  return [...schema.cuboids, schema.time ? [schema.time.column] : []];
}
