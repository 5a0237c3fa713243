// The first pass over a window of CSV: where each field and each row ends, 64 bytes at a time.
import { BACKSLASH, byteAt, LINE_FEED, QUOTE, RETURN, SPACE } from "./characters";
import { CsvText, isProtected, Quoting } from "./csv-quotes";

function bitsOf(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = u32(i8x16.bitmask(a)) | (u32(i8x16.bitmask(b)) << 16);
  const high = u32(i8x16.bitmask(c)) | (u32(i8x16.bitmask(d)) << 16);
  return u64(low) | (u64(high) << 32);
}

function matches(a: v128, b: v128, c: v128, d: v128, byte: v128): u64 {
  return bitsOf(i8x16.eq(a, byte), i8x16.eq(b, byte), i8x16.eq(c, byte), i8x16.eq(d, byte));
}

/** Stores the address of the lowest bit, and gives the other bits. */
function takeBit(to: usize, block: usize, bits: u64): u64 {
  store<u32>(to, u32(block) + u32(ctz(bits)));
  return bits & (bits - 1);
}

@unmanaged
export class CsvIndex extends CsvText {
  quoting: Quoting;
  /** Whether spaces after a delimiter are layout, not text. */
  padded: bool;
  /** The address of the byte before the window, then of each delimiter and line break outside quotes. */
  ends: usize;
  /** For each row, the address of its last entry in `ends`. A CRLF ends a row and then an empty one. */
  rows: usize;
  rowsEnd: usize;
  /** The addresses of quotes that close before their field ends, and then the largest address. */
  strays: usize;
  hasQuotes: bool;
  hasDoubledQuotes: bool;
  hasQuotedBreaks: bool;
  /** Whether a field starts with a quote that is text. */
  hasTextQuotes: bool;
  isAscii: bool;
  private straysEnd: usize;
  private quoted: bool;
  /** The address of the second quote of the last doubled pair. */
  private doubled: usize;

  /** `room` holds 12 bytes for each byte of the window, and as many for 64 more. */
  build(data: usize, length: usize, room: usize): void {
    this.start = data;
    this.end = data + length;
    this.ends = room;
    this.rows = room + ((length + 64) << 2);
    this.strays = this.straysEnd = room + ((length + 64) << 3);
    this.hasQuotes = this.hasDoubledQuotes = this.hasQuotedBreaks = this.hasTextQuotes = false;
    // Escapes may lie in any block, and this sends every one the slow way.
    this.quoted = this.quoting == Quoting.Escaped;
    this.doubled = 0;
    store<u32>(room, u32(data - 1));

    const delimiter = i8x16.splat(i8(this.delimiter));
    const quote = i8x16.splat(i8(QUOTE));
    const feed = i8x16.splat(i8(LINE_FEED));
    const carriage = i8x16.splat(i8(RETURN));
    let ends = room + 4;
    let rows = this.rows;
    let all = i8x16.splat(0);
    for (let block = data; block < data + length; block += 64) {
      const a = v128.load(block);
      const b = v128.load(block, 16);
      const c = v128.load(block, 32);
      const d = v128.load(block, 48);
      all = v128.or(v128.or(all, v128.or(a, b)), v128.or(c, d));
      let breaks = inline.always(
        bitsOf(
          v128.or(i8x16.eq(a, feed), i8x16.eq(a, carriage)),
          v128.or(i8x16.eq(b, feed), i8x16.eq(b, carriage)),
          v128.or(i8x16.eq(c, feed), i8x16.eq(c, carriage)),
          v128.or(i8x16.eq(d, feed), i8x16.eq(d, carriage)),
        ),
      );
      let marks = breaks | inline.always(matches(a, b, c, d, delimiter));
      const anyQuote = v128.or(
        v128.or(i8x16.eq(a, quote), i8x16.eq(b, quote)),
        v128.or(i8x16.eq(c, quote), i8x16.eq(d, quote)),
      );
      if (v128.any_true(anyQuote) || this.quoted) {
        const inside = this.textBits(block, inline.always(matches(a, b, c, d, quote)), marks);
        if (breaks & inside) this.hasQuotedBreaks = true;
        breaks &= ~inside;
        marks &= ~inside;
      }
      // Both loops write before they test, and may write too much, so that their branches are predictable.
      do {
        store<u32>(rows, u32(ends) + (u32(popcnt(marks & ((breaks & -breaks) - 1))) << 2));
        rows += usize(breaks != 0) << 2;
        breaks &= breaks - 1;
      } while (breaks);
      let to = ends;
      ends += usize(popcnt(marks)) << 2;
      do {
        marks = inline.always(takeBit(to + 4, block, takeBit(to, block, marks)));
        marks = inline.always(takeBit(to + 12, block, takeBit(to + 8, block, marks)));
        marks = inline.always(takeBit(to + 20, block, takeBit(to + 16, block, marks)));
        marks = inline.always(takeBit(to + 28, block, takeBit(to + 24, block, marks)));
        marks = inline.always(takeBit(to + 36, block, takeBit(to + 32, block, marks)));
        to += 40;
      } while (marks);
    }
    this.rowsEnd = rows;
    this.isAscii = i8x16.bitmask(all) == 0;
    store<u32>(this.straysEnd, u32.MAX_VALUE);
  }

  /** The bits of a block at which a delimiter or a line break is text. */
  private textBits(block: usize, quotes: u64, marks: u64): u64 {
    if (this.quoting == Quoting.Escaped) return this.protectedBits(block, marks);
    return this.quoting == Quoting.None ? 0 : this.quotedBits(block, quotes);
  }

  /** The bits of a block that lie inside quotes. A quote in the middle of a bare field, as in `5" disk`, is text. */
  private quotedBits(block: usize, quotes: u64): u64 {
    this.hasQuotes = true;
    let inside: u64 = this.quoted ? u64.MAX_VALUE : 0;
    for (; quotes; quotes &= quotes - 1) {
      const at = block + usize(ctz(quotes));
      if (at == this.doubled) continue;
      if (!this.quoted) {
        if (!this.startsField(at)) continue;
        if (this.quoting == Quoting.Lenient && !this.encloses(at)) {
          this.hasTextQuotes = true;
          continue;
        }
      } else if (this.quoting == Quoting.Backslash && isProtected(this.start, at)) {
        continue;
      } else if (byteAt(at + 1) == QUOTE) {
        this.doubled = at + 1;
        this.hasDoubledQuotes = true;
        continue;
      } else if (!this.separates(byteAt(this.skipBlanks(at + 1)))) {
        store<u32>(this.straysEnd, u32(at));
        this.straysEnd += 4;
      }
      this.quoted = !this.quoted;
      inside ^= quotes ^ -quotes;
    }
    return inside;
  }

  /** The bits among a block's delimiters and line breaks that a backslash makes text. */
  private protectedBits(block: usize, marks: u64): u64 {
    let inside: u64 = 0;
    for (; marks; marks &= marks - 1) {
      const at = block + usize(ctz(marks));
      if (byteAt(at - 1) == BACKSLASH && isProtected(this.start, at)) inside |= marks & -marks;
    }
    return inside;
  }

  @inline
  private startsField(at: usize): bool {
    if (this.padded) while (at > this.start && byteAt(at - 1) == SPACE) at--;
    return at == this.start || this.separates(byteAt(at - 1));
  }
}
