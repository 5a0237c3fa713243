import { allocate, release } from "../memory";
import { Keys, sharedBytes } from "../sort/keys";
import {
  BYTES,
  CODING,
  COUNT,
  DEEP,
  FIRST_KEY,
  FIRST_LENGTH,
  LEVEL_OFFSETS,
  LONGEST,
  NIBBLES,
  Node,
  SLOTS,
  Trie,
  WORDS,
  writeNodeHeader,
} from "./layout";
import { CODER_SCRATCH, learnPairs, learnPositions, packedSize, writePairs, writePositions } from "./tail-coder";
import { MAX_POSITIONS, PAIRS, PAIRS_TABLE_SIZE, PLAIN, POSITIONS } from "./tails";

/** Fewer bytes of tails do not repay a table. */
const MIN_CODED_BYTES: u32 = 2048;
const SLOT_DEPTHS: usize = memory.data(SLOTS * 4);
const SLOT_SIZES: usize = memory.data(SLOTS * 4);

/** No trie of these keys is larger. */
export function trieCapacity(count: u32, keyBytes: u32): u32 {
  const tables = MAX_POSITIONS * (4 + 256);
  return FIRST_KEY + tables + keyBytes + (count / 15 + 4) * (Node.headerSize(WORDS) + 4);
}

/** Chooses the tails' coding and writes its table. Gives the table's size. */
function learnCoding(trie: usize, starts: usize, depths: usize, tailBytes: u32, scratch: usize): u32 {
  const count = load<u32>(trie, COUNT);
  const longest = load<u32>(trie, LONGEST);
  const table = Trie.table(trie);
  if (tailBytes < MIN_CODED_BYTES) return 0;
  if (longest <= MAX_POSITIONS && Keys.start(starts, count) - Keys.start(starts, 0) == longest * count) {
    const size = learnPositions(starts, depths, count, longest, table, scratch);
    const meanTail = (tailBytes + count - 1) / count;
    // Pairs seldom do better on keys of one length than to save a sixth.
    if (size + packedSize(table, longest - meanTail, longest) * count <= ((meanTail * count) / 6) * 5) {
      store<u32>(trie, POSITIONS, CODING);
      return size;
    }
  }
  if (!learnPairs(starts, depths, count, tailBytes, table, scratch)) return 0;
  store<u32>(trie, PAIRS, CODING);
  return PAIRS_TABLE_SIZE;
}

/** Writes the node of `slots` keys, `stride` apart from key `first` on, and the reference to it. Gives its end. */
function writeNode(
  trie: usize,
  node: usize,
  reference: usize,
  starts: usize,
  depths: usize,
  first: u32,
  stride: u32,
  slots: u32,
  scratch: usize,
): usize {
  const coding = load<u32>(trie, CODING);
  // Tails go where the usual header leaves them, and move if it has to be wider.
  const tails = node + Node.headerSize(NIBBLES);
  let end = tails;
  let shallowest = slots > 1 ? u32.MAX_VALUE : 0;
  let deepest: u32 = 0;
  let largest: u32 = 0;
  v128.store(node, i8x16.splat(0));
  for (let slot: u32 = 1, index = first + stride; slot < slots; slot++, index += stride) {
    const depth = load<u32>(depths + (index << 2));
    const tail = Keys.start(starts, index) + depth + 1;
    const tailEnd = Keys.start(starts, index + 1);
    const target = end;
    if (coding == POSITIONS) {
      end = inline.always(writePositions(target, tail, tailEnd, depth + 1, scratch));
    } else if (coding == PAIRS) {
      end = inline.always(writePairs(target, tail, tailEnd, scratch));
    } else {
      Keys.copy(target, tail, tailEnd - tail);
      end += tailEnd - tail;
    }
    store<u8>(node + slot - 1, load<u8>(tail - 1));
    store<u32>(SLOT_DEPTHS + (slot << 2), depth);
    store<u32>(SLOT_SIZES + (slot << 2), end - target);
    shallowest = min(shallowest, depth);
    deepest = max(deepest, depth);
    largest = max<u32>(largest, end - target);
  }
  const width = deepest >= DEEP || largest > 255 ? WORDS : deepest - shallowest > 15 || largest > 15 ? BYTES : NIBBLES;
  const shift = Node.headerSize(width) - Node.headerSize(NIBBLES);
  if (shift) memory.copy(tails + shift, tails, end - tails);
  writeNodeHeader(node, width, shallowest, SLOT_DEPTHS, SLOT_SIZES, slots);
  store<u32>(reference, (u32(node - trie) << 2) | width);
  return end + shift;
}

/** Writes the trie of 1 to 65,536 keys. Gives its size, or 0 if they are found not to ascend. */
export function buildTrie(starts: usize, count: u32, trie: usize): u32 {
  const scratch = allocate(CODER_SCRATCH + (count << 2));
  const depths = scratch + CODER_SCRATCH;
  const firstLength = Keys.length(starts, 0);
  let longest = firstLength;
  let tailBytes: u32 = 0;
  for (let i: u32 = 1; i < count; i++) {
    const neighbour = i - (1 << (ctz(i) & ~3));
    const depth = inline.always(sharedBytes(starts, neighbour, i, 0, u32.MAX_VALUE));
    const key = Keys.start(starts, i);
    if (
      Keys.orderAfter(
        depth,
        key,
        Keys.length(starts, i),
        Keys.start(starts, neighbour),
        Keys.length(starts, neighbour),
      ) <= 0
    ) {
      release(scratch);
      return 0;
    }
    store<u32>(depths + (i << 2), depth);
    longest = max(longest, Keys.length(starts, i));
    tailBytes += Keys.length(starts, i) - depth - 1;
  }
  memory.fill(trie, 0, FIRST_KEY);
  store<u32>(trie, count, COUNT);
  store<u32>(trie, longest, LONGEST);
  store<u32>(trie, firstLength, FIRST_LENGTH);
  store<u32>(trie, PLAIN, CODING);
  Keys.copy(trie + FIRST_KEY, Keys.start(starts, 0), firstLength);

  let end = Trie.table(trie) + learnCoding(trie, starts, depths, tailBytes, scratch);
  for (let level = Trie.topLevel(count); level >= 0; level--) {
    const keys = Trie.keysOnLevel(count, level);
    const stride: u32 = 1 << (level << 2);
    let reference = end;
    store<u32>(trie + (level << 2), reference - trie, LEVEL_OFFSETS);
    end += Trie.keysOnLevel(count, level + 1) << 2;
    for (let first: u32 = 0; first < keys; first += SLOTS, reference += 4) {
      end = writeNode(trie, end, reference, starts, depths, first * stride, stride, min(SLOTS, keys - first), scratch);
    }
  }
  release(scratch);
  return end - trie;
}
