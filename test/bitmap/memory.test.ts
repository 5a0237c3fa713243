import { expect, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { CACHE_BYTES, workspace } from "../../src/bitmap/workspace.ts";

const wasmBytes = () => workspace().kernel.bytes.length;

test("a million temporaries in one loop stay right, in flat memory", () => {
  const evens = Bitmap.from(Array.from({ length: 100 }, (_, i) => 2 * i));
  let wrong = 0;
  let early = 0;
  for (let i = 0; i < 1_000_000; i++) {
    const united = evens.union(Bitmap.from([i, 2 ** 31 + i]));
    if (united.size !== (i < 200 && i % 2 === 0 ? 101 : 102) || united.intersectionSize(evens) !== 100) wrong++;
    if (i === 1000) early = wasmBytes();
  }
  expect(wrong).toBe(0);
  expect(wasmBytes()).toBe(early);
});

/** Every second value under `keys` keys: 8 KB a key. */
function stripes(firstKey, keys, pattern) {
  const header = new Uint32Array(2 + 2 * keys);
  header.set([12346, keys]);
  for (let i = 0; i < keys; i++) {
    header[2 + i] = firstKey + i + 32767 * 65536;
    header[2 + keys + i] = header.byteLength + 8192 * i;
  }
  return Bitmap.fromBytes(Buffer.concat([new Uint8Array(header.buffer), Buffer.alloc(8192 * keys, pattern)]));
}

test("a union of more than the cache holds is exact, and an open iterator survives it", () => {
  const members = Bitmap.from([1, 2, 70_000, 70_001])[Symbol.iterator]();
  members.next();
  const list = Array.from({ length: 20 }, (_, i) => stripes(50 * i, 512, i % 2 ? 0x55 : 0xaa));
  expect(list.reduce((sum, bitmap) => sum + bitmap.byteLength, 0)).toBeGreaterThan(CACHE_BYTES);
  const expected = (50 * 19 + 512 - 50) * 65536;
  expect([Bitmap.unionSize(list), Bitmap.union(list).size]).toEqual([expected, expected]);
  expect([...members]).toEqual([2, 70_000, 70_001]);
});

test("operands larger than the cache work, before and after the workspace is let go", async () => {
  const [evens, odds] = [stripes(0, 9000, 0x55), stripes(1000, 9000, 0xaa)];
  expect(evens.union(odds).size).toBe(18_000 * 32768);
  expect(workspace().oversized).toBe(true);
  await new Promise((resolve) => setTimeout(resolve));
  expect([...evens.intersection(Bitmap.from([2, 3]))]).toEqual([2]);
});
