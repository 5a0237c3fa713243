// The state of the sort in sort.ts.

export const RADIX_BITS = 11;
/** The most rows that a phase takes in one step. */
export const STEP_ROWS: u32 = 1 << 14;

@unmanaged
export class Sorter {
  order: usize;
  starts: usize;
  length: u32;
  /** Room for a word and a row for each position of the run. */
  words: usize;
  spare: usize;
  kind: u32;
  data: usize;
  nulls: usize;
  flip: u64;
  nullsFirst: u32;

  /** Runs before this position were seen not to be all in order already. */
  tried: u32;
  phase: u32;
  low: u32;
  size: u32;
  /** How much of the run the phase has done. */
  done: u32;
  nullCount: u32;
  /** How many leading bytes the run's strings share. */
  depth: u32;
  least: u64;
  greatest: u64;
  ascends: bool;
  shift: u64;
}

export function countsOf(sorter: Sorter): usize {
  return changetype<usize>(sorter) + 128;
}

/** After the fields come the buckets' counts, and room for the words of a run that takes one step. */
export function sorterBytes(length: u32): u32 {
  return 128 + (4 << RADIX_BITS) + (min(length, STEP_ROWS) << 3);
}

/** `starts` has a byte more than `order` has rows, which is set. */
export function startSort(
  address: usize,
  order: usize,
  starts: usize,
  length: u32,
  words: usize,
  spare: usize,
  kind: u32,
  data: usize,
  nulls: usize,
  descending: bool,
  nullsFirst: bool,
): void {
  const sorter = changetype<Sorter>(address);
  memory.fill(address, 0, 128);
  sorter.order = order;
  sorter.starts = starts;
  sorter.length = length;
  sorter.words = words;
  sorter.spare = spare;
  sorter.kind = kind;
  sorter.data = data;
  sorter.nulls = nulls;
  sorter.flip = descending ? u64.MAX_VALUE : 0;
  sorter.nullsFirst = u32(nullsFirst);
}
