// Decides what a request reads: which segments, which cuboid of each, and how many of them at a time.
import { TriecubeError } from "../../errors.ts";
import { BOOLEAN, type Column, canFail, columnsOf, type Expression, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { NumberField } from "../aggregates/kinds.ts";
import type { CubeSchema } from "../model/schema.ts";
import { type CuboidField, holdsSets } from "../segment/columns.ts";
import { describeSpan } from "../segment/days.ts";
import { dimensionOf, holdsDimension } from "../segment/dimensions.ts";
import { openSegments } from "../segment/directory.ts";
import { hasRows } from "../segment/pages.ts";
import type { Segment, SegmentEntry } from "../segment/segment.ts";
import { Coding } from "./coding.ts";
import type { Domains } from "./domain.ts";
import { fieldBytes, type ReadContext } from "./read-fields.ts";
import type { Aggregate, AggregateRequest } from "./request.ts";
import { REQUEST_AGGREGATES } from "./results.ts";
import { type CuboidRead, cutWaves } from "./waves.ts";

/** Scratch for each cell that is read: its number, its group, and its set's entry in group order. */
const SCRATCH_BYTES_PER_CELL = 16;
/** A row has a bare id in place of the entry. */
const SCRATCH_BYTES_PER_ROW = 12;

/** The tables of larger dimensions are made again for each query, which costs little beside reading their cells. */
const MOST_KEPT_BYTES = 2 ** 18;
const LONGEST_KEPT_LIST = 1000;
/** The share of the budget that it may take to number a column's values as one. */
const MOST_DOMAIN_SHARE = 0.5;
/** Each range reads all the dictionaries again, so past this share a scan of rows that spills is quicker. */
const MOST_RANGED_SHARE = 3;

/** One column to roll up. Aggregates that need the same one share it. */
export interface Slot {
  field: NumberField | { kind: "sets"; column: string };
  filters: Coding[];
  /** Whether the result needs the sets' members. */
  members: boolean;
}

export interface ReadPlan {
  filters: Coding[];
  keys: Coding[];
  /** A key that is read in ranges of its values. Each pass puts a coding of its own in that place. */
  rangedKey?: { expression: Column; place: number };
  slots: Slot[];
  /** For each aggregate its slot, and for a sum also the slot that counts its values. */
  slotsOfAggregates: number[][];
  /** The reads in order of time, in batches that fit in memory. There is always at least one batch. */
  waves: CuboidRead[][];
}

function requireColumns(
  schema: CubeSchema,
  segments: readonly Segment[],
  columns: readonly (readonly [string, "dimensions" | "distinct" | "measures"])[],
): void {
  for (const [column, role] of columns) {
    const lacking = segments.filter((segment) => !segment[role].some(({ name }) => name === column));
    if (lacking.length === 0) continue;
    const span = describeSpan(lacking);
    throw new TriecubeError(
      "UNANSWERABLE",
      `"${column}" was added to cube "${schema.name}" after ${span ? `the days ${span} were` : "some of its rows were"} ` +
        `built. ${span ? "Filter those days out, or build" : "Build"} them again with replace.`,
    );
  }
}

function assignSlots(
  aggregates: Aggregate[],
  filterOf: (filter: Expression) => Coding,
): Pick<ReadPlan, "slots" | "slotsOfAggregates"> {
  const slots: Slot[] = [];
  const slotsOfAggregates = aggregates.map((aggregate) => {
    const filters = (aggregate.filters ?? []).map(filterOf);
    const { fields: kinds, members = false } = REQUEST_AGGREGATES[aggregate.kind];
    const fields = kinds.map(
      (kind) => ("column" in aggregate ? { kind, column: aggregate.column } : { kind }) as Slot["field"],
    );
    return fields.map((field) => {
      let slot = slots.find(
        (other) =>
          other.filters.length === filters.length &&
          other.filters.every((filter, i) => filter === filters[i]) &&
          JSON.stringify(other.field) === JSON.stringify(field),
      );
      if (!slot) {
        slot = { field, filters, members: false };
        slots.push(slot);
      }
      slot.members ||= members;
      return slots.indexOf(slot);
    });
  });
  return { slots, slotsOfAggregates };
}

/** The cuboid that has the columns and costs the least: its cells, and the bytes of what is rolled up. */
function cheapestRead(segment: Segment, columns: string[], fields: CuboidField[]): CuboidRead {
  const able = segment.cuboids.filter(
    (cuboid) =>
      columns.every((column) => holdsDimension(segment, cuboid, column)) &&
      fields.every((field) => field.kind !== "sets" || holdsSets(segment, cuboid, field.column)),
  );
  // Rows have no stored counts, so they stand in only where no cuboid can answer.
  return (able.length > 0 ? able : [undefined])
    .map((cuboid) => {
      const cells = cuboid?.cells ?? segment.rows;
      const scratch = cells * ((cuboid ? SCRATCH_BYTES_PER_CELL : SCRATCH_BYTES_PER_ROW) + 2 * columns.length);
      const bytes = fields.reduce((sum, field) => sum + fieldBytes({ segment, cuboid }, field), scratch);
      return { segment, cuboid, cells, columns, bytes, scratchBytes: scratch };
    })
    .reduce((best, read) => (read.bytes <= best.bytes ? read : best));
}

/** One filter for all those of each single column, such as the two ends of a range. That of `time` comes first. */
function joinFilters(filters: readonly Expression[], time: string | undefined): Expression[] {
  const byColumn = new Map<unknown, Expression[]>();
  for (const filter of filters) {
    const columns = columnsOf(filter);
    const key = columns.length === 1 && !canFail(filter) ? columns[0].name : filter;
    if (!byColumn.get(key)?.push(filter)) byColumn.set(key, [filter]);
  }
  const isOnTime = (args: Expression[]): boolean =>
    columnsOf(args[0])
      .map(({ name }) => name)
      .join() === time;
  const lists = [...byColumn.values()].filter(({ length }) => length > 0);
  return [...lists.filter(isOnTime), ...lists.filter((args) => !isOnTime(args))].map((args) =>
    args.length > 1 ? { kind: "call", name: "and", type: BOOLEAN, args } : args[0],
  );
}

/** Whether `keyOf` is short, and tells an expression from that of any other query. It misses a bitmap's ids and a zero's sign. */
function isSpelledOut(expression: Expression): boolean {
  if (expression.kind !== "constant") return expression.kind === "column" || expression.args.every(isSpelledOut);
  const isPlain = (value: Value): boolean => (typeof value !== "object" || value === null) && !Object.is(value, -0);
  const { value } = expression;
  return Array.isArray(value) ? value.length <= LONGEST_KEPT_LIST && value.every(isPlain) : isPlain(value);
}

/**
 * Rows can stand in for cells, but past one wave each query decodes them all again. A scan of rows decodes only those
 * that a filter leaves, and SQL turns to one when a request is refused. It gives no sets, and needs rows for every day.
 */
function isLeftToRowScan(
  schema: CubeSchema,
  all: readonly SegmentEntry[],
  { filters, aggregates, inParts }: AggregateRequest,
  waves: CuboidRead[][],
): boolean {
  if (!inParts || waves.length < 2 || schema.rows === false || !all.every(({ footer }) => footer)) return false;
  return (
    waves.flat().every(({ cuboid }) => !cuboid) &&
    filters.flatMap(columnsOf).some(({ name }) => name !== schema.time?.column) &&
    aggregates.every((one) => one.kind !== "ids" && one.kind !== "nullId" && !one.filters?.length)
  );
}

/** `all` are the cube's segments in order of time. */
export async function planRead(
  { store, schema, cache, checkpoint }: ReadContext,
  all: readonly SegmentEntry[],
  domains: Domains,
  request: AggregateRequest,
): Promise<ReadPlan> {
  const time = schema.time?.column;
  let segments = all;
  let rangedKey: ReadPlan["rangedKey"];
  const keys: Coding[] = [];
  const code = async (expression: Expression, role: "filter" | "key"): Promise<Coding> => {
    const columns = columnsOf(expression);
    const key = isSpelledOut(expression) ? `${role} ${JSON.stringify(columns[0]?.type)} ${keyOf(expression)}` : "";
    const known = cache.codings.get(key);
    if (known?.covers(segments)) return known;
    const needed = columns.flatMap(({ name: column }) => (column === time ? [] : [[column, "dimensions"] as const]));
    if (needed.length > 0) requireColumns(schema, await openSegments(store, segments), needed);
    for (const [name] of role === "key" || columns.length > 1 ? needed : []) {
      const share = (await domains.bytesToUnify(name, segments)) / cache.pool.limit;
      if (share <= MOST_DOMAIN_SHARE) continue;
      const opened = await openSegments(store, segments);
      // A scan of rows takes one segment's values at a time.
      const hasRowScan = opened.every(hasRows);
      const isPlainText = opened
        .map((segment) => dimensionOf(segment, name))
        .every((own) => own?.type.kind === "text" && !own.host);
      const mayCut = request.inParts && !rangedKey && role === "key" && expression.kind === "column" && isPlainText;
      if (mayCut && (share <= MOST_RANGED_SHARE || !hasRowScan)) {
        rangedKey = { expression, place: keys.length };
        return Coding.ofTables(expression, new Map(opened.map(({ file }) => [file, new Uint32Array()])));
      }
      if (hasRowScan) {
        const message = `"${name}" has too many values to group in this memory. Filter the days, or raise the budget.`;
        throw new TriecubeError("UNANSWERABLE", message);
      }
    }
    const coding = await Coding.of(expression, role, domains, segments, checkpoint);
    const bytes = coding.bytes + 2 * key.length;
    if (key && !coding.deferred && bytes < MOST_KEPT_BYTES) cache.codings.set(key, coding, bytes);
    return coding;
  };

  // Filters on time come first: they spare reading other days' dictionaries, and those days may lack a column.
  const filters: Coding[] = [];
  for (const expression of joinFilters(request.filters, time)) {
    const filter = await code(expression, "filter");
    filters.push(filter);
    segments = segments.filter((segment) => !filter.excludes(segment));
  }
  for (const expression of request.keys) keys.push(await code(expression, "key"));
  const ownFilters = new Map<string, Coding>();
  for (const expression of request.aggregates.flatMap((aggregate) => aggregate.filters ?? [])) {
    if (!ownFilters.has(keyOf(expression))) ownFilters.set(keyOf(expression), await code(expression, "filter"));
  }

  const { slots, slotsOfAggregates } = assignSlots(
    request.aggregates,
    (filter) => ownFilters.get(keyOf(filter)) as Coding,
  );
  const fields = slots.map(({ field }) => field);
  const opened = await openSegments(store, segments);
  requireColumns(
    schema,
    opened,
    fields.flatMap((field) =>
      field.kind === "rows" ? [] : [[field.column, field.kind === "sets" ? "distinct" : "measures"]],
    ),
  );
  const codings = [...filters, ...keys, ...ownFilters.values()];
  const reads = opened.map((segment) =>
    cheapestRead(segment, [...new Set(codings.flatMap((coding) => coding.columnsIn(segment)))], fields),
  );
  const waves = cutWaves(reads, cache.waveBytes);
  if (!rangedKey && isLeftToRowScan(schema, all, request, waves))
    throw new TriecubeError("UNANSWERABLE", "No cuboid answers this, and its rows are too many to keep decoded.");
  return { filters, keys, rangedKey, slots, slotsOfAggregates, waves };
}
