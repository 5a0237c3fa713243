// Loops over ascending runs. Each returns the end of its output, and may pass an end by a vector.
// CRoaring refuses runs that touch, so a bitmap holds none. Only `uniteRuns` and `complementRuns` take them.
import { copyShort, lanesHeld, seekValue, storeLanes } from "./array";
import { CHUNK_VALUES } from "./format";

function startOf(run: usize): u32 {
  return load<u16>(run);
}

/** One past a run's last value. */
export function stopOf(run: usize): u32 {
  return u32(load<u16>(run)) + load<u16>(run, 2) + 1;
}

/** Appends the run from `start` up to `stop`, unless it is empty. */
export function appendRun(out: usize, start: u32, stop: u32): usize {
  store<u32>(out, start | ((stop - start - 1) << 16));
  return out + (usize(start < stop) << 2);
}

export function countRunValues(runs: usize, end: usize): u32 {
  let count = u32(end - runs) >> 2;
  let sums = i32x4.splat(0);
  for (; runs + 16 <= end; runs += 16) sums = i32x4.add(sums, i32x4.shr_u(v128.load(runs), 16));
  for (; runs < end; runs += 4) count += load<u16>(runs, 2);
  sums = i32x4.add(sums, v128.shuffle<u64>(sums, sums, 1, 0));
  return count + i32x4.extract_lane(sums, 0) + i32x4.extract_lane(sums, 1);
}

export function valuesToRuns(values: usize, end: usize, out: usize): usize {
  const outEnd = out + ((end - values) << 1);
  for (; values < end; values += 8, out += 16) v128.store(out, v128.load16x4_u(values));
  return outEnd;
}

export function runsToValues(runs: usize, end: usize, out: usize): usize {
  for (; runs < end; runs += 4) {
    let values = i16x8.add(v128.load16_splat(runs), i16x8(0, 1, 2, 3, 4, 5, 6, 7));
    let at = out;
    out += (usize(load<u16>(runs, 2)) + 1) << 1;
    do {
      v128.store(at, values);
      values = i16x8.add(values, i16x8.splat(8));
      at += 16;
    } while (at < out);
  }
  return out;
}

export function complementRuns(runs: usize, end: usize, out: usize): usize {
  let start: u32 = 0;
  for (; runs < end; runs += 4) {
    out = inline.always(appendRun(out, start, startOf(runs)));
    start = inline.always(stopOf(runs));
  }
  return appendRun(out, start, CHUNK_VALUES);
}

/** Holds eight runs of the longer list in vectors while the runs of the shorter one go by. */
export function intersectRuns(a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  if (aEnd - a < bEnd - b) return intersectRuns(b, bEnd, a, aEnd, out);
  for (; a < aEnd && b < bEnd; a += 32) {
    const blockBytes = min<usize>(aEnd - a, 32);
    const blockStop = inline.always(stopOf(a + blockBytes - 4));
    if (blockStop <= startOf(b)) continue;
    const starts = v128.shuffle<u16>(v128.load(a), v128.load(a, 16), 0, 2, 4, 6, 8, 10, 12, 14);
    const lasts = i16x8.add(starts, v128.shuffle<u16>(v128.load(a), v128.load(a, 16), 1, 3, 5, 7, 9, 11, 13, 15));
    const held = (1 << (i32(blockBytes) >> 2)) - 1;
    while (startOf(b) < blockStop) {
      const start = v128.load16_splat(b);
      const last = i16x8.add(start, v128.load16_splat(b, 2));
      const gaps = v128.or(i16x8.sub_sat_u(starts, last), i16x8.sub_sat_u(start, lasts));
      const stop = inline.always(stopOf(b));
      for (let met = i16x8.bitmask(i16x8.eq(gaps, i16x8.splat(0))) & held; met; met &= met - 1) {
        const run = a + (ctz(met) << 2);
        out = inline.always(appendRun(out, max(startOf(run), startOf(b)), min(inline.always(stopOf(run)), stop)));
      }
      if (stop > blockStop) break;
      b += 4;
      if (b >= bEnd) return out;
    }
  }
  return out;
}

/** Union, or symmetric difference without `keepShared`. */
export function uniteRuns(keepShared: bool, a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  // The run that is still open to change.
  let start: u32 = 0;
  let stop: u32 = 0;
  while (a < aEnd || b < bEnd) {
    if (a >= aEnd || (b < bEnd && startOf(b) < startOf(a))) {
      const other = a;
      const otherEnd = aEnd;
      a = b;
      aEnd = bEnd;
      b = other;
      bEnd = otherEnd;
    }
    const nextStart = startOf(a);
    if (nextStart > stop) {
      out = inline.always(appendRun(out, start, stop));
      // Real sets cluster, so many runs in a row tend to end before the other side's next one starts.
      const limit = b < bEnd ? startOf(b) : CHUNK_VALUES;
      for (; a + 4 < aEnd && startOf(a + 4) < limit && startOf(a + 4) > inline.always(stopOf(a)); a += 4, out += 4) {
        store<u32>(out, load<u32>(a));
      }
      start = startOf(a);
    } else if (!keepShared && nextStart < stop) {
      out = inline.always(appendRun(out, start, nextStart));
      start = min(stop, inline.always(stopOf(a)));
    }
    stop = max(stop, inline.always(stopOf(a)));
    a += 4;
  }
  return appendRun(out, start, stop);
}

/** Keeps the u16s that lie `inside` the runs, or those that lie outside. Eight meet each run at once. */
export function filterByRuns(values: usize, end: usize, runs: usize, runsEnd: usize, inside: bool, out: usize): usize {
  const flip: u32 = inside ? 0 : 255;
  while (values < end && runs < runsEnd) {
    const blockLast = u32(load<u16>(min(values + 14, end - 2)));
    if (blockLast < startOf(runs)) {
      const next = seekValue(values, end, startOf(runs));
      if (!inside) out = inline.always(copyShort(values, next, out));
      values = next;
      continue;
    }
    const block = v128.load(values);
    let found = i16x8.splat(0);
    do {
      found = v128.or(found, i16x8.le_u(i16x8.sub(block, v128.load16_splat(runs)), v128.load16_splat(runs, 2)));
      if (inline.always(stopOf(runs)) > blockLast) break;
      runs += 4;
    } while (runs < runsEnd);
    out = inline.always(storeLanes(out, block, (i16x8.bitmask(found) ^ flip) & inline.always(lanesHeld(values, end))));
    values += 16;
  }
  return inside || values >= end ? out : copyShort(values, end, out);
}
