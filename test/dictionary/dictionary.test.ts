import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/dictionary/limits.ts";
import { Dictionary, DictionaryBuilder, MISSING } from "../../src/index.ts";
import { encodeStrings } from "../../src/kernel/utf8-column.ts";
import { expectRefusal, expectSame, sortedDistinct } from "./keys.ts";

const reopened = (values) => Dictionary.fromBytes(Dictionary.from(values).toBytes());

describe("a dictionary of text", () => {
  const fruit = Dictionary.from(["pear", "fig", "fig", "feijoa", "apple"]);

  test("ids are ranks", () => {
    expect([fruit.size, fruit.type, [...fruit]]).toEqual([4, "text", ["apple", "feijoa", "fig", "pear"]]);
    expect([fruit.idOf("fig"), fruit.idOf("f"), fruit.has("pear"), fruit.at(3)]).toEqual([2, undefined, true, "pear"]);
    expect([4, -1, 0.5, Number.NaN, "1", MISSING].map((id) => fruit.at(id))).toEqual(Array(6).fill(undefined));
    expect(fruit.encode(["pear", "kiwi", "apple"])).toEqual(Uint32Array.of(3, 0xffffffff, 0));
    expect(fruit.decode(new Int32Array([3, 3, 0]))).toEqual(["pear", "pear", "apple"]);
  });

  test("ranges are half-open ranges of ids", () => {
    expect([fruit.floor("g"), fruit.ceiling("g"), fruit.floor("a"), fruit.ceiling("q")]).toEqual([
      2,
      3,
      undefined,
      undefined,
    ]);
    expect(["f", "", "g", "fig"].map((prefix) => fruit.prefixRange(prefix))).toEqual([
      [1, 3],
      [0, 4],
      [3, 3],
      [2, 3],
    ]);
    const bounds = [{}, { gt: "fig" }, { gte: "fig", lt: "pear" }, { lte: "fig", gt: undefined }, { gt: "p", lt: "b" }];
    expect(bounds.map((bound) => fruit.range(bound))).toEqual([
      [0, 4],
      [3, 4],
      [2, 3],
      [0, 3],
      [3, 3],
    ]);
    expect([...fruit.values(1, 3)]).toEqual(["feijoa", "fig"]);
  });

  test.each([0, 255, 256, 257, 4097, 65_535, 65_536, 65_537])("%i keys round-trip", (count) => {
    const keys = Array.from({ length: count }, (_, i) => `k${i}`);
    const dictionary = reopened(keys);
    expectSame(dictionary.decode(), keys.toSorted());
    expectSame(dictionary.decode(dictionary.encode(keys)), keys);
    expectSame(
      keys.map((key) => dictionary.at(dictionary.idOf(key))),
      keys,
    );
  });

  test("a key is not confused with its first 255 bytes", () => {
    const dictionary = reopened([`${"a".repeat(255)}你好`]);
    expect([dictionary.size, dictionary.idOf("a".repeat(255)), dictionary.idOf(dictionary.at(0))]).toEqual([
      1,
      undefined,
      0,
    ]);
  });

  test("empty, NUL, nested, marked and huge keys round-trip", () => {
    const huge = "é".repeat(1 << 15);
    const keys = ["", "\0", "a\0b", "a", "ab", "\ufeffa", "\ufffd", "__proto__", huge, `${huge}x`, "z".repeat(3 << 20)];
    const dictionary = reopened(keys);
    expectSame([...dictionary], sortedDistinct(keys));
    expectSame(
      keys.map((key) => dictionary.at(dictionary.idOf(key))),
      keys,
    );
    expect(fruit.floor(`fig${huge}`)).toBe(2);
  });

  test("order is by code point, not by UTF-16 unit", () => {
    expect([...Dictionary.from(["\u{1f600}", "\uff5e"])]).toEqual(["\uff5e", "\u{1f600}"]);
    expect(new DictionaryBuilder().add("\uff5e").add("\u{1f600}").finish().size).toBe(2);
  });

  test("keys that collide in common hashes stay apart", () => {
    expect(Dictionary.from(["Aa", "BB", "costarring", "liquid", "plumless", "buckeroo"]).size).toBe(6);
  });

  test("it holds more keys than a Map can", () => {
    const count = 2 ** 24 + 1;
    const builder = new DictionaryBuilder();
    const batch = new Float64Array(1 << 16);
    for (let done = 0; done < count; done += batch.length) {
      for (let i = 0; i < batch.length; i++) batch[i] = done + i;
      builder.addAll(batch.subarray(0, count - done));
    }
    const dictionary = builder.finish();
    expect([dictionary.size, dictionary.idOf(2 ** 24), dictionary.at(12_345_678)]).toEqual([
      count,
      2 ** 24,
      12_345_678,
    ]);
  });

  test("bulk calls take a slice of an Arrow column", () => {
    const column = { bytes: Buffer.from("..figkiwi你.."), offsets: Int32Array.of(2, 5, 9, 9, 12) };
    expect([...Dictionary.from(column)]).toEqual(["", "fig", "kiwi", "你"]);
    expect([...fruit.encode(column)]).toEqual([2, MISSING, MISSING, MISSING]);
  });
});

describe("refusals", () => {
  const dictionary = Dictionary.from(["\ufffd", "😀"]);

  test.each([[["\ud800"]], [["\ud801"]], [["a\udc00b"]], [["\ud83d", "\ude00"]], [[`${"a".repeat(99)}\ud800`]]])(
    "lone surrogates in %j",
    (keys) => {
      const calls = [
        () => Dictionary.from(keys),
        () => dictionary.encode(keys),
        () => dictionary.idOf(keys[0]),
        () => dictionary.prefixRange(keys[0]),
        () => new DictionaryBuilder().add(keys[0]),
      ];
      for (const call of calls) expectRefusal(call, "INVALID_ARGUMENT", /lone surrogate/);
    },
  );

  test("values that are not of the type", () => {
    for (const values of [["a", 1], ["a", null], [undefined], [{}], Array(2), "abc", null, 7, [1, "1"]]) {
      expectRefusal(() => Dictionary.from(values), "INVALID_ARGUMENT");
    }
    expectRefusal(() => dictionary.idOf(1), "INVALID_ARGUMENT", /1 is not a string/);
    expectRefusal(() => dictionary.encode(Float64Array.of(1)), "INVALID_ARGUMENT");
    expectRefusal(() => Dictionary.from([], { type: "float" }), "INVALID_ARGUMENT", /text, integer/);
    expectRefusal(() => dictionary.range({ from: "a" }), "INVALID_ARGUMENT", /gte/);
    expectRefusal(() => new Dictionary(["a"]), "INVALID_ARGUMENT", /Dictionary.from/);
    expectRefusal(() => Dictionary.merge([dictionary, ["a"]]), "INVALID_ARGUMENT");
  });

  test("ids that are not in the dictionary", () => {
    for (const id of [2, -1, 0.5, MISSING, "0"]) {
      expectRefusal(() => dictionary.decode([0, id]), "INVALID_ARGUMENT", /index 1/);
    }
    expectRefusal(() => [...dictionary.values(0, 3)], "INVALID_ARGUMENT");
  });

  test("malformed columns", () => {
    const bytes = Buffer.from("a你");
    for (const offsets of [[0, 5], [1, 0], [-1, 1], [0, 2, 4], []]) {
      expectRefusal(() => dictionary.encode({ bytes, offsets: Int32Array.from(offsets) }), "INVALID_ARGUMENT");
    }
    expectRefusal(() => Dictionary.from({ bytes, offsets: [0, 1] }), "INVALID_ARGUMENT");
    expectRefusal(() => Dictionary.from({ bytes, offsets: Uint32Array.of(0, 3) }), "INVALID_INPUT", /UTF-8/);
  });

  test("sizes past the limits", () => {
    const tooLong = "x".repeat(2 ** 24 + 1);
    expectRefusal(() => Dictionary.from(["a", tooLong, "z"]), "LIMIT", /16777217 bytes/);
    expectRefusal(() => new DictionaryBuilder().add(tooLong), "LIMIT");
    Object.assign(LIMITS, { keys: 2, arrayBytes: 40 });
    expectRefusal(() => Dictionary.from(["a", "b", "c"]), "LIMIT", /at most 2 keys/);
    expectRefusal(() => dictionary.toBytes(), "LIMIT", /save/);
  });
});

describe("DictionaryBuilder", () => {
  test("refuses a smaller value at once, and carries on", () => {
    const builder = new DictionaryBuilder().add("").add("").add("b").add("b");
    expectRefusal(() => builder.add("a"), "INVALID_ARGUMENT", /"a" came after the greater "b"/);
    expectRefusal(() => builder.addAll(["a", "c"]), "INVALID_ARGUMENT", /"a" came after the greater "b"/);
    expectRefusal(
      () => builder.addAll(encodeStrings(["b", "d", "c"])),
      "INVALID_ARGUMENT",
      /"c" came after the greater "d"/,
    );
    expect([...builder.add("e").finish()]).toEqual(["", "b", "d", "e"]);
    expectRefusal(() => builder.add("f"), "INVALID_ARGUMENT", /finished/);
  });

  test("remembers the last value across its batches", () => {
    const builder = new DictionaryBuilder();
    const keys = Array.from({ length: 20_000 }, (_, i) => String(i).padStart(5, "0"));
    for (const key of keys) builder.add(key).add(key);
    expectSame(builder.finish().decode(), keys);
  });

  test("with no values gives an empty dictionary", () => {
    const empty = new DictionaryBuilder().addAll([]).finish();
    expect([empty.size, empty.idOf(""), empty.floor("a"), empty.prefixRange("")]).toEqual([
      0,
      undefined,
      undefined,
      [0, 0],
    ]);
    expect(Dictionary.merge([]).dictionary.size).toBe(0);
  });
});
