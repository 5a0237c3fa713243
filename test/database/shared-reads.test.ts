import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { shareReads } from "../../src/input/source/shared-reads.ts";
import { LOG_MODEL, refusal, rowsOfDay, summary, summaryOf, toCsv } from "../support/daily-log.ts";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

/** A file whose every read is a copy, as a Blob's is. Its name and size are getters. */
class CopiedFile {
  #bytes;
  chunks = [];
  constructor(bytes) {
    this.#bytes = bytes;
  }
  get name() {
    return "events.csv";
  }
  get size() {
    return this.#bytes.length;
  }
  async read({ offset, length }) {
    const chunk = new Uint8Array(this.#bytes.subarray(offset, offset + length));
    this.chunks.push(new WeakRef(chunk));
    return chunk;
  }
  async heldBytes() {
    // A weak reference holds its target until the next turn.
    await setTimeout();
    collect();
    return this.chunks.reduce((bytes, chunk) => bytes + (chunk.deref()?.length ?? 0), 0);
  }
}

test("a load keeps no chunk of the files that it has read", async () => {
  const days = [0, 1, 2].map((day) => rowsOfDay(day, { rows: 30_000 }));
  const [first, second, last] = days.map((rows) => new CopiedFile(Buffer.from(toCsv(rows))));
  const read = last.read.bind(last);
  let held = Infinity;
  last.read = async (range) => {
    if (range.offset + range.length >= last.size) held = await first.heldBytes();
    return read(range);
  };
  const db = await open();
  await db.build([first, second, last], { model: LOG_MODEL });
  expect(held).toBe(0);
  expect(await summary(db)).toEqual(summaryOf(days.flat()));
});

test("nothing past a file's head is kept for a follower that has not started", async () => {
  const file = new CopiedFile(new Uint8Array(3 << 20));
  const shared = shareReads(file);
  for (const offset of [0, 1 << 20, 2 << 20]) await shared.leader.read({ offset, length: 1 << 20 });
  expect(await file.heldBytes()).toBe(0);
  shared.release();
});

test.each([
  ["cut short", "INVALID_INPUT", (bytes) => new Blob([bytes.subarray(0, -4)])],
  [
    "unreadable at its end",
    "IO",
    (bytes) => {
      const blob = new Blob([bytes]);
      const slice = blob.slice.bind(blob);
      const gone = { arrayBuffer: () => Promise.reject(new Error("The file has changed")) };
      return Object.assign(blob, { slice: (start, end) => (end < blob.size ? slice(start, end) : gone) });
    },
  ],
])("a gzipped Blob that is %s commits nothing", async (_, code, spoil) => {
  const bytes = gzipSync(toCsv(rowsOfDay(0, { rows: 100_000 })), { level: 0 });
  const db = await open();
  await expect(db.build(spoil(bytes), { model: LOG_MODEL })).rejects.toMatchObject(refusal(code));
  expect(await db.build(rowsOfDay(0), { model: LOG_MODEL })).toMatchObject({ rows: 20, version: 1 });
});

test("a stream whose name is a getter is named in messages", async () => {
  class Upload {
    chunks = new Blob([`${toCsv(rowsOfDay(0))}\n1,2,3,4,5,6,7\n`]).stream();
    get name() {
      return "upload.csv";
    }
  }
  await expect((await open()).build(new Upload(), { model: LOG_MODEL })).rejects.toThrow("upload.csv");
});
