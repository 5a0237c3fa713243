import { TriecubeError } from "../../errors.ts";
import { firstIndex } from "../../kernel/utf8-column.ts";
import { checkIterable, refuseArgument } from "../arguments.ts";
import { Bitmap } from "../bitmap.ts";
import { checkRange64, copyMembers, END, highOf, isMember64, joinHalves, lowOf, refuseMember64 } from "./arguments.ts";
import {
  addBucket,
  BUCKET_DIFFERENCE,
  BUCKET_INTERSECTION,
  BUCKET_SYMMETRIC_DIFFERENCE,
  BUCKET_UNION,
  type Buckets,
  bucketsOfValues,
  combineBuckets,
  countShared,
  FEW_BITMAPS,
  groupByKey,
  type Operation,
  uniteGroup,
} from "./buckets.ts";
import { decodeBuckets, encodeBuckets, encodedLength } from "./bytes.ts";
import { bucketsOfRange, sliceBuckets } from "./ranges.ts";

const LONGEST_ARRAY = 2 ** 28;

/** An immutable set of 64-bit unsigned integers, with the methods of `Bitmap`. Members are bigints, and counts are numbers. */
export class Bitmap64 implements Iterable<bigint> {
  readonly #buckets: Buckets;
  /** How many members precede each bucket, and then how many there are. */
  #ranks: Float64Array | undefined;

  /** Not for callers: use `Bitmap64.from`, `Bitmap64.range` or `Bitmap64.fromBytes`. */
  constructor(buckets: Buckets) {
    if (!Array.isArray(buckets?.bitmaps))
      refuseArgument("The argument of new Bitmap64", buckets, "it to Bitmap64.from");
    this.#buckets = buckets;
  }

  /** The set of `values`, in any order and with any repeats. One that is no 64-bit unsigned bigint throws. */
  static from(values: Iterable<bigint>): Bitmap64 {
    return Bitmap64.#is(values) ? values : new Bitmap64(bucketsOfValues(copyMembers(values)));
  }

  /** The integers from `start` up to, but not including, `end`, which may be 2n ** 64n. */
  static range(start: bigint, end: bigint): Bitmap64 {
    checkRange64(start, end);
    return new Bitmap64(bucketsOfRange(start, end));
  }

  /** Validates and copies exactly one bitmap in the portable 64-bit Roaring format. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer): Bitmap64 {
    return new Bitmap64(decodeBuckets(bytes));
  }

  /** The members of any of `bitmaps`. Much faster than uniting them two at a time. */
  static union(bitmaps: Iterable<Bitmap64>): Bitmap64 {
    const buckets: Buckets = { keys: [], bitmaps: [] };
    groupByKey(Bitmap64.#operands(bitmaps), (key, group) => addBucket(buckets, key, uniteGroup(group)));
    return new Bitmap64(buckets);
  }

  /** The size of `Bitmap64.union(bitmaps)`, without building it. */
  static unionSize(bitmaps: Iterable<Bitmap64>): number {
    let size = 0;
    groupByKey(Bitmap64.#operands(bitmaps), (_, group) => {
      size += group.length > FEW_BITMAPS ? Bitmap.unionSize(group) : uniteGroup(group).size;
    });
    return size;
  }

  /** The members of all of `bitmaps`. With no bitmap, it is empty. */
  static intersection(bitmaps: Iterable<Bitmap64>): Bitmap64 {
    const [first, ...others] = Bitmap64.#operands(bitmaps).sort((a, b) => a.keys.length - b.keys.length);
    const shared = others.reduce((result, other) => combineBuckets(result, other, BUCKET_INTERSECTION), first);
    return new Bitmap64(shared ?? { keys: [], bitmaps: [] });
  }

  /** The size of `Bitmap64.intersection(bitmaps)`. */
  static intersectionSize(bitmaps: Iterable<Bitmap64>): number {
    return Bitmap64.intersection(bitmaps).size;
  }

  /** The number of members. */
  get size(): number {
    return this.#ranksOf()[this.#buckets.keys.length];
  }

  /** The length of `toBytes()`. */
  get byteLength(): number {
    return encodedLength(this.#buckets);
  }

  /** Whether `value` is a member. Anything that is no 64-bit unsigned bigint is not. */
  has(value: bigint): boolean {
    if (!isMember64(value)) return false;
    const key = highOf(value);
    const bucket = this.#bucketOf(key);
    return this.#buckets.keys[bucket] === key && this.#buckets.bitmaps[bucket].has(lowOf(value));
  }

  /** The smallest member, or undefined if there is none. */
  min(): bigint | undefined {
    return this.at(0);
  }

  /** The largest member, or undefined if there is none. */
  max(): bigint | undefined {
    return this.at(-1);
  }

  /** How many members are at most `value`. */
  rank(value: bigint): number {
    if (!isMember64(value)) refuseMember64("The argument of rank", value);
    const { keys, bitmaps } = this.#buckets;
    const bucket = this.#bucketOf(highOf(value));
    return this.#ranksOf()[bucket] + (keys[bucket] === highOf(value) ? bitmaps[bucket].rank(lowOf(value)) : 0);
  }

  /** The member that `rank` smaller ones precede, or undefined if there is none. */
  select(rank: number): bigint | undefined {
    if (!Number.isInteger(rank)) refuseArgument("The position of a member", rank, "a whole number");
    if (rank < 0 || rank >= this.size) return undefined;
    const { keys, bitmaps } = this.#buckets;
    const ranks = this.#ranksOf();
    const bucket = firstIndex(keys.length, (i) => ranks[i + 1] > rank);
    return joinHalves(keys[bucket], bitmaps[bucket].select(rank - ranks[bucket]) as number);
  }

  /** Like `select`, but a negative `index` counts back from the largest member, as with an array. */
  at(index: number): bigint | undefined {
    return this.select(Number.isInteger(index) && index < 0 ? index + this.size : index);
  }

  /** The members whose value is from `start` up to, but not including, `end`. */
  slice(start: bigint, end: bigint = END): Bitmap64 {
    checkRange64(start, end);
    return new Bitmap64(sliceBuckets(this.#buckets, start, end));
  }

  /** How many members are from `start` up to, but not including, `end`. */
  rangeSize(start: bigint, end: bigint = END): number {
    checkRange64(start, end);
    return (end ? this.rank(end - 1n) : 0) - (start ? this.rank(start - 1n) : 0);
  }

  /** The members of either set. */
  union(other: Bitmap64): Bitmap64 {
    return this.#combine(BUCKET_UNION, other);
  }

  /** The members of both sets. */
  intersection(other: Bitmap64): Bitmap64 {
    return this.#combine(BUCKET_INTERSECTION, other);
  }

  /** The members of this set that `other` lacks. */
  difference(other: Bitmap64): Bitmap64 {
    return this.#combine(BUCKET_DIFFERENCE, other);
  }

  /** The members of exactly one of the sets. */
  symmetricDifference(other: Bitmap64): Bitmap64 {
    return this.#combine(BUCKET_SYMMETRIC_DIFFERENCE, other);
  }

  /** The size of `union(other)`, without building it. */
  unionSize(other: Bitmap64): number {
    return this.differenceSize(other) + other.size;
  }

  /** The size of `intersection(other)`, without building it. */
  intersectionSize(other: Bitmap64): number {
    return countShared(this.#buckets, Bitmap64.#operand(other));
  }

  /** The size of `difference(other)`, without building it. */
  differenceSize(other: Bitmap64): number {
    return this.size - this.intersectionSize(other);
  }

  /** The size of `symmetricDifference(other)`, without building it. */
  symmetricDifferenceSize(other: Bitmap64): number {
    return this.size - 2 * this.intersectionSize(other) + other.size;
  }

  /** Whether both sets have the same members. */
  equals(other: Bitmap64): boolean {
    return this.symmetricDifferenceSize(other) === 0;
  }

  /** Whether `other` has every member of this set. */
  isSubsetOf(other: Bitmap64): boolean {
    return this.differenceSize(other) === 0;
  }

  /** Whether this set has every member of `other`. */
  isSupersetOf(other: Bitmap64): boolean {
    return this.intersectionSize(other) === other.size;
  }

  /** Whether the sets share no member. */
  isDisjointFrom(other: Bitmap64): boolean {
    return this.intersectionSize(other) === 0;
  }

  /** The members in ascending order. */
  *[Symbol.iterator](): IterableIterator<bigint> {
    const { keys, bitmaps } = this.#buckets;
    for (const [i, bitmap] of bitmaps.entries()) for (const low of bitmap) yield joinHalves(keys[i], low);
  }

  /** A new array of the members in ascending order. */
  toArray(): BigUint64Array<ArrayBuffer> {
    if (this.size > LONGEST_ARRAY) {
      throw new TriecubeError(
        "LIMIT",
        `An array may have 2 ** 28 members, and this set has ${this.size}. Iterate over it.`,
      );
    }
    const { keys, bitmaps } = this.#buckets;
    const words = new Uint32Array(2 * this.size);
    let at = 0;
    for (const [i, bitmap] of bitmaps.entries()) {
      for (const low of bitmap.toArray()) {
        words[at++] = low;
        words[at++] = keys[i];
      }
    }
    return new BigUint64Array(words.buffer);
  }

  /** A new copy of the set in the portable 64-bit Roaring format, which CRoaring, Java and Go read. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return encodeBuckets(this.#buckets);
  }

  /** Makes `JSON.stringify` write the members, as strings of digits. */
  toJSON(): string[] {
    return Array.from(this.toArray(), String);
  }

  /** The size and the first members, as in `Bitmap64(3) {1, 2, 3}`. */
  toString(): string {
    const shown = Array.from({ length: Math.min(this.size, 10) }, (_, rank) => this.select(rank));
    return `Bitmap64(${this.size}) {${shown.join(", ")}${this.size > shown.length ? ", ..." : ""}}`;
  }

  /** The first bucket whose key is at least `key`. */
  #bucketOf(key: number): number {
    const { keys } = this.#buckets;
    return firstIndex(keys.length, (i) => keys[i] >= key);
  }

  #ranksOf(): Float64Array {
    if (this.#ranks) return this.#ranks;
    const { bitmaps } = this.#buckets;
    const ranks = new Float64Array(bitmaps.length + 1);
    for (let i = 0; i < bitmaps.length; i++) ranks[i + 1] = ranks[i] + bitmaps[i].size;
    if (!Number.isSafeInteger(ranks[bitmaps.length])) {
      throw new TriecubeError("LIMIT", "A Bitmap64 may have up to 2 ** 53 - 1 members. Work on slices of it.");
    }
    this.#ranks = ranks;
    return ranks;
  }

  #combine(operation: Operation, other: Bitmap64): Bitmap64 {
    return new Bitmap64(combineBuckets(this.#buckets, Bitmap64.#operand(other), operation));
  }

  static #is(value: unknown): value is Bitmap64 {
    return typeof value === "object" && value !== null && #buckets in value;
  }

  static #operand(value: Bitmap64): Buckets {
    return Bitmap64.#is(value)
      ? value.#buckets
      : refuseArgument("An operand", value, "a Bitmap64, as from Bitmap64.from");
  }

  static #operands(bitmaps: Iterable<Bitmap64>): Buckets[] {
    checkIterable("The list of bitmaps", bitmaps, "an array or another iterable of Bitmap64s");
    return Array.from(bitmaps, (bitmap) => Bitmap64.#operand(bitmap));
  }
}
