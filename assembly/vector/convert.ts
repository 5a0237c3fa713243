// Between the forms of a vector. A text value is a span: its address in the low half of 8 bytes, its length in the high.
import { flagRowsWith } from "./gather";

/** Turns codes, where 0 is NULL, into the integers `code - 1`. Tells whether any is NULL. */
export function idsToIntegers(codes: usize, count: u32, out: usize, nulls: usize): bool {
  const one = i32x4.splat(1);
  for (let at: usize = 0; at < usize(count) << 2; at += 16) {
    const ids = i32x4.sub(i32x4.max_u(v128.load(codes + at), one), one);
    v128.store(out + 2 * at, i64x2.extend_low_i32x4_u(ids));
    v128.store(out + 2 * at, i64x2.extend_high_i32x4_u(ids), 16);
  }
  return flagRowsWith(codes, count, 0, true, nulls);
}

export function integersToFlags(values: usize, count: u32, out: usize): void {
  for (let i: usize = 0; i < count; i++) store<u8>(out + i, u8(load<u64>(values + (i << 3)) != 0));
}

export function flagsToIntegers(flags: usize, count: u32, out: usize): void {
  for (let i: usize = 0; i < count; i++) store<u64>(out + (i << 3), load<u8>(flags + i));
}

/** Spans of strings that lie end to end from `bytes`, by their `count + 1` offsets. */
export function offsetsToSpans(offsets: usize, bytes: usize, count: u32, out: usize): void {
  const base = u32(bytes) - load<u32>(offsets);
  for (let i: usize = 0; i < count; i++) {
    const start = load<u32>(offsets + (i << 2));
    store<u32>(out + (i << 3), base + start);
    store<u32>(out + (i << 3), load<u32>(offsets + (i << 2), 4) - start, 4);
  }
}

export function spanBytes(spans: usize, nulls: usize, count: u32): f64 {
  let total: u64 = 0;
  for (let i: usize = 0; i < count; i++) if (!nulls || !load<u8>(nulls + i)) total += load<u32>(spans + (i << 3), 4);
  return f64(total);
}

/** May write 15 bytes past the end. */
function copyText(to: usize, from: usize, length: u32): void {
  if (length > 128) memory.copy(to, from, length);
  else for (let i: usize = 0; i < length; i += 16) v128.store(to + i, v128.load(from + i));
}

/** Copies strings end to end to `bytes`. Writes their new spans, their `count + 1` offsets, or both. */
export function packSpans(spans: usize, nulls: usize, count: u32, bytes: usize, out: usize, offsets: usize): void {
  let at = bytes;
  if (offsets) store<u32>(offsets, 0);
  for (let i: usize = 0; i < count; i++) {
    const length: u32 = nulls && load<u8>(nulls + i) ? 0 : load<u32>(spans + (i << 3), 4);
    copyText(at, load<u32>(spans + (i << 3)), length);
    if (out) store<u64>(out + (i << 3), u64(at) | (u64(length) << 32));
    at += length;
    if (offsets) store<u32>(offsets + (i << 2), u32(at - bytes), 4);
  }
}
