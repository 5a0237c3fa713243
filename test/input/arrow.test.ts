import { gzipSync } from "node:zlib";
import * as flechette from "@uwdata/flechette";
import * as arrow from "apache-arrow";
import lz4 from "lz4js";
import { expect, test } from "vitest";
import { openInput } from "../../src/input/index.ts";
import { seeded } from "../support/random.ts";
import { asText, file, readAll, trickle } from "./support.ts";

const { tableFromArrays, tableToIPC } = flechette;
const DAY = Date.UTC(2026, 0, 31);
/** For each column its type, a value, and how that reads. */
const COLUMNS = {
  text: [flechette.utf8(), "é", "é"],
  large: [flechette.largeUtf8(), "", ""],
  coded: [flechette.dictionary(flechette.utf8(), flechette.int8()), "x", "x"],
  codedNumber: [flechette.dictionary(flechette.int32()), -7, "-7"],
  small: [flechette.int8(), -128, "-128"],
  big: [flechette.int64(), -(2n ** 63n), "-9223372036854775808"],
  unsigned: [flechette.uint64(), 2n ** 64n - 1n, "18446744073709551615"],
  single: [flechette.float32(), 1.1, "1.1"],
  double: [flechette.float64(), 1 / 3, "0.3333333333333333"],
  whole: [flechette.float64(), 17850, "17850"],
  decimal: [flechette.decimal128(9, 2), -0.05, "-0.05"],
  wide: [flechette.decimal256(50, 2), -(10n ** 40n), `-1${"0".repeat(38)}.00`],
  flag: [flechette.bool(), true, "true"],
  day: [flechette.dateDay(), DAY, "2026-01-31"],
  dayInMilliseconds: [flechette.dateMillisecond(), DAY, "2026-01-31"],
  local: [flechette.timestamp(flechette.TimeUnit.MILLISECOND), DAY - 500, "2026-01-30 23:59:59.5"],
  instant: [flechette.timestamp(flechette.TimeUnit.SECOND, "Asia/Tokyo"), DAY, "2026-01-31 00:00:00Z"],
  clock: [flechette.timeSecond(), 3661, "01:01:01"],
  bytes: [flechette.binary(), new Uint8Array([255]), "\\xff"],
  nothing: [flechette.nullType(), null, null],
};
const NAMES = Object.keys(COLUMNS);
const PATTERN = Array.from({ length: 21 }, (_, row) => row % 3 !== 1);
const EXPECTED = PATTERN.map((isSet) => Object.values(COLUMNS).map(([, , text]) => (isSet ? text : null)));
const each = (pick) => Object.fromEntries(Object.entries(COLUMNS).map(([name, column]) => [name, pick(column)]));
const table = tableFromArrays(
  { ...each(([, value]) => PATTERN.map((isSet) => (isSet ? value : null))), list: PATTERN.map(() => [1]) },
  { types: each(([type]) => type), maxBatchRows: 8 },
);

test.each(
  Object.entries({
    "flechette's table": () => table,
    "apache-arrow's table": () => arrow.tableFromIPC(tableToIPC(table, { format: "stream" })),
    "IPC file": () => file(tableToIPC(table, { format: "file" })),
    "IPC file, zipped": () => file(gzipSync(tableToIPC(table, { format: "file" }))),
    "IPC stream": () => trickle(tableToIPC(table, { format: "stream" }), 100),
    "IPC with LZ4": () => {
      const codec = flechette.CompressionType.LZ4_FRAME;
      flechette.setCompressionCodec(codec, { encode: (bytes) => lz4.compress(bytes) });
      const bytes = tableToIPC(table, { format: "file", codec });
      flechette.setCompressionCodec(codec, null);
      return file(bytes);
    },
  }),
)("%s gives every flat type", async (_, source) => {
  expect(await readAll(source(), { columns: asText(...NAMES) })).toMatchObject({
    names: expect.arrayContaining(NAMES),
    rows: EXPECTED,
  });
});

test("reads LZ4 frames whose blocks have checksums", async () => {
  const codec = flechette.CompressionType.LZ4_FRAME;
  // One block between a header of 7 bytes and an end mark of 4. Its checksum is not checked.
  const encode = (bytes) =>
    Uint8Array.from([...lz4.compress(bytes).slice(0, -4), 1, 2, 3, 4, 0, 0, 0, 0]).map((byte, at) =>
      at === 4 ? byte | 16 : byte,
    );
  flechette.setCompressionCodec(codec, { encode });
  const bytes = tableToIPC(tableFromArrays({ n: new Int32Array(1000).fill(7) }), { format: "file", codec });
  flechette.setCompressionCodec(codec, null);
  expect(bytes.length).toBeLessThan(1000);
  expect((await readAll(file(bytes))).rows.flat()).toEqual(new Array(1000).fill("7"));
});

test("a slice has its own rows, and none of its dictionary's other values", async () => {
  const sliced = arrow.tableFromIPC(tableToIPC(table, { format: "stream" })).slice(3, 19);
  expect((await readAll(sliced, { columns: asText(...NAMES) })).rows).toEqual(EXPECTED.slice(3, 19));
  const { batches } = await readAll(arrow.tableFromArrays({ user: ["a", "b", "c", "b"] }).slice(1, 2));
  expect(new TextDecoder().decode(batches[0].columns[0].values.bytes)).toBe("b");
});

test("floats keep a fractional type, and are no ids once they are inexact", async () => {
  const floats = (Type, ...values) => tableFromArrays({ x: Type.from(values) });
  expect((await readAll(floats(Float64Array, 3, 4))).types).toEqual(["decimal(2,1)"]);
  expect((await readAll(floats(Float64Array, 1e300, 0.5))).rows.flat().map(Number)).toEqual([1e300, 0.5]);
  await expect(readAll(floats(Float64Array, 1, 2 ** 53), { columns: asText("x") })).rejects.toThrow("row 2");
  await expect(readAll(floats(Float32Array, 2 ** 24), { columns: asText("x") })).rejects.toThrow("too large");
});

test("floats of any bits keep their value", async () => {
  const random = seeded(2);
  const bits = Uint32Array.from({ length: 200_000 }, random.uint32);
  const near = Float64Array.from(bits, () => random.unit() * 10 ** random.below(12));
  for (const x of [new Float64Array(bits.buffer), new Float32Array(bits.buffer), near, Float32Array.from(near)]) {
    const { batches } = await readAll(tableFromArrays({ x }), { columns: [{ name: "x", type: { kind: "double" } }] });
    const [{ codes, values }] = batches[0].columns;
    const read = x.map((_, row) => values[codes[row] - 1]);
    expect(x.filter((value, row) => !Object.is(value, read[row])).slice(0, 5)).toHaveLength(0);
  }
});

test.each(["file", "stream"])("a large %s is read in pieces, and refused when it is cut", async (format) => {
  const rows = 600_000;
  const ids = Float64Array.from({ length: rows }, (_, row) => row % 1000);
  const kinds = Array.from(ids, (id) => `k${id % 7}`);
  const bytes = tableToIPC(tableFromArrays({ ids, more: ids, kinds }, { maxBatchRows: 50_000 }), { format });
  const input = await openInput(file(bytes));
  expect((await input.sample()).columns.map((column) => column.distinct)).toEqual([1000, 1000, 7]);
  const lengths = [];
  for await (const batch of input.read(input.splits(1)[0], { columns: asText("kinds"), memoryBytes: 1e8 })) {
    lengths.push(batch.rows);
    expect(batch.columns[0].codes.every((code, row) => code === 1 + ((row % 1000) % 7))).toBe(true);
  }
  expect(lengths).toEqual([rows]);
  await expect(readAll(file(bytes.subarray(0, 1e6)))).rejects.toThrow("cannot be read as Arrow");
});
