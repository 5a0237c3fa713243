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

/** The code that each id of a block gets: its new id plus one. */
async function translateBlock(
  node: NodeOf<"translateIds">,
  [from, to]: CubeTable[],
  block: number,
  checkpoint: Checkpoint,
): Promise<Uint32Array> {
  const first = block << BLOCK_BITS;
  const ids = new Uint32Array(Math.min(1 << BLOCK_BITS, from.idCount(node.source.column) - first)).map(
    (_, i) => first + i,
  );
  const values = await checkpoint.race(from.decode(node.source.column, ids));
  const found = await checkpoint.race(to.encode(node.target.column, values));
  const past = to.idCount(node.target.column);
  if (checkpoint.due) await checkpoint.pause();
  return ids.map((id, i) => (found[i] ?? past + id) + 1);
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
    const blocks: (Uint32Array | undefined)[] = [];
    return async (ids, scratch) => {
      const codes = codesOf(ids, scratch);
      for (let row = translateKnown(codes, blocks, 0); row < codes.length; row = translateKnown(codes, blocks, row)) {
        const block = (codes[row] - 1) >>> BLOCK_BITS;
        const translated = cache.get(name + block) ?? (await translateBlock(node, tables, block, checkpoint));
        cache.set(name + block, translated, translated.byteLength);
        blocks[block] = translated;
      }
      return {
        kind: "id",
        type: column.type,
        length: codes.length,
        data: scratch.put(codes instanceof Uint32Array ? codes : Uint32Array.from(codes)),
        bound,
      };
    };
  });
}

/** Translates codes in place from `start`, and stops at the first whose block is missing. */
function translateKnown(codes: Uint32Array | Float64Array, blocks: (Uint32Array | undefined)[], start: number): number {
  for (let row = start; row < codes.length; row++) {
    if (codes[row] === 0) continue;
    const id = codes[row] - 1;
    const block = blocks[id >>> BLOCK_BITS];
    if (block === undefined) return row;
    codes[row] = block[id & ((1 << BLOCK_BITS) - 1)];
  }
  return codes.length;
}
