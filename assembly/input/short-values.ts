// A direct-mapped cache of the codes of short values, which answers for most cells without a branch.
import { GROUP, Interner, SPAN, setSpan } from "../intern/interner";
import { LEADING } from "../intern/same-bytes";

const ENTRY_BITS: u64 = 12;
/** An entry is a key of 16 bytes, then its code. A key is up to 15 bytes and a last one of their count plus a tag; NULL's is zero. */
const ENTRY_SHIFT: u64 = 5;
const CODE: usize = 16;
export const CACHE_BYTES: usize = 1 << usize(ENTRY_BITS + ENTRY_SHIFT);
const MAX_LENGTH: usize = 15;
const VALUE_TAG: usize = 1;
/** A bare field of CSV is cached as it is written, apart from values, since it may stand for NULL. */
const FIELD_TAG: usize = 33;
/** Hive's `\N`, as a 16-bit load sees it. */
const HIVE_NULL: u32 = 0x4e5c;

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

function keyOfSpan(spans: usize, i: usize): v128 {
  const data = usize(load<u32>(spans + (i << 1)));
  const isThere = -usize(data != 0);
  return inline.always(keyOf(data, load<u32>(spans + (i << 1), 4) & isThere, VALUE_TAG & isThere));
}

function keyOfField(rows: usize, field: isize, i: usize): v128 {
  const entry = load<u32>(rows + i) + field;
  const start = load<u32>(entry) + 1;
  return inline.always(keyOf(start, load<u32>(entry, 4) - start, FIELD_TAG));
}

/** The span of the cell whose item of `cells` is at `i`: a span or, given a `field`, a row of an index of CSV. */
export function setSpanAt(span: usize, cells: usize, field: isize, i: usize): void {
  if (field < 0) {
    store<u64>(span, load<u64>(cells + (i << 1)));
    return;
  }
  const entry = load<u32>(cells + i) + field;
  const start = load<u32>(entry) + 1;
  inline.always(setBareSpan(span, start, load<u32>(entry, 4) - start));
}

function entryOf(cache: usize, key: v128): usize {
  const mixed = u64(i64x2.extract_lane(key, 0)) ^ rotr<u64>(u64(i64x2.extract_lane(key, 1)), 29);
  return cache + (usize((mixed * 0x9e3779b97f4a7c15) >> (64 - ENTRY_BITS)) << usize(ENTRY_SHIFT));
}

/** Writes the codes of the cells that are in the cache, lists the others, and gives the end of that list. */
function recall(cache: usize, cells: usize, field: isize, areSpans: bool, end: usize, codes: usize): usize {
  let missed: usize = 0;
  for (let i: usize = 0; i < end; i += 4) {
    const key = areSpans ? inline.always(keyOfSpan(cells, i)) : inline.always(keyOfField(cells, field, i));
    const entry = inline.always(entryOf(cache, key));
    store<u32>(codes + i, load<u32>(entry, CODE));
    if (v128.any_true(v128.xor(key, v128.load(entry)))) {
      store<u32>(missed, u32(i), MISSED_ROWS);
      missed += 4;
    }
  }
  return missed;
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
  // Each form gets a loop of its own.
  const missed =
    field < 0
      ? inline.always(recall(cache, cells, field, true, end, codes))
      : inline.always(recall(cache, cells, field, false, end, codes));
  if (!missed) return 0;
  for (let k: usize = 0; k < missed; k += 4) {
    inline.always(setSpanAt(MISSED_SPANS + (k >> 2) * SPAN, cells, field, load<u32>(k, MISSED_ROWS)));
  }
  values.internSpans(MISSED_SPANS, u32(missed >> 2), MISSED_CODES);
  for (let k: usize = 0; k < missed; k += 4) {
    const code = load<u32>(k, MISSED_CODES);
    const i = load<u32>(k, MISSED_ROWS);
    store<u32>(codes + i, code);
    if (usize(load<u32>(k << 1, MISSED_SPANS + 4)) > MAX_LENGTH) continue;
    const key = field < 0 ? inline.always(keyOfSpan(cells, i)) : inline.always(keyOfField(cells, field, i));
    const entry = inline.always(entryOf(cache, key));
    v128.store(entry, key);
    store<u32>(entry, code, CODE);
  }
  return u32(missed >> 2);
}
