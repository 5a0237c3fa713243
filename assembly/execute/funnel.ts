// The most steps that a group takes in order, within a window of its first. Each step takes a row of its own. Rows of
// one time count in whichever order serves best, so which of them serves which step is a bipartite matching.
import { NO_ROW } from "./words";

const MAX_STEPS = 32;

/** Sets a step's bit in the rows at which its condition is true. */
export function markStep(flags: usize, nulls: usize, length: u32, step: u32, masks: usize): void {
  for (let row: usize = 0; row < length; row += 4) {
    const meets = load<u32>(flags + row) & ~(nulls ? load<u32>(nulls + row) : 0);
    const four = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(i32x4.splat(meets)));
    v128.store(masks + (row << 2), v128.or(v128.load(masks + (row << 2)), i32x4.shl(four, step)));
  }
}

/** For each step: the latest start of a chain that reaches it, that start as of the next time, and its position. */
const STARTS = 8;
const NEXT_STARTS = STARTS + 8 * (MAX_STEPS + 1);
const TAKEN = NEXT_STARTS + 8 * MAX_STEPS;
const TRIED = TAKEN + 4 * MAX_STEPS;

export function funnelBytes(): u32 {
  return TRIED + 4;
}

/** Finds `step` a position of its own, moving the steps from `first` up to `last` to others if need be. */
function assign(state: usize, masks: usize, from: u32, to: u32, first: u32, last: u32, step: u32): bool {
  store<u32>(state, load<u32>(state, TRIED) | (1 << step), TRIED);
  for (let position = from; position < to; position++) {
    if (!(load<u32>(masks + (position << 2)) & (1 << step))) continue;
    let holder = first;
    while (holder < last && load<u32>(state + (holder << 2), TAKEN) != position) holder++;
    const isFree =
      holder == last ||
      (!(load<u32>(state, TRIED) & (1 << holder)) && assign(state, masks, from, to, first, last, holder));
    if (isFree) {
      store<u32>(state + (step << 2), position, TAKEN);
      return true;
    }
  }
  return false;
}

/** Takes the rows of one time, from `from` up to `to`, and gives the steps that they reach, a bit for each. */
function reachAtOnce(
  state: usize,
  masks: usize,
  from: u32,
  to: u32,
  time: i64,
  level: u32,
  longest: u64,
  strictIncrease: bool,
): u32 {
  let met: u32 = 0;
  for (let position = from; position < to; position++) met |= load<u32>(masks + (position << 2));
  let reached: u32 = 0;
  // Chains that begin at an earlier step started no earlier, so the first to reach a step is the best.
  for (let firsts = met; firsts; firsts &= firsts - 1) {
    const first = ctz(firsts);
    if (first > level) break;
    const start = first ? load<i64>(state + ((first - 1) << 3), STARTS) : time;
    if (u64(time - start) > longest) continue;
    const most = strictIncrease ? first + 1 : min<u32>(MAX_STEPS, first + to - from);
    for (let step = first; step < most && met & (1 << step); step++) {
      if (most > first + 1) {
        store<u32>(state, 0, TRIED);
        store<u32>(state + (step << 2), NO_ROW, TAKEN);
        if (!assign(state, masks, from, to, first, step, step)) break;
      }
      if (!(reached & (1 << step))) store<i64>(state + (step << 3), start, NEXT_STARTS);
      reached |= 1 << step;
    }
  }
  for (let left = reached; left; left &= left - 1) {
    const step = state + (ctz(left) << 3);
    store<i64>(step, load<i64>(step, NEXT_STARTS), STARTS);
  }
  return reached;
}

/**
 * The rows of each run are in time order. Writes each run's level, up to `steps`. For each step that it reached,
 * `durations` gets the time that it first took: those of one step lie together, and are `count` many.
 */
export function funnelLevels(
  state: usize,
  bounds: usize,
  count: u32,
  times: usize,
  masks: usize,
  steps: u32,
  window: f64,
  strictIncrease: bool,
  levels: usize,
  durations: usize,
): void {
  const longest = window < 1.8e19 ? u64(window) : u64.MAX_VALUE;
  for (let run: u32 = 0; run < count; run++) {
    const end = load<u32>(bounds + (run << 2), 4);
    let level: u32 = 0;
    for (let row = load<u32>(bounds + (run << 2)); row < end && level < steps; ) {
      const time = load<i64>(times + (row << 3));
      const mask = load<u32>(masks + (row << 2));
      if (!((mask & (mask - 1)) | (u32(load<i64>(times + (row << 3), 8) == time) & u32(row + 1 < end)))) {
        // Nearly every row has a time of its own and one step at most. Whether it counts is hard to predict, so no branch asks.
        const step = ctz(mask);
        store<i64>(state, time, STARTS - 8);
        const start = load<i64>(state + (step << 3), STARTS - 8);
        const counts = u32(step <= level) & u32(u64(time - start) <= longest);
        store<i64>(state + (select<u32>(step, MAX_STEPS, counts) << 3), start, STARTS);
        store<i64>(durations + ((level * count + run) << 3), time - start);
        level += counts & u32(step == level);
        row++;
        continue;
      }
      const from = row++;
      while (row < end && load<i64>(times + (row << 3)) == time) row++;
      const reached = reachAtOnce(state, masks, from, row, time, level, longest, strictIncrease);
      for (; level < steps && reached & (1 << level); level++) {
        store<i64>(durations + ((level * count + run) << 3), time - load<i64>(state + (level << 3), STARTS));
      }
    }
    store<i64>(levels + (run << 3), level);
  }
}

/** The durations of one step in some unit, which are NULL where the level is below it. */
export function funnelTimes(
  levels: usize,
  durations: usize,
  count: u32,
  step: u32,
  unit: f64,
  out: usize,
  nulls: usize,
): void {
  durations += ((step - 1) * count) << 3;
  for (let run: u32 = 0; run < count; run++) {
    store<f64>(out + (run << 3), f64(load<i64>(durations + (run << 3))) / unit);
    store<u8>(nulls + run, u8(load<u32>(levels + (run << 3)) < step));
  }
}
