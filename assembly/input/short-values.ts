// A direct-mapped cache of the codes of short values, which answers for most cells without a branch.
import { GROUP, Interner, SPAN } from "../intern/interner";
import { LEADING } from "../intern/same-bytes";

const ENTRY_BITS: u64 = 12;
/** Keys of 16 bytes, then their codes. A key is up to 15 bytes and a last one of their count plus 1; NULL's is zero. */
const KEY_BYTES: usize = 16 << usize(ENTRY_BITS);
export const CACHE_BYTES: usize = KEY_BYTES + (KEY_BYTES >> 2);
const MAX_LENGTH: usize = 15;

const MISSED_SPANS = memory.data(GROUP * 8 + 8, 16);
const MISSED_ROWS = memory.data(GROUP * 4 + 4, 16);
const MISSED_CODES = memory.data(GROUP * 4, 16);

/** A longer value gets a key that is never stored. */
function keyOf(span: usize): v128 {
  const data = usize(load<u32>(span));
  const isThere = usize(data != 0);
  const length = min(usize(load<u32>(span, 4)), MAX_LENGTH + 1) & -isThere;
  return i8x16.replace_lane(v128.and(v128.load(data), v128.load(LEADING - length)), 15, i8(length + isThere));
}

function entryOf(key: v128): usize {
  const mixed = u64(i64x2.extract_lane(key, 0)) ^ rotr<u64>(u64(i64x2.extract_lane(key, 1)), 29);
  return usize((mixed * 0x9e3779b97f4a7c15) >> (64 - ENTRY_BITS));
}

/** Writes the codes of up to `GROUP` spans, and gives how many were not in the cache. */
export function internCached(values: Interner, cache: usize, spans: usize, count: u32, codes: usize): u32 {
  let missed: usize = 0;
  for (let i: usize = 0; i < usize(count) << 2; i += 4) {
    const span = spans + (i << 1);
    const key = inline.always(keyOf(span));
    const entry = inline.always(entryOf(key));
    store<u32>(codes + i, load<u32>(cache + (entry << 2), KEY_BYTES));
    store<u32>(missed, u32(i), MISSED_ROWS);
    missed += usize(v128.any_true(v128.xor(key, v128.load(cache + (entry << 4))))) << 2;
  }
  if (!missed) return 0;
  for (let k: usize = 0; k < missed; k += 4) {
    store<u64>(k << 1, load<u64>(spans + (load<u32>(k, MISSED_ROWS) << 1)), MISSED_SPANS);
  }
  values.internSpans(MISSED_SPANS, u32(missed >> 2), MISSED_CODES);
  for (let k: usize = 0; k < missed; k += 4) {
    const code = load<u32>(k, MISSED_CODES);
    const span = MISSED_SPANS + (k >> 2) * SPAN;
    store<u32>(codes + load<u32>(k, MISSED_ROWS), code);
    if (usize(load<u32>(span, 4)) > MAX_LENGTH) continue;
    const key = inline.always(keyOf(span));
    const entry = inline.always(entryOf(key));
    v128.store(cache + (entry << 4), key);
    store<u32>(cache + (entry << 2), code, KEY_BYTES);
  }
  return u32(missed >> 2);
}
