// Whether two samples show the same rows loaded twice, or only rows that look alike.
import { hashesUpTo, type RowSample } from "../../../cube/build/extract/row-sample.ts";

/** So many rows may look like held ones, in any file. */
export const FEW_ROWS = 10;
const FEWEST_SAMPLED = 2;
/** A file with so many rows of another, and only one that differs, is a corrected copy. */
const FEWEST_CORRECTED = 4;
/** In standard deviations: chance passes it about three times in a million. */
const SIGNIFICANT = 4.5;
const NEARLY_ALL = 0.9;
const MOST = 0.6;

/** Counts of one side's sampled rows, on the days that both sides have. */
interface Side {
  rows: number;
  /** Those that are like no other row of their own side, and those of them that the other side has. */
  unique: number;
  uniqueShared: number;
}

interface Tally {
  smaller: Side;
  larger: Side;
  /** Rows that both have, and rows that both have equally often. */
  shared: number;
  equallyOften: number;
}

export interface Circumstances {
  /** Rows with a time of day seldom look alike by chance, so a smaller overlap tells. */
  timed: boolean;
  /** The file has the path of the earlier one. */
  samePath: boolean;
}

function runEnd(hashes: Uint32Array, start: number, hash: number): number {
  let end = start;
  while (hashes[end] === hash) end++;
  return end;
}

function countRun(side: Side, own: number, others: number): void {
  side.rows += own;
  if (own !== 1) return;
  side.unique++;
  if (others > 0) side.uniqueShared++;
}

function tally(left: RowSample, right: RowSample, ceiling: number): Tally {
  const sides = [0, 1].map((): Side => ({ rows: 0, unique: 0, uniqueShared: 0 }));
  let [shared, equallyOften] = [0, 0];
  for (const [day, hashes] of left.days) {
    const others = right.days.get(day);
    if (!others) continue;
    const [a, b] = [hashesUpTo(hashes, ceiling), hashesUpTo(others, ceiling)];
    for (let i = 0, j = 0; i < a.length || j < b.length; ) {
      const hash = Math.min(a[i] ?? Infinity, b[j] ?? Infinity);
      const [inA, inB] = [runEnd(a, i, hash) - i, runEnd(b, j, hash) - j];
      countRun(sides[0], inA, inB);
      countRun(sides[1], inB, inA);
      shared += Math.min(inA, inB);
      if (inA === inB) equallyOften += inA;
      i += inA;
      j += inB;
    }
  }
  const [smaller, larger] = sides.sort((a, b) => a.rows - b.rows);
  return { smaller, larger, shared, equallyOften };
}

/**
 * The share of the smaller side's rows that the larger has, beyond chance, or 0 if chance may explain it. A new row
 * looks like a held one about as often as the held ones look like each other (Good and Turing's estimate).
 */
function shareBeyondChance({ smaller: { unique, uniqueShared }, larger }: Tally): number {
  if (uniqueShared < FEWEST_SAMPLED) return 0;
  const alike = larger.rows - larger.unique;
  const [found, chance] = [uniqueShared / unique, alike / larger.rows];
  const pooled = (uniqueShared + alike) / (unique + larger.rows);
  // Rows that look alike come in pairs, which doubles the variance of their share.
  const deviation = Math.sqrt(pooled * (1 - pooled) * (1 / unique + 2 / larger.rows));
  return found - chance > SIGNIFICANT * deviation ? (found - chance) / (1 - chance) : 0;
}

const sampledRows = ({ days }: RowSample, ceiling: number): number =>
  [...days.values()].reduce((sum, hashes) => sum + hashesUpTo(hashes, ceiling).length, 0);

/** Whether two samples have just the same rows. */
export function hasSameRows(later: RowSample, earlier: RowSample): boolean {
  const ceiling = Math.min(later.ceiling, earlier.ceiling);
  const rows = sampledRows(later, ceiling);
  return rows > 0 && rows === sampledRows(earlier, ceiling) && rows === tally(later, earlier, ceiling).shared;
}

/** Whether `later` is evidently a copy of `earlier`, a shorter, longer or corrected one, or an export that overlaps it. */
export function repeatsRows(later: RowSample, earlier: RowSample, { timed, samePath }: Circumstances): boolean {
  const ceiling = Math.min(later.ceiling, earlier.ceiling);
  const counts = tally(later, earlier, ceiling);
  const sharedRows = (counts.shared * 2 ** 32) / (ceiling + 1);
  // With few rows in common, only the whole of both files is evidence, and not just the days that they share.
  const whole = Math.max(sampledRows(later, ceiling), sampledRows(earlier, ceiling));
  const rows = counts.shared > FEW_ROWS ? counts.larger.rows : whole;
  const isCopy = counts.shared > 0 && counts.equallyOften >= (samePath ? MOST : NEARLY_ALL) * rows;
  const isCorrected =
    counts.equallyOften >= Math.max(FEWEST_CORRECTED, whole - 1) && later.days.size === earlier.days.size;
  const isCutShort =
    later.start !== 0 && later.start === earlier.start && counts.shared >= NEARLY_ALL * counts.smaller.rows;
  const overlaps = sharedRows > FEW_ROWS && shareBeyondChance(counts) >= (timed ? 0.05 : 0.25);
  return isCopy || isCorrected || isCutShort || overlaps;
}
