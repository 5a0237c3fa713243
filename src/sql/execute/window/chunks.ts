// A window with a partition that outgrows the pool. Its rows are sorted through spill files and taken in overlapping
// chunks, and what a call needs of the rows before a chunk is carried over as one value.
import type { Value } from "../../../values/types.ts";
import { addWholes } from "../../../values/whole.ts";
import { RowStore } from "../../../vector/column-store.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { type Batch, sliceBatch } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { MergeValues } from "../aggregate/accumulator.ts";
import { AGGREGATE_KINDS } from "../aggregate/kinds.ts";
import type { Execution, Operator } from "../operator.ts";
import type { AggregateFunction, WindowCall } from "../plan.ts";
import { ASCENDING } from "../sort/order.ts";
import { sortOperator } from "../sort/sort.ts";
import { checkIndivisible } from "../spill/budget.ts";
import { inBatches } from "../streaming.ts";
import { loadWindow, resultsOfCalls, type WindowSpec } from "./load.ts";
import type { Runs, SortedWindow } from "./sorted-window.ts";

const MOST_CHUNK_BYTES = 2 ** 24;

/** What a call reads of its partition. */
interface Reach {
  /** So many rows before and after the current one. */
  rows: number;
  /** All of the current row's peers. */
  peers?: boolean;
  /** Every earlier row, of which only the last result matters. It gives the result from that and the chunk's own. */
  carry?: MergeValues;
}

/** Absent if the call reads rows that may be any distance away, other than through a carried result. */
export function reachOf({ function: { kind }, args, frame, type, distinct, filter }: WindowCall): Reach | undefined {
  if (kind === "row_number") return { rows: 0, carry: addWholes as MergeValues };
  if (kind === "rank" || kind === "dense_rank") return { rows: 0, peers: true, carry: addWholes as MergeValues };
  if (kind === "ntile" || kind === "percent_rank" || kind === "cume_dist") return undefined;
  if (kind === "lag" || kind === "lead") {
    return !args[1] ? { rows: 1 } : args[1].kind === "constant" ? { rows: Math.abs(Number(args[1].value)) } : undefined;
  }
  const [start, end] = frame;
  if (start.unit === "range" || end.unit === "range") return undefined;
  const rows = Math.max(Math.abs(start.offset), Math.abs(end.offset));
  if (start.unit === "rows" && end.unit === "rows" && Number.isFinite(rows)) return { rows };
  if (start.offset !== Number.NEGATIVE_INFINITY || end.offset !== 0 || distinct) return undefined;
  const peers = end.unit === "peers";
  if (kind === "first_value") return { rows: 0, peers, carry: (first, own) => (filter ? (first ?? own) : first) };
  const merge =
    kind === "bitmap_intersect" ? undefined : AGGREGATE_KINDS[kind as AggregateFunction["kind"]]?.merge?.({ type });
  return merge && { rows: 0, peers, carry: (a, b) => (a === null ? b : b === null ? a : merge(a, b)) };
}

/** Where the run of a position begins and ends. */
function runAt({ runOf, bounds }: Runs, position: number, { kernel }: Arena): number[] {
  return [...kernel.u32(bounds + 4 * kernel.u32(runOf + 4 * position, 1)[0], 2)];
}

export async function* inChunks(node: WindowSpec, input: Operator, execution: Execution): AsyncGenerator<Batch> {
  const { workspace } = execution;
  const reaches = node.calls.map(reachOf) as Reach[];
  const [overlap, byPeers] = [Math.max(...reaches.map(({ rows }) => rows)), reaches.some(({ peers }) => peers)];
  const whole = { ...node, needed: undefined };
  /** Each call's result just before the chunk, and the rows of the partition up to there. */
  let carried: { results: Value[]; rows: number } | undefined;
  let arena = workspace.arena();
  let chunk = new RowStore(input.columns, arena);
  let [given, keptBytes] = [0, 0];

  /** Gives the rows whose results are final, and keeps those that the rest need. */
  async function* advance(isLast: boolean): AsyncGenerator<Batch> {
    const rows = chunk.batch;
    const part = (from: number): AsyncGenerator<Batch> =>
      inBatches(rows.length - from, execution, (start, end) => sliceBatch(rows, from + start, from + end));
    const window = (await loadWindow(
      whole,
      { columns: input.columns, batches: () => part(0) },
      arena,
      execution,
      () => true,
    )) as SortedWindow;
    const align = async (position: number): Promise<number> =>
      position <= 0 ? 0 : byPeers ? runAt(await window.peers(), position, arena)[0] : position;
    const end = isLast ? rows.length : Math.max(given, await align(rows.length - 1 - overlap));
    const start = isLast ? 0 : await align(end - overlap);
    const [[, continued], [partitionStart]] = [
      runAt(window.partitions, 0, arena),
      runAt(window.partitions, start, arena),
    ];
    const [results, before] = [await resultsOfCalls(whole, window), carried];
    const next = {
      results: [] as Value[],
      rows: start - partitionStart + (partitionStart === 0 ? (before?.rows ?? 0) : 0),
    };
    yield* inBatches(end, execution, async (from, to, scratch) => {
      const columns = new Map(sliceBatch(rows, from, to).columns);
      for (const [i, { name, type, function: wanted }] of node.calls.entries()) {
        const [own, { carry }] = [await results[i](from, to, scratch), reaches[i]];
        columns.set(name, own);
        if (!carry) continue;
        const earlier = wanted.kind === "rank" ? before?.rows : before?.results[i];
        const values = valuesOf(own, scratch).map((value, row) =>
          earlier !== undefined && from + row < continued ? carry(earlier, value) : value,
        );
        if (start > from && start <= to) next.results[i] = values[start - 1 - from];
        columns.set(name, vectorOf(values, type, scratch));
      }
      return sliceBatch({ length: to - from, columns }, Math.min(to, Math.max(from, given)) - from, to - from);
    });
    if (isLast) return;
    if (start > 0) carried = partitionStart < start ? next : undefined;
    const spent = arena;
    arena = workspace.arena();
    chunk = new RowStore(input.columns, arena);
    for await (const batch of part(start)) await chunk.append(batch);
    spent.close();
    [given, keptBytes] = [end - start, arena.bytes];
    checkIndivisible(arena, "The rows that a window's order cannot tell apart", "Order by more columns");
  }

  try {
    const keys = [...node.partition.map((expression) => ({ ...ASCENDING, expression })), ...node.order];
    for await (const batch of sortOperator({ keys }, input, execution).batches()) {
      await chunk.append(batch);
      if (arena.bytes > 2 * keptBytes + Math.min(workspace.pool.limit / 32, MOST_CHUNK_BYTES)) yield* advance(false);
    }
    if (chunk.length > 0) yield* advance(true);
  } finally {
    arena.close();
  }
}
