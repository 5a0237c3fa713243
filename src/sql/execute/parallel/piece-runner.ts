// The other threads' side of a parallel query.
import { StoredRows } from "../../../cube/rows/stored-rows.ts";
import type { SegmentEntry } from "../../../cube/segment/segment.ts";
import { loadFunctions } from "../../../expression/evaluate/evaluate.ts";
import { LruCache } from "../../../runtime/lru-cache.ts";
import { MemoryPool } from "../../../runtime/memory-pool.ts";
import type { QueryHost, Store } from "../../../store/store.ts";
import type { PortableBatch } from "../../../vector/portable.ts";
import type { RowScanNode } from "../cube/nodes.ts";
import { requestOfScan, type Scans, scanBatches } from "../cube/scan-batches.ts";
import { type ExecuteOptions, executePortable } from "../execute.ts";
import { expressionsIn, type PieceTask } from "./parallel.ts";

/** About what the footer of a segment takes once it is open. */
const SEGMENT_BYTES = 1 << 16;
const KEPT_VERSION_BYTES = 1 << 20;

/** Runs pieces of plans, and keeps the pages that they read for the next. */
export class PieceRunner {
  readonly #store: Store;
  readonly #pool: MemoryPool;
  readonly #scratch: QueryHost["scratchSpace"];
  readonly #blocks: LruCache<string, unknown>;
  /** Footers are remembered by the identity of their entries, which a message loses. */
  readonly #entries: LruCache<string, SegmentEntry>;
  /** Likewise samples, by the list of a version's entries. */
  readonly #versions: LruCache<string, SegmentEntry[]>;

  constructor(store: Store, memory: number, scratch: QueryHost["scratchSpace"]) {
    const pool = new MemoryPool(memory);
    this.#store = store;
    this.#pool = pool;
    this.#scratch = scratch;
    this.#blocks = new LruCache({ pool, capacity: memory / 2 });
    this.#entries = new LruCache({ pool });
    this.#versions = new LruCache({ capacity: KEPT_VERSION_BYTES });
  }

  async *run({ plan, sources }: PieceTask, signal: AbortSignal): AsyncGenerator<PortableBatch> {
    await loadFunctions(expressionsIn(plan));
    const tables = new Map<string, StoredRows>();
    for (const [cube, source] of Object.entries(sources)) {
      const version = JSON.stringify(source.segments);
      const segments = this.#versions.get(version) ?? source.segments.map((entry) => this.#known(entry));
      this.#versions.set(version, segments, version.length);
      tables.set(cube, new StoredRows(this.#store, { ...source, segments }, { blocks: this.#blocks }));
    }
    const scans: Scans = {
      tableOf: ({ cube }) => tables.get(cube) as StoredRows,
      requestOf: async (node) => requestOfScan(node),
    };
    const openSource: ExecuteOptions["openSource"] = (source, execution) => {
      const node = source as RowScanNode;
      return {
        columns: node.columns,
        batches: () => scanBatches(node, scans.tableOf(node), requestOfScan(node), execution),
      };
    };
    yield* executePortable(plan, { pool: this.#pool, signal, scratch: this.#scratch, scans, openSource });
  }

  #known(entry: SegmentEntry): SegmentEntry {
    const key = JSON.stringify(entry);
    if (!this.#entries.has(key)) this.#entries.set(key, entry, SEGMENT_BYTES);
    return this.#entries.get(key) ?? entry;
  }
}
