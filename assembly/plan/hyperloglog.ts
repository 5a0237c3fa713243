// HyperLogLog with 2^14 one-byte registers, whose standard error is 0.8%. The estimator is Ertl's improved one (2017),
// which needs no table of biases.
import { mix } from "./hashes";

const INDEX_BITS: u64 = 14;
const REGISTERS: usize = 1 << 14;
const LARGEST_RANK: u32 = 51;
const HISTOGRAM = memory.data(256);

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

export function estimate(registers: usize): f64 {
  memory.fill(HISTOGRAM, 0, 256);
  for (let at: usize = 0; at < REGISTERS; at++) {
    const bucket = HISTOGRAM + (u32(load<u8>(registers + at)) << 2);
    store<u32>(bucket, load<u32>(bucket) + 1);
  }
  const size = f64(REGISTERS);
  const zeros = f64(load<u32>(HISTOGRAM));
  if (zeros == size) return 0;
  let sum = 0.0;
  for (let rank = LARGEST_RANK; rank > 0; rank--) sum = (sum + f64(load<u32>(HISTOGRAM + (rank << 2)))) / 2;
  return (size * size) / (2 * Math.LN2 * (sum + size * sigma(zeros / size)));
}
