import type { Bitmap } from "../../bitmap/bitmap.ts";
import { type CubeExports, cubeModule } from "../../kernel/generated/cube.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { LruCache } from "../../runtime/lru-cache.ts";
import type { MemoryPool } from "../../runtime/memory-pool.ts";
import type { Numbers } from "../aggregates/kinds.ts";
import { CellScope } from "../cells/cell-scope.ts";
import type { Coding } from "./coding.ts";
import type { Domain } from "./domain.ts";

/** Leaves room for a query's scratch in the 4 GiB of one WASM memory. */
const MOST_BYTES = 3 * 2 ** 30;
/** Some kernels take a whole wave in one call, which must not hold the event loop for long. */
const MOST_WAVE_BYTES = 160 * 2 ** 20;
/** Less would save little beside the runtime's own memory, and take countless passes. */
const LEAST_CARRIED = 16 * 2 ** 20;
const CODINGS_BYTES = 4 * 2 ** 20;

type SharedKernelMaker = () => Promise<Kernel<CubeExports> | undefined> | undefined;

interface Entry {
  scope: CellScope;
  column: Numbers;
  users: number;
}

/** Kernel memory for one step of a query. The cached columns that it reads stay until it is closed. */
export class Lease extends CellScope {
  readonly entries: Entry[] = [];

  override close(): void {
    for (const entry of this.entries.splice(0)) entry.users--;
    super.close();
  }
}

/** What a database keeps of its segments between queries, by their files and within its pool. It holds no results. */
export class CubeCache {
  readonly pool: MemoryPool;
  /** How much a query may read at once. The rest of the budget is for the cache and for bytes in transit. */
  readonly waveBytes: number;
  /** How much of its groups' sets a query may carry from one wave to the next. They are then there twice. */
  readonly carriedBytes: number;
  /** The dimensions' values across segments. */
  readonly domains: LruCache<string, Domain>;
  /** Filters and keys as tables of their dimensions' codes, by expression. */
  readonly codings: LruCache<string, Coding>;
  /** Row tables' pages as they are stored, and the values of their codes. */
  readonly blocks: LruCache<string, unknown>;
  /** Decoded columns, in kernel memory. */
  readonly #columns: LruCache<string, Entry>;
  /** Stored sets as `Bitmap`s, by address. Their own kernel is fastest on operands that it has seen. */
  readonly #bitmaps: LruCache<number, Bitmap>;
  #kernel: Kernel<CubeExports> | undefined;
  #starting: Promise<void> | undefined;
  readonly #sharedKernel: SharedKernelMaker | undefined;

  constructor(pool: MemoryPool, sharedKernel?: SharedKernelMaker) {
    this.#sharedKernel = sharedKernel;
    const budget = Math.min(pool.limit, MOST_BYTES);
    this.pool = pool;
    this.waveBytes = Math.min(budget * 0.15, MOST_WAVE_BYTES);
    this.carriedBytes = Math.max(budget * 0.12, LEAST_CARRIED);
    this.domains = new LruCache({ pool });
    this.codings = new LruCache({ pool, capacity: CODINGS_BYTES });
    this.blocks = new LruCache({ pool, capacity: pool.limit * 0.5 });
    this.#bitmaps = new LruCache({ pool, capacity: budget * 0.1 });
    // Kernel memory never shrinks, so these must leave room for what the pool gives to others.
    this.#columns = new LruCache({
      pool,
      capacity: budget * 0.4,
      isInUse: ({ users }) => users > 0,
      onEvict: ({ scope }) => {
        scope.close();
        this.#bitmaps.clear();
      },
    });
  }

  /** Makes the kernel, which `lease` needs. */
  start(): Promise<void> {
    this.#starting ??= (async () => {
      this.#kernel = (await this.#sharedKernel?.()) ?? cubeModule.instantiate();
    })();
    return this.#starting;
  }

  /** Ends the kernel's other threads. Queries that still run go on without them. */
  async close(): Promise<void> {
    await this.#starting?.catch(() => {});
    await this.#kernel?.threads?.close();
  }

  lease(): Lease {
    return new Lease(this.#kernel as Kernel<CubeExports>);
  }

  /** A cached column, which then stays for as long as the lease. */
  use(lease: Lease, key: string): Numbers | undefined {
    const entry = this.#columns.get(key);
    if (!entry) return undefined;
    entry.users++;
    lease.entries.push(entry);
    return entry.column;
  }

  /** Caches the column that `decode` makes, of about `bytes`, and uses it. */
  add(lease: Lease, key: string, bytes: number, decode: (scope: CellScope) => Numbers): Numbers {
    this.makeRoom(bytes);
    const scope = new CellScope(lease.kernel);
    try {
      const entry = { scope, column: decode(scope), users: 1 };
      lease.entries.push(entry);
      this.#columns.set(key, entry, bytes);
      return entry.column;
    } catch (error) {
      scope.close();
      throw error;
    }
  }

  /** The `Bitmap` of the cached set at `address`. */
  bitmapAt(address: number, make: () => Bitmap): Bitmap {
    const known = this.#bitmaps.get(address);
    if (known) return known;
    const bitmap = make();
    this.#bitmaps.set(address, bitmap, bitmap.byteLength);
    return bitmap;
  }

  /** Evicts columns until `bytes` more fit. */
  makeRoom(bytes: number): void {
    this.#columns.makeRoom(bytes);
  }
}
