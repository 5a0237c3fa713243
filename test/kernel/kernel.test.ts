import { expect, test } from "vitest";
import { checksum, contentHash } from "../../src/kernel/checksum.ts";
import { checksumModule } from "../../src/kernel/generated/checksum.ts";
import { seeded } from "../support/random.ts";

test("live blocks never overlap, and released memory is used again", () => {
  const kernel = checksumModule.instantiate();
  const random = seeded(1);
  const first = kernel.allocate(1);
  kernel.release(first);
  const live = [];
  const releaseOne = () => {
    const [{ pointer, size, fill }] = live.splice(random.below(live.length), 1);
    expect(kernel.u8(pointer, size).every((byte) => byte === fill)).toBe(true);
    kernel.release(pointer);
  };
  for (let step = 0; step < 5000; step++) {
    const size = random.below(2 ** random.below(16));
    const pointer = kernel.allocateZeroed(size);
    expect(kernel.u8(pointer, size).every((byte) => byte === 0)).toBe(true);
    const fill = 1 + random.below(255);
    kernel.u8(pointer, size).fill(fill);
    live.push({ pointer, size, fill });
    if (live.length > 50) releaseOne();
  }
  while (live.length) releaseOne();
  expect(kernel.allocate(1 << 20)).toBe(first);
});

test("a request past 4 GiB is refused and the kernel still works", () => {
  const kernel = checksumModule.instantiate();
  for (const bytes of [2 ** 32 - 8, 2 ** 33]) expect(() => kernel.allocate(bytes)).toThrow(/no room/);
  expect(kernel.u8(kernel.put(Uint8Array.of(7)), 1)[0]).toBe(7);
});

test("the hash of one piece is XXH64", () => {
  const hashOf = (text) => contentHash(new TextEncoder().encode(text));
  expect(hashOf("abc")).toBe(0x44bc2cf5ad770999n);
  expect(hashOf("Nobody inspects the spammish repetition")).toBe(0xfbcea83c8a378bf1n);
});

test("a checksum sees a change in any piece, and a hash can be continued", () => {
  const bytes = Uint8Array.from({ length: 600_000 }, seeded(2).uint32);
  const whole = contentHash(bytes);
  expect(contentHash(bytes.subarray(65_536), contentHash(bytes.subarray(0, 65_536)))).toBe(whole);
  for (const at of [0, 65_536, 599_999]) expect(checksum(bytes.with(at, ~bytes[at]))).not.toBe(checksum(bytes));
});
