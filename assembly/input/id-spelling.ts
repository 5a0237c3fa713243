// Gives each id one spelling, whichever program saved it. src/values/id-spellings.ts does the same for constants.
import { GROUP, Interner, SPAN, setSpan } from "../intern/interner";
import {
  APOSTROPHE,
  BACKSLASH,
  byteAt,
  COMMA,
  isDigit,
  MINUS,
  PLUS,
  POINT,
  QUOTE,
  SPACE,
  startsWith,
  trimEnd,
  trimStart,
  ZERO,
} from "./characters";
import { isFalse, isMissingId } from "./missing";
import { numeral } from "./numbers";
import { inexactFrom, spellDecimal } from "./spell";
import { Trait } from "./traits";

/** What is known of a column, as bits. src/input/typing/ids.ts has those that it gives. */
enum Rule {
  /** `1.204` is 1204, as the file's decimal mark is a comma. */
  PointsGroup = 1,
  /** R's `NA` is no id. Elsewhere it may be Namibia. */
  NaIsMissing = 2,
  /** The values passed through no spreadsheet, as their format has types. */
  Typed = 4,
  /** Some were binary floats too large to be exact. */
  HugeDouble = 8,
  HugeSingle = 16,
  /** There are ids such as `1.204`, so `1.000` is no whole float. */
  Dotted = 32,
  /** Some exponent follows more than six digits, so the program that wrote them cuts none. */
  LongMantissa = 64,
  /** Long ids end with zeros, as a spreadsheet leaves them. */
  Zeroed = 128,
  /** Some value is not to be kept as it is. */
  Changes = 256,
  /** The column is named as an id, and so is no flag. */
  FalseIsMissing = 512,
}

enum Outcome {
  Kept,
  Respelled,
  Missing,
  /** Its last digits are lost. */
  Cut,
}

const EQUALS: u32 = 0x3d;
const OPEN_BRACE: u32 = 0x7b;
/** `urn:`, as a load sees it. */
const URN: u32 = 0x3a6e7275;
const UUID_LENGTH: usize = 36;
const DASHLESS_LENGTH: usize = 32;
const UUID_DASHES: u32 = (1 << 8) | (1 << 13) | (1 << 18) | (1 << 23);
/** A spreadsheet keeps this many digits of a number. */
const SPREADSHEET_DIGITS: usize = 15;
/** It shows a number of this many digits, or more, with an exponent. */
const SHOWN_WITH_EXPONENT: i32 = 12;
/** `%g` and spreadsheets write this many digits before an exponent. */
const SHORT_MANTISSA: i32 = 6;
/** So many zeros at the ends of long ids, and no other digit there, are no chance. */
const TELLING_ZEROS: usize = 6;
const ROOM: usize = 48;
const TEXT = memory.data(GROUP * 48, 16);
const SPANS = memory.data(GROUP * 8, 16);
const OUTCOMES = memory.data(GROUP, 16);

let rules: u32 = 0;
let cutZeros: usize = 0;
let hasFullTail = false;
let hasLastDigit = false;

function skipDigits(at: usize, end: usize): usize {
  while (at < end && isDigit(byteAt(at))) at++;
  return at;
}

function areZeros(at: usize, end: usize): bool {
  while (at < end && byteAt(at) == ZERO) at++;
  return at == end;
}

function within(bytes: v128, least: i8, count: i8): v128 {
  return i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(least)), i8x16.splat(count));
}

function capitalsIn(at: usize): v128 {
  return within(v128.load(at), 65, 6);
}

/** Whether a value as long as a UUID has a capital among the digits of base 16. */
function hasCapital(at: usize): bool {
  return v128.any_true(v128.or(capitalsIn(at), v128.or(capitalsIn(at + 16), capitalsIn(at + 20))));
}

/** Writes 16 bytes of a UUID, from `offset`, in lower case. Gives false if they are not its digits and dashes. */
function lowerPart(at: usize, to: usize, offset: u32): bool {
  const bytes = v128.load(at + offset);
  const lower = v128.or(bytes, i8x16.splat(32));
  v128.store(to + offset, lower);
  const dashes = (UUID_DASHES >> offset) & 0xffff;
  const digits = u32(i8x16.bitmask(v128.or(within(bytes, i8(ZERO), 10), within(lower, 97, 6))));
  return digits == (dashes ^ 0xffff) && u32(i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(i8(MINUS))))) == dashes;
}

function isHexadecimal(bytes: v128): bool {
  return i8x16.all_true(v128.or(within(bytes, i8(ZERO), 10), within(v128.or(bytes, i8x16.splat(32)), 97, 6)));
}

/** Whether a value is a UUID without its dashes, as databases print one, and has capitals. */
function isDashlessInCapitals(at: usize, length: usize): bool {
  if (length != DASHLESS_LENGTH || !v128.any_true(v128.or(capitalsIn(at), capitalsIn(at + 16)))) return false;
  return isHexadecimal(v128.load(at)) && isHexadecimal(v128.load(at + 16));
}

function lowerUuid(at: usize, to: usize): bool {
  return lowerPart(at, to, 0) && lowerPart(at, to, 16) && lowerPart(at, to, 20);
}

/** Whether a value is short, has only letters and digits, and is no word for a missing id. */
function isShortAndPlain(at: usize, length: usize): bool {
  const marks = u32(i8x16.bitmask(i8x16.lt_s(v128.load(at), i8x16.splat(i8(ZERO)))));
  const first = byteAt(at);
  const mayBeWord =
    u32((first | 32) == 0x6e) | u32(first == BACKSLASH) | u32(first == 0x3c) | u32(load<u16>(at) == 0x6e75);
  // `false`, `[]` and `{}`.
  const mayBeValue = u32((load<u32>(at) | 0x20202020) == 0x736c6166) | u32((first | 32) == OPEN_BRACE);
  return length - 1 < SPREADSHEET_DIGITS && !((marks & ((1 << u32(length)) - 1)) | mayBeWord | mayBeValue);
}

/** Whether a value of 16 bytes or more has no blanks around it, and is a UUID in lower case or has a letter that no number has. */
function isLongAndPlain(at: usize, length: usize): bool {
  const head = v128.load(at);
  const letters = v128.andnot(within(head, 97, 26), i8x16.eq(head, i8x16.splat(0x65)));
  // Spaces are below "!", and so, when signed, are the bytes of a no-break one.
  if (min(load<i8>(at), load<i8>(at + length - 1)) <= i8(SPACE)) return false;
  if (byteAt(at) == EQUALS || byteAt(at) == OPEN_BRACE || load<u32>(at) == URN) return false;
  if (length != UUID_LENGTH) return v128.any_true(letters) && !inline.always(isDashlessInCapitals(at, length));
  return byteAt(at + 8) == MINUS && !inline.always(hasCapital(at));
}

/** Digits alone are an id as they are, unless a spreadsheet has put zeros in place of the last ones. */
function checkDigits(at: usize, end: usize): Outcome {
  if (end - at <= SPREADSHEET_DIGITS || rules & Rule.Typed || byteAt(at) == ZERO) return Outcome.Kept;
  const tail = at + SPREADSHEET_DIGITS;
  if (areZeros(tail, end)) cutZeros += end - tail;
  else hasFullTail = true;
  if (byteAt(tail - 1) != ZERO && byteAt(tail - 5) != ZERO) hasLastDigit = true;
  return rules & Rule.Zeroed ? Outcome.Cut : Outcome.Kept;
}

/** Whether the float just read has lost digits. Its mantissa ends at `exponent`. */
function isCut(start: usize, exponent: usize): bool {
  const written = i32(exponent - start) - i32(exponent - start > 1);
  if (written > SHORT_MANTISSA) rules |= Rule.LongMantissa;
  if (!(abs(numeral.toDouble()) < inexactFrom((rules & Rule.HugeSingle) != 0))) return true;
  if (written >= numeral.integerDigits || byteAt(exponent + 1) != PLUS || rules & Rule.LongMantissa) return false;
  if (byteAt(exponent) != 0x45) return written == SHORT_MANTISSA;
  return numeral.integerDigits >= SHOWN_WITH_EXPONENT || (written > 2 && !areZeros(start + 2, exponent));
}

/** Spells a whole number that has thousands marks or an exponent. `start` is after its sign. */
function respellNumeral(at: usize, start: usize, end: usize, mark: u32, span: usize, to: usize): Outcome {
  const traits = numeral.read(at, end, mark);
  if (traits & Trait.Misfit || !isDigit(byteAt(end - 1))) return Outcome.Kept;
  if (traits & Trait.Exponent) {
    let exponent = start;
    while ((byteAt(exponent) | 32) != 0x65) exponent++;
    if (traits & Trait.Loose || isDigit(byteAt(start + 1)) || numeral.scale > 0) return Outcome.Kept;
    if (isCut(start, exponent)) return Outcome.Cut;
  }
  if (!numeral.fits(0)) return Outcome.Kept;
  setSpan(span, to, spellDecimal(to, numeral.negative, numeral.units(0), 0) - to);
  return Outcome.Respelled;
}

function respellNumber(at: usize, end: usize, span: usize, to: usize): Outcome {
  const start = at + usize(byteAt(at) == MINUS);
  const stop = skipDigits(start, end);
  if (stop == start) return Outcome.Kept;
  if (stop == end) {
    setSpan(span, at, end - at);
    return checkDigits(start, end) == Outcome.Cut ? Outcome.Cut : Outcome.Respelled;
  }
  const next = byteAt(stop);
  if (stop - start > 1 && byteAt(start) == ZERO) return Outcome.Kept;
  if (next != POINT && next != COMMA) {
    const mayBeNumber = (next | 32) == 0x65 || next == APOSTROPHE || next == SPACE || next >= 0x80;
    return mayBeNumber
      ? respellNumeral(at, start, end, rules & Rule.PointsGroup ? COMMA : POINT, span, to)
      : Outcome.Kept;
  }
  const mayBeGroup = stop - start <= 3 && byteAt(start) != ZERO && skipDigits(stop + 1, end) == stop + 4;
  if (mayBeGroup && (stop + 4 == end || (byteAt(stop + 4) | 32) != 0x65)) {
    if (next == COMMA) return respellNumeral(at, start, end, POINT, span, to);
    // Four groups may be an IP address.
    if (rules & Rule.PointsGroup)
      return end - stop < 12 ? respellNumeral(at, start, end, COMMA, span, to) : Outcome.Kept;
    if (!areZeros(stop + 1, end) && stop + 4 == end && !(rules & Rule.Typed)) rules |= Rule.Dotted;
    if (rules & Rule.Dotted) return Outcome.Kept;
  }
  if (stop + 1 == end) return Outcome.Kept;
  if (!areZeros(stop + 1, end))
    return stop - start == 1 ? respellNumeral(at, start, end, next, span, to) : Outcome.Kept;
  setSpan(span, at, stop - at);
  if (!(rules & (Rule.HugeDouble | Rule.HugeSingle))) return Outcome.Respelled;
  numeral.read(start, stop, POINT);
  return numeral.toDouble() < inexactFrom((rules & Rule.HugeSingle) != 0) ? Outcome.Respelled : Outcome.Cut;
}

/** Takes an id out of a spreadsheet's `'101` or `="101"`, and a UUID out of braces or a URN. */
function unwrap(at: usize, end: usize, span: usize, to: usize): bool {
  const first = byteAt(at);
  const isFormula = first == EQUALS && end - at > 3 && byteAt(at + 1) == QUOTE && byteAt(end - 1) == QUOTE;
  const isBraced = first == OPEN_BRACE && byteAt(end - 1) == OPEN_BRACE + 2;
  const isUrn = load<u32>(at) == URN && startsWith(at, end, "urn:uuid:");
  if (first != APOSTROPHE && !isFormula && !isBraced && !isUrn) return false;
  const start = at + (isUrn ? 9 : isFormula ? 2 : 1);
  const stop = end - usize(isFormula || isBraced);
  setSpan(span, start, stop - start);
  if (first == APOSTROPHE) return start < stop && skipDigits(start, stop) == stop;
  if (stop - start != UUID_LENGTH || !lowerUuid(start, to)) return isFormula;
  setSpan(span, to, UUID_LENGTH);
  return true;
}

function isMissing(at: usize, end: usize): bool {
  if (rules & Rule.NaIsMissing && end - at == 2 && load<u16>(at) == 0x414e) return true;
  return isMissingId(at, end) || ((rules & Rule.FalseIsMissing) != 0 && isFalse(at, end));
}

/** Points `span` at the spelling of value `index`, which may be written at `to`. A missing id is NULL. */
function respell(bytes: usize, offsets: usize, index: usize, span: usize, to: usize): Outcome {
  const first = bytes + load<u32>(offsets + (index << 2));
  const last = bytes + load<u32>(offsets + (index << 2), 4);
  const at = inline.always(trimStart(first, last));
  const end = inline.always(trimEnd(at, last));
  let outcome = Outcome.Kept;
  if (end - at == UUID_LENGTH && byteAt(at + 8) == MINUS) {
    const differs = last - first != UUID_LENGTH || hasCapital(at);
    if (differs && lowerUuid(at, to)) outcome = Outcome.Respelled;
    setSpan(span, to, UUID_LENGTH);
  } else if (isMissing(at, end)) {
    setSpan(span, 0, 0);
    return Outcome.Missing;
  } else if (isDashlessInCapitals(at, end - at)) {
    for (let i: usize = 0; i < DASHLESS_LENGTH; i += 16)
      v128.store(to + i, v128.or(v128.load(at + i), i8x16.splat(32)));
    setSpan(span, to, DASHLESS_LENGTH);
    return Outcome.Respelled;
  } else if (unwrap(at, end, span, to)) {
    return Outcome.Respelled;
  } else {
    outcome = respellNumber(at, end, span, to);
  }
  if (outcome != Outcome.Respelled) setSpan(span, at, end - at);
  if (outcome == Outcome.Cut) return outcome;
  return load<u32>(span) == first && load<u32>(span, 4) == last - first ? Outcome.Kept : Outcome.Respelled;
}

/** Adds to the `given` rules what the values show. Gives 0 if all are to be kept as they are. */
export function surveyIds(bytes: usize, offsets: usize, count: usize, given: u32): u32 {
  rules = given;
  cutZeros = 0;
  hasFullTail = hasLastDigit = false;
  for (let i: usize = 0; i < count; i++) {
    const start = load<u32>(offsets + (i << 2));
    const length = load<u32>(offsets + (i << 2), 4) - start;
    const at = bytes + start;
    if (
      length > SPREADSHEET_DIGITS
        ? inline.always(isLongAndPlain(at, length))
        : inline.always(isShortAndPlain(at, length))
    )
      continue;
    if (respell(bytes, offsets, i, SPANS, TEXT) != Outcome.Kept) rules |= Rule.Changes;
  }
  if (cutZeros >= TELLING_ZEROS && hasLastDigit && !hasFullTail) rules |= Rule.Zeroed | Rule.Changes;
  return rules & Rule.Changes ? rules : 0;
}

/**
 * Gives an interner of the ids in their one spelling. `map` gets the new code of each old code, and `cut` a 1 at each
 * new value whose digits are lost.
 */
export function respellIds(bytes: usize, offsets: usize, count: u32, surveyed: u32, map: usize, cut: usize): usize {
  rules = surveyed;
  const ids = Interner.create();
  store<u32>(map, 0);
  for (let done: u32 = 0; done < count; done += GROUP) {
    const size = min(GROUP, count - done);
    const codes = map + (usize(done + 1) << 2);
    for (let i: usize = 0; i < usize(size); i++) {
      store<u8>(i, respell(bytes, offsets, usize(done) + i, SPANS + i * SPAN, TEXT + i * ROOM), OUTCOMES);
    }
    ids.internSpans(SPANS, size, codes);
    for (let i: usize = 0; i < usize(size); i++) {
      if (load<u8>(i, OUTCOMES) == u8(Outcome.Cut)) store<u8>(cut + load<u32>(codes + (i << 2)) - 1, 1);
    }
  }
  return changetype<usize>(ids);
}

export function destroyIds(ids: usize): void {
  changetype<Interner>(ids).destroy();
}
