import { gzipSync } from "node:zlib";
import { afterAll, expect, test, vi } from "vitest";
import { fileSource, reopenFile } from "../../bindings/node/file-source.ts";
import { readSplit } from "../../src/input/index.ts";
import { s3Store } from "../../src/store/s3.ts";
import { startMinio } from "../support/minio.ts";
import { readAll } from "./support.ts";

const minio = await startMinio();
afterAll(minio.stop);
for (const [name, value] of Object.entries(minio.env)) vi.stubEnv(name, value);

test("reads an object or a prefix, in splits that are reopened", async () => {
  const url = minio.newStoreUrl();
  const store = s3Store(url, minio.options);
  const numbers = Array.from({ length: 100_000 }, (_, row) => String(row));
  await store.create("log/dt=2026-01-01/a.csv", [Buffer.from(`n\n${numbers.join("\n")}\n`)]);
  await store.create("log/dt=2026-01-02/b.csv.gz", [gzipSync("n\n-1\n")]);
  await store.create("log/_SUCCESS", [Buffer.from("junk")]);
  await store.create("logs/other.csv", [Buffer.from("junk")]);

  const read = async (split, request) => readSplit(split, await reopenFile(split), request);
  const { rows, splits } = await readAll(fileSource(`${url}/log`), { read, splitBytes: 200_000 });
  expect(splits.length).toBe(4);
  expect(rows.join("|")).toBe(`${numbers.map((n) => `${n},2026-01-01`).join("|")}|-1,2026-01-02`);
  expect((await readAll(fileSource(`${url}/log/dt=2026-01-02/b.csv.gz`))).rows).toEqual([["-1", "2026-01-02"]]);
  await expect(readAll(fileSource(`${url}/none`))).rejects.toMatchObject({ code: "NOT_FOUND" });
});
