// Which ids of each dictionary some segments hold.

import { Bitmap } from "../../bitmap/bitmap.ts";
import { localDictionaryName } from "../../cube/build/encode-ids/dictionary-names.ts";
import type { CubeSchema, DistinctColumn } from "../../cube/model/schema.ts";
import { dayKey } from "../../cube/scan/local-columns.ts";
import { CubeCache, CubeReader } from "../../cube/scan/reader.ts";
import { resultValues } from "../../cube/scan/result-columns.ts";
import { openSegment } from "../../cube/segment/directory.ts";
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import { MemoryPool } from "../../runtime/memory-pool.ts";
import type { Store } from "../../store/store.ts";
import type { CubeState } from "../state/cube-state.ts";

/** Sets of ids, by the names that `idSpace` gives. */
export type IdSets = Map<string, Bitmap>;

/** What a column's ids are numbers in: its dictionary, which for a local column is that of a day. */
export function idSpace(cube: string, { column, dictionary, scope }: DistinctColumn, day: number | null): string {
  if (dictionary === null) return JSON.stringify([column]);
  return scope === "global" ? dictionary : localDictionaryName(cube, dictionary, day);
}

function unite(sets: Iterable<[space: string, ids: Bitmap]>): IdSets {
  const bySpace = new Map<string, Bitmap[]>();
  for (const [space, ids] of sets) (bySpace.get(space) ?? bySpace.set(space, []).get(space))?.push(ids);
  return new Map(Array.from(bySpace, ([space, all]) => [space, Bitmap.union(all)]));
}

/** Reads each segment once, so that a commit that lost a race looks only at what the winner added. */
export class UsedIds {
  readonly #store: Store;
  readonly #memory: number;
  readonly #known = new Map<string, IdSets>();

  constructor(store: Store, memory: number) {
    this.#store = store;
    this.#memory = memory;
  }

  async inSegment(schema: CubeSchema, entry: SegmentEntry): Promise<IdSets> {
    const sets = this.#known.get(entry.file) ?? (await this.#read(schema, entry));
    this.#known.set(entry.file, sets);
    return sets;
  }

  async inCubes(cubes: readonly Pick<CubeState, "schema" | "segments">[]): Promise<IdSets> {
    const all = new Set<IdSets>();
    for (const { schema, segments } of cubes)
      for (const entry of segments) all.add(await this.inSegment(schema, entry));
    return unite([...all].flatMap((sets) => [...sets]));
  }

  async #read(schema: CubeSchema, entry: SegmentEntry): Promise<IdSets> {
    const segment = await openSegment(this.#store, entry);
    // Queries may not list local ids, which mean nothing without their day. Here they are grouped by it.
    const listable = { ...schema, distinct: schema.distinct.map((ids) => ({ ...ids, scope: "global" as const })) };
    const reader = new CubeReader(this.#store, listable, [segment], new CubeCache(new MemoryPool(this.#memory)));
    const found: [string, Bitmap][] = [];
    for (const distinct of schema.distinct) {
      const { column, scope } = distinct;
      if (!segment.distinct.some(({ name }) => name === column)) continue;
      const { parts } = await reader.aggregate({
        filters: [],
        keys: scope === "local" && schema.time ? [dayKey(schema, schema.time.column)] : [],
        aggregates: [{ kind: "ids", column }],
      });
      for (const { columns } of parts) {
        const [sets, days = []] = columns.map(resultValues).reverse();
        for (const [group, ids] of sets.entries()) {
          if (ids) found.push([idSpace(schema.name, distinct, (days[group] ?? null) as number | null), ids as Bitmap]);
        }
      }
    }
    return unite(found);
  }
}
