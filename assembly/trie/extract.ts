// From ranks to keys. A key is its group's leader, overwritten by each suffix on its path through two nodes.
import { Keys } from "../sort/keys";
import { Directory, rangeOf } from "./directory";
import { CODING, COUNT, GROUP_KEYS, LEADER, LONGEST, PACKED, Trie } from "./layout";
import { Node, pathOf, SLOTS } from "./node";
import { PACKED_ROOM, unpack } from "./packing";
import { Suffixes } from "./suffixes";

/** The last key read from a packed trie, as it is stored. */
const PACKED_KEY = memory.data(PACKED_ROOM, 16);

/** Writes the suffixes of the slots in `path`, each as far as the next begins, and the last up to `limit`. Gives its end. */
function follow(symbols: usize, node: usize, path: u32, key: usize, limit: u32): u32 {
  const form = Node.form(node);
  let end: u32;
  do {
    const slot = ctz(path);
    path &= path - 1;
    end = Suffixes.read(
      symbols,
      node,
      form,
      slot,
      key,
      select(Node.depth(node, form, ctz(path | 0x8000)), limit, path),
    );
  } while (path);
  return end;
}

/** Writes a trie's key and gives its length. `previous`, unless 0, is the key of the rank before, which saves the walk. */
function readKey(trie: usize, rank: u32, key: usize, previous: usize): u32 {
  const longest = load<u32>(trie, LONGEST);
  const isPacked = load<u32>(trie, CODING) == PACKED;
  const stored = isPacked ? PACKED_KEY : key;
  const symbols = Suffixes.symbols(trie);
  const entry = Trie.entry(trie, rank / GROUP_KEYS);
  const upper = Trie.upperNode(trie, entry);
  const upperSlot = (rank >> 4) & (SLOTS - 1);
  const leaf = upper + Trie.leafOffset(entry, upper, upperSlot);
  const slot = rank & (SLOTS - 1);
  const isNext = previous != 0 && slot != 0;
  const path = isNext ? 1 << slot : pathOf(leaf, slot);
  const needed = slot ? Node.depth(leaf, Node.form(leaf), ctz(path)) : longest;
  let length = Trie.leaderLength(entry);
  if (!isNext) {
    Keys.copy(stored, trie + load<u32>(entry, LEADER), min(length, needed));
    if (upperSlot) length = follow(symbols, upper, pathOf(upper, upperSlot), stored, needed);
  } else if (!isPacked) {
    Keys.copy(key, previous, needed);
  }
  if (slot) length = follow(symbols, leaf, path, stored, longest);
  if (!isPacked) return min(length, longest);
  unpack(Trie.table(trie), stored, longest, key);
  return longest;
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
