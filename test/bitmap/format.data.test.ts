import { expect, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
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
  "refuses %s.bin as 64-bit",
  (name) => {
    expect(() => Bitmap.fromBytes(readData(`roaring-format/${name}.bin`))).toThrow(failsWith("UNSUPPORTED", /64-bit/));
  },
);
