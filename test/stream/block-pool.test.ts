import { expect, test } from "vitest";
import { BlockPool } from "../../bindings/node/kafka/block-pool.ts";

const bytes = (length, value) => new Uint8Array(length).fill(value);

test("a block is lent again only once it is back, and only once", () => {
  const pool = new BlockPool(8);
  const [first, second] = [pool.join([bytes(3, 1), bytes(3, 2)], 6), pool.join([bytes(8, 3)], 8)];
  expect([...first, ...second]).toEqual([...bytes(3, 1), ...bytes(3, 2), ...bytes(8, 3)]);
  pool.release(first.subarray(2));
  pool.release(first);
  const later = [pool.join([bytes(5, 4)], 5), pool.join([bytes(5, 5)], 5)];
  expect(later.map(({ buffer }) => buffer === first.buffer)).toEqual([true, false]);
  expect([...second]).toEqual([...bytes(8, 3)]);
});

test("what is too short or too long for a block gets memory of its own", () => {
  const pool = new BlockPool(8);
  for (const length of [0, 3, 9]) expect([...pool.join([bytes(length, 7)], length)]).toEqual([...bytes(length, 7)]);
});
