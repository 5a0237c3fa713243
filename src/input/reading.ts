import type { BatchBuilder } from "./batch-builder.ts";
import type { BadRow, Split, SplitReport } from "./split.ts";

/** What the reader of a format works with. */
export interface Reading {
  split: Split;
  /** The input's columns to read, one for each of the builder's. */
  names: string[];
  builder: BatchBuilder;
  report: SplitReport;
  memoryBytes: number;
  /** Present for a sample, which needs no more rows than this and leaves a stream as it was. */
  sampleRows?: number;
  /** Records a bad row. Gives false when there are too many to go on. */
  reject(row: Omit<BadRow, "file">): boolean;
}

/** Adds a split's rows to the builder a few thousand at a time, and yields the stored bytes that each step read. */
export type Feed = (reading: Reading) => AsyncIterable<number>;
