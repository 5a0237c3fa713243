// The rows of a cube's segments, for queries.
import { hasBitmapConstant } from "../../expression/tree.ts";
import { LruCache } from "../../runtime/lru-cache.ts";
import type { Store } from "../../store/store.ts";
import { CodeBook } from "../../vector/code-book.ts";
import type { Batch } from "../../vector/vector.ts";
import { testValues } from "../columns/evaluate-book.ts";
import { typeOf } from "../model/schema.ts";
import { listDays, toDayRanges } from "../segment/days.ts";
import { daysAsValues, readDimension } from "../segment/dimensions.ts";
import { openSegment, openSegments } from "../segment/directory.ts";
import { countPages, hasRows, type RowSegment } from "../segment/pages.ts";
import type { Segment, SegmentEntry } from "../segment/segment.ts";
import { daysOfTimes } from "../segment/times.ts";
import { gapError } from "./gap-error.ts";
import { type ScanContext, scanPages } from "./page-scan.ts";
import type { PagedRows } from "./paged-rows.ts";
import { keyOfFilters, type RowFilter, type RowGap, type RowRequest, type RowSource } from "./request.ts";
import type { RowTable } from "./row-table.ts";
import { type BlockCache, firstLackingColumn, segmentPages } from "./segment-pages.ts";

/** A segment, and those of its days that a request may have rows of. `null` stands for rows with no time. */
interface Candidate {
  segment: Segment;
  days: (number | null)[];
}

interface WantedDays extends Pick<Candidate, "days"> {
  entry: SegmentEntry;
}

const KEPT_DAYS = 1 << 15;
/** A range of times is cut down to this, so that the days of its ends can be told. */
const FARTHEST_TIME = 2n ** 62n;

export class StoredRows implements RowTable {
  readonly source: RowSource;
  readonly count: number;
  readonly cache: BlockCache;
  readonly #store: Store;
  /** One query asks several times which days its filters leave. */
  readonly #wanted = new LruCache<string, WantedDays[]>({ capacity: KEPT_DAYS });

  constructor(store: Store, source: RowSource, cache: { blocks: BlockCache }) {
    this.source = source;
    this.count = source.segments.reduce((sum, { rows }) => sum + rows, 0);
    this.#store = store;
    this.cache = cache.blocks;
  }

  /** Days are in the manifest, so a segment of other days is mostly passed over unopened. */
  async #daysWanted(entry: SegmentEntry, tests: RowFilter[]): Promise<Candidate["days"]> {
    const { schema } = this.source;
    const hasUndated = entry.undated || entry.days.length === 0;
    if (!schema.time || tests.length === 0) return [...(hasUndated ? [null] : []), ...listDays(entry.days)];
    const { column, grain } = schema.time;
    const type = typeOf(schema, column);
    const { values } =
      grain === "day"
        ? daysAsValues(entry, type)
        : await readDimension(this.#store, await openSegment(this.#store, entry), column, type);
    const days = [null, ...daysOfTimes(values, type)];
    const testing = tests.map(async (filter): Promise<ArrayLike<number | boolean>> => {
      if (filter.kind === "dimension") return testValues(filter.condition, new CodeBook(type, values));
      if (filter.kind !== "range") return days.map(() => true);
      const ends = [filter.least, filter.greatest].map((end) =>
        end < -FARTHEST_TIME ? -FARTHEST_TIME : end > FARTHEST_TIME ? FARTHEST_TIME : end,
      );
      const [first, last] = daysOfTimes(BigInt64Array.from(ends), type);
      return days.map((day) => day !== null && day >= first && day <= last);
    });
    const passes = await Promise.all(testing);
    return days.filter((day, code) => (day !== null || hasUndated) && passes.every((pass) => pass[code]));
  }

  /** The segments that have any such days, in the order of their first. */
  async #entriesWanted({ filters }: RowRequest): Promise<WantedDays[]> {
    const tests = filters.filter(({ column }) => column === this.source.schema.time?.column);
    const key = keyOfFilters(tests);
    const known = this.#wanted.get(key);
    if (known) return known;
    const firstDay = ({ days }: SegmentEntry): number => days[0]?.[0] ?? Number.MIN_SAFE_INTEGER;
    const entries = this.source.segments.toSorted((a, b) => firstDay(a) - firstDay(b));
    const all = await Promise.all(
      entries.map(async (entry) => ({ entry, days: await this.#daysWanted(entry, tests) })),
    );
    const wanted = all.filter(({ days }) => days.length > 0);
    if (!tests.some((test) => test.kind === "dimension" && hasBitmapConstant(test.condition)))
      this.#wanted.set(key, wanted, key.length + wanted.reduce((sum, { days }) => sum + days.length, 0));
    return wanted;
  }

  async #candidates(request: RowRequest): Promise<Candidate[]> {
    const wanted = await this.#entriesWanted(request);
    const segments = await openSegments(
      this.#store,
      wanted.map(({ entry }) => entry),
    );
    return wanted.map(({ days }, i) => ({ segment: segments[i], days }));
  }

  #gapAmong(candidates: Candidate[], request: RowRequest): RowGap | undefined {
    const lacks = candidates.map(
      ({ segment }) => !hasRows(segment) || firstLackingColumn(this.source.schema, segment, request),
    );
    const lack = lacks.includes(true) || lacks.find((column) => column !== undefined);
    if (lack === undefined) return undefined;
    const days = candidates.flatMap((candidate, i) => (lacks[i] === lack ? candidate.days : []));
    return {
      days: toDayRanges(days.filter((day) => day !== null).sort((a, b) => a - b)),
      undated: days.includes(null),
      ...(lack !== true && { column: lack as string }),
    };
  }

  async estimate(request: RowRequest): Promise<number> {
    const everyDay = await this.#entriesWanted({ ...request, filters: [] });
    const daysOf = new Map(everyDay.map(({ entry, days }) => [entry, days.length]));
    const wanted = await this.#entriesWanted(request);
    return wanted.reduce(
      (rows, { entry, days }) => rows + (entry.rows * days.length) / (daysOf.get(entry) as number),
      0,
    );
  }

  async gap(request: RowRequest): Promise<RowGap | undefined> {
    return this.#gapAmong(await this.#candidates(request), request);
  }

  async parts(request: RowRequest): Promise<PagedRows[]> {
    const candidates = await this.#candidates(request);
    const gap = this.#gapAmong(candidates, request);
    if (gap) throw gapError(this.source, gap);
    const segments = candidates.map(({ segment }) => segment as RowSegment);
    const { index = 0, count = 1 } = request.share ?? {};
    const total = segments.reduce((sum, segment) => sum + countPages(segment), 0);
    let [start, end] = [index, index + 1].map((part) => Math.floor((total * part) / count));
    const source = { store: this.#store, cache: this.cache };
    return segments.flatMap((segment) => {
      const [first, last] = [Math.max(0, start), Math.min(end, countPages(segment))];
      [start, end] = [start - countPages(segment), end - countPages(segment)];
      return first < last ? segmentPages(source, this.source.schema, segment, [first, last]) : [];
    });
  }

  async *scan(request: RowRequest, context: ScanContext): AsyncGenerator<Batch> {
    yield* scanPages(await context.checkpoint.race(this.parts(request)), this.source.schema, request, context);
  }
}
