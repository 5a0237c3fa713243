// Gives the ids of one dictionary in the terms of another, so that columns of the two are compared with no text.
import type { CubeTable } from "../../../cube/scan/request.ts";
import type { Checkpoint } from "../../../runtime/checkpoint.ts";
import { LruCache } from "../../../runtime/lru-cache.ts";
import type { MemoryPool } from "../../../runtime/memory-pool.ts";
import type { Operator } from "../operator.ts";
import { type CubeExecution, type NodeOf, tableOf } from "./context.ts";
import { codesOf, withColumn } from "./dictionary.ts";

/** Ids are translated in blocks of this many, each when a row first needs it. */
const BLOCK_BITS = 13;

const caches = new WeakMap<MemoryPool, LruCache<string, Uint32Array>>();
const numbers = new WeakMap<CubeTable, number>();
let nextNumber = 0;

function numberOf(table: CubeTable): number {
  if (!numbers.has(table)) numbers.set(table, nextNumber++);
  return numbers.get(table) as number;
}

/** What each code of a block becomes. A code is an id plus one, or 0 for NULL. */
async function translateBlock(
  node: NodeOf<"translateIds">,
  [from, to]: CubeTable[],
  block: number,
  checkpoint: Checkpoint,
): Promise<Uint32Array> {
  const first = Math.max(0, block * 2 ** BLOCK_BITS - 1);
  const end = Math.min((block + 1) * 2 ** BLOCK_BITS - 1, from.idCount(node.source.column));
  const ids = new Uint32Array(end - first).map((_, i) => first + i);
  const values = await checkpoint.race(from.decode(node.source.column, ids));
  const found = await checkpoint.race(to.encode(node.target.column, values));
  const past = to.idCount(node.target.column);
  if (checkpoint.due) await checkpoint.pause();
  const codes = ids.map((id, i) => (found[i] ?? past + id) + 1);
  return block === 0 ? Uint32Array.of(0, ...codes) : codes;
}

export function translateIdsOperator(node: NodeOf<"translateIds">, input: Operator, context: CubeExecution): Operator {
  const { checkpoint, workspace } = context.execution;
  const { source, target, column } = node;
  const tables = [source, target].map((one) => tableOf(context, one));
  const bound = tables[0].idCount(source.column) + tables[1].idCount(target.column);
  const cache = caches.get(workspace.pool) ?? new LruCache({ pool: workspace.pool });
  caches.set(workspace.pool, cache);
  const name = JSON.stringify([tables.map(numberOf), source.column, target.column]);

  return withColumn(node, node.ids, input, context, () => {
    const held = workspace.arena();
    const blocks = held.allocateZeroed(4 * ((bound >>> BLOCK_BITS) + 1));
    return async (ids, scratch) => {
      const { length } = ids;
      const codes = ids.kind === "id" ? ids.data : scratch.put(Uint32Array.from(codesOf(ids, scratch)));
      const data = scratch.allocate(4 * length);
      const translate = (row: number): number =>
        scratch.exports.translateInBlocks(codes, row, length, blocks, BLOCK_BITS, data);
      for (let row = translate(0); row < length; row = translate(row)) {
        const block = scratch.kernel.u32(codes, length)[row] >>> BLOCK_BITS;
        const translated = cache.get(name + block) ?? (await translateBlock(node, tables, block, checkpoint));
        cache.set(name + block, translated, translated.byteLength);
        const address = held.put(translated);
        scratch.kernel.u32(blocks + 4 * block, 1)[0] = address;
      }
      return { kind: "id", type: column.type, length, data, bound };
    };
  });
}
