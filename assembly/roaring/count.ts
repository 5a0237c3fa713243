// Counts the members that two bitmaps share. Small sets spend their time on mispredicted branches, so this has few.
import { countSharedLanes } from "./array";
import { cardinalityOf, containerAt, containerCount, dataOf, descriptorsOf, isRuns, keyAt } from "./format";
import { INTERSECTION } from "./operation";
import { combine, combineContainers } from "./pair";
import { begin, finish, tally } from "./writer";

/** From this ratio of container counts up, seeking among the many keys beats reading them all. */
const SKEW: u32 = 4;
const MAX_CONTAINERS: u32 = 1024;
/** For each key that both have, the u16 index of its container on the left, and that on the right. */
const MATCHES = memory.data(4 * MAX_CONTAINERS + 4, 16);

export function countShared(left: usize, right: usize): f64 {
  const leftCount = containerCount(left);
  const rightCount = containerCount(right);
  const most = max(leftCount, rightCount);
  if (most > MAX_CONTAINERS || most > SKEW * min(leftCount, rightCount))
    return combine(INTERSECTION, left, right, true);
  const leftKeys = descriptorsOf(left);
  const rightKeys = descriptorsOf(right);
  let matchesEnd = MATCHES;
  for (let i: u32 = 0, j: u32 = 0; i < leftCount && j < rightCount; ) {
    const leftKey = keyAt(leftKeys, i);
    const rightKey = keyAt(rightKeys, j);
    store<u32>(matchesEnd, i | (j << 16));
    matchesEnd += usize(leftKey == rightKey) << 2;
    i += u32(leftKey <= rightKey);
    j += u32(rightKey <= leftKey);
  }
  inline.always(begin(true));
  let shared: u32 = 0;
  for (let match = MATCHES; match < matchesEnd; match += 4) {
    const a = inline.always(containerAt(left, leftKeys, leftCount, load<u16>(match)));
    const b = inline.always(containerAt(right, rightKeys, rightCount, load<u16>(match, 2)));
    if (isRuns(a | b) || max(cardinalityOf(a), cardinalityOf(b)) > 8) combineContainers(INTERSECTION, 0, a, b);
    else shared += inline.always(countSharedLanes(dataOf(a), cardinalityOf(a), dataOf(b), cardinalityOf(b)));
  }
  tally(shared);
  return finish();
}
