import type { Store } from "../../store/store.ts";
import type { CodedColumn } from "../../values/coded-column.ts";
import type { Numbers } from "../cells/fold.ts";
import type { CellList } from "../cells/grouping.ts";
import { type Work, ZEROS } from "../cells/work.ts";
import type { CubeSchema } from "../model/schema.ts";
import { assembleSegment } from "./assemble.ts";
import type { Field } from "./columns.ts";
import type { CellSource } from "./cuboid-tree.ts";
import type { DimensionValues } from "./dimensions.ts";
import type { RowPiece, Segment } from "./segment.ts";

/** Keeps every address of a segment's making well inside one WASM memory. */
const MOST_BYTES = 3 * 2 ** 30;

/** How many rows a segment can have, if making it may take `memoryBytes` and no two rows share a cell. */
export function segmentCapacity(schema: CubeSchema, memoryBytes: number): number {
  const dimensions = schema.dimensions.length + schema.derived.length;
  const bytesPerRow = 48 + 4 * dimensions + 10 * schema.distinct.length + 16 * schema.measures.length;
  return Math.max(1, Math.floor(Math.min(memoryBytes, MOST_BYTES) / bytesPerRow));
}

/** Presents each row as a cell of one row. */
class RowSource implements CellSource {
  readonly #piece: RowPiece;

  constructor(piece: RowPiece) {
    this.#piece = piece;
  }

  list(): CellList {
    return { cells: 0, count: this.#piece.rows };
  }

  dimension(name: string): DimensionValues {
    return { values: (this.#piece.dimensions.get(name) as CodedColumn).values };
  }

  universe(work: Work, column: string): number {
    const { values } = this.#piece.ids.get(column) as CodedColumn<Uint32Array>;
    return work.briefly((scratch) => work.wasm.largestId(scratch.put(values), values.length) >>> 0) + 1;
  }

  load(work: Work, field: Field): Numbers {
    const { rows, dimensions } = this.#piece;
    switch (field.kind) {
      case "rows":
        return { data: work.putCodes(new Uint8Array(rows).fill(1)), extra: ZEROS };
      case "codes":
        return { data: work.putCodes((dimensions.get(field.column) as CodedColumn).codes), extra: ZEROS };
      case "sets":
      case "sizes":
        return this.#sets(work, field.column);
      default:
        return this.#measure(work, field.kind, field.column);
    }
  }

  #sets(work: Work, column: string): Numbers {
    const { rows, ids } = this.#piece;
    const { codes, values } = ids.get(column) as CodedColumn<Uint32Array>;
    const table = new Uint32Array(values.length + 1);
    table.set(values, 1);
    const entries = work.allocate(rows * 8);
    work.briefly((scratch) => {
      const packed = scratch.putCodes(codes);
      work.wasm.rowEntries(packed.pointer, packed.width, rows, work.lookUp(packed, rows, table).pointer, entries);
    });
    return { data: { pointer: entries, width: 8 }, extra: ZEROS };
  }

  #measure(work: Work, kind: "count" | "sum" | "min" | "max", column: string): Numbers {
    const { rows, measures } = this.#piece;
    const { codes, values } = measures.get(column) as CodedColumn<BigInt64Array | Float64Array>;
    const packed = work.putCodes(codes);
    if (kind === "count") {
      return { data: work.lookUp(packed, rows, new Uint8Array(values.length + 1).fill(1, 1)), extra: ZEROS };
    }
    const table = new BigInt64Array(values.length + 1);
    table.set(new BigInt64Array(values.buffer, values.byteOffset, values.length), 1);
    return { data: work.lookUp(packed, rows, table), extra: kind === "sum" ? ZEROS : packed };
  }
}

/** Stores rows as a segment of the base cuboid and the given ones. It empties `pieces`, so that they can be freed. */
export function writeSegment(
  store: Store,
  schema: CubeSchema,
  pieces: RowPiece[],
  cuboids: string[][],
): Promise<Segment> {
  return assembleSegment(
    store,
    schema,
    pieces.splice(0).map((piece) => new RowSource(piece)),
    cuboids,
  );
}
