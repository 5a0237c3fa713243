import {
  combine,
  DIFFERENCE,
  INTERSECTION,
  lastIntersection,
  SYMMETRIC_DIFFERENCE,
  sharedSize,
  UNION,
  uniteAll,
  unitedSize,
} from "./algebra.ts";
import { checkIterable, checkRange, isMember, refuseArgument, refuseMember } from "./arguments.ts";
import { decodeAll, MemberIterator } from "./decode.ts";
import { encodeRange, encodeValues } from "./encode.ts";
import { ContainerLayout } from "./layout.ts";
import { Portable } from "./portable.ts";
import { readPortable } from "./validate.ts";

/** An immutable set of 32-bit unsigned integers, compressed as a Roaring bitmap. There is nothing to free. */
export class Bitmap implements Iterable<number> {
  readonly #portable: Portable;
  #parsed: ContainerLayout | undefined;

  /** Not for callers: use `Bitmap.from`, `Bitmap.range`, `Bitmap.fromBytes` or a `BitmapBuilder`. */
  constructor(portable: Portable) {
    if (!(portable instanceof Portable)) refuseArgument("The argument of new Bitmap", portable, "it to Bitmap.from");
    this.#portable = portable;
  }

  /** The set of `values`, in any order and with any repeats. One that is no 32-bit unsigned integer throws. */
  static from(values: Iterable<number>): Bitmap {
    return Bitmap.#is(values) ? values : new Bitmap(encodeValues(values));
  }

  /** The integers from `start` up to, but not including, `end`, which may be 2 ** 32. */
  static range(start: number, end: number): Bitmap {
    return new Bitmap(encodeRange(start, end));
  }

  /** Validates and copies exactly one bitmap in the portable Roaring format. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer): Bitmap {
    return new Bitmap(readPortable(bytes));
  }

  /** The members of any of `bitmaps`. Much faster than uniting them two at a time. */
  static union(bitmaps: Iterable<Bitmap>): Bitmap {
    return new Bitmap(uniteAll(Bitmap.operands(bitmaps)));
  }

  /** The size of `Bitmap.union(bitmaps)`, without building it. */
  static unionSize(bitmaps: Iterable<Bitmap>): number {
    return unitedSize(Bitmap.operands(bitmaps));
  }

  /** The members of all of `bitmaps`. With no bitmap, it is empty. */
  static intersection(bitmaps: Iterable<Bitmap>): Bitmap {
    return new Bitmap(combine(INTERSECTION, ...lastIntersection(Bitmap.operands(bitmaps))));
  }

  /** The size of `Bitmap.intersection(bitmaps)`. */
  static intersectionSize(bitmaps: Iterable<Bitmap>): number {
    return sharedSize(...lastIntersection(Bitmap.operands(bitmaps)));
  }

  /** The number of members. */
  get size(): number {
    return this.#portable.size;
  }

  /** The length of `toBytes()`. */
  get byteLength(): number {
    return this.#portable.length;
  }

  /** Whether `value` is a member. Anything that is no 32-bit unsigned integer is not. */
  has(value: number): boolean {
    return isMember(value) && this.#layout().has(value);
  }

  /** The smallest member, or undefined if there is none. */
  min(): number | undefined {
    return this.at(0);
  }

  /** The largest member, or undefined if there is none. */
  max(): number | undefined {
    return this.at(-1);
  }

  /** How many members are at most `value`. */
  rank(value: number): number {
    return isMember(value) ? this.#layout().rank(value) : refuseMember("The argument of rank", value);
  }

  /** The member that `rank` smaller ones precede, or undefined if there is none. */
  select(rank: number): number | undefined {
    if (!Number.isInteger(rank)) refuseArgument("The position of a member", rank, "a whole number");
    return rank >= 0 && rank < this.size ? this.#layout().select(rank) : undefined;
  }

  /** Like `select`, but a negative `index` counts back from the largest member, as with an array. */
  at(index: number): number | undefined {
    return this.select(Number.isInteger(index) && index < 0 ? index + this.size : index);
  }

  /** The members whose value is from `start` up to, but not including, `end`. */
  slice(start: number, end: number = 2 ** 32): Bitmap {
    checkRange(start, end);
    const first = Math.max(start, this.min() ?? end);
    return this.intersection(Bitmap.range(first, Math.max(first, Math.min(end, (this.max() ?? 0) + 1))));
  }

  /** How many members are from `start` up to, but not including, `end`. */
  rangeSize(start: number, end: number = 2 ** 32): number {
    checkRange(start, end);
    return (end && this.rank(end - 1)) - (start && this.rank(start - 1));
  }

  /** The members of either set. */
  union(other: Bitmap): Bitmap {
    return this.#combine(UNION, other);
  }

  /** The members of both sets. */
  intersection(other: Bitmap): Bitmap {
    return this.#combine(INTERSECTION, other);
  }

  /** The members of this set that `other` lacks. */
  difference(other: Bitmap): Bitmap {
    return this.#combine(DIFFERENCE, other);
  }

  /** The members of exactly one of the sets. */
  symmetricDifference(other: Bitmap): Bitmap {
    return this.#combine(SYMMETRIC_DIFFERENCE, other);
  }

  /** The size of `union(other)`, without building it. */
  unionSize(other: Bitmap): number {
    return this.differenceSize(other) + other.size;
  }

  /** The size of `intersection(other)`, without building it. */
  intersectionSize(other: Bitmap): number {
    return sharedSize(this.#portable, Bitmap.#operand(other));
  }

  /** The size of `difference(other)`, without building it. */
  differenceSize(other: Bitmap): number {
    return this.size - this.intersectionSize(other);
  }

  /** The size of `symmetricDifference(other)`, without building it. */
  symmetricDifferenceSize(other: Bitmap): number {
    return this.size - 2 * this.intersectionSize(other) + other.size;
  }

  /** Whether both sets have the same members. */
  equals(other: Bitmap): boolean {
    return this.size === Bitmap.#operand(other).size && this.isSubsetOf(other);
  }

  /** Whether `other` has every member of this set. */
  isSubsetOf(other: Bitmap): boolean {
    return this.size <= Bitmap.#operand(other).size && this.differenceSize(other) === 0;
  }

  /** Whether this set has every member of `other`. */
  isSupersetOf(other: Bitmap): boolean {
    return this.size >= Bitmap.#operand(other).size && other.differenceSize(this) === 0;
  }

  /** Whether the sets share no member. */
  isDisjointFrom(other: Bitmap): boolean {
    return this.intersectionSize(other) === 0;
  }

  /** The members in ascending order. */
  [Symbol.iterator](): IterableIterator<number> {
    return new MemberIterator(this.#layout());
  }

  /** A new array of the members in ascending order. */
  toArray(): Uint32Array<ArrayBuffer> {
    return decodeAll(this.#portable, this.#layout());
  }

  /** A new copy of the set in the portable Roaring format, which Java, C, Go and other Roaring libraries read. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#portable.bytes);
  }

  /** Makes `JSON.stringify` write the members. */
  toJSON(): number[] {
    return Array.from(this.toArray());
  }

  /** The size and the first members, as in `Bitmap(3) {1, 2, 3}`. */
  toString(): string {
    const shown = Array.from({ length: Math.min(this.size, 10) }, (_, rank) => this.select(rank));
    return `Bitmap(${this.size}) {${shown.join(", ")}${this.size > shown.length ? ", ..." : ""}}`;
  }

  #layout(): ContainerLayout {
    this.#parsed ??= new ContainerLayout(this.#portable);
    return this.#parsed;
  }

  #combine(operation: number, other: Bitmap): Bitmap {
    return new Bitmap(combine(operation, this.#portable, Bitmap.#operand(other)));
  }

  static #is(value: unknown): value is Bitmap {
    return typeof value === "object" && value !== null && #portable in value;
  }

  static #operand(value: Bitmap): Portable {
    return Bitmap.#is(value) ? value.#portable : refuseArgument("An operand", value, "a Bitmap, as from Bitmap.from");
  }

  /** @internal The bytes behind each of `bitmaps`, which kernels take. */
  static operands(bitmaps: Iterable<Bitmap>): Portable[] {
    checkIterable("The list of bitmaps", bitmaps, "an array or another iterable of Bitmaps");
    const list: Bitmap[] = Array.isArray(bitmaps) ? bitmaps : [...bitmaps];
    const operands = new Array<Portable>(list.length);
    for (let i = 0; i < list.length; i++) operands[i] = Bitmap.#operand(list[i]);
    return operands;
  }
}

/** Adopts exactly one valid bitmap of `size` members, unchecked and uncopied. The bytes must never change. */
export function trustedBitmap(bytes: Uint8Array, size: number): Bitmap {
  return new Bitmap(new Portable(bytes, 0, bytes.length, size));
}
