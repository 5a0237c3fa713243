// From keys to ranks. A search gives a place: twice the number of keys that are at most the query, plus 1 if the last
// of them equals it.
import { Keys } from "../sort/keys";
import { Directory } from "./directory";
import { COUNT, FIRST_KEY, FIRST_LENGTH, LEVELS, Node, SLOTS, Trie } from "./layout";
import { Tails } from "./tails";

/**
 * For each level, how the last search entered it: the node, the bytes that the query shared with the node's first key,
 * and the deepest byte of the query that had been looked at. A query that agrees beyond that byte can start there.
 */
const TRAIL: usize = memory.data(LEVELS * 16);
const NODE: usize = 0;
const MATCHED: usize = 4;
const EXAMINED: usize = 8;
/** The trie that the trail runs through. */
let trailTrie: u32 = 0;

/** Marks the levels below `level` as not reached. */
function cutTrail(level: i32): void {
  for (let below = 0; below < level; below++) store<u32>(TRAIL + (below << 4), u32.MAX_VALUE, EXAMINED);
}

/** Searches down from a node whose first key is smaller than the query. */
function descend(
  directory: usize,
  level: i32,
  index: u32,
  matched: u32,
  examined: u32,
  query: usize,
  length: u32,
): u32 {
  const trie = Directory.trie(directory, trailTrie);
  const before = Directory.base(directory, trailTrie) + 1;
  const count = load<u32>(trie, COUNT);
  for (; level >= 0; level--) {
    examined = max(examined, matched);
    store<u32>(TRAIL + (level << 4), index, NODE);
    store<u32>(TRAIL + (level << 4), matched, MATCHED);
    store<u32>(TRAIL + (level << 4), examined, EXAMINED);
    const reference = Trie.reference(trie, level, index);
    const node = trie + (reference >> 2);
    const width = reference & 3;
    const branches = Node.branches(node);
    const depths = Node.depths(node, width);
    const end: u32 = 1 << min(SLOTS, Trie.keysOnLevel(count, level) - index * SLOTS);
    let ahead = end - 2;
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
      if (outcome & 1) {
        cutTrail(level);
        return ((before + ((index * SLOTS + slot) << (level << 2))) << 1) | 1;
      }
      if (!(outcome & 2)) {
        examined = max(examined, outcome >> 2);
        break;
      }
      matched = outcome >> 2;
      ahead &= -2 << slot;
    }
    index = index * SLOTS + slot - 1;
  }
  return (before + index) << 1;
}

/** The place of a key among the tries of a directory. */
export function locate(directory: usize, query: usize, length: u32): u32 {
  let low: u32 = 0;
  let high = Directory.tries(directory);
  let matched: u32 = 0;
  let examined: u32 = 0;
  cutTrail(LEVELS);
  while (low < high) {
    const middle = (low + high) >> 1;
    const first = Directory.trie(directory, middle) + FIRST_KEY;
    const firstLength = load<u32>(first - FIRST_KEY, FIRST_LENGTH);
    const common = Keys.commonPrefix(query, first, min(length, firstLength));
    const order = Keys.orderAfter(common, query, length, first, firstLength);
    if (!order) return ((Directory.base(directory, middle) + 1) << 1) | 1;
    examined = max(examined, common);
    matched = select(common, matched, order > 0);
    low = select(middle + 1, low, order > 0);
    high = select(high, middle, order > 0);
  }
  if (!low) return 0;
  trailTrie = low - 1;
  const level = Trie.topLevel(load<u32>(Directory.trie(directory, trailTrie), COUNT));
  return descend(directory, level, 0, matched, examined, query, length);
}

/** Writes `base` plus the rank of each key that is found. Keys near each other, as sorted ones are, share their path. */
export function lookUp(directory: usize, starts: usize, count: u32, base: u32, ranks: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const query = Keys.start(starts, i);
    const length = Keys.length(starts, i);
    const shared = i ? Keys.commonPrefix(query, Keys.start(starts, i - 1), min(length, Keys.length(starts, i - 1))) : 0;
    let step = TRAIL;
    while (step < TRAIL + LEVELS * 16 && load<u32>(step, EXAMINED) >= shared) step += 16;
    const level = i32(step - TRAIL) >> 4;
    const place =
      level == LEVELS
        ? locate(directory, query, length)
        : descend(
            directory,
            level,
            load<u32>(step, NODE),
            load<u32>(step, MATCHED),
            load<u32>(step, EXAMINED),
            query,
            length,
          );
    if (place & 1) store<u32>(ranks + (i << 2), base + (place >> 1) - 1);
  }
}
