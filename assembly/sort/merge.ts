// A k-way merge on a tree of losers, which compares one word of each key without a branch. Keys whose words tie are
// mostly one key from several lists, and are sorted only if they are not.
import { sameBytes } from "../intern/same-bytes";
import { allocate, release } from "../memory";
import { Keys, sharedBytes, WORD_BYTES } from "./keys";
import { dropRepeats, REPEAT, sortIndexes } from "./radix-sort";

/**
 * A list's next key: its u64 word, its u32 index, the u32 index at which the list ends, and the word of the key after
 * it. That is read ahead, since each match waits for the last winner's new word.
 */
const CURSOR: usize = 32;
/** Greater than the word of any key. */
const EXHAUSTED: u64 = u64.MAX_VALUE;

function wordAt(cursor: usize, starts: usize, index: u32, depth: u32): u64 {
  return index < load<u32>(cursor, 12) ? Keys.word(starts, index, depth) : EXHAUSTED;
}

function moveCursor(cursor: usize, starts: usize, index: u32, depth: u32, word: u64): void {
  store<u64>(cursor, word);
  store<u32>(cursor, index, 8);
  store<u64>(cursor, inline.always(wordAt(cursor, starts, index + 1, depth)), 16);
}

/** Fills the tree below `node` with the loser of each match, and gives the winner. */
function playMatches(cursors: usize, lists: u32, losers: usize, node: u32): usize {
  if (node >= lists) return cursors + (node - lists) * CURSOR;
  const left = playMatches(cursors, lists, losers, node * 2);
  const right = playMatches(cursors, lists, losers, node * 2 + 1);
  const leftWins = load<u64>(left) < load<u64>(right);
  store<u32>(losers + (node << 2), leftWins ? right : left);
  return leftWins ? left : right;
}

/** The length of the prefix of all keys. In a sorted list, the first and last decide it. */
function prefixOfAll(starts: usize, bounds: usize, lists: u32): u32 {
  let depth = u32.MAX_VALUE;
  for (let list: u32 = 0; list < lists; list++) {
    const first = load<u32>(bounds + (list << 2));
    const end = load<u32>(bounds + (list << 2), 4);
    if (first < end) depth = sharedBytes(starts, 0, end - 1, 0, sharedBytes(starts, 0, first, 0, depth));
  }
  return depth;
}

/** Whether two keys are equal, with no branch on what they hold. */
function areEqual(starts: usize, a: u32, b: u32): bool {
  const length = Keys.length(starts, a);
  const other = Keys.length(starts, b);
  return bool(
    u32(length == other) &
      u32(inline.always(sameBytes(Keys.start(starts, a), Keys.start(starts, b), min(length, other)))),
  );
}

/** Like `sortKeys`, for keys that form sorted lists: list `i` is from index `bounds[i]` up to `bounds[i + 1]`. */
export function mergeKeys(starts: usize, bounds: usize, lists: u32, picks: usize, ranks: usize): u32 {
  const count = load<u32>(bounds + (lists << 2));
  if (!count) return 0;
  const depth = prefixOfAll(starts, bounds, lists);
  const cursors = allocate(lists * (CURSOR + 4));
  const losers = cursors + lists * CURSOR;
  for (let list: u32 = 0; list < lists; list++) {
    const cursor = cursors + list * CURSOR;
    const first = load<u32>(bounds + (list << 2));
    store<u32>(cursor, load<u32>(bounds + (list << 2), 4), 12);
    moveCursor(cursor, starts, first, depth, wordAt(cursor, starts, first, depth));
  }
  let winner = playMatches(cursors, lists, losers, 1);
  let lastWord = EXHAUSTED;
  let lastIndex: u32 = 0;
  // The run of keys that have `lastWord`, and whether two of them differ.
  let runStart: u32 = 0;
  let mixed: u32 = 0;
  for (let done: u32 = 0; ; done++) {
    const word = load<u64>(winner);
    const tied = u32(word == lastWord);
    if (mixed & ~tied) {
      sortIndexes(starts, picks + (runStart << 2), done - runStart, depth + WORD_BYTES);
      mixed = 0;
    }
    if (done == count) break;
    const index = load<u32>(winner, 8);
    runStart = select<u32>(runStart, done, tied);
    mixed |= tied & u32(!inline.always(areEqual(starts, lastIndex, index)));
    store<u32>(picks + (done << 2), index | (REPEAT & -tied));
    lastWord = word;
    lastIndex = index;
    let least = load<u64>(winner, 16);
    inline.always(moveCursor(winner, starts, index + 1, depth, least));
    for (let node = (lists + u32((winner - cursors) / CURSOR)) >> 1; node; node >>= 1) {
      const rival = load<u32>(losers + (node << 2));
      const rivalWord = load<u64>(rival);
      const beaten = -i64(rivalWord < least);
      const swap = (rival ^ u32(winner)) & u32(beaten);
      store<u32>(losers + (node << 2), rival ^ swap);
      winner ^= swap;
      least ^= (least ^ rivalWord) & u64(beaten);
    }
  }
  release(cursors);
  return dropRepeats(picks, count, ranks);
}
