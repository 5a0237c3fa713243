// When an operator must stop taking rows into memory.
import { TriecubeError } from "../../../errors.ts";
import type { Arena } from "../../../vector/workspace.ts";

/** An operator may always hold this share of the pool, however much other queries have taken. */
const ASSURED_SHARE = 1 / 32;
/** Of the 4 GiB of one WASM memory, this leaves room for the gaps between blocks, whatever the budget. */
const KERNEL_BYTES = 2 * 2 ** 30;
/** A partition that takes less is not split again, as a batch alone may take nearly as much. */
const LEAST_PARTITION_BYTES = 4 * 2 ** 20;
/** What cannot be split may take this much of a smaller budget. */
const LEAST_INDIVISIBLE_BYTES = 64 * 2 ** 20;

/**
 * Whether the pool lacks room for an operator's state to double, as its tables do, and for `more` bytes. `depth` counts
 * how often its input has been partitioned.
 */
export function isOverBudget({ bytes, workspace: { pool, taken } }: Arena, depth = 0, more = 0): boolean {
  if (bytes > LEAST_INDIVISIBLE_BYTES && taken.bytes + bytes + more > KERNEL_BYTES) return true;
  const assured = Math.max(pool.limit * ASSURED_SHARE, depth > 0 ? LEAST_PARTITION_BYTES : 0);
  return bytes + more > assured && !pool.hasRoom(bytes + more);
}

/** Refuses state that no spill can split, once it alone is larger than the pool. */
export function checkIndivisible({ bytes, workspace: { pool } }: Arena, what: string, remedy: string): void {
  if (bytes <= Math.max(pool.limit, LEAST_INDIVISIBLE_BYTES)) return;
  const budget = `${Math.ceil(pool.limit / 2 ** 20)} MB`;
  throw new TriecubeError(
    "LIMIT",
    `${what} takes more than the memory budget of ${budget}. ${remedy}, or raise "memory".`,
  );
}
