// From ranks to keys. A key is written from its end: its own tail, then what each earlier key on its path adds.
import { Keys } from "../sort/keys";
import { Directory, rangeOf } from "./directory";
import { COUNT, FIRST_KEY, FIRST_LENGTH, LONGEST, Node, SLOTS, Trie } from "./layout";
import { Tails } from "./tails";

/** Writes a trie's key and gives its length. `previous`, unless 0, is the key of the rank before, which saves the walk. */
function readKey(trie: usize, rank: u32, key: usize, previous: usize): u32 {
  /** The bytes from here on are written. */
  let missing = load<u32>(trie, LONGEST);
  let length: u32 = 0;
  for (let level: u32 = 0, rest = rank; rest; level++, rest >>= 4) {
    const reference = Trie.reference(trie, level, rest >> 4);
    const node = trie + (reference >> 2);
    const width = reference & 3;
    const depths = Node.depths(node, width);
    let path = ((2 << (rest & (SLOTS - 1))) - 2) & Node.shallower(node, width, depths, missing);
    while (path) {
      const slot = 31 - clz(path);
      const depth = Node.depth(node, width, slot);
      const kept = load<u8>(key + missing);
      const end = Tails.read(
        trie,
        Node.tail(node, width, slot),
        Node.tailSize(node, width, slot),
        depth + 1,
        key,
        missing,
      );
      store<u8>(key + missing, kept);
      store<u8>(key + depth, load<u8>(node + slot - 1));
      length = max(length, end);
      missing = depth;
      if (previous) {
        writePrefix(key, previous, missing);
        return length;
      }
      path &= ((1 << slot) - 1) & Node.shallower(node, width, depths, missing);
    }
  }
  if (!rank) length = missing = load<u32>(trie, FIRST_LENGTH);
  writePrefix(key, trie + FIRST_KEY, min(missing, load<u32>(trie, FIRST_LENGTH)));
  return length;
}

function writePrefix(key: usize, source: usize, length: u32): void {
  const kept = v128.load(key + length);
  Keys.copy(key, source, length);
  v128.store(key + length, kept);
}

/** Writes the key of a rank, where there must be room for the longest. Gives its length. */
export function keyAt(directory: usize, rank: u32, key: usize): u32 {
  const index = rangeOf(directory + 4, Directory.tries(directory), rank);
  return readKey(Directory.trie(directory, index), rank - Directory.base(directory, index), key, 0);
}

/**
 * Writes the keys of `count` ranks end to end, with their offsets, and stops early once they fill `room`, beyond which
 * there must be space for the longest key. With `ranks` 0, they count up from `first`. Gives how many it wrote.
 */
export function keysAt(
  directory: usize,
  ranks: usize,
  first: u32,
  count: u32,
  keys: usize,
  room: u32,
  offsets: usize,
): u32 {
  let done: u32 = 0;
  let filled: u32 = 0;
  let previous: usize = 0;
  let previousRank: u32 = 0;
  let index: u32 = 0;
  let base: u32 = 0;
  let size: u32 = 0;
  store<u32>(offsets, 0);
  for (; done < count && filled < room; done++) {
    const rank = ranks ? load<u32>(ranks + (done << 2)) : first + done;
    if (rank - base >= size) {
      index = rangeOf(directory + 4, Directory.tries(directory), rank);
      base = Directory.base(directory, index);
      size = load<u32>(Directory.trie(directory, index), COUNT);
    }
    const key = keys + filled;
    filled += readKey(Directory.trie(directory, index), rank - base, key, rank == previousRank + 1 ? previous : 0);
    store<u32>(offsets + (done << 2), filled, 4);
    previous = key;
    previousRank = rank;
  }
  return done;
}
