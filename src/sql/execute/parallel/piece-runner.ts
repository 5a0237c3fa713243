// The other threads' side of a parallel query.
import type { RowSource } from "../../../cube/rows/request.ts";
import { StoredRows } from "../../../cube/rows/stored-rows.ts";
import type { SegmentEntry } from "../../../cube/segment/segment.ts";
import { loadFunctions } from "../../../expression/evaluate/evaluate.ts";
import { LruCache } from "../../../runtime/lru-cache.ts";
import { MemoryPool } from "../../../runtime/memory-pool.ts";
import type { QueryHost, Store } from "../../../store/store.ts";
import type { PortableBatch } from "../../../vector/portable.ts";
import { unnestIdsOperator } from "../cube/expand.ts";
import type { RowScanNode } from "../cube/nodes.ts";
import { requestOfScan, type Scans, scanBatches } from "../cube/scan-batches.ts";
import { type ExecuteOptions, executePortable } from "../execute.ts";
import { expressionsIn, type PieceTask } from "./pieces.ts";

/** About what the footer of a segment takes once it is open. */
const SEGMENT_BYTES = 1 << 16;
/** The rest of a thread's memory is for its own heap and garbage. */
const POOL_SHARE = 0.75;
const KEPT_SOURCE_BYTES = 1 << 20;

/** Runs pieces of plans, and keeps the pages that they read for the next. */
export class PieceRunner {
  readonly #store: Store;
  readonly #pool: MemoryPool;
  readonly #scratch: QueryHost["scratchSpace"];
  readonly #blocks: LruCache<string, unknown>;
  /** Footers are remembered by the identity of their entries, which a message loses. */
  readonly #entries: LruCache<string, SegmentEntry>;
  /** A table remembers its days and samples. */
  readonly #tables = new LruCache<string, StoredRows>({ capacity: KEPT_SOURCE_BYTES });

  constructor(store: Store, memory: number, scratch: QueryHost["scratchSpace"]) {
    const pool = new MemoryPool(memory * POOL_SHARE);
    this.#store = store;
    this.#pool = pool;
    this.#scratch = scratch;
    this.#blocks = new LruCache({ pool, capacity: memory / 2 });
    this.#entries = new LruCache({ pool });
  }

  async *run({ plan, sources }: PieceTask, signal: AbortSignal): AsyncGenerator<PortableBatch> {
    await loadFunctions(expressionsIn(plan));
    const tables = new Map(Object.entries(sources).map(([cube, source]) => [cube, this.#tableOf(source)]));
    const scans: Scans = {
      tableOf: ({ cube }) => tables.get(cube) as StoredRows,
      requestOf: async (node) => requestOfScan(node),
    };
    const openSource: ExecuteOptions["openSource"] = (source, execution) => {
      if (source.kind === "unnestIds") return unnestIdsOperator(source, execution.open(source.input), execution);
      const node = source as RowScanNode;
      return {
        columns: node.columns,
        batches: () => scanBatches(node, scans.tableOf(node), requestOfScan(node), execution),
      };
    };
    yield* executePortable(plan, { pool: this.#pool, signal, scratch: this.#scratch, scans, openSource });
  }

  #tableOf(source: RowSource): StoredRows {
    const key = JSON.stringify(source);
    const known = this.#tables.get(key);
    if (known) return known;
    const segments = source.segments.map((entry) => this.#known(entry));
    const table = new StoredRows(this.#store, { ...source, segments }, { blocks: this.#blocks });
    this.#tables.set(key, table, key.length);
    return table;
  }

  #known(entry: SegmentEntry): SegmentEntry {
    const key = JSON.stringify(entry);
    if (!this.#entries.has(key)) this.#entries.set(key, entry, SEGMENT_BYTES);
    return this.#entries.get(key) ?? entry;
  }
}
