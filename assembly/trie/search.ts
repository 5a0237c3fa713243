// From keys to ranks. A search gives a location: twice the number of keys that are at most the query, plus 1 if the last
// of them equals it.
import { Keys } from "../sort/keys";
import { Directory } from "./directory";
import { COUNT, FIRST_KEY, FIRST_LENGTH, LEVELS, Node, SLOTS, Trie } from "./layout";
import { EQUAL, GREATER, Tails } from "./tails";

/**
 * Where the last search ended, so that one for a greater query can go on from there. For each level it has the u32
 * position of the last key that was at most the query, and after those, how many bytes that key shared with it.
 */
const TRAIL: usize = memory.data(LEVELS * 8, 16);
const MATCHED: usize = LEVELS * 4;
/** The trie that the trail runs through. */
let trailTrie: u32 = 0;

/** After this many ascending keys in a row, the next is likely to be near. */
const ASCENDING_RUN: u32 = 4;

/** Ends the trail, from `level` down, at a key that equals the query. Gives its location. */
function arrive(directory: usize, level: i32, position: u32, length: u32): u32 {
  for (; level > 0; level--, position <<= 4) {
    store<u32>(TRAIL + (level << 2), position);
    store<u32>(TRAIL + (level << 2), length, MATCHED);
  }
  store<u32>(TRAIL, position);
  store<u32>(TRAIL, length, MATCHED);
  return ((Directory.base(directory, trailTrie) + position + 1) << 1) | 1;
}

/** Compares the query with a trie's first key. Gives an outcome, as `Tails.compare` does. */
function compareFirst(trie: usize, query: usize, length: u32): u32 {
  const firstLength = load<u32>(trie, FIRST_LENGTH);
  const common = Keys.commonPrefix(query, trie + FIRST_KEY, min(length, firstLength));
  return Tails.outcome(
    common,
    query,
    length,
    select<i32>(load<u8>(trie + common, FIRST_KEY), -1, common < firstLength),
  );
}

/**
 * Walks on from a key that is smaller than the query and shares `matched` bytes with it. While `isClimbing`, the query
 * may lie beyond the node, and the walk goes up the trail until it meets a greater key.
 */
function walk(
  directory: usize,
  level: i32,
  position: u32,
  matched: u32,
  isClimbing: bool,
  query: usize,
  length: u32,
): u32 {
  const trie = Directory.trie(directory, trailTrie);
  const count = load<u32>(trie, COUNT);
  while (true) {
    const first = position & ~(SLOTS - 1);
    const reference = Trie.reference(trie, level, position >> 4);
    const node = trie + (reference >> 2);
    const width = reference & 3;
    const branches = Node.branches(node);
    const depths = Node.depths(node, width);
    const end: u32 = 1 << min(SLOTS, Trie.keysOnLevel(count, level) - first);
    let ahead = (end - 1) & (-2 << (position - first));
    let slot: u32;
    // Each turn finds the first key ahead that is not plainly smaller than the query, and stops if it is greater.
    while (true) {
      const byte = v128.load8_splat(query + matched);
      const above = Node.shallower(node, width, depths, matched);
      const here = Node.shallower(node, width, depths, matched + 1) & ~above;
      const notSmaller = i8x16.bitmask(i8x16.eq(branches, i8x16.max_u(branches, byte)));
      slot = ctz(((above | (here & notSmaller)) & ahead) | end);
      if (!(((here & ahead & i8x16.bitmask(i8x16.eq(branches, byte))) >> slot) & 1)) break;
      const tail = Node.tail(node, width, slot);
      const outcome = Tails.compare(trie, tail, Node.tailSize(node, width, slot), matched + 1, query, length);
      if (outcome & EQUAL) return inline.always(arrive(directory, level, first + slot, length));
      if (!(outcome & GREATER)) break;
      matched = outcome >> 2;
      ahead &= -2 << slot;
    }
    position = first + slot - 1;
    store<u32>(TRAIL + (level << 2), position);
    store<u32>(TRAIL + (level << 2), matched, MATCHED);
    if (isClimbing && 1 << slot == end) {
      if (level < Trie.topLevel(count)) {
        level++;
        position = load<u32>(TRAIL + (level << 2));
        matched = load<u32>(TRAIL + (level << 2), MATCHED);
        continue;
      }
      const next = trailTrie + 1;
      if (next < Directory.tries(directory) && compareFirst(Directory.trie(directory, next), query, length) & 3) {
        return locate(directory, query, length);
      }
    }
    if (!level) break;
    isClimbing = false;
    level--;
    position <<= 4;
  }
  return (Directory.base(directory, trailTrie) + position + 1) << 1;
}

/** The location of a key among the tries of a directory. */
export function locate(directory: usize, query: usize, length: u32): u32 {
  let low: u32 = 0;
  let high = Directory.tries(directory);
  let best: u32 = 0;
  while (low < high) {
    const middle = (low + high) >> 1;
    const outcome = inline.always(compareFirst(Directory.trie(directory, middle), query, length));
    best = select(outcome, best, outcome & 3);
    low = select(middle + 1, low, outcome & 3);
    high = select(high, middle, outcome & 3);
  }
  if (!low) return 0;
  trailTrie = low - 1;
  const level = Trie.topLevel(load<u32>(Directory.trie(directory, trailTrie), COUNT));
  return best & EQUAL
    ? arrive(directory, level, 0, length)
    : walk(directory, level, 0, best >> 2, false, query, length);
}

/** Writes `base` plus the rank of each key that is found. Ascending keys walk through the tries once. */
export function lookUp(directory: usize, starts: usize, count: u32, base: u32, ranks: usize): void {
  let location: u32 = 0;
  let run: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const query = Keys.start(starts, i);
    const length = Keys.length(starts, i);
    let shared: u32 = 0;
    if (location) {
      const previous = Keys.start(starts, i - 1);
      shared = Keys.commonPrefix(query, previous, min<u32>(length, query - previous));
      run = select<u32>(run + 1, 0, Keys.orderAfter(shared, query, length, previous, query - previous) > 0);
    }
    if (location && run >= ASCENDING_RUN) {
      // A key that is at most the previous query shares with this one no more than that query does.
      v128.store(TRAIL, i32x4.min_u(v128.load(TRAIL, MATCHED), i32x4.splat(shared)), MATCHED);
      location = walk(directory, 0, load<u32>(TRAIL), load<u32>(TRAIL, MATCHED), true, query, length);
    } else {
      location = locate(directory, query, length);
    }
    if (location & 1) store<u32>(ranks + (i << 2), base + (location >> 1) - 1);
  }
}
