import type { BatchBuilder } from "./batch-builder.ts";
import type { KeyCensus } from "./key-census.ts";
import type { BadRow, Layout, Split, SplitReport } from "./split.ts";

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
export type RowFeed = (reading: Reading) => AsyncIterable<number>;

/** An input whose format and columns are known. */
export interface Part {
  layout: Layout;
  /** The keys of its first rows, if it is JSON or objects. */
  census?: KeyCensus;
  feed: RowFeed;
  /** Of a file in an archive, its index and its name. */
  entry?: number;
  name?: string;
  /** The bytes that reading it counts, if they are not its input's size. */
  bytes?: number;
  repeatable: boolean;
  /** Whether `readSplit` can read it from its file alone. */
  isPortable: boolean;
  /** Cuts it into ranges of about so many stored bytes, if it can be cut. */
  divide?(targetBytes: number, slots: number): Pick<Split, "range" | "bytes">[];
  close?(): Promise<void>;
}
