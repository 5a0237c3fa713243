// A window's rows are listed by partition and order, and a position is an index into that list. Partitions and groups
// of peers are runs of positions: `runOf` has each position's run, and run `k` is from `bounds[k]` up to `bounds[k + 1]`.
import { NO_ROW } from "./words";

function at(array: usize, index: u32): u32 {
  return load<u32>(array + (index << 2));
}

/** Goes on from `count` runs, and returns the new count. */
export function numberRuns(starts: usize, from: u32, to: u32, count: u32, runOf: usize, bounds: usize): u32 {
  for (let position = from; position < to; position++) {
    store<u32>(bounds + (count << 2), position);
    count += load<u8>(starts + position);
    store<u32>(runOf + (position << 2), count - 1);
  }
  store<u32>(bounds + (count << 2), to);
  return count;
}

const ROW_NUMBER = 0;
const RANK = 1;
const DENSE_RANK = 2;
const PERCENT_RANK = 3;
const CUME_DIST = 4;

/** The first tiles take one row more than the others. */
function tileOf(index: u32, size: u32, tiles: u32): u32 {
  const small = size / tiles;
  const larger = size % tiles;
  const inLarger = larger * (small + 1);
  return 1 + (index < inLarger ? index / (small + 1) : larger + (index - inLarger) / small);
}

/** `kind` is one of the constants above, or else ntile, with a positive number of `tiles` for each position. */
export function rankPositions(
  kind: u32,
  partitionOf: usize,
  partitions: usize,
  peersOf: usize,
  peers: usize,
  tiles: usize,
  from: u32,
  to: u32,
  out: usize,
): void {
  for (let position = from; position < to; position++, out += 8) {
    const partition = at(partitionOf, position);
    const start = at(partitions, partition);
    const size = at(partitions, partition + 1) - start;
    if (kind == ROW_NUMBER) store<i64>(out, position - start + 1);
    else if (kind == RANK) store<i64>(out, at(peers, at(peersOf, position)) - start + 1);
    else if (kind == DENSE_RANK) store<i64>(out, at(peersOf, position) - at(peersOf, start) + 1);
    else if (kind == PERCENT_RANK)
      store<f64>(out, f64(at(peers, at(peersOf, position)) - start) / max<u32>(1, size - 1));
    else if (kind == CUME_DIST) store<f64>(out, f64(at(peers, at(peersOf, position) + 1) - start) / size);
    else {
      const count = max<i64>(1, min<i64>(size, load<i64>(tiles + ((position - from) << 3))));
      store<i64>(out, tileOf(position - start, size, u32(count)));
    }
  }
}

/** Lists the row that is so many positions on in the same partition, or NO_ROW. With no `offsets`, each is 1. */
export function shiftRows(
  order: usize,
  length: u32,
  partitionOf: usize,
  offsets: usize,
  direction: i32,
  from: u32,
  to: u32,
  out: usize,
): void {
  // The rows next to the first and the last position are left to the general loop.
  if (!offsets && from == 0 && to > 1) {
    shiftRows(order, length, partitionOf, 0, direction, from++, 1, out);
    out += 4;
  }
  for (; !offsets && from > 0 && from + 4 <= min(to, length - 1); from += 4, out += 16) {
    const other = (from + direction) << 2;
    const isOutside = i32x4.ne(v128.load(partitionOf + (from << 2)), v128.load(partitionOf + other));
    v128.store(out, v128.or(v128.load(order + other), isOutside));
  }
  for (let position = from; position < to; position++, out += 4) {
    const offset: i64 = offsets ? load<i64>(offsets + ((position - from) << 3)) : 1;
    const target = u64(i64(position) + offset * direction);
    const other = target < length ? u32(target) : position;
    const isInside = u32(target < length) & u32(at(partitionOf, other) == at(partitionOf, position));
    store<u32>(out, at(order, other) | (isInside - 1));
  }
}

/** Where frames begin or end: `offset` rows on or, with `peersOf`, at the start of the run of peers that far on. */
export function frameEdges(
  partitionOf: usize,
  partitions: usize,
  peersOf: usize,
  peers: usize,
  peerCount: u32,
  offset: f64,
  from: u32,
  to: u32,
  out: usize,
): void {
  const distance = i64(max(-4294967296.0, min(4294967296.0, offset)));
  for (let position = from; position < to; position++, out += 4) {
    const partition = at(partitionOf, position);
    let edge = i64(position) + distance;
    if (peersOf) edge = at(peers, u32(max<i64>(0, min<i64>(peerCount, i64(at(peersOf, position)) + distance))));
    store<u32>(out, u32(max<i64>(at(partitions, partition), min<i64>(at(partitions, partition + 1), edge))));
  }
}

/** Lists the row at a positive place from each frame's start or end, or NO_ROW. With no `places`, each is 1. */
export function rowsOfFrames(
  order: usize,
  starts: usize,
  ends: usize,
  places: usize,
  fromEnd: bool,
  length: u32,
  out: usize,
): void {
  for (let i: u32 = 0; i < length; i++) {
    const size = i64(at(ends, i)) - i64(at(starts, i));
    const given: i64 = places ? load<i64>(places + (i << 3)) : 1;
    const place = fromEnd ? size + 1 - given : given;
    store<u32>(out + (i << 2), place >= 1 && place <= size ? at(order, at(starts, i) + u32(place) - 1) : NO_ROW);
  }
}

/** Replaces each edge by how many of some ascending positions come before it. */
export function edgesAmong(positions: usize, count: u32, edges: usize, length: u32): void {
  for (let i: u32 = 0; i < length; i++) {
    const edge = at(edges, i);
    let low: u32 = 0;
    for (let high = count; low < high; ) {
      const middle = (low + high) >> 1;
      if (at(positions, middle) < edge) low = middle + 1;
      else high = middle;
    }
    store<u32>(edges + (i << 2), low);
  }
}

/** Adds `change` to the count of the value at each position, and returns the change in how many values occur. */
function tally(values: usize, counts: usize, from: u32, to: u32, change: i32): i32 {
  let gained = 0;
  for (let position = from; position < to; position++) {
    const count = counts + (at(values, position) << 2);
    const before = load<i32>(count);
    store<i32>(count, before + change);
    gained += i32(before == 0) - i32(before + change == 0);
  }
  return gained;
}

/**
 * Counts the different values in each frame, by moving the edges of the frame before it. `values` are numbers, and
 * `counts` has a word for each. `frame` is three words that go on from call to call: its start, end and result.
 */
export function countDistinctInFrames(
  values: usize,
  counts: usize,
  frame: usize,
  starts: usize,
  ends: usize,
  length: u32,
  out: usize,
): void {
  for (let i: u32 = 0; i < length; i++) {
    const start = at(starts, i);
    const end = max(start, at(ends, i));
    const oldStart = at(frame, 0);
    const oldEnd = at(frame, 1);
    let result = load<i32>(frame, 8);
    result += tally(values, counts, oldEnd, end, 1) + tally(values, counts, start, oldStart, 1);
    result += tally(values, counts, oldStart, start, -1) + tally(values, counts, end, oldEnd, -1);
    store<u32>(frame, start);
    store<u32>(frame, end, 4);
    store<i32>(frame, result, 8);
    store<i64>(out + (i << 3), result);
  }
}
