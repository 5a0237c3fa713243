import { expect, test } from "vitest";
import { Dictionary } from "../../src/index.ts";
import { readData } from "../support/shared-data.ts";
import { expectedIds, expectSame, sortedDistinct } from "./keys.ts";

test.each(["chinese-jieba", "japanese-lines", "urls", "uuids"])(
  "%s round-trip in under two thirds of their bytes",
  (name) => {
    const bytes = readData(`keys/${name}.txt.gz`);
    const keys = bytes.toString().split("\n");
    const sorted = sortedDistinct(keys);
    const dictionary = Dictionary.fromBytes(Dictionary.from(keys).toBytes());
    expectSame([...dictionary], sorted);
    expectSame(dictionary.encode(keys), expectedIds(sorted, keys));
    expect(dictionary.byteLength / bytes.length).toBeLessThan(2 / 3);
  },
);
