import { expect, test } from "vitest";
import { Interner } from "../../src/dictionary/keys/interner.ts";
import { decodeStrings, encodeStrings } from "../../src/kernel/utf8-column.ts";
import { seeded } from "../support/random.ts";

test("numbers strings as a Map does, across calls and growth", () => {
  const random = seeded(1);
  const interner = new Interner();
  const oracle = new Map();
  for (const count of [0, 1, 255, 257, 200_000, 5000]) {
    const strings = Array.from({ length: count }, () => "é\0".repeat(random.below(12)) + random.below(20_000));
    const expected = strings.map((string) => oracle.get(string) ?? oracle.set(string, oracle.size).size - 1);
    expect(Array.from(interner.add(encodeStrings(strings))).join()).toBe(expected.join());
  }
  expect(interner.size).toBe(oracle.size);
  expect(decodeStrings(interner.values()).join()).toBe([...oracle.keys()].join());
});

test("tells apart strings that differ in one byte or in length alone", () => {
  const strings = ["", "\0", "\0\0", "x".repeat(65_536)];
  for (let length = 1; length < 70; length++) {
    for (let at = 0; at < length; at++) strings.push(`${"a".repeat(at)}b${"a".repeat(length - at - 1)}`);
  }
  const interner = new Interner();
  const ids = [...strings.keys()];
  expect([...interner.add(encodeStrings([...strings, ...strings]))]).toEqual([...ids, ...ids]);
});
