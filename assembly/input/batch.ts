// The rows read so far, as columns of codes with each different value once.
import { GROUP, Interner } from "../intern/interner";
import { allocateZeroed, release, resize } from "../memory";
import { narrowCodes, readCode, shiftFor, writeCode } from "./codes";
import { CACHE_BYTES, internCached, setSpanAt } from "./short-values";

/** Wider batches do without caches of short values, which would take more memory than their rows. */
const MAX_CACHED_COLUMNS: u32 = 128;
/** Once it is warm, a cache that mostly misses is left alone for some groups. */
const WARM_UP_ROWS: usize = 2048;
const SKIPPED_GROUPS = 31;
/** A column whose first values hardly repeat has millions of different ones, so looking each up would save nothing. */
const TELLING_VALUES: u32 = 8192;
const MOST_REPEATS: u32 = 32;
/** Such a column is tested again at every so many groups. */
const GROUPS_BETWEEN_TESTS = 32;
const SPANS = memory.data(GROUP * 8, 16);
const GROUP_CODES = memory.data(GROUP * 4, 16);

/** How many of a group's codes are not NULL. */
function countPresent(codes: usize, count: u32): u32 {
  let present: u32 = 0;
  for (let i: usize = 0; i < usize(count) << 2; i += 4) present += u32(load<u32>(codes + i) != 0);
  return present;
}

function hasRepeats(spans: usize, count: u32): bool {
  const different = Interner.create();
  different.internSpans(spans, count, GROUP_CODES);
  const repeats = countPresent(GROUP_CODES, count) - different.count;
  different.destroy();
  return repeats * 16 > count;
}

@unmanaged
export class Column {
  // JavaScript reads the first five fields.
  codes: usize;
  shift: usize;
  /** What kinds of value a scanner of a typed format has met. */
  origins: u32;
  values: Interner;
  rows: usize;
  cache: usize;
  /** Whether a value may be listed twice. It is cleared once values prove to repeat. */
  mayRelist: bool;
  private capacity: usize;
  private present: u32;
  private listedGroups: i32;
  private groupsToSkip: i32;

  /** Adds up to `GROUP` rows. */
  appendSpans(spans: usize, count: u32): void {
    this.appendCells(spans, -1, count);
  }

  /** The same for spans or, with a `field` that is not negative, for the bare fields at that offset in rows of an index of CSV. */
  appendCells(cells: usize, field: isize, count: u32): void {
    const isListing = this.mayRelist && this.present >= TELLING_VALUES;
    if (!isListing && this.cache && this.groupsToSkip-- <= 0) {
      const missed = internCached(this.values, this.cache, cells, field, count, GROUP_CODES);
      this.groupsToSkip = missed * 4 > count * 3 && this.rows > WARM_UP_ROWS ? SKIPPED_GROUPS : 0;
    } else {
      for (let i: usize = 0; i < usize(count) << 2; i += 4) inline.always(setSpanAt(SPANS + (i << 1), cells, field, i));
      if (isListing && ++this.listedGroups % GROUPS_BETWEEN_TESTS == 0) this.mayRelist = !hasRepeats(SPANS, count);
      if (isListing) this.values.listSpans(SPANS, count, GROUP_CODES);
      else this.values.internSpans(SPANS, count, GROUP_CODES);
    }
    if (this.mayRelist && !isListing) {
      this.present += countPresent(GROUP_CODES, count);
      this.mayRelist = this.present <= this.values.count + MOST_REPEATS;
    }
    this.appendCodes(GROUP_CODES, count);
  }

  /** Adds rows whose values are interned already. */
  appendCodes(codes: usize, count: u32): void {
    const shift = shiftFor(this.values.count);
    const rows = this.rows + usize(count);
    if (rows << shift > this.capacity) {
      this.capacity = rows << (shift + 1);
      this.codes = resize(this.codes, this.capacity);
    }
    if (shift > this.shift) {
      for (let row = this.rows; row-- > 0; ) writeCode(this.codes, shift, row, readCode(this.codes, this.shift, row));
      this.shift = shift;
    }
    narrowCodes(codes, count, this.codes + (this.rows << shift), shift);
    this.rows = rows;
  }
}

@unmanaged
export class Batch {
  // JavaScript reads the first three fields.
  rows: u32;
  /** Pairs of doubles, a row and its line, for each row that is not on the line after the row before. */
  jumps: usize;
  jumpCount: u32;
  width: u32;
  private jumpCapacity: u32;
  private columns: usize;
  private nextLine: i64;

  static create(width: u32): Batch {
    const batch = changetype<Batch>(allocateZeroed(offsetof<Batch>()));
    batch.width = width;
    batch.columns = allocateZeroed(usize(width) * offsetof<Column>());
    for (let i: u32 = 0; i < width; i++) {
      batch.column(i).values = Interner.create();
      if (width <= MAX_CACHED_COLUMNS) batch.column(i).cache = allocateZeroed(CACHE_BYTES);
    }
    return batch;
  }

  destroy(): void {
    for (let i: u32 = 0; i < this.width; i++) {
      this.column(i).values.destroy();
      release(this.column(i).codes);
      release(this.column(i).cache);
    }
    release(this.columns);
    release(this.jumps);
    release(changetype<usize>(this));
  }

  @inline
  column(index: u32): Column {
    return changetype<Column>(this.columns + usize(index) * offsetof<Column>());
  }

  /** Counts rows on consecutive lines, the first of which is at least 1. Their values go to the columns separately. */
  @inline
  countRows(line: i64, count: u32): void {
    if (line != this.nextLine) this.jump(line);
    this.nextLine = line + i64(count);
    this.rows += count;
  }

  private jump(line: i64): void {
    if (this.jumpCount == this.jumpCapacity) {
      this.jumpCapacity = this.jumpCapacity * 2 + 16;
      this.jumps = resize(this.jumps, usize(this.jumpCapacity) << 4);
    }
    const pair = this.jumps + (usize(this.jumpCount++) << 4);
    store<f64>(pair, f64(this.rows));
    store<f64>(pair, f64(line), 8);
  }

  /** The memory in use, for budgets. */
  get footprint(): f64 {
    let bytes = f64(this.jumpCount) * 16;
    for (let i: u32 = 0; i < this.width; i++) {
      const column = this.column(i);
      bytes += f64(column.values.footprint) + f64(column.rows << column.shift);
    }
    return bytes;
  }
}
