// A query's share of kernel memory.
import { type QueryExports, queryModule } from "../kernel/generated/query.ts";
import type { Kernel } from "../kernel/kernel.ts";
import { Checkpoint } from "../runtime/checkpoint.ts";
import { LruCache } from "../runtime/lru-cache.ts";
import type { MemoryPool } from "../runtime/memory-pool.ts";

export type QueryKernel = Kernel<QueryExports>;

/** Kernel memory never shrinks. Up to this size it is kept for good. */
const KEPT_BYTES = 64 * 2 ** 20;
/** The next query counts only what it takes of a kernel, so the rest of a larger one would be outside the budget. */
const MOST_SPARE_SHARE = 1 / 4;
/** Kernels may read and write this far past an allocation, so that vector loops need no scalar tail. */
const SLACK = 64;
const FIRST_CHUNK_BYTES = 1 << 12;
const LARGEST_CHUNK_BYTES = 1 << 22;

/** The bytes that all queries hold of each kernel. */
const taken = new WeakMap<QueryKernel, { bytes: number }>();
const kept = new Set<QueryKernel>();
/**
 * A larger kernel counts as a cached entry between queries, and is left to the collector once it is evicted. Touching
 * fresh pages takes longer than most operators' own work.
 */
const spareKernels = new WeakMap<MemoryPool, LruCache<QueryKernel, undefined>>();

/** The memory of one query. All queries of a thread use one kernel, so no kernel function keeps state in globals. */
export class Workspace {
  readonly kernel: QueryKernel = queryModule.recent;
  readonly pool: MemoryPool;
  /** Where long work on this memory yields. */
  readonly checkpoint: Checkpoint;
  /** Counts what this and all other queries hold of the kernel, whichever pools they have. */
  readonly taken: { bytes: number };
  readonly #root: Arena;

  constructor(pool: MemoryPool, checkpoint: Checkpoint = new Checkpoint()) {
    this.pool = pool;
    this.checkpoint = checkpoint;
    this.taken = taken.get(this.kernel) ?? { bytes: 0 };
    taken.set(this.kernel, this.taken);
    this.#root = new Arena(this, undefined);
    kept.add(this.kernel);
    spareKernels.get(pool)?.clear();
  }

  arena(): Arena {
    return this.#root.child();
  }

  /** Frees the arenas that are still open. */
  close(): void {
    this.#root.close();
    const { kernel, pool } = this;
    if (kernel.bytes.length <= KEPT_BYTES) return;
    kept.delete(kernel);
    const room = Math.min(pool.limit * MOST_SPARE_SHARE, pool.limit - pool.used);
    if (!spareKernels.has(pool)) spareKernels.set(pool, new LruCache({ pool }));
    if (kernel.bytes.length > room) queryModule.retire(kernel);
    else spareKernels.get(pool)?.set(kernel, undefined, kernel.bytes.length);
  }
}

/**
 * Memory that is freed all at once, and counted against the pool meanwhile. A source resets its arena before it makes
 * each batch. Any allocation may detach views of the kernel's memory, so take a view after the last.
 */
export class Arena {
  readonly workspace: Workspace;
  readonly kernel: QueryKernel;
  readonly exports: QueryExports;
  readonly #parent: Arena | undefined;
  readonly #children = new Set<Arena>();
  /** Sizes by address. */
  readonly #blocks = new Map<number, number>();
  #bytes = 0;
  #chunk = 0;
  #next = 0;
  #end = 0;

  constructor(workspace: Workspace, parent: Arena | undefined) {
    this.workspace = workspace;
    this.kernel = workspace.kernel;
    this.exports = workspace.kernel.exports;
    this.#parent = parent;
  }

  /** What it holds, with its children. */
  get bytes(): number {
    let bytes = this.#bytes;
    for (const child of this.#children) bytes += child.bytes;
    return bytes;
  }

  /** An arena that may be freed earlier, and is at the latest when this one is. */
  child(): Arena {
    const child = new Arena(this.workspace, this);
    this.#children.add(child);
    return child;
  }

  /** Uninitialised bytes, aligned to 16. */
  allocate(bytes: number): number {
    const size = Math.ceil((bytes + SLACK) / 16) * 16;
    if (this.#next + size > this.#end) {
      const chunkBytes = Math.max(
        size,
        FIRST_CHUNK_BYTES,
        Math.min(2 * (this.#end - this.#chunk), LARGEST_CHUNK_BYTES),
      );
      this.#chunk = this.#next = this.#own(this.kernel.allocate(chunkBytes), chunkBytes);
      this.#end = this.#chunk + chunkBytes;
    }
    this.#next += size;
    return this.#next - size;
  }

  allocateZeroed(bytes: number): number {
    const address = this.allocate(bytes);
    this.kernel.bytes.fill(0, address, address + bytes);
    return address;
  }

  put(data: ArrayBufferView): number {
    const address = this.allocate(data.byteLength);
    this.kernel.write(address, data);
    return address;
  }

  /** A block of its own, which can be freed before the others. */
  block(bytes: number, { zeroed = false } = {}): number {
    return this.#own(zeroed ? this.kernel.allocateZeroed(bytes) : this.kernel.allocate(bytes), bytes);
  }

  /** Frees a `block`. Zero is ignored. */
  free(block: number): void {
    if (!block) return;
    const bytes = this.#blocks.get(block) as number;
    this.charge(-bytes);
    this.workspace.taken.bytes -= bytes;
    this.#blocks.delete(block);
    this.kernel.release(block);
  }

  /** Counts JavaScript's memory as the arena's, until it is reset. */
  charge(bytes: number): void {
    this.#bytes += bytes;
    this.workspace.pool.charge(bytes);
  }

  /** Frees everything, but keeps the newest chunk for the next batch. */
  reset(): void {
    for (const child of this.#children) child.close();
    for (const block of this.#blocks.keys()) if (block !== this.#chunk) this.free(block);
    this.#next = this.#chunk;
    this.charge(this.#end - this.#chunk - this.#bytes);
  }

  close(): void {
    this.#chunk = this.#end = 0;
    this.reset();
    if (this.#parent) this.#parent.#children.delete(this);
  }

  #own(block: number, bytes: number): number {
    this.#blocks.set(block, bytes);
    this.workspace.taken.bytes += bytes;
    this.charge(bytes);
    return block;
  }
}
