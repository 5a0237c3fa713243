// Cuts the reads of a large request into waves that fit in memory, and into stretches that share no group.
import type { Coding } from "./coding.ts";
import type { SegmentCells } from "./read-fields.ts";

export interface CuboidRead extends SegmentCells {
  cells: number;
  /** The dimensions that filters and keys look at here. */
  columns: string[];
  /** What it takes in all, and of that what is not cached. */
  bytes: number;
  scratchBytes: number;
}

const bytesOf = (reads: CuboidRead[]): number => reads.reduce((sum, { bytes }) => sum + bytes, 0);

/** Joins neighbouring lists while they fit in `most` bytes. There is always at least one list. */
function packed(lists: CuboidRead[][], most: number): CuboidRead[][] {
  const packs: CuboidRead[][] = [[]];
  let bytes = 0;
  for (const list of lists) {
    const more = bytesOf(list);
    if (bytes > 0 && bytes + more > most) {
      packs.push([]);
      bytes = 0;
    }
    for (const read of list) packs[packs.length - 1].push(read);
    bytes += more;
  }
  return packs;
}

export const cutWaves = (reads: CuboidRead[], waveBytes: number): CuboidRead[][] =>
  packed(
    reads.map((read) => [read]),
    waveBytes,
  );

/** The place of a key whose value the time alone decides, or -1. */
export const placeOfTimeKey = (keys: readonly Coding[], time: string | undefined): number =>
  keys.findIndex((key) => !key.deferred && key.columns[0] === time);

/** The results that a key of the time can have in a read. The first code is that of NULL. */
export function timesIn(key: Coding, { segment }: CuboidRead): Uint32Array {
  const { column, table } = key.inSegment(segment);
  return column === undefined || segment.undated ? table : table.subarray(1);
}

/** Runs of reads, of a wave each if possible, such that every result of `key` is in just one. */
export function cutStretches(reads: CuboidRead[], key: Coding, waveBytes: number): CuboidRead[][] {
  const lastReads = new Uint32Array(key.size);
  for (const [i, read] of reads.entries()) for (const result of timesIn(key, read)) lastReads[result] = i;
  const shortest: CuboidRead[][] = [];
  let [start, reach] = [0, 0];
  for (const [i, read] of reads.entries()) {
    for (const result of timesIn(key, read)) reach = Math.max(reach, lastReads[result]);
    if (reach > i) continue;
    shortest.push(reads.slice(start, i + 1));
    start = i + 1;
  }
  return packed(shortest, waveBytes);
}
