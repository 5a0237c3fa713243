import { verifyBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import { openSegment } from "./directory.ts";
import { hasRows, PageIndex } from "./pages.ts";
import type { SegmentEntry } from "./segment.ts";

/** Reads every block of a segment, and throws if one is missing or fails its checksum. */
export async function verifySegment(store: Store, entry: SegmentEntry): Promise<void> {
  const segment = await openSegment(store, entry);
  const { file, footer, dimensions, cuboids, rowTable } = segment;
  const index = hasRows(segment) && (await PageIndex.read(store, segment));
  return verifyBlocks(store, file, [
    ...(footer ? [footer] : []),
    ...dimensions.flatMap(({ dictionary, host }) => [dictionary, host?.codes]).filter((ref) => ref !== undefined),
    ...(index && rowTable ? rowTable.columns.flatMap((_, place) => index.blocks(place)) : []),
    ...cuboids.flatMap(({ blocks }) => Object.values(blocks)),
  ]);
}
