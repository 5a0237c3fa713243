// A direct-mapped cache of the codes of short values, which answers for most cells without a branch.
import { GROUP, Interner, SPAN, setSpan } from "../intern/interner";
import { LEADING } from "../intern/same-bytes";

const ENTRY_BITS: u64 = 12;
/** Keys of 16 bytes, then their codes. A key is up to 15 bytes and a last one of their count plus a tag; NULL's is zero. */
const KEY_BYTES: usize = 16 << usize(ENTRY_BITS);
export const CACHE_BYTES: usize = KEY_BYTES + (KEY_BYTES >> 2);
const MAX_LENGTH: usize = 15;
const VALUE_TAG: usize = 1;
/** A bare field of CSV is cached as it is written, apart from values, since it may stand for NULL. */
const FIELD_TAG: usize = 33;
/** Hive's `\N`, as a 16-bit load sees it. */
const HIVE_NULL: u32 = 0x4e5c;
/** Stands for the code of a value that is not in the cache. */
const MISSED: i32 = -1;

const MISSED_SPANS = memory.data(GROUP * 8 + 8, 16);
const MISSED_ROWS = memory.data(GROUP * 4 + 4, 16);
const MISSED_CODES = memory.data(GROUP * 4, 16);

export function setBareSpan(span: usize, start: usize, length: usize): void {
  const isNull = u32(length == 0) | (u32(length == 2) & u32(u32(load<u16>(start)) == HIVE_NULL));
  setSpan(span, start & (usize(isNull) - 1), length);
}

/** A longer value gets a key that is never stored. */
function keyOf(data: usize, length: usize, tag: usize): v128 {
  const kept = min(length, MAX_LENGTH + 1);
  return i8x16.replace_lane(v128.and(v128.load(data), v128.load(LEADING - kept)), 15, i8(kept + tag));
}

/** The key of the cell whose item of `cells` is at `i`: a span or, given a `field`, a row of an index of CSV. */
function keyAt(cells: usize, field: isize, i: usize): v128 {
  if (field < 0) {
    const data = usize(load<u32>(cells + (i << 1)));
    const isThere = -usize(data != 0);
    return inline.always(keyOf(data, load<u32>(cells + (i << 1), 4) & isThere, VALUE_TAG & isThere));
  }
  const entry = load<u32>(cells + i) + field;
  const start = load<u32>(entry) + 1;
  return inline.always(keyOf(start, load<u32>(entry, 4) - start, FIELD_TAG));
}

/** The span of that cell. */
export function setSpanAt(span: usize, cells: usize, field: isize, i: usize): void {
  if (field < 0) {
    store<u64>(span, load<u64>(cells + (i << 1)));
    return;
  }
  const entry = load<u32>(cells + i) + field;
  const start = load<u32>(entry) + 1;
  inline.always(setBareSpan(span, start, load<u32>(entry, 4) - start));
}

function entryOf(key: v128): usize {
  const mixed = u64(i64x2.extract_lane(key, 0)) ^ rotr<u64>(u64(i64x2.extract_lane(key, 1)), 29);
  return usize((mixed * 0x9e3779b97f4a7c15) >> (64 - ENTRY_BITS));
}

function recall(cache: usize, key: v128, code: usize): i32 {
  const entry = inline.always(entryOf(key));
  const missed = -i32(v128.any_true(v128.xor(key, v128.load(cache + (entry << 4)))));
  store<i32>(code, load<i32>(cache + (entry << 2), KEY_BYTES) | missed);
  return missed;
}

/** Interns the cells whose code is `MISSED`, and gives their count. */
function learn(values: Interner, cache: usize, cells: usize, field: isize, end: usize, codes: usize): u32 {
  let missed: usize = 0;
  for (let i: usize = 0; i < end; i += 4) {
    store<u32>(missed, u32(i), MISSED_ROWS);
    missed += usize(load<i32>(codes + i) == MISSED) << 2;
  }
  for (let k: usize = 0; k < missed; k += 4) {
    inline.always(setSpanAt(MISSED_SPANS + (k >> 2) * SPAN, cells, field, load<u32>(k, MISSED_ROWS)));
  }
  values.internSpans(MISSED_SPANS, u32(missed >> 2), MISSED_CODES);
  for (let k: usize = 0; k < missed; k += 4) {
    const code = load<u32>(k, MISSED_CODES);
    const i = load<u32>(k, MISSED_ROWS);
    store<u32>(codes + i, code);
    if (usize(load<u32>(k << 1, MISSED_SPANS + 4)) > MAX_LENGTH) continue;
    const key = inline.always(keyAt(cells, field, i));
    const entry = inline.always(entryOf(key));
    v128.store(cache + (entry << 4), key);
    store<u32>(cache + (entry << 2), code, KEY_BYTES);
  }
  return u32(missed >> 2);
}

/** Writes the codes of up to `GROUP` cells, and gives how many were not in the cache. */
export function internCached(
  values: Interner,
  cache: usize,
  cells: usize,
  field: isize,
  count: u32,
  codes: usize,
): u32 {
  const end = usize(count) << 2;
  let missed = 0;
  for (let i: usize = 0; i < end; i += 4) missed |= inline.always(recall(cache, keyAt(cells, field, i), codes + i));
  return missed ? learn(values, cache, cells, field, end, codes) : 0;
}
