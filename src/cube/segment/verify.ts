import { verifyBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import type { Segment } from "./segment.ts";

/** Reads every block of a segment, and throws if one is missing or fails its checksum. */
export function verifySegment(store: Store, { file, dimensions, cuboids }: Segment): Promise<void> {
  return verifyBlocks(store, file, [
    ...dimensions.flatMap(({ dictionary, host }) => [dictionary, host?.codes]).filter((ref) => ref !== undefined),
    ...cuboids.flatMap(({ blocks }) => Object.values(blocks)),
  ]);
}
