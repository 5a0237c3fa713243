import { expect, test } from "vitest";
import { LIMITS } from "../../src/dictionary/limits.ts";
import { Dictionary, TriecubeError } from "../../src/index.ts";
import { checksum } from "../../src/kernel/checksum.ts";
import { seeded } from "../support/random.ts";
import { expectRefusal, expectSame, keysOf, SHAPES, sortedDistinct } from "./keys.ts";

const FRUIT = ["apple", "fig", "figs", "pear"];
const FRUIT_BYTES =
  "VENESQIAAAABAAAAmAAAAAQAAAAFAAAABQAAAAMAAAAlAAAAJQAAAAAAAAAAAAAAYXBwbGUFAABlbHBwYSAAAACqAAAAAAAAAAAAAAAlAAAAAAAAAB8kAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAGZzcAAAAAAAAAAAAAAAACADMAAAAAAAAAAAAAAAAGlnZWFybICdmQ==";

function withChecksum(bytes) {
  new DataView(bytes.buffer).setUint32(bytes.length - 4, checksum(bytes.subarray(0, -4)), true);
  return bytes;
}

test("version 2 of the format is written and read", () => {
  expect(Buffer.from(Dictionary.from(FRUIT).toBytes()).toString("base64")).toBe(FRUIT_BYTES);
  expect([...Dictionary.fromBytes(Buffer.from(FRUIT_BYTES, "base64"))]).toEqual(FRUIT);
});

test("a dictionary does not depend on the bytes that it was read from", () => {
  const bytes = Buffer.from(Dictionary.from(FRUIT).toBytes());
  const dictionary = Dictionary.fromBytes(bytes);
  bytes.fill(0);
  expect([...Dictionary.fromBytes(dictionary.toBytes().buffer)]).toEqual(FRUIT);
});

test("every cut and every altered byte is refused", () => {
  const bytes = Dictionary.from(FRUIT).toBytes();
  for (let at = 0; at < bytes.length; at++) {
    expectRefusal(() => Dictionary.fromBytes(bytes.subarray(0, at)), "CORRUPT");
    const isVersion = at === 4 || at === 5;
    expectRefusal(() => Dictionary.fromBytes(bytes.with(at, bytes[at] ^ 0x40)), isVersion ? "NEWER_FORMAT" : "CORRUPT");
  }
  expectRefusal(() => Dictionary.fromBytes(Buffer.from("PAR1 and some more bytes")), "CORRUPT", /another format/);
  expectRefusal(() => Dictionary.fromBytes("text"), "INVALID_ARGUMENT");
});

test.each(Object.keys(SHAPES))("forged bytes of %s never hang, trap or disturb another dictionary", (shape) => {
  LIMITS.mergeBytes = 1;
  const random = seeded(7);
  const keys = sortedDistinct(keysOf(SHAPES[shape], random, 600));
  const bystander = Dictionary.from(keys);
  const original = bystander.toBytes();
  const outcomes = { refused: 0, read: 0 };
  for (let round = 0; round < 250; round++) {
    const bytes = original.slice();
    for (let changes = 1 + random.below(4); changes > 0; changes--) {
      bytes[8 + random.below(random.pick([44, 1500, bytes.length - 8]))] = random.pick([0, 255, random.below(256)]);
    }
    try {
      const forged = Dictionary.fromBytes(withChecksum(bytes));
      forged.encode(keys);
      forged.floor(random.pick(keys));
      forged.decodePacked();
      Dictionary.merge([forged, bystander]);
      forged.at(random.below(forged.size));
      outcomes.read++;
    } catch (error) {
      if (!(error instanceof TriecubeError)) throw error;
      outcomes.refused++;
    }
  }
  expect(Math.min(outcomes.refused, outcomes.read)).toBeGreaterThan(0);
  expectSame(bystander.decode(), keys);
});
