// Keys are byte strings in byte order. A list of them is an array of addresses, `starts`: key `i` lies from
// `starts[i]` up to `starts[i + 1]`.

export class Keys {
  @inline static start(starts: usize, index: u32): usize {
    return load<u32>(starts + (index << 2));
  }

  @inline static length(starts: usize, index: u32): u32 {
    return load<u32>(starts + (index << 2), 4) - load<u32>(starts + (index << 2));
  }

  /** How many leading bytes agree, up to `limit`. */
  @inline static commonPrefix(a: usize, b: usize, limit: u32): u32 {
    let common: u32 = 0;
    let step: u32;
    do {
      step = ctz(~i8x16.bitmask(i8x16.eq(v128.load(a + common), v128.load(b + common))));
      common += step;
    } while (step == 16 && common < limit);
    return min(common, limit);
  }

  /** Negative, zero or positive, for two keys whose first `common` bytes, and no more, agree. */
  @inline static orderAfter(common: u32, a: usize, aLength: u32, b: usize, bLength: u32): i32 {
    return (
      select<i32>(load<u8>(a + common), -1, common < aLength) - select<i32>(load<u8>(b + common), -1, common < bLength)
    );
  }

  /** Copies in whole vectors, so it may write up to 16 bytes too many. */
  @inline static copy(target: usize, source: usize, length: u32): void {
    let done: u32 = 0;
    do {
      v128.store(target + done, v128.load(source + done));
      done += 16;
    } while (done < length);
  }

  /**
   * A number that orders keys as their 7 bytes from `depth` on do. Its low byte counts the bytes left, up to
   * `GOES_ON`; below that, equal words mean equal keys.
   */
  @inline static word(starts: usize, index: u32, depth: u32): u64 {
    const from = min(depth, Keys.length(starts, index));
    const left = min(Keys.length(starts, index) - from, GOES_ON);
    const bytes = load<u64>(Keys.start(starts, index) + from) & ((u64(1) << u64(min(left, WORD_BYTES) << 3)) - 1);
    return Keys.reverseBytes(bytes) | u64(left);
  }

  @inline static reverseBytes(value: u64): u64 {
    const vector = i64x2.splat(value);
    return i64x2.extract_lane(i8x16.shuffle(vector, vector, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8), 0);
  }
}

export const WORD_BYTES: u32 = 7;
export const GOES_ON: u32 = 8;

/** Negative, zero or positive, as key `a` is smaller than, equal to or greater than key `b`. */
export function compareKeys(starts: usize, a: u32, b: u32): i32 {
  const aStart = Keys.start(starts, a);
  const bStart = Keys.start(starts, b);
  const aLength = Keys.length(starts, a);
  const bLength = Keys.length(starts, b);
  return Keys.orderAfter(Keys.commonPrefix(aStart, bStart, min(aLength, bLength)), aStart, aLength, bStart, bLength);
}

/** How many leading bytes two keys share from `depth` on, up to `limit`. */
export function sharedBytes(starts: usize, a: u32, b: u32, depth: u32, limit: u32): u32 {
  const shorter = min(Keys.length(starts, a), Keys.length(starts, b)) - depth;
  return Keys.commonPrefix(Keys.start(starts, a) + depth, Keys.start(starts, b) + depth, min(shorter, limit));
}

/** How many keys ascend from the first on. */
export function ascendingCount(starts: usize, count: u32, mayRepeat: bool): u32 {
  for (let i: u32 = 1; i < count; i++) if (inline.always(compareKeys(starts, i - 1, i)) >= i32(mayRepeat)) return i;
  return count;
}

/** Adds to each of `count` numbers: it turns offsets into addresses. */
export function addToEach(numbers: usize, count: u32, amount: u32): void {
  for (let at = numbers; at < numbers + (count << 2); at += 4) store<u32>(at, load<u32>(at) + amount);
}

/** Writes the offsets that the picked keys have when laid end to end, and turns each pick into its key's address. */
export function measurePicks(starts: usize, picks: usize, count: u32, offsets: usize): f64 {
  let total: u64 = 0;
  store<u32>(offsets, 0);
  for (let at: usize = 0; at < count << 2; at += 4) {
    const index = load<u32>(picks + at);
    total += Keys.length(starts, index);
    store<u32>(picks + at, Keys.start(starts, index));
    store<u32>(offsets + at, u32(total), 4);
  }
  return f64(total);
}

/** Lays measured picks end to end at `target`. */
export function copyPicks(picks: usize, offsets: usize, count: u32, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const length = Keys.length(offsets, i);
    Keys.copy(target, load<u32>(picks + (i << 2)), length);
    target += length;
  }
}
