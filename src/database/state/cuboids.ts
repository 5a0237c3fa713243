import { openSegment } from "../../cube/segment/directory.ts";
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import type { Store } from "../../store/store.ts";

/** The cuboids, other than the base, of a segment that is made from these: those of the one with the most rows. */
export async function cuboidsFor(store: Store, segments: readonly SegmentEntry[]): Promise<string[][]> {
  const largest = segments.reduce((best, segment) => (segment.rows >= best.rows ? segment : best));
  return (await openSegment(store, largest)).cuboids.slice(1).map(({ dimensions }) => dimensions);
}
