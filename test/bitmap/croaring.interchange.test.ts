import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { Bitmap64 } from "../../src/bitmap/bitmap64/bitmap64.ts";
import { pythonEnvironment } from "../support/python.ts";
import { seeded } from "../support/random.ts";
import { mixedValues, mixedValues64, SHAPES } from "./shapes.ts";

const OPERATIONS = ["union", "intersection", "difference", "symmetricDifference"];

/** pyroaring validates what it reads. */
const DESCRIBE = `
import base64, sys
from pyroaring import BitMap
for line in sys.stdin:
    bitmap = BitMap.deserialize(base64.b64decode(line))
    print(len(bitmap), sum(bitmap))`;

const REWRITE_64 = `
import base64, sys
from pyroaring import BitMap64
for line in sys.stdin:
    bitmap = BitMap64(list(BitMap64.deserialize(base64.b64decode(line))))
    print(base64.b64encode(bitmap.serialize()).decode())`;

function throughCRoaring(program, bitmaps) {
  const input = bitmaps.map((bitmap) => `${Buffer.from(bitmap.toBytes()).toString("base64")}\n`).join("");
  const python = `${pythonEnvironment("pyroaring==1.2.0")}/python`;
  return execFileSync(python, ["-c", program], { input, encoding: "utf8", maxBuffer: 2 ** 28 })
    .trim()
    .split("\n");
}

const describe = (bitmap) => `${bitmap.size} ${bitmap.toArray().reduce((sum, value) => sum + value, 0)}`;

test("CRoaring takes the result of every operation on every pairing of containers", () => {
  const random = seeded(13);
  const shapes = () => Object.values(SHAPES).map((shape) => Bitmap.from(shape(random)));
  const mixed = () => Bitmap.from(mixedValues(random));
  const pairs = [
    [Bitmap.range(0, 1000), Bitmap.from([2000, 2001, 2002, 3000])],
    ...shapes().flatMap((left) => shapes().map((right) => [left, right])),
    ...Array.from({ length: 30 }, () => [mixed(), mixed()]),
  ];
  const bitmaps = pairs.flatMap(([left, right]) => [
    ...OPERATIONS.map((name) => left[name](right)),
    Bitmap.union([left, right, Bitmap.range(40, 900)]),
    left.slice(100, 50_000),
  ]);
  expect(throughCRoaring(DESCRIBE, bitmaps)).toEqual(bitmaps.map(describe));
});

test("CRoaring takes a bitmap that was read with runs that touch", () => {
  const runs = [0, 999, 2000, 0, 2001, 0, 2002, 0, 3000, 0];
  const bytes = Buffer.concat([
    Buffer.from("3b300000010000eb030500", "hex"),
    Buffer.from(Uint16Array.from(runs).buffer),
  ]);
  expect(throughCRoaring(DESCRIBE, [Bitmap.fromBytes(bytes)])).toEqual([`1004 ${499_500 + 6003 + 3000}`]);
});

test("CRoaring reads our 64-bit bytes, and we read its own", () => {
  const random = seeded(14);
  const mixed = () => Bitmap64.from(mixedValues64(random));
  const bitmaps = [Bitmap64.from([]), ...OPERATIONS.flatMap((name) => [mixed(), mixed()[name](mixed())])];
  for (const [i, line] of throughCRoaring(REWRITE_64, bitmaps).entries()) {
    expect(Bitmap64.fromBytes(Buffer.from(line, "base64")).equals(bitmaps[i])).toBe(true);
  }
});
