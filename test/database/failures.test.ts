import { isDeepStrictEqual } from "node:util";
import { describe, expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { TriecubeError } from "../../src/errors.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import {
  csvFile,
  dayName,
  LOG_MODEL,
  members,
  membersOf,
  refusal,
  rowsOfDay,
  rowsOfDays,
  summary,
  summaryOf,
} from "../support/daily-log.ts";
import { failingStore, interceptedStore } from "../support/stores.ts";

const OLD = rowsOfDays(3, 5);
const CORRECTED = rowsOfDay(4, { seed: 1 });
const ERASED = OLD[0].user_id;
const KEYED = rowsOfDay(5, { seed: 2 }).map((row, event_id) => ({ ...row, event_id }));

async function filesOf(store) {
  const listings = await Promise.all(["data/", "versions/"].map((folder) => store.list(folder)));
  return Promise.all(listings.flat().map(async ({ path }) => [path, await store.read(path)]));
}

async function storeWith(files) {
  const store = memoryStore();
  for (const [path, bytes] of files) await store.create(path, [bytes]);
  return store;
}

/** Two segments, and superseded files for a vacuum to find. */
const FILES = await (async () => {
  const store = memoryStore();
  const db = await open(store);
  await db.build(rowsOfDays(2, 4), { model: LOG_MODEL });
  await db.build(rowsOfDay(5));
  await db.drop(dayName(2));
  return filesOf(store);
})();

const OPERATIONS = {
  "an append that completes a week": [(db) => db.build(csvFile(rowsOfDay(6)), { append: true }), rowsOfDays(3, 6)],
  "a replace": [(db) => db.build(CORRECTED, { replace: dayName(4) }), [...rowsOfDay(3), ...CORRECTED, ...rowsOfDay(5)]],
  "a drop": [(db) => db.drop(dayName(3)), rowsOfDays(4, 5)],
  "a merge": [(db) => db.merge(), OLD],
  "a rebuild": [
    (db) => db.rebuild({ model: { ...LOG_MODEL, where: "amount > 50" } }),
    OLD.filter(({ amount }) => amount > 50),
  ],
  "an erase": [
    (db) => db.erase({ column: "user_id", values: [ERASED] }),
    OLD.filter(({ user_id }) => user_id !== ERASED),
  ],
  "an append with a key": [
    (db) => db.build([...KEYED, ...KEYED], { key: "event_id", append: true }),
    [...OLD, ...KEYED],
  ],
  "a vacuum": [(db) => db.vacuum({ keep: 0, keepUnfinished: 0 }), OLD],
};

/** Checks that a failed run left the old rows or the new ones, and that a retry leaves the new. */
async function checkRecovery(store, broken, [run, after]) {
  const failure = await run(await open(broken)).then(
    () => undefined,
    (error) => error,
  );
  if (failure) expect(failure).toMatchObject({ code: "IO" });
  const db = await open(store);
  const found = await summary(db);
  expect(found).toEqual(summaryOf(failure && isDeepStrictEqual(found, summaryOf(OLD)) ? OLD : after));
  await run(db);
  expect([await summary(db), await members(db)]).toEqual([summaryOf(after), membersOf(after)]);
  await db.verify();
}

describe.each(Object.keys(OPERATIONS))("%s leaves the old or the new state, and a retry succeeds", (name) => {
  test.each([
    ["fails", {}],
    ["takes effect but loses its answer", { after: true }],
    ["is the process's last", { forever: true }],
  ])("whichever store operation %s", async (_, mode) => {
    let at = 0;
    for (let reached = true; reached; at++) {
      const store = await storeWith(FILES);
      const failing = failingStore(store, { at, ...mode });
      await checkRecovery(store, failing, OPERATIONS[name]);
      reached = failing.failed;
    }
    expect(at).toBeGreaterThan(5);
  });

  test("whenever the disk fills up", async () => {
    for (let room = 0, filled = true; filled; room++) {
      const store = await storeWith(FILES);
      let writes = 0;
      const full = interceptedStore(store, (operation, path, proceed) => {
        if (!["create", "replace"].includes(operation) || writes++ < room) return proceed();
        throw new TriecubeError("IO", `No space left for ${path}.`);
      });
      await checkRecovery(store, full, OPERATIONS[name]);
      filled = writes > room;
    }
  });
});

describe("a damaged file", () => {
  async function current() {
    const store = await storeWith(FILES);
    await (await open(store)).vacuum({ keep: 0 });
    return (await filesOf(store)).filter(([path]) => !path.endsWith("newest.tcm"));
  }
  const replaced = (files, path, bytes) =>
    storeWith([...files.filter(([other]) => other !== path), ...(bytes ? [[path, bytes]] : [])]);

  test("is named by verify, and by any query that does not answer rightly", async () => {
    const files = await current();
    const newestManifest = files
      .map(([path]) => path)
      .sort()
      .at(-1);
    for (const [path, bytes] of files.filter(([path]) => path.startsWith("data/") || path === newestManifest)) {
      const flips = Array.from({ length: 12 }, (_, i) => Math.floor((i * bytes.length) / 12)).map((at) =>
        bytes.with(at, bytes[at] ^ 0x10),
      );
      const named = { code: expect.stringMatching(/CORRUPT|NOT_FOUND/), message: expect.stringContaining(path) };
      const lost = path === newestManifest ? [] : [undefined];
      for (const damaged of [...flips, bytes.subarray(0, bytes.length >> 1), ...lost]) {
        const db = await open(await replaced(files, path, damaged));
        const answers = await Promise.all([summary(db), members(db)]).catch((error) => error);
        if (answers instanceof Error) expect(answers).toMatchObject(named);
        else expect(answers).toEqual([summaryOf(OLD), membersOf(OLD)]);
        // Only the padding between blocks has no checksum.
        const inPadding =
          damaged?.length === bytes.length && bytes[damaged.findIndex((byte, i) => byte !== bytes[i])] === 0;
        if (answers instanceof Error || !inPadding) await expect(db.verify()).rejects.toMatchObject(named);
      }
    }
  });

  test("of a newer format is refused by name", async () => {
    const files = await current();
    const [path, bytes] = files
      .filter(([path]) => path.startsWith("versions/"))
      .sort()
      .at(-1);
    const db = await open(await replaced(files, path, bytes.with(4, 9)));
    for (const work of [() => summary(db), () => db.build(rowsOfDay(9)), () => db.vacuum()]) {
      await expect(work()).rejects.toMatchObject(refusal("NEWER_FORMAT", path, "format version 9"));
    }
  });
});
