// Uniting cells' sets by group. Entries are first ordered by group, so that one flat bitset serves every group in
// turn and stays in cache. The bitset is all zeros between groups.
import { allocateFilled, release } from "../memory";
import { countFlat, flatToRoaring, orIntoFlat } from "../roaring/flat";
import { listBits } from "./select";
import { addressOf, ROARING, roaringSpan, SAW_NULL, sizeOf, writeEntry } from "./set-entry";

/** Lists up to this long are copied with no branch on their length, which would be mispredicted. */
const SHORT_LIST: u32 = 16;
/** Short lists are gathered into runs of this many bytes before their bits are set. */
const RUN_BYTES: usize = 4096;
/** Among more ids than these chunks hold, a few scattered ones would each make a page of the bitset resident. */
const DENSE_CHUNKS: u32 = 2048;

/** Which of the threads that share this memory the instance belongs to. Each has its own bitset and scratch. */
let thread: u32 = 0;

export function setThread(number: u32): void {
  thread = number;
}

function ownFlat(flats: usize, chunks: u32): usize {
  return flats + ((thread * chunks) << 13);
}

/** Where the next list goes, and for other threads than the first, which write none, their scratch. */
function ownLists(cursors: usize, listLimit: u32): usize {
  return load<usize>(cursors) + thread * ((listLimit << 2) + 8192);
}

function copyShortList(to: usize, from: usize): void {
  v128.store(to, v128.load(from));
  v128.store(to, v128.load(from, 16), 16);
  v128.store(to, v128.load(from, 32), 32);
  v128.store(to, v128.load(from, 48), 48);
}

function wordOf(flat: usize, id: u32): usize {
  return flat + ((id >> 5) << 2);
}

function setBit(flat: usize, id: u32): void {
  const word = wordOf(flat, id);
  store<u32>(word, load<u32>(word) | (u32(1) << id));
}

function setBits(flat: usize, ids: usize, end: usize): void {
  for (; ids + 16 <= end; ids += 16) {
    inline.always(setBit(flat, load<u32>(ids)));
    inline.always(setBit(flat, load<u32>(ids, 4)));
    inline.always(setBit(flat, load<u32>(ids, 8)));
    inline.always(setBit(flat, load<u32>(ids, 12)));
  }
  for (; ids < end; ids += 4) inline.always(setBit(flat, load<u32>(ids)));
}

/** Drops a list's repeats, in place, and gives its size. A slot holds a position plus one. */
function dropRepeatsByHash(ids: usize, count: u32): u32 {
  const bits = 33 - clz(count);
  const table = allocateFilled(usize(4) << bits);
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const id = load<u32>(ids + (i << 2));
    let slot = (id * 0x9e3779b1) >> (32 - bits);
    let held = load<u32>(table + (slot << 2));
    while (held && load<u32>(ids + ((held - 1) << 2)) != id) {
      slot = (slot + 1) & ((1 << bits) - 1);
      held = load<u32>(table + (slot << 2));
    }
    if (held) continue;
    store<u32>(ids + (kept << 2), id);
    store<u32>(table + (slot << 2), ++kept);
  }
  release(table);
  return kept;
}

/** Copies lists end to end, and gives their end. */
function gatherLists(first: usize, last: usize, end: usize): usize {
  for (let entry = first; entry < last; entry += 8) {
    let from = addressOf(entry);
    let to = end;
    end += sizeOf(entry) << 2;
    do {
      inline.always(copyShortList(to, from));
      to += SHORT_LIST << 2;
      from += SHORT_LIST << 2;
    } while (to < end);
  }
  return end;
}

/** Sets an id's bit, and gives 1 if it was not set. */
function addBit(flat: usize, id: u32): u32 {
  const word = wordOf(flat, id);
  const before = load<u32>(word);
  store<u32>(word, before | (u32(1) << id));
  return (~before >> id) & 1;
}

function clearBits(flat: usize, ids: usize, end: usize): void {
  for (; ids + 16 <= end; ids += 16) {
    store<u32>(wordOf(flat, load<u32>(ids)), 0);
    store<u32>(wordOf(flat, load<u32>(ids, 4)), 0);
    store<u32>(wordOf(flat, load<u32>(ids, 8)), 0);
    store<u32>(wordOf(flat, load<u32>(ids, 12)), 0);
  }
  for (; ids < end; ids += 4) store<u32>(wordOf(flat, load<u32>(ids)), 0);
}

/** Drops a list's repeats, in place, and gives its size. It does not scan the bitset. */
function dropRepeats(flat: usize, ids: usize, end: usize): u32 {
  let kept = ids;
  for (let at = ids; at < end; at += 4) {
    const id = load<u32>(at);
    store<u32>(kept, id);
    kept += inline.always(addBit(flat, id)) << 2;
  }
  clearBits(flat, ids, kept);
  return u32((kept - ids) >> 2);
}

/** How many different ids a list has. */
function countDifferent(flat: usize, ids: usize, end: usize): u32 {
  let count: u32 = 0;
  let at = ids;
  for (; at + 16 <= end; at += 16) {
    count += inline.always(addBit(flat, load<u32>(at)));
    count += inline.always(addBit(flat, load<u32>(at, 4)));
    count += inline.always(addBit(flat, load<u32>(at, 8)));
    count += inline.always(addBit(flat, load<u32>(at, 12)));
  }
  for (; at < end; at += 4) count += inline.always(addBit(flat, load<u32>(at)));
  clearBits(flat, ids, end);
  return count;
}

/** Counts a bitset's bits and clears them, in one pass. */
function countAndClear(flat: usize, chunks: u32): u32 {
  let count: u64 = 0;
  for (const end = flat + (chunks << 13); flat < end; flat += 64) {
    count +=
      popcnt(load<u64>(flat)) + popcnt(load<u64>(flat, 8)) + popcnt(load<u64>(flat, 16)) + popcnt(load<u64>(flat, 24));
    count +=
      popcnt(load<u64>(flat, 32)) +
      popcnt(load<u64>(flat, 40)) +
      popcnt(load<u64>(flat, 48)) +
      popcnt(load<u64>(flat, 56));
    v128.store(flat, i32x4.splat(0));
    v128.store(flat, i32x4.splat(0), 16);
    v128.store(flat, i32x4.splat(0), 32);
    v128.store(flat, i32x4.splat(0), 48);
  }
  return u32(count);
}

function uniteIntoFlat(first: usize, last: usize, flat: usize, run: usize): void {
  let end = run;
  for (let entry = first; entry < last; entry += 8) {
    const size = sizeOf(entry);
    const address = addressOf(entry);
    // A Roaring set is never short.
    if (size <= SHORT_LIST) {
      inline.always(copyShortList(end, address));
      end += size << 2;
      if (end - run < RUN_BYTES) continue;
      setBits(flat, run, end);
      end = run;
    } else if (load<u32>(entry) & ROARING) {
      orIntoFlat(address + 4, flat);
    } else {
      setBits(flat, address, address + (size << 2));
    }
  }
  setBits(flat, run, end);
}

/**
 * Writes the entries of the groups from `group` up to `endGroup` to `out`. A group's ordered entries stop at its item of
 * `ends`. The members of the groups whose `wanted` byte is set are written too, in group order: lists at the address in
 * `cursors[0]`, Roaring sets at the one in `cursors[1]`, both of which advance. With `borrow`, a group of one cell
 * refers to that cell's members. With `ofRows`, the entries are lists that may repeat ids.
 * The space after the lists is scratch: for each thread `listLimit` ids, and 8 KB more.
 */
export function uniteGroups(
  ordered: usize,
  ends: usize,
  group: usize,
  endGroup: usize,
  ofRows: bool,
  flats: usize,
  chunks: u32,
  listLimit: u32,
  wanted: usize,
  borrow: bool,
  cursors: usize,
  out: usize,
): void {
  const flat = ownFlat(flats, chunks);
  let last = ordered + (group ? load<u32>(ends + (group << 2) - 4) << 3 : 0);
  for (; group < endGroup; group++) {
    const first = last;
    last = ordered + (load<u32>(ends + (group << 2)) << 3);
    const result = out + (group << 3);
    const keep = load<bool>(wanted + group);
    const single = last - first == 8 && !ofRows;
    if (single && (borrow || !keep)) {
      store<u64>(result, load<u64>(first));
      continue;
    }
    let flags: u32 = 0;
    let total: u64 = 0;
    for (let entry = first; entry < last; entry += 8) {
      flags |= load<u32>(entry);
      total += u64(sizeOf(entry));
    }
    const sawNull = flags & SAW_NULL;
    const lists = ownLists(cursors, listLimit);
    if (total <= u64(listLimit) && !(flags & ROARING)) {
      const end = gatherLists(first, last, lists);
      let size = u32(total);
      if (!single && size > 1) {
        if (chunks > DENSE_CHUNKS) size = dropRepeatsByHash(lists, size);
        else size = keep ? dropRepeats(flat, lists, end) : countDifferent(flat, lists, end);
      }
      writeEntry(result, lists, sawNull, size);
      if (keep) store<usize>(cursors, lists + (size << 2));
      continue;
    }
    uniteIntoFlat(first, last, flat, lists);
    if (keep) {
      writeFlat(flat, chunks, listLimit, keep, sawNull, cursors, result);
      memory.fill(flat, 0, chunks << 13);
    } else {
      writeEntry(result, lists, sawNull, countAndClear(flat, chunks));
    }
  }
}

/** Sets the ids of some of a large group's entries in this thread's bitset. */
export function markSets(first: usize, last: usize, flats: usize, chunks: u32, listLimit: u32, cursors: usize): void {
  uniteIntoFlat(first, last, ownFlat(flats, chunks), ownLists(cursors, listLimit));
}

/** Ends a group whose entries were all marked, as `uniteGroups` would. `wanted` and `entry` are its own. */
export function writeMarked(
  first: usize,
  last: usize,
  flats: usize,
  threads: u32,
  chunks: u32,
  listLimit: u32,
  wanted: usize,
  cursors: usize,
  entry: usize,
): void {
  const bytes = chunks << 13;
  for (let other = bytes; other < threads * bytes; other += bytes) {
    for (let at = flats; at < flats + bytes; at += 16) v128.store(at, v128.or(v128.load(at), v128.load(at + other)));
  }
  let flags: u32 = 0;
  for (; first < last; first += 8) flags |= load<u32>(first);
  writeFlat(flats, chunks, listLimit, load<bool>(wanted), flags & SAW_NULL, cursors, entry);
  memory.fill(flats, 0, threads * bytes);
}

/** Writes the entry of the set in a flat bitset and, with `keep`, its members at the `cursors`. */
function writeFlat(
  flat: usize,
  chunks: u32,
  listLimit: u32,
  keep: bool,
  sawNull: u32,
  cursors: usize,
  entry: usize,
): void {
  const size = u32(countFlat(flat, chunks << 13));
  if (size > listLimit && keep) {
    const bitmaps = load<usize>(cursors, 4);
    const length = flatToRoaring(flat, chunks, bitmaps + 4);
    store<u32>(bitmaps, u32(length));
    store<u32>(bitmaps + 4 + length, 0);
    writeEntry(entry, bitmaps, sawNull | ROARING, size);
    store<usize>(cursors, bitmaps + roaringSpan(bitmaps), 4);
  } else {
    const lists = load<usize>(cursors);
    writeEntry(entry, lists, sawNull, size);
    if (keep) store<usize>(cursors, lists + (listBits(flat, chunks << 10, lists) << 2));
  }
}

/** As `uniteGroups`, from a flat bitset for each group and a byte that says if it saw a NULL. */
export function bitsetsToSets(
  bitsets: usize,
  sawNull: usize,
  groups: u32,
  chunks: u32,
  listLimit: u32,
  wanted: usize,
  cursors: usize,
  out: usize,
): void {
  for (let group: u32 = 0; group < groups; group++) {
    const flat = bitsets + ((group * chunks) << 13);
    writeFlat(
      flat,
      chunks,
      listLimit,
      load<bool>(wanted + group),
      load<u8>(sawNull + group),
      cursors,
      out + (group << 3),
    );
  }
}
