import type { Segment } from "../../cube/segment/segment.ts";

/** The cuboids, other than the base, of a segment that is made from these: those of the one with the most rows. */
export function cuboidsFor(segments: readonly Segment[]): string[][] {
  const largest = segments.reduce((best, segment) => (segment.rows >= best.rows ? segment : best));
  return largest.cuboids.slice(1).map(({ dimensions }) => dimensions);
}
