import { appendFileSync, mkdirSync, renameSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fileSource, reopenFile } from "../../bindings/node/file-source.ts";
import { contentChunks, listInputs, openInput, readSplit, tableName } from "../../src/input/index.ts";
import { temporaryFolder } from "../support/stores.ts";
import { readAll } from "./support.ts";

function folderOf(files) {
  const folder = temporaryFolder();
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  return folder;
}

const read = async (split, request) => readSplit(split, await reopenFile(split), request);

test("reads Hive's folders as columns, in any format, and each file once", async () => {
  const folder = folderOf({
    "dt=2026-01-01/city=a%2Fb/part-0.csv": "user\n17850\n",
    "dt=2026-01-01/city=a%2Fb/.part-0.csv.crc": "junk",
    "dt=2026-01-02/city=__HIVE_DEFAULT_PARTITION__/part-0.json.gz": gzipSync('{"user":17850}'),
    "dt=2026-01-03/city=x/part-0.csv": Buffer.concat([gzipSync("user,City\n1,own\n"), gzipSync("2,own\n")]),
    "_temporary/part-1.csv": "junk",
    _SUCCESS: "",
  });
  symlinkSync(folder, join(folder, "loop"));
  const { names, types, rows } = await readAll(fileSource([pathToFileURL(folder), join(folder, "dt=2026-01-03")]), {
    read,
  });
  expect([names, types]).toEqual([
    ["user", "dt", "city"],
    ["integer", "date", "text"],
  ]);
  expect(rows).toEqual([
    ["17850", "2026-01-01", "a/b"],
    ["17850", "2026-01-02", null],
    ["1", "2026-01-03", "own"],
    ["2", "2026-01-03", "own"],
  ]);
});

test("splits of a reopened file hold each row once, and their progress adds up to its size", async () => {
  const lines = Array.from({ length: 5000 }, (_, row) => `${row},"a\n${row},b"`);
  const csv = `n,note\n${lines.join("\n")}\n`;
  let [rows, bytes] = [0, 0];
  const onProgress = (moreRows, moreBytes) => {
    rows += moreRows;
    bytes += moreBytes;
  };
  const result = await readAll(fileSource(folderOf({ "a.csv": csv })), { read, splitBytes: 3000, onProgress });
  expect(result.rows.map(([n, note]) => `${n},"${note}"`)).toEqual(lines);
  expect([rows, bytes, result.redone]).toEqual([5000, csv.length, 0]);
});

test("a file that grows is read as it was, and one that shrinks is refused", async () => {
  const path = join(folderOf({ "my.log.csv": "a\n1\n2\n" }), "my.log.csv");
  const inputs = await listInputs(fileSource(path));
  expect((await openInput(inputs)).name).toBe("my");
  appendFileSync(path, "3\n");
  expect((await readAll(inputs, { read })).rows.flat()).toEqual(["1", "2"]);
  truncateSync(path, 3);
  await expect(readAll(inputs)).rejects.toThrow("changed or replaced");
});

test("gives a file's content unzipped", async () => {
  for (const input of await listInputs(fileSource(folderOf({ plain: "a\n1\n", zipped: gzipSync("a\n1\n") })))) {
    const chunks = [];
    for await (const chunk of contentChunks(input)) chunks.push(chunk);
    expect(Buffer.concat(chunks).toString()).toBe("a\n1\n");
  }
});

test("names what is missing or damaged", async () => {
  const folder = folderOf({ _SUCCESS: "" });
  await expect(readAll(fileSource(join(folder, "no.csv")))).rejects.toMatchObject({ code: "NOT_FOUND" });
  await expect(readAll(fileSource(folder))).rejects.toThrow("no files to read");
  const cut = folderOf({ "a.csv.gz": gzipSync(`a\n${"1\n".repeat(1e6)}`).subarray(0, -9) });
  await expect(readAll(fileSource(cut))).rejects.toThrow("a.csv.gz cannot be unzipped");
});

test("a store among the files is passed over, and refused if it is named", async () => {
  const files = { "versions/a.csv": "n\n1\n", "store/versions/newest.tcm": "junk", "store/data/0.tcb": "junk" };
  const folder = folderOf(files);
  expect((await readAll(fileSource(folder))).rows).toEqual([["1"]]);
  await expect(readAll(fileSource(join(folder, "store")))).rejects.toThrow("is a store");
});

test.each(
  Object.entries({
    "rotated away": (path) => {
      renameSync(path, `${path}.1`);
      writeFileSync(path, "a\n3\n4\n5\n");
    },
    "emptied and filled again": (path) => writeFileSync(path, "a\n3\n4\n5\n"),
    "replaced by one of its size": (path) => {
      writeFileSync(`${path}.new`, "a\n3\n4\n");
      renameSync(`${path}.new`, path);
    },
  }),
)("a file that is %s is refused, here and where it is reopened", async (_, change) => {
  const path = join(folderOf({ "a.csv": "a\n1\n2\n" }), "a.csv");
  const table = await openInput(fileSource(path));
  const [split] = table.splits(1000);
  change(path);
  const request = { columns: [{ name: "a" }], memoryBytes: 1 << 20 };
  for (const reader of [table.read(split, request), await read(split, request)]) {
    await expect(reader[Symbol.asyncIterator]().next()).rejects.toThrow("a.csv was changed or replaced");
  }
});

test("folders are fully percent-decoded, and what is no escape stays", async () => {
  const values = ["100%", "S%C3%A3o%20Paulo", "a+b%2520", "caf%E9", "%E6%9D%B1%E4%BA%AC"];
  const folder = folderOf(Object.fromEntries(values.map((value, index) => [`n=${index}/v=${value}/a.csv`, "x\n1\n"])));
  const { rows } = await readAll(fileSource(folder), { columns: ["v"] });
  expect(rows.flat()).toEqual(["100%", "São Paulo", "a+b%20", "caf%E9", "東京"]);
});

test.each([
  ["Delta", "_delta_log/00000000000000000000.json"],
  ["Hudi", ".hoodie/hoodie.properties"],
  ["Iceberg", "metadata/00001-a.metadata.json"],
])("a %s table is refused, from above and from inside", async (format, log) => {
  const folder = folderOf({ [`lake/${log}`]: "{}", "lake/data/dt=1/a.csv": "n\n1\n" });
  for (const path of [".", "lake", "lake/data/dt=1"]) {
    await expect(readAll(fileSource(join(folder, path)))).rejects.toThrow(new RegExp(`lake is an? ${format}`));
  }
});

test("a table is called after its file or folder", async () => {
  const paths = ["a/clicks-2026-01-03.csv.gz", "s3://b/clicks/dt=1/", "clicks/2026/01/", "2026-01-03.csv"];
  expect(paths.map(tableName)).toEqual(["clicks", "clicks", "clicks", undefined]);
  const folder = folderOf({ "visits/part-00000-abc.csv": "n\n1\n" });
  expect((await openInput(fileSource(join(folder, "visits")))).name).toBe("visits");
});

test("all the files of a Delta table, as a shell lists them, are refused, and some of them are read", async () => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, "_delta_log"));
  const paths = ["_delta_log/0.json", "a.csv", "b.csv", "c.csv"].map((name) => join(folder, name));
  for (const path of paths) writeFileSync(path, "id\n1\n");
  await expect(fileSource(paths.slice(1)).listInputs()).rejects.toThrow("Delta Lake");
  expect(await fileSource(paths.slice(2)).listInputs()).toHaveLength(2);
});
