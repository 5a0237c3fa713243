// Operations on two bitmaps: a walk over their keys, and the choice of a loop for each pairing of containers.
import { combineArrays, filterByBits } from "./array";
import { combineChunks, countCommonBits, orContainer } from "./bitset";
import {
  ARRAY_LIMIT,
  CHUNK_BYTES,
  CHUNK_VALUES,
  Container,
  cardinalityOf,
  containerAt,
  containerCount,
  dataOf,
  descriptorsOf,
  endOf,
  isArray,
  isBitset,
  isRuns,
  keyAt,
  runsOf,
} from "./format";
import { BOTH, DIFFERENCE, INTERSECTION, ONLY_LEFT, ONLY_RIGHT, UNION } from "./operation";
import { complementRuns, filterByRuns, intersectRuns, uniteRuns, valuesToRuns } from "./runs";
import { begin, commitArray, counting, cursor, finish, tally, writeBitset, writeContainer, writeRuns } from "./writer";

const LEFT_BITS = memory.data(CHUNK_BYTES, 16);
const RIGHT_BITS = memory.data(CHUNK_BYTES, 16);
/** Room for a run of each value, which touching runs allow. */
const RUN_ROOM = 4 * CHUNK_VALUES + 32;
const OPERAND_RUNS = memory.data(RUN_ROOM, 16);
const RESULT_RUNS = memory.data(RUN_ROOM, 16);

export function asBits(held: Container, scratch: usize): usize {
  if (isBitset(held)) return dataOf(held);
  memory.fill(scratch, 0, CHUNK_BYTES);
  orContainer(scratch, held);
  return scratch;
}

function combineAsBits(operation: u32, key: u32, left: Container, right: Container): void {
  const a = asBits(left, LEFT_BITS);
  const b = asBits(right, RIGHT_BITS);
  if (counting && operation == INTERSECTION) tally(countCommonBits(a, b));
  else {
    combineChunks(operation, a, b, LEFT_BITS);
    writeBitset(key, LEFT_BITS);
  }
}

/** Neither side is a bitset, and at most one is an array: `right` only in a difference, `left` never there. */
function combineAsRuns(operation: u32, key: u32, left: Container, right: Container): void {
  let a = runsOf(left);
  let aEnd = endOf(left);
  let b = runsOf(right);
  let bEnd = endOf(right);
  if (isArray(left)) {
    a = OPERAND_RUNS;
    aEnd = valuesToRuns(dataOf(left), aEnd, a);
  }
  if (operation == DIFFERENCE) {
    if (isArray(right)) {
      b = RESULT_RUNS;
      bEnd = valuesToRuns(dataOf(right), bEnd, b);
    }
    bEnd = complementRuns(b, bEnd, OPERAND_RUNS);
    b = OPERAND_RUNS;
  }
  const end =
    operation & ONLY_RIGHT
      ? uniteRuns((operation & BOTH) != 0, a, aEnd, b, bEnd, RESULT_RUNS)
      : intersectRuns(a, aEnd, b, bEnd, RESULT_RUNS);
  writeRuns(key, RESULT_RUNS, end);
}

export function combineContainers(operation: u32, key: u32, left: Container, right: Container): void {
  // With the smaller side of a symmetric operation on the left, and arrays before all else, few pairings remain.
  const swap = isArray(left) == isArray(right) ? cardinalityOf(left) > cardinalityOf(right) : isArray(right);
  if (swap && operation != DIFFERENCE) {
    const first = left;
    left = right;
    right = first;
  }
  const values = dataOf(left);
  const filters = isArray(left) && !(operation & ONLY_RIGHT);
  if (cardinalityOf(right) == CHUNK_VALUES && operation & BOTH) {
    writeContainer(key, operation == UNION ? right : left);
  } else if (
    isArray(right) &&
    (filters || (isArray(left) && cardinalityOf(left) + cardinalityOf(right) <= ARRAY_LIMIT))
  ) {
    commitArray(key, combineArrays(operation, values, endOf(left), dataOf(right), endOf(right), cursor));
  } else if (filters && isBitset(right)) {
    commitArray(key, filterByBits(values, endOf(left), dataOf(right), operation == INTERSECTION, cursor));
  } else if (filters) {
    commitArray(key, filterByRuns(values, endOf(left), runsOf(right), endOf(right), operation == INTERSECTION, cursor));
  } else if (isBitset(left) || isBitset(right) || (isArray(left) && isArray(right))) {
    combineAsBits(operation, key, left, right);
  } else combineAsRuns(operation, key, left, right);
}

function writeRest(roaring: usize, index: u32): void {
  const count = containerCount(roaring);
  const descriptors = descriptorsOf(roaring);
  for (; index < count; index++)
    writeContainer(keyAt(descriptors, index), containerAt(roaring, descriptors, count, index));
}

/** Writes a bitmap again with its touching runs joined, and returns its cardinality. */
export function joinTouchingRuns(roaring: usize): f64 {
  const count = containerCount(roaring);
  const descriptors = descriptorsOf(roaring);
  begin(false);
  for (let i: u32 = 0; i < count; i++) {
    const key = keyAt(descriptors, i);
    const held = containerAt(roaring, descriptors, count, i);
    if (isRuns(held)) writeRuns(key, RESULT_RUNS, uniteRuns(true, runsOf(held), endOf(held), 0, 0, RESULT_RUNS));
    else writeContainer(key, held);
  }
  return finish();
}

/** The first container after `index` whose key is at least `key`, or `count`. */
function seekKey(descriptors: usize, count: u32, index: u32, key: u32): u32 {
  if (keyAt(descriptors, count - 1) < key) return count;
  while (index + 256 < count && keyAt(descriptors, index + 256) < key) index += 256;
  while (index + 8 < count && keyAt(descriptors, index + 8) < key) index += 8;
  do index++;
  while (keyAt(descriptors, index) < key);
  return index;
}

/** Writes the result, or only counts it, and returns its cardinality. */
export function combine(operation: u32, left: usize, right: usize, countOnly: bool): f64 {
  const leftCount = containerCount(left);
  const rightCount = containerCount(right);
  const leftKeys = descriptorsOf(left);
  const rightKeys = descriptorsOf(right);
  inline.always(begin(countOnly));
  let i: u32 = 0;
  let j: u32 = 0;
  while (i < leftCount && j < rightCount) {
    const leftKey = keyAt(leftKeys, i);
    const rightKey = keyAt(rightKeys, j);
    if (leftKey == rightKey) {
      const held = inline.always(containerAt(left, leftKeys, leftCount, i++));
      combineContainers(operation, leftKey, held, inline.always(containerAt(right, rightKeys, rightCount, j++)));
    } else if (leftKey < rightKey) {
      if (operation & ONLY_LEFT) writeContainer(leftKey, containerAt(left, leftKeys, leftCount, i++));
      else i = inline.always(seekKey(leftKeys, leftCount, i, rightKey));
    } else if (operation & ONLY_RIGHT) writeContainer(rightKey, containerAt(right, rightKeys, rightCount, j++));
    else j = inline.always(seekKey(rightKeys, rightCount, j, leftKey));
  }
  if (operation & ONLY_LEFT) writeRest(left, i);
  if (operation & ONLY_RIGHT) writeRest(right, j);
  return finish();
}
