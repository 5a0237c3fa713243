// Turns a memory budget into the sizes of a build's tasks.
import type { CubeSchema } from "../../model/schema.ts";
import { segmentCapacity } from "../../write/write-segment.ts";

const MB = 2 ** 20;

/** What the runtime and the coordinator take, whatever the input. */
const PROCESS_MEMORY = 96 * MB;
/** What each thread takes before it has any work, and the garbage that V8 lets it gather before collecting. */
const THREAD_MEMORY = 80 * MB;

/** What a process's budget leaves each of its threads. A tiny one makes tasks small, but cannot shrink the runtime. */
export function memoryForTasks(memory: number, threads: number): number {
  return Math.max((memory - PROCESS_MEMORY) / threads - THREAD_MEMORY, memory / threads / 4, MB / 4);
}

/** The share of a slot's memory that a task may hold at once. The rest is for garbage and for other kernels. */
const LIVE_SHARE = 0.6;

/** The arrays of a task that come from its thread's arena. It keeps them all to the end, as the collector might. */
export const arenaBytes = (slotMemory: number): number => Math.floor(Math.min(slotMemory * 0.4, 1024 * MB));

/** Below this, work is not worth cutting up to share it between slots. */
const LEAST_SHARED = { splitBytes: 4 * MB, keyBytes: 1 * MB, rows: 500_000 };

/** A slot reads several splits, as the first pays for fresh memory and for compiling the kernels. */
const REUSE = { splits: 3, leastBytes: 16 * MB };

/** The size of the equal pieces that cut `total` into whole rounds of `slots`, each within `most`. */
function evenShare(total: number, slots: number, least: number, most: number): number {
  const rounds = Math.max(1, Math.ceil(total / slots / most));
  return Math.ceil(Math.min(most, Math.max(least, total / slots / rounds)));
}

export class Budget {
  readonly slots: number;
  readonly #live: number;

  constructor(slots: number, slotMemory: number) {
    this.slots = slots;
    this.#live = slotMemory * LIVE_SHARE;
  }

  /** What a reader may use for one batch. Sorting its ids takes as much again, if they all differ. */
  get batchMemory(): number {
    return Math.ceil(Math.min(this.#live / 2, 1024 * MB));
  }

  /** What a task may keep of a stored dictionary. It passes over the pages in order, so it needs few at once. */
  get pageBytes(): number {
    return Math.ceil(this.#live / 8);
  }

  /** A task holds some three times its split, if that is nothing but different ids. */
  splitBytes(inputBytes: number): number {
    const reusing = Math.max(REUSE.leastBytes, inputBytes / this.slots / REUSE.splits);
    return evenShare(inputBytes, this.slots, LEAST_SHARED.splitBytes, Math.min(this.#live * 0.3, reusing, 512 * MB));
  }

  /** The size of the keys in one part of a dictionary. A part holds several copies of them at once. */
  partBytes(keyBytes: number): number {
    return evenShare(keyBytes, this.slots, LEAST_SHARED.keyBytes, Math.min(this.#live / 8, 64 * MB));
  }

  /** How many slices of one dictionary's lists the coordinator describes before it has them merged in groups first. */
  get mostSlices(): number {
    return Math.min(this.#live / 1024, 100_000);
  }

  segmentRows(schema: CubeSchema, batches: readonly { rows: number; textBytes: number }[]): number {
    const rows = batches.reduce((sum, batch) => sum + batch.rows, 0);
    const textBytes = batches.reduce((sum, batch) => sum + batch.textBytes, 0);
    const shared = Math.max(LEAST_SHARED.rows, Math.ceil(rows / this.slots));
    return Math.min(shared, segmentCapacity(schema, this.#live, textBytes / rows));
  }
}
