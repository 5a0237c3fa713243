// Brings fields of a segment's cells into kernel memory: a cuboid's or, with each row as a cell, the row table's.
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import { readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import { typeName } from "../../values/type-names.ts";
import { NUMBER_AGGREGATES, type NumberField, type Numbers } from "../aggregates/kinds.ts";
import { type CellScope, widthFor, ZEROS } from "../cells/cell-scope.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import {
  decodeCodeColumn,
  decodeIdColumn,
  decodeNumberColumn,
  numberWidthOf,
  readPages,
} from "../rows/decode-column.ts";
import { blockNames, type CuboidField, decodeField, inPresentType, loadedBytes } from "../segment/columns.ts";
import { dimensionOf } from "../segment/dimensions.ts";
import { findRowColumn, PageIndex, type RowSegment } from "../segment/pages.ts";
import type { Segment, StoredCuboid } from "../segment/segment.ts";
import type { CubeCache, Lease } from "./cube-cache.ts";

/** Some cells of a segment. */
export interface SegmentCells {
  segment: Segment;
  /** Absent for the rows. */
  cuboid: StoredCuboid | undefined;
}

/** What a request reads through. */
export interface ReadContext {
  store: Store;
  schema: CubeSchema;
  cache: CubeCache;
  checkpoint: Checkpoint;
}

type Decode = (scope: CellScope) => Numbers;

const codeWidth = (segment: Segment, column: string): number => widthFor(dimensionOf(segment, column)?.values ?? 0);

/** About how much kernel memory a field takes once it is read. */
export function fieldBytes({ segment, cuboid }: SegmentCells, field: CuboidField): number {
  if (cuboid) return loadedBytes(segment, cuboid, field);
  if (field.kind === "codes") return segment.rows * codeWidth(segment, field.column);
  return segment.rows * (field.kind === "rows" ? 1 : field.kind === "sets" || field.kind === "sizes" ? 5 : 9);
}

async function fetchFromCuboid(
  { store, schema }: ReadContext,
  segment: Segment,
  cuboid: StoredCuboid,
  fields: CuboidField[],
): Promise<Decode[]> {
  const names = [...new Set(fields.flatMap((field) => blockNames(segment, field)))].filter(
    (name) => name in cuboid.blocks,
  );
  const blocks = await readBlocks(
    store,
    segment.file,
    names.map((name) => cuboid.blocks[name]),
  );
  return fields.map((field) => {
    const own = blockNames(segment, field).map((name) => blocks[names.indexOf(name)]);
    return (scope) => decodeField(scope, segment, cuboid, field, own, schema);
  });
}

async function fetchFromRows(
  { store, schema }: ReadContext,
  segment: RowSegment,
  fields: CuboidField[],
): Promise<Decode[]> {
  const index = await PageIndex.read(store, segment);
  const fetch = async (field: CuboidField): Promise<Decode> => {
    if (field.kind === "rows") return (scope) => ({ data: scope.ones(segment.rows), extra: ZEROS });
    const { kind, column } = field;
    if (kind === "codes") {
      const pages = await readPages(store, segment, index, findRowColumn(segment, column, "codes"));
      return (scope) => ({ data: decodeCodeColumn(scope, pages, codeWidth(segment, column)), extra: ZEROS });
    }
    if (kind === "sets" || kind === "sizes") {
      const pages = await readPages(store, segment, index, findRowColumn(segment, column, "ids", "wideIds"));
      return (scope) => {
        const { values, present } = decodeIdColumn(scope, pages);
        return { data: values, extra: present };
      };
    }
    const pages = await readPages(store, segment, index, findRowColumn(segment, column, "numbers"));
    return (scope) => {
      const stored = NUMBER_AGGREGATES[kind].ofRows(decodeNumberColumn(scope, pages, numberWidthOf(pages)));
      return inPresentType(scope, segment, field as NumberField, stored, segment.rows, schema);
    };
  };
  return Promise.all(fields.map(fetch));
}

/** Gives fields from the cache, reading the ones that are missing together. It touches the lease only before an abort. */
export async function readFields(
  context: ReadContext,
  lease: Lease,
  cells: SegmentCells,
  fields: CuboidField[],
): Promise<Numbers[]> {
  const { schema, cache, checkpoint } = context;
  const { segment, cuboid } = cells;
  const prefix = `${segment.file}/${cuboid ? segment.cuboids.indexOf(cuboid) : "rows"}/`;
  const keys = fields.map((field) => {
    if (field.kind === "rows") return prefix;
    const kind = !cuboid && field.kind === "sizes" ? "sets" : field.kind;
    return `${prefix}${kind}/${typeName(typeOf(schema, field.column))}/${field.column}`;
  });
  const found = keys.map((key) => cache.use(lease, key));
  const missing = fields.filter((_, i) => !found[i]);
  if (missing.length === 0) return found as Numbers[];

  const decoders = await checkpoint.race(
    cuboid
      ? fetchFromCuboid(context, segment, cuboid, missing)
      : fetchFromRows(context, segment as RowSegment, missing),
  );
  for (const [i, field] of fields.entries()) {
    if (found[i]) continue;
    while (checkpoint.due) await checkpoint.pause();
    // Another query may have read it meanwhile.
    found[i] =
      cache.use(lease, keys[i]) ??
      cache.add(lease, keys[i], fieldBytes(cells, field), decoders[missing.indexOf(field)]);
  }
  return found as Numbers[];
}
