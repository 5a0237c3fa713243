// A 64-bit number's key is 8 bytes, most significant first, whose byte order is the numbers' order.
import { Keys } from "./keys";

const SIGN: u64 = 0x8000000000000000;
const INFINITY: u64 = 0x7ff0000000000000;
const QUIET_NAN: u64 = 0x7ff8000000000000;

/** Turns integers or doubles into keys, in place. -0 becomes 0, and every NaN one key, the last. */
export function numbersToKeys(numbers: usize, count: u32, areDoubles: bool): void {
  for (let at = numbers; at < numbers + (count << 3); at += 8) {
    let bits = load<u64>(at);
    if (areDoubles) {
      bits = (bits & ~SIGN) > INFINITY ? QUIET_NAN : bits == SIGN ? 0 : bits;
      bits ^= u64(i64(bits) >> 63) >> 1;
    }
    store<u64>(at, Keys.reverseBytes(bits ^ SIGN));
  }
}

export function keysToNumbers(keys: usize, count: u32, areDoubles: bool): void {
  for (let at = keys; at < keys + (count << 3); at += 8) {
    const bits = Keys.reverseBytes(load<u64>(at)) ^ SIGN;
    store<u64>(at, areDoubles ? bits ^ (u64(i64(bits) >> 63) >> 1) : bits);
  }
}
