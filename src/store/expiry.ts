// Decides which old versions stay. It sees only what each commit recorded of itself.
import type { CommitRecord, RemovedDays } from "./manifest.ts";
import { totalBytes } from "./used-files.ts";

export const DAY_MS = 86_400_000;
/** Old versions may take this share of the store's own bytes. */
const OLD_SHARE = 1 / 2;
/** The latest few may take more, so that a load can be taken back though a merge has followed it. */
const RECENT = { versions: 16, share: 2, leastOnDisk: 2 ** 24 };
/** However small the store, old versions may take this much. */
const LEAST_BYTES = 2 ** 17;
/** Bounds the manifests that a vacuum reads. */
const MOST_VERSIONS = 512;
/** About what a manifest takes. */
const MANIFEST_BYTES = 6000;

/** What becomes of a store's old versions. */
export interface Expiry {
  /** The oldest of the unbroken run of versions that stays. */
  first: number;
  /** Older versions that stay too, because they undo a drop or a replace. */
  pinned: Set<number>;
}

/** `records` are those of all stored versions, ascending. */
export type ExpiryRule = (records: readonly CommitRecord[], liveBytes: number) => Expiry;

/** The bytes that may be released before the rule is applied again. */
export const releasedBetweenVacuums = (liveBytes: number): number => Math.max(liveBytes / 4, LEAST_BYTES);

/** Goes back from the newest version for as long as `keeps` the one before each. */
function firstKept(records: readonly CommitRecord[], keeps: (successor: CommitRecord, age: number) => boolean): number {
  let at = records.length - 1;
  while (at > 0 && records[at - 1].version === records[at].version - 1 && keeps(records[at], records.length - at)) at--;
  return records[at].version;
}

/** Both sides of each of these commits. An undo reads the later one to learn which days the commit touched. */
const sidesOf = (commits: readonly CommitRecord[]): Set<number> =>
  new Set(commits.flatMap(({ version }) => [version - 1, version]));

const removalsSince = (records: readonly CommitRecord[], time: number): CommitRecord[] =>
  records.filter((record) => record.time > time && record.removed?.length);

/** Keeps the versions that were superseded less than `keep` milliseconds ago, whatever their size. */
export function keepByAge(keep: number): ExpiryRule {
  const since = keep === 0 ? Infinity : Date.now() - keep;
  return (records) => ({
    first: firstKept(records, ({ time }) => time > since),
    pinned: sidesOf(removalsSince(records, since)),
  });
}

function covers([cube, days]: RemovedDays, [otherCube, other]: RemovedDays): boolean {
  return cube === otherCube && (days === "all" || (other !== "all" && days[0] <= other[0] && other[1] <= days[1]));
}

/** Leaves out the removals whose days a later one has taken out again. */
function latestOfTheirDays(removals: readonly CommitRecord[]): CommitRecord[] {
  return removals.filter(({ removed = [] }, index) => {
    const later = removals.slice(index + 1).flatMap((record) => record.removed ?? []);
    return !removed.every((days) => later.some((other) => covers(other, days)));
  });
}

/**
 * Keeps a day of versions, or as many as fit a share of the store's bytes. What undoes a drop or a replace stays for its
 * day whatever its size, but in memory only that of the latest removal of the same days.
 */
export function keepByAgeAndSize(inMemory: boolean): ExpiryRule {
  const since = Date.now() - DAY_MS;
  return (records, liveBytes) => {
    const allowance = LEAST_BYTES + OLD_SHARE * liveBytes;
    const recentAllowance = (inMemory ? LEAST_BYTES : RECENT.leastOnDisk) + RECENT.share * liveBytes;
    let bytes = 0;
    const first = firstKept(records, ({ time, released = [] }, age) => {
      bytes += totalBytes(released) + MANIFEST_BYTES;
      return time > since && age <= MOST_VERSIONS && bytes <= (age <= RECENT.versions ? recentAllowance : allowance);
    });
    const removals = removalsSince(records, since);
    return { first, pinned: sidesOf(inMemory ? latestOfTheirDays(removals) : removals) };
  };
}
