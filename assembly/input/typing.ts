// Surveys and converts the different values of a column, which come in Arrow's layout.
// Blanks and words such as `n/a` are NULL.
import { GROUP, Interner, SPAN, setSpan } from "../intern/interner";
import { floorDivide } from "./calendar";
import { isWord, trimEnd, trimStart } from "./characters";
import { isMissingValue } from "./missing";
import { numeral } from "./numbers";
import { moment } from "./times";
import { LENIENT, Trait } from "./traits";

/** What to read values as. src/input/typing/survey.ts has the same list. */
enum Kind {
  Exact,
  Double,
  Time,
  Boolean,
}

/** What became of a value. src/input/typing/convert.ts has the same list. */
enum Status {
  Converted,
  /** JavaScript finishes it: a double that is hard to round, or an instant to move into the zone. */
  Deferred,
  Blank,
  Failed,
}

const BLANK: u32 = u32.MAX_VALUE;
const SPANS = memory.data(GROUP * 8, 16);
let truth: bool = false;

function readBoolean(at: usize, end: usize): u32 {
  truth = isWord(at, end, "true");
  if (truth || isWord(at, end, "false")) return 0;
  truth = isWord(at, end, "t") || isWord(at, end, "yes") || isWord(at, end, "y") || isWord(at, end, "1");
  const isFalse = isWord(at, end, "f") || isWord(at, end, "no") || isWord(at, end, "n") || isWord(at, end, "0");
  return truth || isFalse ? Trait.Loose : Trait.Misfit;
}

/** `style` is the decimal mark or the order of a date. */
function readValue(bytes: usize, offsets: usize, index: usize, kind: Kind, style: u32): u32 {
  const offset = offsets + (index << 2);
  const at = trimStart(bytes + load<u32>(offset), bytes + load<u32>(offset, 4));
  const end = trimEnd(at, bytes + load<u32>(offset, 4));
  if (at == end) return BLANK;
  const isLenient = (style & LENIENT) != 0;
  let traits: u32;
  if (kind == Kind.Time) traits = moment.read(at, end, style & ~LENIENT, isLenient);
  else traits = kind == Kind.Boolean ? readBoolean(at, end) : numeral.read(at, end, style & ~LENIENT);
  const mayBeMissing = traits & (isLenient ? Trait.Misfit : Trait.Misfit | Trait.NotFinite);
  return mayBeMissing && isMissingValue(at, end) ? BLANK : traits;
}

/** JavaScript reads every field. */
@unmanaged
class Survey {
  fits: i32;
  misfits: i32;
  /** Of all that fit. */
  traits: u32;
  /** The first value whose reading depends on the style, or -1. */
  styled: i32;
  integerDigits: i32;
  scale: i32;
  writtenScale: i32;
  /** Differs between two styles that read the values differently. */
  digest: u32;
  /** The misfits that are times with a zone's abbreviation. */
  namedZones: i32;
}

const found = changetype<Survey>(memory.data(offsetof<Survey>(), 8));

/** Gives up after `tolerance` misfits. */
export function survey(bytes: usize, offsets: usize, count: i32, kind: i32, style: u32, tolerance: i32): usize {
  memory.fill(changetype<usize>(found), 0, offsetof<Survey>());
  found.styled = -1;
  for (let i = 0; i < count && found.misfits <= tolerance; i++) {
    const traits = readValue(bytes, offsets, i, kind, style);
    if (traits == BLANK) continue;
    if (traits & Trait.Misfit) {
      found.misfits++;
      found.namedZones += i32((traits & Trait.NamedZone) != 0);
      continue;
    }
    found.fits++;
    found.traits |= traits;
    if (found.styled < 0 && traits & (Trait.Marked | Trait.Grouped | Trait.Ordered)) found.styled = i;
    if (kind == Kind.Time) {
      found.digest = found.digest * 0x01000193 + u32(moment.micros >> 32);
    } else if (kind == Kind.Exact) {
      if (!numeral.fits(0)) found.traits |= Trait.NotInteger;
      found.integerDigits = max(found.integerDigits, numeral.integerDigits);
      found.scale = max(found.scale, numeral.scale);
      found.writtenScale = max(found.writtenScale, numeral.writtenScale);
      found.digest = style;
    }
  }
  return changetype<usize>(found);
}

function convertExact(to: usize, scale: i32, least: i64, greatest: i64): Status {
  if (!numeral.fits(scale)) return Status.Failed;
  const value = numeral.negative ? -i64(numeral.units(scale)) : i64(numeral.units(scale));
  store<i64>(to, value);
  return value < least || value > greatest ? Status.Failed : Status.Converted;
}

/**
 * Writes each value as 8 bytes, and its status as one. Gives a bit for each status that occurs.
 * An exact number becomes a count of units of `scale`, which must lie from `least` to `greatest`.
 */
export function convert(
  bytes: usize,
  offsets: usize,
  count: usize,
  kind: i32,
  style: u32,
  scale: i32,
  least: i64,
  greatest: i64,
  values: usize,
  statuses: usize,
): u32 {
  let occurred: u32 = 0;
  for (let i: usize = 0; i < count; i++) {
    const traits = readValue(bytes, offsets, i, kind, style);
    const to = values + (i << 3);
    let status = Status.Converted;
    store<i64>(to, 0);
    if (traits & Trait.Misfit) {
      status = traits == BLANK ? Status.Blank : Status.Failed;
    } else if (kind == Kind.Exact) {
      status = convertExact(to, scale, least, greatest);
    } else if (kind == Kind.Double) {
      store<f64>(to, numeral.toDouble());
      if (Number.isNaN(load<f64>(to)) && !(traits & Trait.NotFinite)) status = Status.Deferred;
    } else if (kind == Kind.Time) {
      store<i64>(to, moment.micros);
      if (traits & Trait.Zoned) status = Status.Deferred;
    } else {
      store<i64>(to, i64(truth));
    }
    store<u8>(statuses + i, status);
    occurred |= 1 << status;
  }
  return occurred;
}

/** Takes deferred times from `deferred` and the rest from `others`, and writes each as its count of whole `step`s. */
export function cutTimes(deferred: usize, others: usize, statuses: usize, count: usize, step: i64, out: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const from = load<u8>(statuses + i) == u8(Status.Deferred) ? deferred : others;
    store<i64>(out + (i << 3), floorDivide<i64>(load<i64>(from + (i << 3)), step));
  }
}

/**
 * Keeps each converted value once, in place, and gives their count. `map` gets the new code of each old code: 0 for
 * NULL, and for a value that is blank or failed.
 */
export function keepDifferent(values: usize, statuses: usize, count: u32, map: usize): u32 {
  const different = Interner.create();
  store<u32>(map, 0);
  for (let done: u32 = 0; done < count; done += GROUP) {
    const size = min(GROUP, count - done);
    for (let i: u32 = 0; i < size; i++) {
      const index = usize(done + i);
      setSpan(SPANS + i * SPAN, load<u8>(statuses + index) < u8(Status.Blank) ? values + (index << 3) : 0, 8);
    }
    different.internSpans(SPANS, size, map + (usize(done + 1) << 2));
  }
  const kept = different.count;
  memory.copy(values, different.bytes, usize(kept) << 3);
  different.destroy();
  return kept;
}
