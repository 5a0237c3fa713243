// HyperLogLog with 2^14 one-byte registers, whose standard error is 0.8%. The estimator is Ertl's improved one (2017),
// which needs no table of biases.
import { mix } from "./hashes";

const INDEX_BITS: u64 = 14;
const REGISTERS: usize = 1 << 14;

/** Observes each row's sum, or with `ids` each pair of a sum and an id that is not NULL. */
export function observe(sums: usize, ids: usize, count: usize, registers: usize): void {
  for (let at: usize = 0; at < count << 3; at += 8) {
    const id = ids ? load<u64>(ids + at) : 1;
    const hash = inline.always(mix(load<u64>(sums + at) + id));
    const register = registers + usize(hash >> (64 - INDEX_BITS));
    const rank = u32(clz((hash << INDEX_BITS) | (1 << (INDEX_BITS - 1)))) + 1;
    store<u8>(register, max<u32>(load<u8>(register), select<u32>(rank, 0, id != 0)));
  }
}

export function mergeRegisters(registers: usize, other: usize): void {
  for (let at: usize = 0; at < REGISTERS; at += 16) {
    v128.store(registers + at, i8x16.max_u(v128.load(registers + at), v128.load(other + at)));
  }
}

/** The correction for the share of registers that are still zero, which is below 1. */
function sigma(share: f64): f64 {
  let sum = share;
  for (let power = share * share, weight = 1.0; power > 1e-18; power *= power, weight += weight) sum += power * weight;
  return sum;
}

/** Two to the minus each of the low four ranks, and 0 for rank 0. */
function powersOf(ranks: v128): v128 {
  const wide = i32x4.extend_low_i16x8_u(ranks);
  return v128.andnot(i32x4.shl(i32x4.sub(i32x4.splat(127), wide), 23), i32x4.eq(wide, i32x4.splat(0)));
}

export function estimate(registers: usize): f64 {
  let zeros: u32 = 0;
  let sums = f32x4.splat(0);
  for (let at = registers; at < registers + REGISTERS; at += 16) {
    zeros += popcnt(i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(0))));
    const low = f32x4.add(powersOf(v128.load8x8_u(at)), powersOf(v128.load8x8_u(at, 4)));
    const high = f32x4.add(powersOf(v128.load8x8_u(at, 8)), powersOf(v128.load8x8_u(at, 12)));
    sums = f32x4.add(sums, f32x4.add(low, high));
  }
  const size = f64(REGISTERS);
  if (zeros == REGISTERS) return 0;
  sums = f32x4.add(sums, i32x4.shuffle(sums, sums, 2, 3, 0, 1));
  const sum = f64(f32x4.extract_lane(sums, 0) + f32x4.extract_lane(sums, 1));
  return (size * size) / (2 * Math.LN2 * (sum + size * sigma(f64(zeros) / size)));
}
