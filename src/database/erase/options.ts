import type { CubeChoice } from "../state/cube-state.ts";

/** Whom to erase. */
export interface EraseOptions extends CubeChoice {
  /** A distinct column, of any cube unless `cube` names one. Cubes that share its dictionary lose the values too. */
  column: string;
  values: Iterable<string | number | bigint>;
  signal?: AbortSignal;
}

/** What one cube lost. */
export interface ErasedFromCube {
  cube: string;
  rows: number;
  /** How many of its segments were written again. */
  segments: number;
  lookupRows: number;
  /**
   * The days, as `FIRST..LAST` or `all`, that held the values but keep no rows. The ids left their sets there, but row
   * counts and sums remain.
   */
  countsRemain: string | null;
}

/** What an erase removed. */
export interface EraseReport {
  /** How many of the values the store held. */
  values: number;
  /** The others, as they were given. */
  notFound: string[];
  /** The rows of all cubes. */
  rows: number;
  cubes: ErasedFromCube[];
  /** How many values each dictionary lost, those that only the erased rows held included. */
  dictionaries: { name: string; values: number }[];
  /** The cubes that have a column of that name, but not of that dictionary, and so were not searched. */
  passedOver?: string[];
  /** How many older versions, and how many files, were deleted. */
  versions: number;
  files: number;
  /** The version that first lacked the values. */
  version: number;
}
