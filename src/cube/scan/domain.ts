import { Checkpoint } from "../../runtime/checkpoint.ts";
import type { LruCache } from "../../runtime/lru-cache.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { sequence } from "../cells/cell-scope.ts";
import { paced } from "../cells/steps.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { type DimensionValues, daysAsValues, dimensionOf, readDimension } from "../segment/dimensions.ts";
import { openSegment, openSegments } from "../segment/directory.ts";
import type { SegmentEntry } from "../segment/segment.ts";
import { unifyInSteps } from "../segment/unify.ts";

/** A dimension's values across segments. */
export interface Domain {
  /** Each value once, in order. */
  book: CodeBook;
  /** For each segment's file, the code in `book` of each code that its cells hold. */
  places: Map<string, Uint32Array>;
}

/** Past this many values in all its segments, a column is costly to number as one. */
const LARGE_VALUES = 2 ** 18;
/** Segments with fewer values than this each most likely share them. */
const MANY_VALUES = 2 ** 14;
/** What it takes to sort the values of several segments together, and later to make strings of them. */
const UNIFYING = { bytesPerValue: 60, textCopies: 4 };
/** A dictionary is seldom smaller than its text by more than this. */
const MOST_COMPRESSION = 8;
/** What a value may come to take in an array, beside its text. */
const VALUE_BYTES = 32;

function bytesOf({ book: { packed, size }, places }: Domain): number {
  const textBytes = packed && "offsets" in packed ? packed.bytes.length : 0;
  return [...places.values()].reduce((sum, { byteLength }) => sum + byteLength, VALUE_BYTES * size + 2 * textBytes);
}

/** Whether each of a domain's values is in some segment. */
function isTight({ book, places }: Domain): boolean {
  const used = new Uint8Array(book.size + 1);
  for (const indexes of places.values()) for (let code = 0; code < indexes.length; code++) used[indexes[code]] = 1;
  return !used.includes(0, 1);
}

/**
 * The domains of one version of a cube. Each covers the segments that queries have needed so far. They start from those
 * of earlier versions, so after a commit only its new segments are read.
 */
export class Domains {
  readonly timeColumn: string | undefined;
  readonly #store: Store;
  readonly #schema: CubeSchema;
  readonly #segments: readonly SegmentEntry[];
  readonly #known: LruCache<string, Domain>;

  /** `known` is shared by all versions of a store. */
  constructor(store: Store, schema: CubeSchema, segments: readonly SegmentEntry[], known: LruCache<string, Domain>) {
    this.timeColumn = schema.time?.column;
    this.#store = store;
    this.#schema = schema;
    this.#segments = segments;
    this.#known = known;
  }

  async of(column: string, segments: readonly SegmentEntry[]): Promise<Domain> {
    const key = this.#keyOf(this.#schema.name, column);
    const known = this.#known.get(key);
    if (known && segments.every(({ file }) => known.places.has(file))) return known;
    let domain = await this.#extend(column, segments, known);
    const lostSome = known && [...known.places.keys()].some((file) => !domain.places.has(file));
    if (lostSome && !isTight(domain)) domain = await this.#extend(column, segments, undefined);
    this.#known.set(key, domain, bytesOf(domain));
    return domain;
  }

  /** The domain of one segment alone. */
  async ofOne(column: string, segment: SegmentEntry): Promise<Domain> {
    const key = this.#keyOf(segment.file, column);
    const known = this.#known.get(key);
    if (known) return known;
    const { values, ofHost } = await this.#read(segment, column);
    const book = new CodeBook(typeOf(this.#schema, column), values);
    const domain = { book, places: new Map([[segment.file, ofHost ?? sequence(book.size + 1)]]) };
    this.#known.set(key, domain, bytesOf(domain));
    return domain;
  }

  async isLarge(column: string, entries: readonly SegmentEntry[]): Promise<boolean> {
    if (column === this.timeColumn) return false;
    const counts = (await openSegments(this.#store, entries)).map(
      (segment) => dimensionOf(segment, column)?.values ?? 0,
    );
    return counts.reduce((sum, count) => sum + count, 0) > Math.max(LARGE_VALUES, MANY_VALUES * counts.length);
  }

  /** About what it takes to make one domain of a column, or 0 if that is little. */
  async bytesToUnify(column: string, entries: readonly SegmentEntry[]): Promise<number> {
    if (!(await this.isLarge(column, entries))) return 0;
    return (await openSegments(this.#store, entries)).reduce((sum, segment) => {
      const { values = 0, dictionary } = dimensionOf(segment, column) ?? {};
      const textBytes = Math.min(segment.textBytes ?? 0, MOST_COMPRESSION * (dictionary?.[1] ?? 0));
      return sum + UNIFYING.bytesPerValue * values + UNIFYING.textCopies * textBytes;
    }, 0);
  }

  #keyOf(owner: string, column: string): string {
    return JSON.stringify([owner, column, typeOf(this.#schema, column)]);
  }

  /** Adds segments to a domain, and leaves out those that this version no longer has. */
  async #extend(column: string, segments: readonly SegmentEntry[], known: Domain | undefined): Promise<Domain> {
    const type = typeOf(this.#schema, column);
    const missing = segments.filter(({ file }) => !known?.places.has(file));
    const read = await Promise.all(missing.map((segment) => this.#read(segment, column)));
    const inputs = known
      ? [...read, { values: known.book.packed as PackedValues, isSorted: type.kind === "text" }]
      : read;
    const { values: packed, maps } = await paced(unifyInSteps(inputs, type), new Checkpoint());
    const places = new Map(missing.map(({ file }, i) => [file, maps[i]]));
    const moved = maps[missing.length];
    const isSame = known && maps.every((map) => map.every((index) => index <= known.book.size));
    for (const { file } of known ? this.#segments : []) {
      const indexes = known?.places.get(file);
      if (indexes) places.set(file, isSame ? indexes : indexes.map((index) => moved[index]));
    }
    return { book: isSame ? known.book : new CodeBook(type, packed), places };
  }

  /** Days are in the manifest, so a filter on them passes over a segment without opening it. */
  async #read(entry: SegmentEntry, column: string): Promise<DimensionValues> {
    const { time } = this.#schema;
    const type = typeOf(this.#schema, column);
    if (column === time?.column && time.grain === "day") return daysAsValues(entry, type);
    return readDimension(this.#store, await openSegment(this.#store, entry), column, type);
  }
}
