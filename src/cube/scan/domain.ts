import type { Store } from "../../store/store.ts";
import { unpack } from "../../values/packed.ts";
import type { Value } from "../../values/types.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { type DimensionValues, readDimension, unifyDimensions } from "../segment/dimensions.ts";
import type { Segment } from "../segment/segment.ts";

/** A dimension's values across segments. */
export interface Domain {
  /** NULL, then each value once, in order. */
  values: Value[];
  /** For each segment, the place in `values` of each code that its cells hold. */
  places: Map<Segment, Uint32Array>;
}

/** The domains of one version of a cube. Each covers the segments that queries have needed so far. */
export class Domains {
  readonly #store: Store;
  readonly #schema: CubeSchema;
  readonly #known = new Map<string, { domain: Domain; read: Map<Segment, DimensionValues> }>();

  constructor(store: Store, schema: CubeSchema) {
    this.#store = store;
    this.#schema = schema;
  }

  async of(column: string, segments: readonly Segment[]): Promise<Domain> {
    const known = this.#known.get(column);
    const missing = segments.filter((segment) => !known?.read.has(segment));
    if (known && missing.length === 0) return known.domain;

    const type = typeOf(this.#schema, column);
    const fresh = missing.map(
      async (segment) => [segment, await readDimension(this.#store, segment, column, type)] as const,
    );
    const read = new Map([...(known?.read ?? []), ...(await Promise.all(fresh))]);
    const { values, maps } = unifyDimensions([...read.values()], type);
    const domain = {
      values: ([null] as Value[]).concat(unpack(values, type)),
      places: new Map(Array.from(read.keys(), (segment, i) => [segment, maps[i]])),
    };
    this.#known.set(column, { domain, read });
    return domain;
  }
}
