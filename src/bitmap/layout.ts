import type { Portable } from "./portable.ts";

const ARRAY_LIMIT = 4096;
/** Ranks within a bitset are kept for each of this many blocks. */
const BLOCKS = 128;
const BLOCK_BYTES = 8192 / BLOCKS;

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The last index of ascending `ranks` that holds at most `rank`. */
function floorRank(ranks: Uint16Array | Uint32Array, rank: number): number {
  let index = 0;
  for (let step = 1 << (31 - Math.clz32(ranks.length)); step > 0; step >>= 1) {
    if (index + step < ranks.length && ranks[index + step] <= rank) index += step;
  }
  return index;
}

/**
 * Answers questions about one value from the bytes where they lie. They take a few probes, which is less than
 * copying the bitmap into WASM memory would.
 */
export class ContainerLayout {
  /** The number of containers. */
  readonly count: number;
  readonly #portable: Portable;
  readonly #view: DataView;
  readonly #hasRuns: boolean;
  readonly #descriptors: number;
  /** Set if the keys have no gaps, as dense ids give, so that none needs a search. Otherwise -1. */
  readonly #firstKey: number;
  #ranks: Uint32Array | undefined;
  #blockRanks: Map<number, Uint16Array> | undefined;

  constructor(portable: Portable) {
    this.#portable = portable;
    this.#view = new DataView(portable.slab.buffer, portable.slab.byteOffset + portable.start, portable.length);
    this.#hasRuns = portable.hasRuns;
    this.count = portable.count;
    this.#descriptors = portable.descriptors;
    this.#firstKey = portable.lastKey - portable.firstKey + 1 === this.count ? portable.firstKey : -1;
  }

  key(index: number): number {
    return this.#u16(this.#descriptors + 4 * index);
  }

  cardinality(index: number): number {
    return this.#u16(this.#descriptors + 4 * index + 2) + 1;
  }

  /** 1 if the container holds runs, else 0. */
  runFlag(index: number): number {
    return this.#hasRuns ? (this.#view.getUint8(4 + (index >> 3)) >> (index & 7)) & 1 : 0;
  }

  containerBytes(index: number): Uint8Array {
    const offset = this.#offset(index);
    return this.#portable.bytes.subarray(offset, offset + this.#length(index, offset));
  }

  has(value: number): boolean {
    const index = this.floorKey(value >>> 16);
    if (this.count === 0 || this.key(index) !== value >>> 16) return false;
    const low = value & 0xffff;
    const data = this.#offset(index);
    if (this.runFlag(index)) {
      const run = data + 2 + 4 * this.#floor(data + 2, this.#u16(data), 4, low);
      return (low - this.#u16(run)) >>> 0 <= this.#u16(run + 2);
    }
    const cardinality = this.cardinality(index);
    if (cardinality > ARRAY_LIMIT) return ((this.#view.getUint8(data + (low >> 3)) >> (low & 7)) & 1) === 1;
    return this.#u16(data + 2 * this.#floor(data, cardinality, 2, low)) === low;
  }

  /** How many members are at most `value`. */
  rank(value: number): number {
    const index = this.floorKey(value >>> 16);
    if (this.count === 0 || this.key(index) > value >>> 16) return 0;
    const within = this.key(index) < value >>> 16 ? this.cardinality(index) : this.#rankWithin(index, value & 0xffff);
    return this.#ranksOfContainers()[index] + within;
  }

  /** The member that `rank` members precede. There must be one. */
  select(rank: number): number {
    const ranks = this.#ranksOfContainers();
    const index = floorRank(ranks, rank);
    return this.key(index) * 65536 + this.#selectWithin(index, rank - ranks[index]);
  }

  /** The last container whose key is at most `key`, or else the first. */
  floorKey(key: number): number {
    if (this.#firstKey < 0) return this.#floor(this.#descriptors, this.count, 4, key);
    return Math.max(0, Math.min(key - this.#firstKey, this.count - 1));
  }

  #rankWithin(index: number, low: number): number {
    const data = this.#offset(index);
    let rank = 0;
    if (this.runFlag(index)) {
      for (let run = data + 2, end = run + 4 * this.#u16(data); run < end && this.#u16(run) <= low; run += 4) {
        rank += Math.min(this.#u16(run + 2), low - this.#u16(run)) + 1;
      }
      return rank;
    }
    if (this.cardinality(index) <= ARRAY_LIMIT) {
      return this.#u16(data) > low ? 0 : this.#floor(data, this.cardinality(index), 2, low) + 1;
    }
    const last = data + 4 * (low >> 5);
    const block = Math.floor((last - data) / BLOCK_BYTES);
    rank = this.#ranksOfBlocks(index, data)[block];
    for (let at = data + block * BLOCK_BYTES; at < last; at += 4) rank += countBits(this.#view.getInt32(at, true));
    return rank + countBits(this.#view.getInt32(last, true) << ~low);
  }

  #selectWithin(index: number, rank: number): number {
    const data = this.#offset(index);
    if (this.runFlag(index)) {
      let run = data + 2;
      for (; rank > this.#u16(run + 2); run += 4) rank -= this.#u16(run + 2) + 1;
      return this.#u16(run) + rank;
    }
    if (this.cardinality(index) <= ARRAY_LIMIT) return this.#u16(data + 2 * rank);
    const ranks = this.#ranksOfBlocks(index, data);
    const block = floorRank(ranks, rank);
    rank -= ranks[block];
    for (let at = block * BLOCK_BYTES; ; at += 4) {
      let word = this.#view.getInt32(data + at, true);
      const held = countBits(word);
      if (rank < held) {
        for (; rank > 0; rank--) word &= word - 1;
        return 8 * at + 31 - Math.clz32(word & -word);
      }
      rank -= held;
    }
  }

  /** For each container, how many members precede it. */
  #ranksOfContainers(): Uint32Array {
    if (!this.#ranks) {
      this.#ranks = new Uint32Array(this.count);
      for (let i = 1; i < this.count; i++) this.#ranks[i] = this.#ranks[i - 1] + this.cardinality(i - 1);
    }
    return this.#ranks;
  }

  /** For each block of a bitset, how many of its members precede the block. */
  #ranksOfBlocks(index: number, data: number): Uint16Array {
    this.#blockRanks ??= new Map();
    let ranks = this.#blockRanks.get(index);
    if (!ranks) {
      ranks = new Uint16Array(BLOCKS);
      for (let block = 1, rank = 0, at = data; block < BLOCKS; ranks[block++] = rank) {
        for (const end = at + BLOCK_BYTES; at < end; at += 4) rank += countBits(this.#view.getInt32(at, true));
      }
      this.#blockRanks.set(index, ranks);
    }
    return ranks;
  }

  #offset(index: number): number {
    let offset = this.#descriptors + 4 * this.count;
    if (!this.#hasRuns || this.count >= 4) return this.#view.getInt32(offset + 4 * index, true);
    for (let i = 0; i < index; i++) offset += this.#length(i, offset);
    return offset;
  }

  #length(index: number, offset: number): number {
    return this.runFlag(index) ? 2 + 4 * this.#u16(offset) : 2 * Math.min(this.cardinality(index), ARRAY_LIMIT);
  }

  /** Among `count` ascending u16s, `stride` bytes apart, the last that is at most `target`, or else the first. */
  #floor(first: number, count: number, stride: number, target: number): number {
    let index = 0;
    while (count > 1) {
      const half = count >> 1;
      // A mask instead of a branch, which the processor would guess wrong half the time.
      index += half & ((this.#u16(first + stride * (index + half)) - target - 1) >> 31);
      count -= half;
    }
    return index;
  }

  #u16(offset: number): number {
    return this.#view.getUint16(offset, true);
  }
}
