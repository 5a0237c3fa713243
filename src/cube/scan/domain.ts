import type { LruCache } from "../../runtime/lru-cache.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { unpack } from "../../values/packed.ts";
import { typeName } from "../../values/type-names.ts";
import type { Value } from "../../values/types.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { type DimensionValues, daysAsValues, readDimension, unifyDimensions } from "../segment/dimensions.ts";
import { openSegment } from "../segment/directory.ts";
import type { SegmentEntry } from "../segment/segment.ts";

/** A dimension's values across segments. */
export interface Domain {
  /** NULL, then each value once, in order. */
  values: Value[];
  /** The same values, without NULL. */
  packed: PackedValues;
  /** For each segment's file, the index in `values` of each code that its cells hold. */
  places: Map<string, Uint32Array>;
}

/** What a value takes in an array, beside its text. */
const VALUE_BYTES = 32;

function bytesOf({ values, packed, places }: Domain): number {
  const textBytes = "offsets" in packed ? packed.bytes.length : 0;
  return [...places.values()].reduce(
    (sum, { byteLength }) => sum + byteLength,
    VALUE_BYTES * values.length + 2 * textBytes,
  );
}

/** Whether each of a domain's values is in some segment. */
function isTight({ values, places }: Domain): boolean {
  const used = new Uint8Array(values.length);
  for (const indexes of places.values()) for (let code = 0; code < indexes.length; code++) used[indexes[code]] = 1;
  return !used.includes(0, 1);
}

/**
 * The domains of one version of a cube. Each covers the segments that queries have needed so far. They start from those
 * of earlier versions, so after a commit only its new segments are read.
 */
export class Domains {
  readonly #store: Store;
  readonly #schema: CubeSchema;
  readonly #segments: readonly SegmentEntry[];
  readonly #known: LruCache<string, Domain>;

  /** `known` is shared by all versions of a store. */
  constructor(store: Store, schema: CubeSchema, segments: readonly SegmentEntry[], known: LruCache<string, Domain>) {
    this.#store = store;
    this.#schema = schema;
    this.#segments = segments;
    this.#known = known;
  }

  async of(column: string, segments: readonly SegmentEntry[]): Promise<Domain> {
    const key = JSON.stringify([this.#schema.name, column, typeName(typeOf(this.#schema, column))]);
    const known = this.#known.get(key);
    if (known && segments.every(({ file }) => known.places.has(file))) return known;
    let domain = await this.#extend(column, segments, known);
    const lostSome = known && [...known.places.keys()].some((file) => !domain.places.has(file));
    if (lostSome && !isTight(domain)) domain = await this.#extend(column, segments, undefined);
    this.#known.set(key, domain, bytesOf(domain));
    return domain;
  }

  /** Adds segments to a domain, and leaves out those that this version no longer has. */
  async #extend(column: string, segments: readonly SegmentEntry[], known: Domain | undefined): Promise<Domain> {
    const type = typeOf(this.#schema, column);
    const missing = segments.filter(({ file }) => !known?.places.has(file));
    const read = await Promise.all(missing.map((segment) => this.#read(segment, column)));
    const { values: packed, maps } = unifyDimensions(known ? [...read, { values: known.packed }] : read, type);
    const places = new Map(missing.map(({ file }, i) => [file, maps[i]]));
    const moved = maps[missing.length];
    const isSame = known && maps.every((map) => map.every((index) => index < known.values.length));
    for (const { file } of known ? this.#segments : []) {
      const indexes = known?.places.get(file);
      if (indexes) places.set(file, isSame ? indexes : indexes.map((index) => moved[index]));
    }
    return { values: isSame ? known.values : ([null] as Value[]).concat(unpack(packed, type)), packed, places };
  }

  /** Days are in the manifest, so a filter on them passes over a segment without opening it. */
  async #read(entry: SegmentEntry, column: string): Promise<DimensionValues> {
    const { time } = this.#schema;
    const type = typeOf(this.#schema, column);
    if (column === time?.column && time.grain === "day") return daysAsValues(entry, type);
    return readDimension(this.#store, await openSegment(this.#store, entry), column, type);
  }
}
