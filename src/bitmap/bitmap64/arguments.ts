import { checkIterable, refuseArgument } from "../arguments.ts";

/** One more than the largest member. */
export const END = 0x1_0000_0000_0000_0000n;

export const isMember64 = (value: unknown): value is bigint => typeof value === "bigint" && value >= 0n && value < END;
export const highOf = (value: bigint): number => Number(value >> 32n);
export const lowOf = (value: bigint): number => Number(BigInt.asUintN(32, value));
export const joinHalves = (high: number, low: number): bigint => (BigInt(high) << 32n) + BigInt(low);

export function refuseMember64(subject: string, value: unknown): never {
  refuseArgument(subject, value, "a bigint from 0n to 2n ** 64n - 1n");
}

export function checkRange64(start: bigint, end: bigint): void {
  if (start !== END && !isMember64(start)) refuseMember64("The start of a range", start);
  if ((end !== END && !isMember64(end)) || end < start) {
    refuseArgument("The end of a range", end, `a bigint from its start, ${start}n, to 2n ** 64n`);
  }
}

/** A checked copy of some members. */
export function copyMembers(values: Iterable<bigint>): BigUint64Array {
  if (values instanceof BigUint64Array) return values.slice();
  checkIterable("The list of members", values, "an array, a BigUint64Array or another iterable of bigints");
  const list = Array.isArray(values) ? values : [...values];
  const wrong = list.findIndex((value) => !isMember64(value));
  return wrong < 0 ? new BigUint64Array(list) : refuseMember64(`The member at index ${wrong}`, list[wrong]);
}
