// Loops over ascending runs, which may touch. Each returns the end of its output, and may pass an end by a vector.
import { copyShort, seekValue } from "./array";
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

/** The address of the first run that reaches `target`, or one at or past `end`. */
function seekRun(runs: usize, end: usize, target: u32): usize {
  const below = i32x4.splat(target);
  let passed: i32;
  do {
    passed = ctz(~i32x4.bitmask(i32x4.lt_s(i32x4.extadd_pairwise_i16x8_u(v128.load(runs)), below)));
    runs += passed << 2;
  } while (passed == 4 && runs < end);
  return runs;
}

export function countRunValues(runs: usize, end: usize): u32 {
  let count = u32(end - runs) >> 2;
  for (; runs < end; runs += 4) count += load<u16>(runs, 2);
  return count;
}

export function valuesToRuns(values: usize, end: usize, out: usize): usize {
  for (; values < end; values += 2, out += 4) store<u32>(out, load<u16>(values));
  return out;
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

export function intersectRuns(a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  while (a < aEnd && b < bEnd) {
    const aStop = inline.always(stopOf(a));
    const bStop = inline.always(stopOf(b));
    if (aStop <= startOf(b)) a = inline.always(seekRun(a + 4, aEnd, startOf(b)));
    else if (bStop <= startOf(a)) b = inline.always(seekRun(b + 4, bEnd, startOf(a)));
    else {
      out = inline.always(appendRun(out, max(startOf(a), startOf(b)), min(aStop, bStop)));
      if (aStop <= bStop) a += 4;
      else b += 4;
    }
  }
  return out;
}

/** Union, or symmetric difference without `keepShared`. */
export function uniteRuns(keepShared: bool, a: usize, aEnd: usize, b: usize, bEnd: usize, out: usize): usize {
  let start: u32 = 0;
  let stop: u32 = 0;
  while (a < aEnd || b < bEnd) {
    let run = a;
    if (b >= bEnd || (a < aEnd && startOf(a) < startOf(b))) a += 4;
    else {
      run = b;
      b += 4;
    }
    const nextStart = startOf(run);
    const nextStop = inline.always(stopOf(run));
    if (nextStart > stop) {
      out = inline.always(appendRun(out, start, stop));
      start = nextStart;
    } else if (!keepShared && nextStart < stop) {
      out = inline.always(appendRun(out, start, nextStart));
      start = min(stop, nextStop);
    }
    stop = max(stop, nextStop);
  }
  return appendRun(out, start, stop);
}

/** Keeps the u16s that lie `inside` the runs, or those that lie outside. */
export function filterByRuns(values: usize, end: usize, runs: usize, runsEnd: usize, inside: bool, out: usize): usize {
  while (values < end) {
    runs = inline.always(seekRun(runs, runsEnd, load<u16>(values)));
    if (runs >= runsEnd) break;
    const first = inline.always(seekValue(values, end, startOf(runs)));
    const stop = inline.always(stopOf(runs));
    let after = first;
    if (u32(load<u16>(first)) < stop) after = stop < CHUNK_VALUES ? seekValue(first, end, stop) : end;
    out = inline.always(copyShort(inside ? first : values, inside ? after : first, out));
    values = after;
    runs += 4;
  }
  return inside ? out : copyShort(values, end, out);
}
