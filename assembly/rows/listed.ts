// Decodes only some rows of a page, which are listed in ascending order. It pays where a filter has left few.
import { packedBytes } from "./bit-packing";
import { AS_BITS, NUMBERS_HEADER, powerOfTen } from "./numbers";
import { BLOCK, decodeStream, HEADER, RUNS, SPARSE, STEPS } from "./stream";

/** With more listed rows than this, a block is decoded whole. */
const MOST_PICKED: usize = 96;
const WHOLE = memory.data(4 * BLOCK + 64, 16);

function packedAt(packed: usize, width: u32, index: u32): u32 {
  const bit = (index >> 2) * width;
  const word = packed + ((bit >> 5) << 4) + ((index & 3) << 2);
  return u32((((u64(load<u32>(word, 16)) << 32) | load<u32>(word)) >> (bit & 31)) & ((u64(1) << width) - 1));
}

/** Writes the values of the listed rows, and gives the stream's end. */
export function decodeStreamAt(stream: usize, count: u32, rows: usize, listed: u32, out: usize): usize {
  const rowsEnd = rows + (listed << 2);
  for (let first: u32 = 0; first < count; first += BLOCK) {
    const length = (min(BLOCK, count - first) + 15) & ~15;
    const base = load<u32>(stream);
    const width = u32(load<u8>(stream, 4));
    const form = u32(load<u8>(stream, 5));
    const marks = stream + HEADER;
    const packed = marks + (form & (SPARSE | RUNS) ? length >> 3 : 0);
    let end = rows;
    while (end < rowsEnd && load<u32>(end) < first + BLOCK) end += 4;
    if (end > rows && (form & STEPS || end - rows > MOST_PICKED << 2)) {
      decodeStream(stream, length, WHOLE);
      for (; rows < end; rows += 4, out += 4) store<u32>(out, load<u32>(WHOLE + ((load<u32>(rows) - first) << 2)));
    }
    // The marks of the first `words` 64-bit words are counted in `before`.
    for (let words: u32 = 0, before: u32 = 0; rows < end; rows += 4, out += 4) {
      let index = load<u32>(rows) - first;
      let mask = u32.MAX_VALUE;
      if (packed != marks) {
        for (; words < index >> 6; words++) before += u32(popcnt(load<u64>(marks + (words << 3))));
        const upToRow = load<u64>(marks + (words << 3)) << (63 - (index & 63));
        if (form & SPARSE) mask = u32(i64(upToRow) >> 63);
        index = max<u32>(before + u32(popcnt(upToRow)), 1) - 1;
      }
      store<u32>(out, (base + inline.always(packedAt(packed, width, index))) & mask);
    }
    stream = packed + packedBytes((u32(load<u16>(stream, 6)) + 3) & ~3, width);
  }
  return stream;
}

/** Writes the numbers of the listed rows. A NULL's is any number. `scratch` has 8 bytes for each. */
export function decodeNumbersAt(page: usize, count: u32, rows: usize, listed: u32, scratch: usize, out: usize): void {
  const places = u32(load<u8>(page, 16));
  const isWide = load<bool>(page, 17);
  const highs = scratch + (listed << 2);
  const end = decodeStreamAt(page + NUMBERS_HEADER, count, rows, listed, scratch);
  if (isWide) decodeStreamAt(end, count, rows, listed, highs);
  const power = places == AS_BITS ? 0 : powerOfTen(places);
  for (let i: u32 = 0; i < listed; i++) {
    const offset = (isWide ? u64(load<u32>(highs + (i << 2))) << 32 : 0) | u64(load<u32>(scratch + (i << 2)));
    const number = load<i64>(page) + i64(offset * load<u64>(page, 8));
    store<i64>(out + (i << 3), power ? reinterpret<i64>(f64(number) / power) : number);
  }
}

/** Writes a byte for each listed row, which is 1 if its bit of presence is clear. */
export function nullsAt(bits: usize, rows: usize, listed: u32, nulls: usize): void {
  for (let i: u32 = 0; i < listed; i++) {
    const row = load<u32>(rows + (i << 2));
    store<u8>(nulls + i, (~u32(load<u8>(bits + (row >> 3))) >> (row & 7)) & 1);
  }
}
