import type { Arena } from "./workspace.ts";

/** Fresh pages are slow to touch, so this is about what can be copied between two checkpoints. */
const STEP_BYTES = 1 << 22;

/** Below this, growing fourfold saves more copying than it costs memory. */
const SMALL_BYTES = 1 << 20;

/** Calls `work` on consecutive parts of `length` items, and yields to the event loop between them. */
export async function inSteps(
  { workspace: { checkpoint } }: Arena,
  length: number,
  step: number,
  work: (from: number, to: number) => unknown,
): Promise<void> {
  for (let from = 0; from < length; from += step) {
    const pending = work(from, Math.min(length, from + step));
    if (pending instanceof Promise) await pending;
    if (checkpoint.due) await checkpoint.pause();
  }
}

/** A block of zeros, of any size. */
export async function zeroedBlock(arena: Arena, bytes: number): Promise<number> {
  const block = arena.block(bytes);
  await inSteps(arena, bytes, STEP_BYTES, (from, to) => arena.kernel.bytes.fill(0, block + from, block + to));
  return block;
}

/** Items of one width in kernel memory. Growing moves them. */
export class GrowingArray {
  address = 0;
  readonly #arena: Arena;
  readonly #width: number;
  #capacity = 0;
  #zeroed = 0;

  constructor(arena: Arena, width: number) {
    this.#arena = arena;
    this.#width = width;
  }

  at(index: number): number {
    return this.address + index * this.#width;
  }

  /** Makes room for `length` items, of which the new ones may hold anything. */
  async reserve(length: number): Promise<void> {
    if (length <= this.#capacity && this.address) return;
    const arena = this.#arena;
    const capacity = Math.max(length, (this.#capacity * this.#width < SMALL_BYTES ? 4 : 2) * this.#capacity);
    const [old, moved] = [this.address, arena.block(capacity * this.#width)];
    await inSteps(arena, this.#capacity * this.#width, STEP_BYTES, (from, to) =>
      arena.kernel.bytes.copyWithin(moved + from, old + from, old + to),
    );
    arena.free(old);
    [this.address, this.#capacity] = [moved, capacity];
  }

  /** Makes room for `length` items, of which the new ones are zero. */
  async extend(length: number): Promise<void> {
    if (length <= this.#zeroed && this.address) return;
    await this.reserve(length);
    const start = this.at(this.#zeroed);
    await inSteps(this.#arena, (length - this.#zeroed) * this.#width, STEP_BYTES, (from, to) =>
      this.#arena.kernel.bytes.fill(0, start + from, start + to),
    );
    this.#zeroed = length;
  }

  /** Copies `count` items from an address to the index `at`. */
  async write(at: number, source: number, count: number): Promise<void> {
    await this.reserve(at + count);
    this.#arena.kernel.bytes.copyWithin(this.at(at), source, source + count * this.#width);
  }

  clear(): void {
    this.#arena.free(this.address);
    this.address = this.#capacity = this.#zeroed = 0;
  }
}
