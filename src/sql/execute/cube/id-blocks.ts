// Works something out once for each id of a dictionary, a block of ids at a time, and keeps it for later queries.
import type { CubeTable } from "../../../cube/scan/request.ts";
import { LruCache } from "../../../runtime/lru-cache.ts";
import type { MemoryPool } from "../../../runtime/memory-pool.ts";
import type { Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { Execution } from "../operator.ts";
import { codesOf } from "./dictionary.ts";

const BLOCK_BITS = 13;

const caches = new WeakMap<MemoryPool, LruCache<string, Uint32Array>>();
const numbers = new WeakMap<CubeTable, number>();
let nextNumber = 0;

/** Tells the versions of all cubes apart. */
export function numberOfTable(table: CubeTable): number {
  if (!numbers.has(table)) numbers.set(table, nextNumber++);
  return numbers.get(table) as number;
}

export interface IdMapping {
  /** Equal only for mappings that give the same. */
  name: string;
  /** How many ids the dictionary has. */
  count: number;
  /** The code of NULL, and one for each of some consecutive ids. */
  ofNull: number;
  codesFor(ids: Uint32Array): Promise<Uint32Array>;
}

/** The first block starts with NULL, as a vector's own codes do. */
async function blockOf({ count, ofNull, codesFor }: IdMapping, block: number): Promise<Uint32Array> {
  const first = Math.max(0, block * 2 ** BLOCK_BITS - 1);
  const end = Math.min((block + 1) * 2 ** BLOCK_BITS - 1, count);
  const codes = await codesFor(new Uint32Array(end - first).map((_, i) => first + i));
  return block === 0 ? Uint32Array.of(ofNull, ...codes) : codes;
}

/** Gives a function from ids to the address of their codes. A block is worked out when a row first needs it. */
export function idMapper(
  mapping: IdMapping,
  { workspace, checkpoint }: Execution,
): (ids: Vector, scratch: Arena) => Promise<number> {
  const cache = caches.get(workspace.pool) ?? new LruCache({ pool: workspace.pool });
  caches.set(workspace.pool, cache);
  const held = workspace.arena();
  const blocks = held.allocateZeroed(4 * ((mapping.count >>> BLOCK_BITS) + 1));
  return async (ids, scratch) => {
    const { length } = ids;
    const given = ids.kind === "id" ? ids.data : scratch.put(Uint32Array.from(codesOf(ids, scratch)));
    const out = scratch.allocate(4 * length);
    const map = (row: number): number => scratch.exports.translateInBlocks(given, row, length, blocks, BLOCK_BITS, out);
    for (let row = map(0); row < length; row = map(row)) {
      const block = scratch.kernel.u32(given, length)[row] >>> BLOCK_BITS;
      const key = `${block} ${mapping.name}`;
      const codes = cache.get(key) ?? (await blockOf(mapping, block));
      cache.set(key, codes, codes.byteLength);
      const address = held.put(codes);
      scratch.kernel.u32(blocks + 4 * block, 1)[0] = address;
      if (checkpoint.due) await checkpoint.pause();
    }
    return out;
  };
}
