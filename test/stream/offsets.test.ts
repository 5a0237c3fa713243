// Exactly once, on a log in memory. test/kafka has the same on a real broker.
import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { dayName, LOG_MODEL, refusal, rowsOfDay, summary, summaryOf } from "../support/daily-log.ts";
import { seeded } from "../support/random.ts";
import { atEveryFailure } from "../support/stores.ts";

const OPTIONS = { model: LOG_MODEL, every: 0, untilCaughtUp: true };

function memoryLog(partitions = [[], []]) {
  const offsetsOf = (offset) => Object.fromEntries(partitions.map((rows, partition) => [partition, offset(rows)]));
  const log = { name: "topic", partitions, first: 0 };
  async function* read({ from, until }) {
    for (const [partition, rows] of partitions.entries()) {
      for (let offset = from[partition]; offset < until[partition]; offset++) {
        const bytes = new TextEncoder().encode(`${JSON.stringify(rows[offset])}\n`);
        yield {
          messages: { partition, bytes, ends: [bytes.length], origins: [offset] },
          next: offset + 1,
          end: rows.length,
        };
      }
    }
  }
  const bounds = async () => ({ first: offsetsOf(() => log.first), end: offsetsOf((rows) => rows.length) });
  return Object.assign(log, { connect: async () => ({ id: "id", bounds, read, close: async () => {} }) });
}

test("whichever store operation fails, the next run counts each message once", async () => {
  const log = memoryLog([rowsOfDay(0, { rows: 2 }), rowsOfDay(1, { rows: 2 })]);
  const run = async (store) => (await open(store)).stream(log, { ...OPTIONS, every: 60_000 });
  await atEveryFailure(memoryStore, run, async (store) => {
    await run(store);
    expect(await summary(await open(store))).toEqual(summaryOf(log.partitions.flat()));
  });
});

test("two streams at once count each message once, and hand over each bad one", async () => {
  const store = memoryStore();
  const log = memoryLog([[...rowsOfDay(0), "bad"], rowsOfDay(1)]);
  const reports = await Promise.all([0, 1].map(async () => (await open(store)).stream(log, OPTIONS)));
  expect(reports[0].rows + reports[1].rows).toBe(40);
  expect(reports.flatMap(({ badRows }) => badRows)[0]).toMatchObject({ file: "topic", partition: 0, offset: 20 });
  expect(await summary(await open(store))).toEqual(summaryOf([...rowsOfDay(0), ...rowsOfDay(1)]));
});

test.each([1, 2, 3, 4])("after any restores, a stream makes the cube whole again (%i)", async (seed) => {
  const random = seeded(seed);
  const [db, log, versions] = [await open(), memoryLog(), []];
  const catchUp = () => db.stream(log, { ...OPTIONS, every: 60_000 });
  const someDays = (first = random.below(4)) =>
    random.chance(0.2) ? "all" : `${dayName(first)}..${dayName(first + random.below(2))}`;
  for (let round = 0; round < 8; round++) {
    for (let day = 0; day < 5; day++) log.partitions[random.below(2)].push(...rowsOfDay(day, { rows: 2, seed: round }));
    versions.push((await catchUp()).version);
    expect(await summary(db)).toEqual(summaryOf(log.partitions.flat()));
    if (random.chance(0.5)) {
      for (let n = 0; n < 2; n++)
        await db.restore({ version: versions.at(-1 - random.below(Math.min(2, versions.length))), days: someDays() });
      continue;
    }
    await db.drop(someDays());
    log.partitions[0].push(...rowsOfDay(random.below(6), { rows: 3, seed: 100 + round }));
    await catchUp();
    await db.restore();
  }
});

test("a replace stands for the messages that it replaced, while a drop of everything starts the log afresh", async () => {
  const [db, log] = [await open(), memoryLog([rowsOfDay(0), rowsOfDay(1)])];
  await db.stream(log, OPTIONS);
  await db.build(rowsOfDay(2), { replace: "all" });
  expect(await db.stream(log, OPTIONS)).toMatchObject({ rows: 0 });
  await db.drop("all");
  expect(await db.stream(log, OPTIONS)).toMatchObject({ rows: 40 });
});

test("a stream may begin at the end, and refuses to pass over expired messages unless told", async () => {
  const [db, log] = [await open(), memoryLog([rowsOfDay(0)])];
  await db.build(rowsOfDay(5), { model: LOG_MODEL });
  expect(await db.stream(log, { ...OPTIONS, from: "latest" })).toMatchObject({ rows: 0 });
  log.partitions[0].push(...rowsOfDay(1));
  log.first = 25;
  await expect(db.stream(log, OPTIONS)).rejects.toMatchObject(refusal("NOT_FOUND", "offset 20", "expired"));
  expect(await db.stream(log, { ...OPTIONS, skipExpired: true })).toMatchObject({ rows: 15 });
});
