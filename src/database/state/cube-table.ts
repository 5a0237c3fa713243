import { withIdTypes } from "../../cube/model/id-types.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import type { RowTable } from "../../cube/rows/row-table.ts";
import type { CubeCache } from "../../cube/scan/cube-cache.ts";
import type { CubeReader } from "../../cube/scan/reader.ts";
import type { AggregateRequest, AggregateResult, CubeTable } from "../../cube/scan/request.ts";
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import type { TypedValues, Value } from "../../values/types.ts";
import { type CubeState, countRows, type StoreContents } from "./cube-state.ts";
import type { IdCodec } from "./id-codec.ts";

/** One version of a stored cube. The code for each way of reading it loads on first use. */
export class StoredCube implements CubeTable {
  readonly schema: CubeSchema;
  readonly rows: RowTable;
  readonly #store: Store;
  readonly #state: CubeState;
  readonly #contents: StoreContents;
  readonly #cache: CubeCache;
  #reader: CubeReader | undefined;
  readonly #lookups = new Map<string, TypedValues[]>();
  readonly #codecs = new Map<string, IdCodec>();

  constructor(store: Store, contents: StoreContents, state: CubeState, cache: CubeCache) {
    this.schema = withIdTypes(state.schema);
    this.#store = store;
    this.#state = state;
    this.#contents = contents;
    this.#cache = cache;
    const source = {
      location: store.location,
      schema: state.schema,
      segments: state.segments,
      published: state.published,
    };
    let rows: RowTable | undefined;
    const stored = async (): Promise<RowTable> => {
      rows ??= new (await import("../../cube/rows/stored-rows.ts")).StoredRows(store, source, cache);
      return rows;
    };
    this.rows = {
      source,
      count: countRows(state.segments),
      cache: cache.blocks,
      parts: async (request) => (await stored()).parts(request),
      estimate: async (request) => (await stored()).estimate(request),
      gap: async (request) => (await stored()).gap(request),
      async *scan(request, context) {
        yield* (await stored()).scan(request, context);
      },
    };
  }

  async aggregate(request: AggregateRequest, checkpoint?: Checkpoint): Promise<AggregateResult> {
    if (!this.#reader) {
      const { CubeReader } = await import("../../cube/scan/reader.ts");
      this.#reader = new CubeReader(this.#store, this.schema, this.#state.segments, this.#cache);
    }
    return this.#reader.aggregate(request, checkpoint);
  }

  async lookup(name: string): Promise<TypedValues[]> {
    const { readLookup } = await import("../../cube/build/extract/stored-lookup.ts");
    const [[, copy]] = this.#state.lookups.filter(([stored]) => stored === name);
    const columns = this.#lookups.get(name) ?? (await readLookup(this.#store, copy, this.schema.time?.zone));
    this.#lookups.set(name, columns);
    return columns;
  }

  idCount(column: string): number {
    const name = this.schema.distinct.find((distinct) => distinct.column === column)?.dictionary;
    return (name && this.#contents.dictionaries.get(name)?.size) || 0;
  }

  async extremeIds(column: string, count: number, greatest: boolean): Promise<Uint32Array> {
    return (await this.#codec(column)).extremeIds(count, greatest);
  }

  async decode(column: string, ids: Uint32Array): Promise<Value[]> {
    return ids.length === 0 ? [] : (await this.#codec(column)).decode(ids);
  }

  async decodePacked(column: string, ids: Uint32Array): Promise<PackedValues> {
    return (await this.#codec(column)).decodePacked(ids);
  }

  async encode(column: string, values: Value[]): Promise<(number | null)[]> {
    return (await this.#codec(column)).encode(values);
  }

  async #codec(column: string): Promise<IdCodec> {
    const { idCodec } = await import("./id-codec.ts");
    const codec = this.#codecs.get(column) ?? idCodec(this.#store, this.#contents, this.#state, column);
    this.#codecs.set(column, codec);
    return codec;
  }
}
