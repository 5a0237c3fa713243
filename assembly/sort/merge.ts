// A k-way merge on a tree of losers, which compares words of the keys and reads the keys themselves only on a tie.
import { allocate, release } from "../memory";
import { compareKeys, GOES_ON, Keys, sharedBytes } from "./keys";

/** A list's next key: its u64 word, its u32 index, and the u32 index at which the list ends. */
const CURSOR: usize = 16;
/** Greater than the word of any key. */
const EXHAUSTED: u64 = u64.MAX_VALUE;

function moveCursor(cursor: usize, starts: usize, index: u32, depth: u32): void {
  store<u64>(cursor, index < load<u32>(cursor, 12) ? Keys.word(starts, index, depth) : EXHAUSTED);
  store<u32>(cursor, index, 8);
}

function precedes(starts: usize, a: usize, b: usize): bool {
  const aWord = load<u64>(a);
  const bWord = load<u64>(b);
  if (aWord == bWord && u8(aWord) == GOES_ON) return compareKeys(starts, load<u32>(a, 8), load<u32>(b, 8)) < 0;
  return aWord < bWord;
}

/** Fills the tree below `node` with the loser of each match, and gives the winner. */
function playMatches(starts: usize, cursors: usize, lists: u32, losers: usize, node: u32): usize {
  if (node >= lists) return cursors + (node - lists) * CURSOR;
  const left = playMatches(starts, cursors, lists, losers, node * 2);
  const right = playMatches(starts, cursors, lists, losers, node * 2 + 1);
  const leftWins = precedes(starts, left, right);
  store<u32>(losers + (node << 2), leftWins ? right : left);
  return leftWins ? left : right;
}

/** The length of the prefix of all keys. In a sorted list, the first and last settle it. */
function prefixOfAll(starts: usize, bounds: usize, lists: u32): u32 {
  let depth = u32.MAX_VALUE;
  for (let list: u32 = 0; list < lists; list++) {
    const first = load<u32>(bounds + (list << 2));
    const end = load<u32>(bounds + (list << 2), 4);
    if (first < end) depth = sharedBytes(starts, 0, end - 1, 0, sharedBytes(starts, 0, first, 0, depth));
  }
  return depth;
}

/** Like `sortKeys`, for keys that form sorted lists: list `i` is from index `bounds[i]` up to `bounds[i + 1]`. */
export function mergeKeys(starts: usize, bounds: usize, lists: u32, picks: usize, ranks: usize): u32 {
  const count = load<u32>(bounds + (lists << 2));
  if (!count) return 0;
  const depth = prefixOfAll(starts, bounds, lists);
  const cursors = allocate(lists * (CURSOR + 4));
  const losers = cursors + lists * CURSOR;
  for (let list: u32 = 0; list < lists; list++) {
    store<u32>(cursors + list * CURSOR, load<u32>(bounds + (list << 2), 4), 12);
    moveCursor(cursors + list * CURSOR, starts, load<u32>(bounds + (list << 2)), depth);
  }
  let winner = playMatches(starts, cursors, lists, losers, 1);
  let distinct: u32 = 0;
  let lastWord = EXHAUSTED;
  let lastIndex: u32 = 0;
  for (let done: u32 = 0; done < count; done++) {
    const word = load<u64>(winner);
    const index = load<u32>(winner, 8);
    if (word != lastWord || (u8(word) == GOES_ON && compareKeys(starts, lastIndex, index) != 0)) {
      store<u32>(picks + (distinct++ << 2), index);
    }
    store<u32>(ranks + (index << 2), distinct - 1);
    lastWord = word;
    lastIndex = index;
    inline.always(moveCursor(winner, starts, index + 1, depth));
    for (let node = (lists + u32((winner - cursors) / CURSOR)) >> 1; node; node >>= 1) {
      const rival = load<u32>(losers + (node << 2));
      const swap = (rival ^ u32(winner)) & -u32(inline.always(precedes(starts, rival, winner)));
      store<u32>(losers + (node << 2), rival ^ swap);
      winner ^= swap;
    }
  }
  release(cursors);
  return distinct;
}
