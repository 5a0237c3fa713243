import type { Store } from "../../store/store.ts";
import { planCuboids, wholeCuboids } from "../cuboids/choose.ts";
import { type CubeSchema, detailNames } from "../model/schema.ts";
import { readPiece } from "../rows/read-piece.ts";
import { holdsSets } from "../segment/columns.ts";
import { listDays } from "../segment/days.ts";
import { openSegments } from "../segment/directory.ts";
import { findRowColumn, hasRows, type RowSegment } from "../segment/pages.ts";
import type { CuboidChoice, Segment, SegmentEntry } from "../segment/segment.ts";
import { assembleSegment } from "./assemble.ts";
import { BaseSource, readBase } from "./base-source.ts";
import type { SegmentEdit } from "./edit.ts";
import { countKept, type RowInput } from "./row-input.ts";
import { SegmentInput } from "./segment-input.ts";
import { writeRows } from "./write-segment.ts";

/** Cuboids that were chosen for fewer rows than this are chosen again once the rows have doubled. */
const TELLING_ROWS = 16_384;

export interface RewriteOptions extends SegmentEdit {
  /** The cuboids to build, beside a base that is needed. By default those of the largest segment, or a new choice if it has none. */
  cuboids?: string[][];
  /** Where the new segment goes. By default, beside the old ones. */
  target?: Store;
}

/** The schema without the columns that it gained after `segment` was built, and without rows if that has none. */
export function schemaOfSegment(schema: CubeSchema, segment: Segment): CubeSchema {
  const holds = (columns: { name: string }[], name: string): boolean => columns.some((column) => column.name === name);
  const held = {
    ...schema,
    dimensions: schema.dimensions.filter((name) => holds(segment.dimensions, name)),
    derived: schema.derived.filter(({ column }) => holds(segment.dimensions, column)),
    distinct: schema.distinct.filter(({ column }) => holds(segment.distinct, column)),
    measures: schema.measures.filter((name) => holds(segment.measures, name)),
  };
  if (!hasRows(segment)) return { ...held, rows: false };
  // A detail that has since been given a role stays a detail here.
  const values = schema.columns.filter(({ name }) => findRowColumn(segment, name, "numbers", "text", "codes") >= 0);
  const all = { ...held, details: values.map(({ name }) => name) };
  const lacking = detailNames(all).filter((name) => !all.details.includes(name));
  return { ...all, columns: schema.columns.filter(({ name }) => !lacking.includes(name)) };
}

const largestOf = <Kind extends Segment>(segments: readonly Kind[]): Kind =>
  segments.reduce((best, segment) => (segment.rows >= best.rows ? segment : best));

/** The cuboids of the segment with the most rows. */
function inheritedCuboids(segments: readonly Segment[]): { cuboids: CuboidChoice[]; rows: number } {
  const largest = largestOf(segments);
  const cuboids = largest.cuboids.map((cuboid) => ({
    dimensions: cuboid.dimensions,
    distinct: largest.distinct.map(({ name }) => name).filter((name) => holdsSets(largest, cuboid, name)),
  }));
  return { cuboids, rows: largest.rows };
}

async function rewriteRows(store: Store, schema: CubeSchema, segments: RowSegment[], options: RewriteOptions) {
  const inputs: RowInput[] = [];
  for (const segment of segments) {
    const input = await SegmentInput.read(store, schema, segment, options);
    if (countKept(input) > 0) inputs.push(input);
  }
  if (inputs.length === 0) return undefined;
  const rows = inputs.reduce((sum, input) => sum + countKept(input), 0);
  const inherited = inheritedCuboids(segments);
  const hasOutgrown = inherited.cuboids.length === 0 || (inherited.rows < TELLING_ROWS && rows >= 2 * inherited.rows);
  const cuboids = options.cuboids
    ? wholeCuboids(options.cuboids)
    : hasOutgrown
      ? planCuboids(schema, await readPiece(store, schema, largestOf(segments)), rows).chosen
      : inherited.cuboids;
  return writeRows(options.target ?? store, schema, inputs, cuboids);
}

async function rewriteBases(store: Store, schema: CubeSchema, segments: Segment[], options: RewriteOptions) {
  const bases = await Promise.all(segments.map((segment) => readBase(store, schema, segment)));
  const inherited = inheritedCuboids(segments).cuboids;
  // With no rows to weigh others by, a lone base gets the cuboids that every build would give it.
  const usual = [...schema.cuboids, ...(schema.time && schema.groups.length === 0 ? [[schema.time.column]] : [])];
  const cuboids = !options.cuboids && inherited.length > 1 ? inherited : wholeCuboids(options.cuboids ?? usual);
  return assembleSegment(
    options.target ?? store,
    schema,
    cuboids,
    (scope) => new BaseSource(scope, schema, bases.splice(0), options),
  );
}

/**
 * Makes one segment out of others of one layout: to merge them, to edit their rows, or to change their cuboids. It has
 * those columns of `schema` that they hold, so a column is left out by leaving it out of the schema. With `rows: false`
 * there, it has a base cuboid in place of a row table. Gives `undefined` if no row is kept.
 */
export async function rewriteSegments(
  store: Store,
  schema: CubeSchema,
  entries: readonly SegmentEntry[],
  options: RewriteOptions = {},
): Promise<Segment | undefined> {
  const { keepDay } = options;
  const wanted = entries.filter(
    ({ days, undated }) =>
      !keepDay || [...listDays(days), ...(undated || days.length === 0 ? [null] : [])].some((day) => keepDay(day)),
  );
  if (wanted.length === 0) return undefined;
  const segments = await openSegments(store, wanted);
  const [first] = segments;
  const held = schemaOfSegment(schema, first);
  const segment = await (segments.every(hasRows)
    ? rewriteRows(store, held, segments, options)
    : rewriteBases(store, held, segments, options));
  return !segment || first.load === undefined ? segment : { ...segment, load: first.load };
}
