import { readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import { unpack } from "../../values/packed.ts";
import type { Numbers } from "../aggregates/kinds.ts";
import type { CellScope, Packed } from "../cells/cell-scope.ts";
import type { CellList, Feed } from "../cells/grouping.ts";
import { selectCells } from "../cells/selection.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { blockNames, type CuboidField, decodeField, universeOf } from "../segment/columns.ts";
import { listDays } from "../segment/days.ts";
import { type DimensionValues, dayOfTime, readDimension, storedName } from "../segment/dimensions.ts";
import { openSegments } from "../segment/directory.ts";
import type { Segment, SegmentEntry } from "../segment/segment.ts";
import { assembleSegment } from "./assemble.ts";
import type { CellSource, MeasureSource } from "./cuboid-tree.ts";

/** Whether to keep the rows of a day; `null` stands for rows with no time. */
type DayTest = (day: number | null) => boolean;

/** A stored base cuboid, read whole. */
class StoredSource implements CellSource {
  readonly #schema: CubeSchema;
  readonly #segment: Segment;
  readonly #keepDay: DayTest | undefined;
  readonly #blocks = new Map<string, Uint8Array>();
  readonly #dimensions = new Map<string, DimensionValues>();

  private constructor(schema: CubeSchema, segment: Segment, keepDay: DayTest | undefined) {
    this.#schema = schema;
    this.#segment = segment;
    this.#keepDay = keepDay;
  }

  static async read(store: Store, schema: CubeSchema, segment: Segment, keepDay?: DayTest): Promise<StoredSource> {
    const source = new StoredSource(schema, segment, keepDay);
    const { blocks } = segment.cuboids[0];
    const bytes = await readBlocks(store, segment.file, Object.values(blocks));
    for (const [place, name] of Object.keys(blocks).entries()) source.#blocks.set(name, bytes[place]);
    for (const { name } of segment.dimensions) {
      source.#dimensions.set(name, await readDimension(store, segment, name, typeOf(schema, name)));
    }
    return source;
  }

  list(work: CellScope): CellList {
    const { cells } = this.#segment.cuboids[0];
    const column = this.#schema.time?.column;
    const keepDay = this.#keepDay;
    if (!keepDay || column === undefined) return { cells: 0, count: cells };
    const type = typeOf(this.#schema, column);
    const days = [null, ...unpack(this.dimension(column).values, type).map((value) => dayOfTime(value, type))];
    const allowed = Uint8Array.from(days, (day) => Number(keepDay(day)));
    return selectCells(work, cells, [{ codes: this.codes(work, column), allowed }]);
  }

  dimension(name: string): DimensionValues {
    return this.#dimensions.get(name) as DimensionValues;
  }

  universe(_: CellScope, column: string): number {
    return universeOf(this.#segment, column);
  }

  codes(work: CellScope, column: string): Packed {
    return this.#load(work, { kind: "codes", column: storedName(this.#segment, column) }).data;
  }

  rows(work: CellScope): Numbers {
    return this.#load(work, { kind: "rows" });
  }

  measure(_: CellScope, column: string, feed: Feed): MeasureSource {
    return { feed, load: (work, kind) => this.#load(work, { kind, column }) };
  }

  /** The address of the cells' entries. */
  sets(work: CellScope, column: string): number {
    return this.#load(work, { kind: "sets", column }).data.pointer;
  }

  #load(work: CellScope, field: CuboidField): Numbers {
    const segment = this.#segment;
    const [base] = segment.cuboids;
    const blocks = blockNames(segment, field).map((name) => this.#blocks.get(name));
    return decodeField(work, segment, base, field, blocks, this.#schema);
  }
}

/** The schema without the columns that it gained after `segment` was built. */
function schemaOfSegment(schema: CubeSchema, segment: Segment): CubeSchema {
  const holds = (columns: { name: string }[], name: string): boolean => columns.some((column) => column.name === name);
  return {
    ...schema,
    dimensions: schema.dimensions.filter((name) => holds(segment.dimensions, name)),
    derived: schema.derived.filter(({ column }) => holds(segment.dimensions, column)),
    distinct: schema.distinct.filter(({ column }) => holds(segment.distinct, column)),
    measures: schema.measures.filter((name) => holds(segment.measures, name)),
  };
}

/**
 * Makes one segment out of the base cuboids of others, which must hold the same columns: to merge them, to drop days,
 * or to change their cuboids. Gives `undefined` if no row is kept.
 */
export async function rewriteSegments(
  store: Store,
  schema: CubeSchema,
  segments: readonly SegmentEntry[],
  { cuboids, keepDay }: { cuboids: string[][]; keepDay?: DayTest },
): Promise<Segment | undefined> {
  const entries = segments.filter(
    ({ days, undated }) =>
      !keepDay || [...listDays(days), ...(undated || days.length === 0 ? [null] : [])].some((day) => keepDay(day)),
  );
  if (entries.length === 0) return undefined;
  const kept = await openSegments(store, entries);
  const held = schemaOfSegment(schema, kept[0]);
  const sources = await Promise.all(kept.map((segment) => StoredSource.read(store, held, segment, keepDay)));
  const segment = await assembleSegment(store, held, sources, cuboids, (work, union, column, universe) =>
    work.briefly((scratch) =>
      union.unite(
        work,
        sources.map((source) => source.sets(scratch, column)),
        { universe, members: true },
      ),
    ),
  );
  return kept[0].load === undefined ? segment : { ...segment, load: kept[0].load };
}
