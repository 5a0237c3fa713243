import type { Store } from "../../store/store.ts";
import type { CodedColumn } from "../../values/coded-column.ts";
import type { Numbers } from "../aggregates/kinds.ts";
import { type CellScope, type Packed, ZEROS } from "../cells/cell-scope.ts";
import type { CellList, Feed } from "../cells/grouping.ts";
import type { CubeSchema } from "../model/schema.ts";
import type { DimensionValues } from "../segment/dimensions.ts";
import type { RowPiece, Segment } from "../segment/segment.ts";
import { assembleSegment } from "./assemble.ts";
import type { CellSource, MeasureSource } from "./cuboid-tree.ts";

/** Keeps every address of a segment's making well inside one WASM memory. */
const MOST_BYTES = 3 * 2 ** 30;

/** How many rows a segment can have, if making it may take `memoryBytes` and no two rows share a cell. */
export function segmentCapacity(schema: CubeSchema, memoryBytes: number): number {
  const dimensions = schema.dimensions.length + schema.derived.length;
  const bytesPerRow = 48 + 4 * dimensions + 10 * schema.distinct.length + 16 * schema.measures.length;
  return Math.max(1, Math.floor(Math.min(memoryBytes, MOST_BYTES) / bytesPerRow));
}

function ones(work: CellScope, count: number): Packed {
  const pointer = work.allocate(count);
  work.kernel.u8(pointer, count).fill(1);
  return { pointer, width: 1 };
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

  universe(work: CellScope, column: string): number {
    const { values } = this.ids(column);
    return work.briefly((scratch) => work.wasm.largestId(scratch.put(values), values.length) >>> 0) + 1;
  }

  codes(work: CellScope, column: string): Packed {
    return work.putCodes((this.#piece.dimensions.get(column) as CodedColumn).codes);
  }

  rows(work: CellScope): Numbers {
    return { data: ones(work, this.#piece.rows), extra: ZEROS };
  }

  measure(work: CellScope, column: string, { groups, count }: Feed): MeasureSource {
    const { codes, values } = this.#piece.measures.get(column) as CodedColumn<BigInt64Array | Float64Array>;
    const [keptGroups, kept] = [work.allocate(count * 4), work.allocate(count * 8)];
    const present = work.briefly((scratch) => {
      const { pointer, width } = scratch.putCodes(codes);
      return work.wasm.listValues(pointer, width, scratch.putTable(values), groups, count, keptGroups, kept);
    });
    work.wasm.resize(kept, present * 8);
    work.wasm.resize(keptGroups, present * 4);
    const [data, counts] = [{ pointer: kept, width: 8 }, ones(work, present)];
    return {
      feed: { cells: 0, count: present, groups: keptGroups },
      load: (_, kind) =>
        kind === "count" ? { data: counts, extra: ZEROS } : { data, extra: kind === "sum" ? ZEROS : counts },
    };
  }

  ids(column: string): CodedColumn<Uint32Array> {
    return this.#piece.ids.get(column) as CodedColumn<Uint32Array>;
  }
}

/** Stores rows as a segment of the base cuboid and the given ones. It empties `pieces`, so that they can be freed. */
export function writeSegment(
  store: Store,
  schema: CubeSchema,
  pieces: RowPiece[],
  cuboids: string[][],
): Promise<Segment> {
  const sources = pieces.splice(0).map((piece) => new RowSource(piece));
  return assembleSegment(store, schema, sources, cuboids, (work, union, column, universe) =>
    union.uniteRows(
      work,
      sources.map((source) => source.ids(column)),
      universe,
    ),
  );
}
