// Whether the rows that a file has in common with earlier ones are the same rows, or only look alike.
import type { RowMatches } from "../../../cube/build/match-rows/row-counts.ts";
import { FEW_ROWS } from "./evidence.ts";

/** How much a row says: a time of day, an amount or a detail, or only who was in which group on which day. */
export type Detail = "timed" | "valued" | "plain";

/** The fewest rows that make a copy. Fewer may well have happened again. */
const FEWEST_COPIED: Record<Detail, number> = { timed: 1, valued: 4, plain: FEW_ROWS + 1 };
/** Two exports overlap if they share this much of the smaller, or so many rows. */
const OVERLAP: Record<Detail, [share: number, rows: number]> = {
  timed: [0.05, 100],
  valued: [0.25, 100],
  plain: [0.25, Infinity],
};
const NEARLY_ALL = 0.9;
/** Chance must be less likely than this. */
export const UNLIKELY = 1e-5;

/**
 * The chance that a new row which is like no group of earlier ones is like a single one. By Good and Turing, it is like
 * none about as often as earlier rows came once, and like one as often as they came twice.
 */
function chanceOfMatch({ once, twice, earlierRows }: RowMatches, detail: Detail): number {
  const alike = 2 * (twice + 2 * Math.sqrt(twice)) + (detail === "timed" ? 0.001 : 1);
  return alike / (once + alike) + earlierRows / 2 ** 32;
}

/** Chernoff's bound on the chance of so many `hits` in `tries`. */
function chanceOfSoMany(hits: number, tries: number, chance: number): number {
  const share = hits / tries;
  if (!(share > chance)) return 1;
  const misses = share < 1 ? (1 - share) * Math.log((1 - share) / (1 - chance)) : 0;
  return Math.exp(-tries * (share * Math.log(share / chance) + misses));
}

export const areSameRows = ({ rows, earlierRows, equallyOften }: RowMatches): boolean =>
  equallyOften > FEW_ROWS && equallyOften >= NEARLY_ALL * Math.max(rows, earlierRows);

/** `isWhole` says that the file has no rows on other days than those compared. */
export function matchesAreRepeats(matches: RowMatches, detail: Detail, isWhole: boolean): boolean {
  const { rows, earlierRows, shared, unmatched, matchedOnce } = matches;
  if (areSameRows(matches)) return true;
  const [tries, chance] = [unmatched + matchedOnce, chanceOfMatch(matches, detail)];
  const isBeyondChance = chanceOfSoMany(matchedOnce, tries, chance) < UNLIKELY;
  if (isWhole && shared >= NEARLY_ALL * rows && shared >= FEWEST_COPIED[detail]) return isBeyondChance;
  const beyondChance = (matchedOnce - chance * tries) / (1 - chance);
  const [share, many] = OVERLAP[detail];
  // Where rows often look alike, two real files may share more of them than chance says, as regular users do.
  const isMany = chance < 0.01 && beyondChance > many;
  const overlaps = isMany || beyondChance >= share * Math.min(tries, earlierRows);
  return isBeyondChance && matchedOnce > FEW_ROWS && overlaps;
}
