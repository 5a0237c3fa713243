// Long passes over cells are cut into tasks, which the kernel's threads share, and between which a query may pause.
import type { CubeExports } from "../../kernel/generated/cube.ts";
import { type KernelCall, makeCalls } from "../../kernel/tasks.ts";
import type { CellScope, Packed } from "./cell-scope.ts";
import type { Steps } from "./steps.ts";

export type CellCall = KernelCall<CubeExports>;

export interface CellTask {
  /** About how many nanoseconds it takes. */
  work: number;
  /** One thread makes them, in order. None may allocate, or write where another task does. */
  calls: CellCall[];
}

/** Less is done before another thread has woken. */
export const LEAST_SHARED_WORK = 2 ** 16;
/** The most between two pauses. */
export const STEP_WORK = 2 ** 22;

/** Gives the result of each task's last call. With `inOrder`, the calling thread does them all. */
export function* runTasks({ kernel }: CellScope, tasks: readonly CellTask[], inOrder = false): Steps<number[]> {
  const results: number[] = [];
  while (results.length < tasks.length) {
    const step: KernelCall[][] = [];
    let work = 0;
    for (let i = results.length; i < tasks.length && work < STEP_WORK; work += tasks[i++].work)
      step.push(tasks[i].calls);
    const isLong = work >= LEAST_SHARED_WORK;
    if (isLong && kernel.threads && step.length > 1 && !inOrder) results.push(...kernel.threads.run(step));
    else for (const calls of step) results.push(makeCalls(kernel.exports, calls));
    if (isLong) yield;
  }
  return results;
}

/** Some consecutive cells of one of several lists. */
export interface CellSlice {
  input: number;
  first: number;
  count: number;
}

/** Cuts lists of cells, taken end to end, into pieces of `size` cells. */
export function cutCells(lists: readonly { count: number }[], size: number): CellSlice[][] {
  const pieces: CellSlice[][] = [];
  let room = 0;
  for (let input = 0; input < lists.length; input++) {
    for (let first = 0; first < lists[input].count; ) {
      if (room === 0) {
        pieces.push([]);
        room = size;
      }
      const count = Math.min(room, lists[input].count - first);
      pieces[pieces.length - 1].push({ input, first, count });
      first += count;
      room -= count;
    }
  }
  return pieces;
}

export const countCells = (lists: readonly { count: number }[]): number =>
  lists.reduce((sum, { count }) => sum + count, 0);

/** A list of cells from its `first` on. */
export const listFrom = (cells: number, first: number): number => cells && cells + 4 * first;

/** The column for that list to index. With no list, it is the column that must start later. */
export const columnFrom = ({ pointer, width }: Packed, cells: number, first: number): number =>
  cells ? pointer : pointer + first * width;
