import { verifyBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import { openSegment } from "./directory.ts";
import type { SegmentEntry } from "./segment.ts";

/** Reads every block of a segment, and throws if one is missing or fails its checksum. */
export async function verifySegment(store: Store, entry: SegmentEntry): Promise<void> {
  const { file, footer, dimensions, cuboids } = await openSegment(store, entry);
  return verifyBlocks(store, file, [
    ...(footer ? [footer] : []),
    ...dimensions.flatMap(({ dictionary, host }) => [dictionary, host?.codes]).filter((ref) => ref !== undefined),
    ...cuboids.flatMap(({ blocks }) => Object.values(blocks)),
  ]);
}
