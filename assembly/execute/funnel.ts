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
const STARTS = 0;
const NEXT_STARTS = 8 * MAX_STEPS;
const TAKEN = 16 * MAX_STEPS;
const TRIED = 20 * MAX_STEPS;

export function funnelBytes(): u32 {
  return TRIED + 4;
}

function maskAt(order: usize, masks: usize, position: u32): u32 {
  return load<u32>(masks + (load<u32>(order + (position << 2)) << 2));
}

/** Finds `step` a position of its own, moving the steps from `first` up to `last` to others if need be. */
function assign(state: usize, order: usize, masks: usize, from: u32, to: u32, first: u32, last: u32, step: u32): bool {
  store<u32>(state, load<u32>(state, TRIED) | (1 << step), TRIED);
  for (let position = from; position < to; position++) {
    if (!(maskAt(order, masks, position) & (1 << step))) continue;
    let holder = first;
    while (holder < last && load<u32>(state + (holder << 2), TAKEN) != position) holder++;
    const isFree =
      holder == last ||
      (!(load<u32>(state, TRIED) & (1 << holder)) && assign(state, order, masks, from, to, first, last, holder));
    if (isFree) {
      store<u32>(state + (step << 2), position, TAKEN);
      return true;
    }
  }
  return false;
}

/**
 * `order` lists the rows by group and time, and `ends` has the position after each group's. Writes each group's level,
 * up to `steps`, and the time that it first took to reach them all.
 */
export function funnelLevels(
  state: usize,
  order: usize,
  ends: usize,
  firstGroup: u32,
  pastGroups: u32,
  times: usize,
  masks: usize,
  steps: u32,
  window: f64,
  strictIncrease: bool,
  unit: f64,
  levels: usize,
  durations: usize,
  unfinished: usize,
): void {
  const longest = window < 1.8e19 ? u64(window) : u64.MAX_VALUE;
  for (let group = firstGroup; group < pastGroups; group++) {
    const end = load<u32>(ends + (group << 2));
    let level: u32 = 0;
    let duration: u64 = 0;
    for (
      let from: u32 = group ? load<u32>(ends + ((group - 1) << 2)) : 0, to = from;
      from < end && level < steps;
      from = to
    ) {
      const time = load<i64>(times + (load<u32>(order + (from << 2)) << 3));
      let met: u32 = 0;
      do met |= inline.always(maskAt(order, masks, to++));
      while (to < end && load<i64>(times + (load<u32>(order + (to << 2)) << 3)) == time);
      let reached: u32 = 0;
      // Chains that begin at an earlier step started no earlier, so the first to reach a step is the best.
      for (let firsts = met; firsts; firsts &= firsts - 1) {
        const first = ctz(firsts);
        if (first > level) break;
        const start = first ? load<i64>(state + ((first - 1) << 3), STARTS) : time;
        if (u64(time - start) > longest) continue;
        const most = strictIncrease ? first + 1 : min(steps, first + to - from);
        for (let step = first; step < most && met & (1 << step); step++) {
          if (most > first + 1) {
            store<u32>(state, 0, TRIED);
            store<u32>(state + (step << 2), NO_ROW, TAKEN);
            if (!assign(state, order, masks, from, to, first, step, step)) break;
          }
          if (!(reached & (1 << step))) store<i64>(state + (step << 3), start, NEXT_STARTS);
          reached |= 1 << step;
        }
      }
      for (; reached; reached &= reached - 1) {
        const step = ctz(reached);
        store<i64>(state + (step << 3), load<i64>(state + (step << 3), NEXT_STARTS), STARTS);
        level = max(level, step + 1);
        duration = time - load<i64>(state + (step << 3), STARTS);
      }
    }
    store<i64>(levels + ((group - firstGroup) << 3), level);
    store<f64>(durations + ((group - firstGroup) << 3), f64(duration) / unit);
    store<u8>(unfinished + group - firstGroup, u8(level < steps));
  }
}
