import { bytesAt, columnBytes, columnLength, sliceColumn, type Utf8Column } from "../../kernel/utf8-column.ts";
import { concatBytes } from "../../store/concat.ts";
import { compareKeys, lowerBound, mergeKeys } from "../keys/sort.ts";
import { LIMITS } from "../limits.ts";
import { type Forest, ForestBuilder } from "./forest.ts";

/** Each of many forests still gives this much at a time, so that the cost of a round is spread over many keys. */
const MIN_WINDOW_BYTES = 1 << 12;

const lastKey = (keys: Utf8Column): Uint8Array => bytesAt(keys, columnLength(keys) - 1);

/** Merges forests a window at a time, and fills in each of `maps` that is given with its forest's new ranks. */
export function mergeForests(forests: readonly Forest[], maps: readonly Uint32Array[] = []): Forest {
  const builder = new ForestBuilder();
  const windowBytes = Math.max(Math.ceil(LIMITS.mergeBytes / forests.length), MIN_WINDOW_BYTES);
  const windowKeys = Math.ceil(windowBytes / 8);
  /** For each forest, how many keys are merged, and the next ones. */
  const cursors = forests.map((forest) => ({ forest, done: 0, window: forest.slice(0, windowKeys, windowBytes) }));
  let merged = 0;
  while (cursors.some(({ forest, done }) => done < forest.size)) {
    // No key up to the least of the windows' ends is still to come from any forest.
    const open = cursors.filter(({ forest, done, window }) => done + columnLength(window) < forest.size);
    const least = open.reduce((a, b) => (compareKeys(lastKey(a.window), lastKey(b.window)) <= 0 ? a : b), open[0]);
    const successor = least && concatBytes([lastKey(least.window), Uint8Array.of(0)]);
    const lists = cursors.map(({ window }) =>
      least && window !== least.window ? sliceColumn(window, 0, lowerBound(window, successor)) : window,
    );
    const round = mergeKeys(lists, merged);
    builder.addKeys(round.keys);
    merged += columnLength(round.keys);
    for (const [i, cursor] of cursors.entries()) {
      maps[i]?.set(round.maps[i], cursor.done);
      cursor.done += columnLength(lists[i]);
      const left = sliceColumn(cursor.window, columnLength(lists[i]), columnLength(cursor.window));
      // Topping every window up before it runs dry keeps the rounds large.
      const isLow = columnLength(left) * 2 <= columnLength(cursor.window) || columnBytes(left) * 4 < windowBytes;
      const hasMore = cursor.done + columnLength(left) < cursor.forest.size;
      cursor.window = isLow && hasMore ? cursor.forest.slice(cursor.done, cursor.done + windowKeys, windowBytes) : left;
    }
  }
  return builder.finish();
}
