// How many of some sets have each id. The sets are added up like binary numbers, with a set for each digit of the counts.
import { Bitmap } from "../../../bitmap/bitmap.ts";
import type { Checkpoint } from "../../../runtime/checkpoint.ts";

/** About how many operations `countSets` takes for each set. */
export const OPERATIONS_A_SET = 6;

/** Adds sets of one weight, three at a time so that no carry ripples. Gives the digit, and the sets of twice the weight. */
async function addColumn(sets: Bitmap[], checkpoint: Checkpoint): Promise<[digit: Bitmap, carries: Bitmap[]]> {
  const carries: Bitmap[] = [];
  let [digit] = sets;
  for (let i = 1; i < sets.length; i += 2) {
    const [a, b] = [sets[i], sets[i + 1]];
    const one = b ? a.symmetricDifference(b) : a;
    if (checkpoint.due) await checkpoint.pause();
    const carry = b ? digit.intersection(one).union(a.intersection(b)) : digit.intersection(one);
    if (checkpoint.due) await checkpoint.pause();
    digit = digit.symmetricDifference(one);
    if (carry.size > 0) carries.push(carry);
    if (checkpoint.due) await checkpoint.pause();
  }
  return [digit, carries];
}

/** Cuts the ids of `sets` and `others` into the parts that as many of `sets` have. */
export async function countSets(
  sets: Bitmap[],
  others: Bitmap[],
  checkpoint: Checkpoint,
): Promise<{ ids: Bitmap; count: number }[]> {
  const digits: Bitmap[] = [];
  for (let column = sets; column.length > 0; ) [digits[digits.length], column] = await addColumn(column, checkpoint);
  let parts = [{ ids: Bitmap.union([...digits, ...others]), count: 0 }];
  // High digits have few ids, so most of what is cut off is small.
  for (const digit of digits.reverse()) {
    const cut: typeof parts = [];
    for (const { ids, count } of parts) {
      const set = ids.intersection(digit);
      if (set.size > 0) cut.push({ ids: set, count: 2 * count + 1 });
      if (set.size < ids.size) cut.push({ ids: set.size > 0 ? ids.difference(set) : ids, count: 2 * count });
      if (checkpoint.due) await checkpoint.pause();
    }
    parts = cut;
  }
  return parts;
}
