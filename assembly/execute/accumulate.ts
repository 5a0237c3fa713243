// Adds rows to the states of their groups. Every state starts as zeros. Values are not NULL, and `weights` may be absent.
import { SIGN, wordOfDouble } from "./words";

function groupAt(groups: usize, row: usize): usize {
  return load<u32>(groups + (row << 2));
}

function weightAt(weights: usize, row: usize): i64 {
  return weights ? load<i64>(weights + (row << 3)) : 1;
}

export function weightsOrOne(weights: usize, nulls: usize, length: u32, out: usize): void {
  for (let row: usize = 0; row < length; row++) {
    store<i64>(out + (row << 3), load<u8>(nulls + row) ? 1 : load<i64>(weights + (row << 3)));
  }
}

function countRow(group: usize, states: usize): void {
  store<i64>(states + (group << 3), load<i64>(states + (group << 3)) + 1);
}

/** A state is a 64-bit count. */
export function addRows(groups: usize, weights: usize, length: u32, states: usize): void {
  let row: usize = 0;
  for (; !weights && row + 4 <= length; row += 4) {
    const at = groups + (row << 2);
    inline.always(countRow(load<u32>(at), states));
    inline.always(countRow(load<u32>(at, 4), states));
    inline.always(countRow(load<u32>(at, 8), states));
    inline.always(countRow(load<u32>(at, 12), states));
  }
  for (; row < length; row++) {
    const state = states + (inline.always(groupAt(groups, row)) << 3);
    store<i64>(state, load<i64>(state) + inline.always(weightAt(weights, row)));
  }
}

/** A number that no value's magnitude passes. */
export function boundMagnitudes(values: usize, length: u32): f64 {
  let bits = v128.load64_splat(values + ((length - 1) << 3));
  bits = v128.xor(bits, i64x2.shl(bits, 1));
  for (let at = values; at + 16 <= values + (length << 3); at += 16) {
    const pair = v128.load(at);
    bits = v128.or(bits, v128.xor(pair, i64x2.shl(pair, 1)));
  }
  return f64(u64(i64x2.extract_lane(bits, 0) | i64x2.extract_lane(bits, 1)));
}

function addToSum(group: usize, value: i64, count: i64, states: usize): void {
  const state = states + (group << 4);
  store<i64>(state, load<i64>(state) + value);
  store<i64>(state, load<i64>(state, 8) + count, 8);
}

/** Like `sumIntegers`, where no sum can overflow and each row is one. Eight rows of one group are added at once. */
export function sumSmallIntegers(groups: usize, values: usize, length: u32, states: usize): void {
  const end = groups + (length << 2);
  for (; groups + 32 <= end; groups += 32, values += 64) {
    const first = v128.load32_splat(groups);
    if (!v128.any_true(v128.or(v128.xor(v128.load(groups), first), v128.xor(v128.load(groups, 16), first)))) {
      const low = i64x2.add(v128.load(values), v128.load(values, 16));
      const pair = i64x2.add(low, i64x2.add(v128.load(values, 32), v128.load(values, 48)));
      inline.always(addToSum(load<u32>(groups), i64x2.extract_lane(pair, 0) + i64x2.extract_lane(pair, 1), 8, states));
      continue;
    }
    for (let i: usize = 0; i < 32; i += 16) {
      inline.always(addToSum(load<u32>(groups + i), load<i64>(values + 2 * i), 1, states));
      inline.always(addToSum(load<u32>(groups + i, 4), load<i64>(values + 2 * i, 8), 1, states));
      inline.always(addToSum(load<u32>(groups + i, 8), load<i64>(values + 2 * i, 16), 1, states));
      inline.always(addToSum(load<u32>(groups + i, 12), load<i64>(values + 2 * i, 24), 1, states));
    }
  }
  for (; groups < end; groups += 4, values += 8) addToSum(load<u32>(groups), load<i64>(values), 1, states);
}

/** A state is a sum and a count. Stops at a row that would overflow the sum, which is counted, and returns it. */
export function sumIntegers(groups: usize, values: usize, weights: usize, from: u32, length: u32, states: usize): u32 {
  for (let row = from; row < length; row++) {
    const state = states + (inline.always(groupAt(groups, row)) << 4);
    const weight = inline.always(weightAt(weights, row));
    let value = load<i64>(values + (row << 3));
    store<i64>(state, load<i64>(state, 8) + weight, 8);
    if (weights) {
      if (abs(f64(value) * f64(weight)) > 9e18) return row;
      value *= weight;
    }
    const held = load<i64>(state);
    const sum = held + value;
    if (((held ^ sum) & (value ^ sum)) < 0) return row;
    store<i64>(state, sum);
  }
  return length;
}

/** A state is a sum and a count. */
export function sumDoubles(groups: usize, values: usize, weights: usize, length: u32, states: usize): void {
  for (let row: usize = 0; row < length; row++) {
    const state = states + (inline.always(groupAt(groups, row)) << 4);
    const weight = inline.always(weightAt(weights, row));
    store<f64>(state, load<f64>(state) + load<f64>(values + (row << 3)) * f64(weight));
    store<i64>(state, load<i64>(state, 8) + weight, 8);
  }
}

export function finishSums(states: usize, length: u32, out: usize, nulls: usize): bool {
  let any: u32 = 0;
  for (let group: usize = 0; group < length; group++) {
    const isNull = u32(load<i64>(states + (group << 4), 8) == 0);
    store<u64>(out + (group << 3), load<u64>(states + (group << 4)));
    store<u8>(nulls + group, isNull);
    any |= isNull;
  }
  return any != 0;
}

/** Divides the sums in `out` by their counts, and exact ones by `unit` too. Fails if one division might not be exact enough. */
export function finishAverages(states: usize, length: u32, areExact: bool, unit: f64, out: usize): bool {
  const safe: f64 = 9007199254740992;
  for (let group: usize = 0; group < length; group++) {
    const state = states + (group << 4);
    const sum = areExact ? f64(load<i64>(state)) : load<f64>(state);
    const divisor = f64(load<i64>(state, 8)) * unit;
    if (areExact && (abs(sum) >= safe || divisor >= safe)) return false;
    store<f64>(out + (group << 3), sum / divisor);
  }
  return true;
}

function keepGreater(group: usize, word: u64, states: usize): void {
  store<u64>(states + (group << 3), max(load<u64>(states + (group << 3)), word));
}

/**
 * A state is the greatest word, after `flip`, or zero for none. Tells whether a value's word was zero, which only one
 * end of the 64-bit integers has.
 */
export function keepGreatest(
  groups: usize,
  values: usize,
  length: u32,
  areDoubles: bool,
  flips: bool,
  states: usize,
): bool {
  const flip = flips ? u64.MAX_VALUE : 0;
  let hasZero: u32 = 0;
  let row: usize = 0;
  const key = flip ^ SIGN;
  const keys = i64x2.splat(key);
  let zeros = i64x2.splat(0);
  for (; !areDoubles && row + 4 <= length; row += 4) {
    const at = values + (row << 3);
    const group = groups + (row << 2);
    zeros = v128.or(zeros, v128.or(i64x2.eq(v128.load(at), keys), i64x2.eq(v128.load(at, 16), keys)));
    inline.always(keepGreater(load<u32>(group), load<u64>(at) ^ key, states));
    inline.always(keepGreater(load<u32>(group, 4), load<u64>(at, 8) ^ key, states));
    inline.always(keepGreater(load<u32>(group, 8), load<u64>(at, 16) ^ key, states));
    inline.always(keepGreater(load<u32>(group, 12), load<u64>(at, 24) ^ key, states));
  }
  for (; row < length; row++) {
    const value = values + (row << 3);
    const word = (areDoubles ? inline.always(wordOfDouble(load<f64>(value))) : load<u64>(value) ^ SIGN) ^ flip;
    keepGreater(groupAt(groups, row), word, states);
    hasZero |= u32(word == 0);
  }
  return hasZero != 0 || v128.any_true(zeros);
}

export function finishGreatest(
  states: usize,
  length: u32,
  areDoubles: bool,
  flips: bool,
  out: usize,
  nulls: usize,
): bool {
  const flip = flips ? u64.MAX_VALUE : 0;
  const flips2 = i64x2.splat(flip);
  let any: u32 = 0;
  for (let group: u32 = 0; group < length; group += 2) {
    const state = v128.load(states + (group << 3));
    const isNull = i64x2.eq(state, i64x2.splat(0));
    const word = v128.xor(state, flips2);
    const wasInverted = areDoubles ? v128.not(i64x2.shr_s(word, 63)) : i64x2.splat(0);
    v128.store(out + (group << 3), v128.andnot(v128.xor(word, v128.or(wasInverted, i64x2.splat(SIGN))), isNull));
    const marks = i64x2.bitmask(isNull) & (group + 1 < length ? 3 : 1);
    store<u16>(nulls + group, (marks | (marks << 7)) & 0x101);
    any |= marks;
  }
  return any != 0;
}

/** Welford's method. A state is four doubles: the count, two means, and the sum of products of distances from them. */
export function addDeviations(groups: usize, xs: usize, ys: usize, weights: usize, length: u32, states: usize): void {
  for (let row: usize = 0; row < length; row++) {
    const state = states + 32 * groupAt(groups, row);
    const weight = f64(weightAt(weights, row));
    if (weight == 0) continue;
    const count = load<f64>(state) + weight;
    const share = weight / count;
    const y = load<f64>(ys + (row << 3));
    const distance = load<f64>(xs + (row << 3)) - load<f64>(state, 8);
    const meanOfY = load<f64>(state, 16) + (y - load<f64>(state, 16)) * share;
    store<f64>(state, count);
    store<f64>(state, load<f64>(state, 8) + distance * share, 8);
    store<f64>(state, meanOfY, 16);
    store<f64>(state, load<f64>(state, 24) + weight * distance * (y - meanOfY), 24);
  }
}

/**
 * Adds up the counts of the pairs listed from `from` up to `to` until they pass `limit`, and gives the next position.
 * `cursor` is four doubles that go on from call to call: the total, the last pair, the first pair with the greatest
 * count, and that count.
 */
export function walkCounts(order: usize, counts: usize, from: u32, to: u32, limit: f64, cursor: usize): u32 {
  let total = load<f64>(cursor);
  let position = from;
  for (; position < to && total <= limit; position++) {
    const pair = load<u32>(order + (position << 2));
    const count = f64(load<i64>(counts + (pair << 3)));
    total += count;
    store<f64>(cursor, pair, 8);
    if (count <= load<f64>(cursor, 24)) continue;
    store<f64>(cursor, pair, 16);
    store<f64>(cursor, count, 24);
  }
  store<f64>(cursor, total);
  return position;
}
