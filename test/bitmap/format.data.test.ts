import { expect, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { Bitmap64 } from "../../src/bitmap/bitmap64/bitmap64.ts";
import { readData } from "../support/shared-data.ts";
import { expectMembers, failsWith } from "./shapes.ts";

/** The members that the format's specification gives for its two test files. */
const MEMBERS = Uint32Array.from([
  ...Array.from({ length: 100 }, (_, i) => 1000 * i),
  ...Array.from({ length: 100_000 }, (_, i) => 3 * (100_000 + i)),
  ...Array.from({ length: 100_000 }, (_, i) => 700_000 + i),
]);

test.each(["bitmapwithoutruns", "bitmapwithruns"])("reads %s.bin and gives its bytes back", (name) => {
  const bytes = readData(`roaring-format/${name}.bin`);
  const bitmap = Bitmap.fromBytes(bytes);
  expectMembers(bitmap, MEMBERS);
  expect(bytes.equals(bitmap.toBytes())).toBe(true);
});

test("writes bitmapwithruns.bin byte for byte", () => {
  expect(readData("roaring-format/bitmapwithruns.bin").equals(Bitmap.from(MEMBERS).toBytes())).toBe(true);
});

test.each(["64map32bitvals", "64mapempty", "64maphighvals", "64mapspreadvals", "bitmap64", "portable_bitmap64"])(
  "reads %s.bin only as 64-bit, and gives its bytes back",
  (name) => {
    expect(() => Bitmap.fromBytes(readData(`roaring-format/${name}.bin`))).toThrow(failsWith("UNSUPPORTED", /64-bit/));
    const bytes = readData(`roaring-format/${name}.bin`);
    expect(bytes.equals(Bitmap64.fromBytes(bytes).toBytes())).toBe(true);
  },
);

test("reads the members that the specification gives for bitmap64.bin", () => {
  const evens = Bitmap64.from(Array.from({ length: 32_768 }, (_, i) => BigInt(2 * i)));
  const members = Bitmap64.union([
    evens,
    Bitmap64.range(2n ** 32n, 2n ** 32n + 1_000_000n),
    Bitmap64.from([2n ** 48n]),
  ]);
  expect(Bitmap64.fromBytes(readData("roaring-format/bitmap64.bin")).equals(members)).toBe(true);
});
