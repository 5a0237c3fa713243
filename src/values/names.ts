/** Longer names are no slips of the hand, and would take quadratic time. */
const MAX_COMPARED_LENGTH = 128;
/** With more of its letters changed, a name is another word. */
const FARTHEST_SHARE = 0.45;

/** Names match when their folded forms are equal. */
export function foldName(name: string): string {
  return name.toLowerCase();
}

/** A name as SQL takes it, whatever characters it has. */
export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** The insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length];
}

/** The candidate that `name` most resembles, unless none is close. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = foldName(name).slice(0, MAX_COMPARED_LENGTH);
  let nearest: string | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    const folded = foldName(candidate).slice(0, MAX_COMPARED_LENGTH);
    const distance = editDistance(wanted, folded);
    const contained =
      Math.min(wanted.length, folded.length) >= 3 && (folded.includes(wanted) || wanted.includes(folded));
    if (
      distance < least &&
      (contained || distance <= Math.max(1, FARTHEST_SHARE * Math.max(wanted.length, folded.length)))
    ) {
      [nearest, least] = [candidate, distance];
    }
  }
  return nearest;
}

/** A sentence to append to a message about an unknown name, or nothing. */
export function suggestion(name: string, candidates: Iterable<string>): string {
  const nearest = nearestName(name, candidates);
  return nearest === undefined ? "" : ` Did you mean ${JSON.stringify(nearest)}?`;
}
