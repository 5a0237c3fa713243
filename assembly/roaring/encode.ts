// From u32 values in any order, or a range, to a bitmap.
import { allocate, allocateZeroed, release } from "../memory";
import { setBit, setValues } from "./bitset";
import { ARRAY_LIMIT, CHUNK_BYTES, CHUNK_VALUES, plainBytes, runBytes } from "./format";
import { appendRun } from "./runs";
import { begin, commitArray, cursor, finish, writeBitset, writeRange, writeRuns } from "./writer";

/** Up to this many values, an insertion sort beats clearing and summing the counters of a radix sort. */
export const FEW_VALUES: u32 = 48;
/** A bitset sorts faster than a radix sort while it has at most this many bits a value. */
const DENSE_SPREAD: u32 = 64;

const COUNTERS = memory.data(256 * 4, 16);
/** One key's bitset, or its runs, which are used only where they are smaller. */
const SCRATCH = memory.data(CHUNK_BYTES + 16, 16);

function insertionSort(values: usize, end: usize): void {
  for (let next = values + 4; next < end; next += 4) {
    const value = load<u32>(next);
    let at = next;
    for (; at > values && load<u32>(at - 4) > value; at -= 4) store<u32>(at, load<u32>(at - 4));
    store<u32>(at, value);
  }
}

/** Sorts by the bytes that are not zero in `varying`. */
function radixSort(values: usize, bytes: usize, varying: u32): void {
  const spare = allocate(bytes);
  let from = values;
  let to = spare;
  for (let digit: usize = 0; varying; digit++, varying >>= 8) {
    memory.fill(COUNTERS, 0, 256 * 4);
    for (let at = from + digit; at < from + bytes; at += 4) {
      const counter = COUNTERS + (usize(load<u8>(at)) << 2);
      store<usize>(counter, load<usize>(counter) + 4);
    }
    for (let counter = COUNTERS, next = to; counter < COUNTERS + 256 * 4; counter += 4) {
      const size = load<usize>(counter);
      store<usize>(counter, next);
      next += size;
    }
    for (let at = from; at < from + bytes; at += 4) {
      const counter = COUNTERS + (usize(load<u8>(at + digit)) << 2);
      const target = load<usize>(counter);
      store<u32>(target, load<u32>(at));
      store<usize>(counter, target + 4);
    }
    const sorted = to;
    to = from;
    from = sorted;
  }
  if (from != values) memory.copy(values, from, bytes);
  release(spare);
}

/** Sorts values that differ only in the bits of `mask`, a power of two less one. Returns their new end. */
function bitsetSort(values: usize, end: usize, mask: u32): usize {
  const base = load<u32>(values) & ~mask;
  const bits = allocateZeroed((mask >> 3) + 1);
  for (let at = values; at < end; at += 4) inline.always(setBit(bits, load<u32>(at) & mask));
  for (let first: u32 = 0; first <= mask; first += 64) {
    for (let word = load<u64>(bits + (first >> 3)); word; word &= word - 1, values += 4) {
      store<u32>(values, base + first + u32(ctz(word)));
    }
  }
  release(bits);
  return values;
}

/** Puts the values in order, and returns their end. Repeats may remain. */
function sort(values: usize, end: usize): usize {
  let at = values + 4;
  while (at < end && load<u32>(at - 4) <= load<u32>(at)) at += 4;
  if (at >= end) return end;
  const count = u32(end - values) >> 2;
  if (count <= FEW_VALUES) {
    insertionSort(values, end);
    return end;
  }
  let varying: u32 = 63;
  for (at = values; at < end; at += 4) varying |= load<u32>(at) ^ load<u32>(values);
  const mask = u32.MAX_VALUE >> clz(varying);
  if (mask / DENSE_SPREAD < count) return bitsetSort(values, end, mask);
  radixSort(values, end - values, mask);
  return end;
}

/** Writes the ascending u16s that lie from the cursor up to `end`, and make `runCount` runs. */
function writeLowHalves(key: u32, end: usize, runCount: u32): void {
  const cardinality = u32(end - cursor) >> 1;
  if (runBytes(runCount) < plainBytes(cardinality)) {
    let out = SCRATCH;
    for (let at = cursor; at < end; ) {
      const start = u32(load<u16>(at));
      let stop = start;
      for (; at < end && load<u16>(at) == stop; at += 2) stop++;
      out = inline.always(appendRun(out, start, stop));
    }
    writeRuns(key, SCRATCH, out);
  } else if (cardinality <= ARRAY_LIMIT) commitArray(key, end);
  else {
    memory.fill(SCRATCH, 0, CHUNK_BYTES);
    setValues(SCRATCH, cursor, cardinality);
    writeBitset(key, SCRATCH);
  }
}

/** Sorts values in place and adds them to the bitmap being written. */
export function writeValues(values: usize, end: usize): void {
  end = sort(values, end);
  while (values < end) {
    let previous = load<u32>(values);
    const last = previous | (CHUNK_VALUES - 1);
    let out = cursor;
    let runCount: u32 = 1;
    for (; values < end; values += 4) {
      const value = load<u32>(values);
      if (value > last) break;
      out += usize(value != previous) << 1;
      runCount += u32(value - previous > 1);
      store<u16>(out, value);
      previous = value;
    }
    writeLowHalves(last >> 16, out + 2, runCount);
  }
}

export function encodeValues(values: usize, count: u32): f64 {
  begin(false);
  writeValues(values, values + (count << 2));
  return finish();
}

/** The values from `first` to `last`, both included. */
export function encodeRange(first: u32, last: u32): f64 {
  begin(false);
  for (let key = first >> 16; key <= last >> 16; key++) {
    const base = key << 16;
    writeRange(key, max(first, base) - base, min(last - base, CHUNK_VALUES - 1) + 1);
  }
  return finish();
}
