// What it takes to read stored segments and write them again.
import type { CubeSchema } from "../model/schema.ts";
import type { SegmentEntry } from "../segment/segment.ts";
import { mergeCapacity } from "./write-segment.ts";

/** About what a row takes in a CSV file. */
const INPUT_BYTES_PER_ROW = 64;
const MOST_AT_ONCE = 64;

/** The size of input that is as much work as these segments, by which a host decides whether to start threads. */
export const sizeAsInput = (segments: readonly SegmentEntry[]): number =>
  segments.reduce((sum, { rows }) => sum + rows * INPUT_BYTES_PER_ROW, 0);

/** How many of the segments fit a memory budget at once. They may have been made with all of it, by a merge. */
export function rewriteWidth(schema: CubeSchema, segments: readonly SegmentEntry[], memory: number): number {
  const largest = segments.reduce((most, { rows }) => Math.max(most, rows), 1);
  return Math.min(MOST_AT_ONCE, Math.max(1, Math.floor(mergeCapacity(schema, segments, memory / 2) / largest)));
}
