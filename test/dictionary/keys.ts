import { afterEach, expect } from "vitest";
import { LIMITS } from "../../src/dictionary/limits.ts";
import { MISSING } from "../../src/index.ts";

const DEFAULT_LIMITS = { ...LIMITS };
afterEach(() => Object.assign(LIMITS, DEFAULT_LIMITS));

/** Makes a few thousand keys span many tries, memories, sorted runs and files. */
export function lowerLimits() {
  Object.assign(LIMITS, {
    trieKeys: 300,
    trieKeyBytes: 6000,
    smallForestBytes: 2000,
    sharedMemoryBytes: 8000,
    residentBytes: 20_000,
    sortBytes: 50_000,
    mergeBytes: 1000,
    fileBytes: 8000,
  });
}

export const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** The oracle: distinct strings in the order of their UTF-8 bytes. */
export function sortedDistinct(strings) {
  return [...new Set(strings)]
    .map((text) => Buffer.from(text))
    .sort(Buffer.compare)
    .map(String);
}

const letters = (random, alphabet, length) => Array.from({ length }, () => random.pick(alphabet)).join("");
const HEX = [..."0123456789abcdef"];

/** Kinds of key that between them reach every coding of tails and every width of node. */
export const SHAPES = {
  uuids: (random) => [8, 4, 4, 4, 12].map((length) => letters(random, HEX, length)).join("-"),
  counters: (random) => `user_${random.below(20_000)}`,
  twoLetters: (random) => letters(random, ["a", "b"], random.below(18)),
  withNul: (random) => letters(random, ["\0", "\x01", "a"], random.below(12)),
  unicode: (random) => letters(random, [..."aé你好～😀\ufeff\u{10ffff}"], random.below(9)),
  urls: (random) =>
    `https://${random.pick(["a.example/", "b.example/wiki/long/path/"])}${letters(random, [..."etaoin/_"], random.below(50))}`,
  deep: (random) => "x".repeat(random.pick([0, 240, 253, 254, 255, 256, 600])) + letters(random, HEX, random.below(4)),
  longTails: (random) => letters(random, HEX, random.pick([3, 20, 40, 700])),
  fixedWide: (random) => letters(random, [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"], 22),
};

export const keysOf = (shape, random, count) => Array.from({ length: count }, () => shape(random));

/** Strings that are at, just before and just after some of the keys. */
export function probesNear(keys, random, count) {
  return Array.from({ length: count }, () => {
    const points = [...(random.pick(keys) ?? "")];
    const cut = random.below(points.length + 1);
    const odd = random.pick(["", "\0", "0", "a", "g", "\u{10ffff}"]);
    return random
      .pick([points, [...points, odd], [...points.slice(0, cut), odd], points.toSpliced(cut, 1, odd)])
      .join("");
  });
}

/** How many of the sorted keys are smaller. */
export function countBefore(sorted, probe) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (byBytes(sorted[middle], probe) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function expectedIds(sorted, probes) {
  const ids = new Map(sorted.map((key, id) => [key, id]));
  return Uint32Array.from(probes, (probe) => ids.get(probe) ?? MISSING);
}

export function expectRefusal(act, code, message = /./) {
  expect(act).toThrow(
    expect.objectContaining({ name: "TriecubeError", code, message: expect.stringMatching(message) }),
  );
}

/** Like `toEqual` for long lists, on which that is slow. */
export function expectSame(actual, expected) {
  const index = expected.findIndex((value, i) => !Object.is(actual[i], value));
  expect({ length: actual.length, index, value: actual[index] }).toEqual({
    length: expected.length,
    index: -1,
    value: expected[index],
  });
}
