import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { csvFile, dayName, LOG_MODEL, refusal, rowsOfDay, summary, summaryOf } from "../support/daily-log.ts";
import { seeded } from "../support/random.ts";
import { interceptedStore } from "../support/stores.ts";

const MODEL = { ...LOG_MODEL, time: "ts", details: ["event", "device", "size", "event_id"] };

/** A UTC day. */
function eventsOf(day, count = 60) {
  const random = seeded(day + 1);
  return rowsOfDay(day, { rows: count }).map(({ dt, ...row }) => ({
    ts: `${dt}T${String(random.below(24)).padStart(2, "0")}:${10 + random.below(50)}:00Z`,
    ...row,
    event: random.pick(["view", "buy", "purchase", ""]),
    device: random.pick(["d1", "7", "7.0", "d2", ""]),
    size: random.below(9),
    event_id: `e${random.below(count)}`,
  }));
}
const fileOf = (day, count) => csvFile(eventsOf(day, count), `${day}.csv`);
const FILES = [0, 1, 2].map((day) => fileOf(day));

async function built(model = MODEL, store = memoryStore()) {
  const db = await open(store);
  for (const file of FILES) await db.build(file, { model, append: true });
  return db;
}

async function contents(db) {
  const { model, columns, days } = (await db.info()).cubes[0];
  const counts = model.distinct.map(
    (entry) => `count(distinct "${entry.column ?? entry}") as "${entry.column ?? entry}"`,
  );
  const names = columns
    .map(({ name }) => name)
    .filter((name) => !name.includes("."))
    .sort()
    .join();
  const rows = await db.query(`select ${names} from events order by ${names}`);
  const daily = await db.query(`select ts::date as day, ${counts}, sum(amount) from events group by 1 order by 1`);
  return { model: { ...model, details: model.details?.toSorted() }, days, rows, daily };
}

const REGIONS = { name: "regions", on: { country: "code" }, source: [{ code: "DE", region: "EU" }] };

test.each([
  ["a detail made a dimension", { dimensions: ["country", "event", "size"] }],
  [
    "a dimension and a distinct column made details",
    { dimensions: [], distinct: ["event_id"], details: [...MODEL.details, "country", "user_id"] },
  ],
  ["new distinct columns", { distinct: ["user_id", "size", { column: "event_id", scope: "local" }] }],
  [
    "a new measure and other types",
    { measures: ["amount", "size"], types: { amount: "decimal(9,2)", size: "double" } },
  ],
  ["a renamed event", { computed: { action: "case event when 'purchase' then 'buy' else event end" } }],
  ["a lookup", { lookups: [REGIONS] }],
  ["a filter", { where: "amount > 30" }],
  ["another grain and zone", { time: { column: "ts", grain: "hour", zone: "America/Los_Angeles" } }],
])("%s gives what a build from the files does, and restore undoes it", async (_, change) => {
  const [db, model] = [await built(), { ...MODEL, ...change }];
  const before = await contents(db);
  await db.rebuild({ model });
  expect(await contents(db)).toEqual(await contents(await built(model)));
  expect(await db.build(FILES, { append: true })).toMatchObject({ rows: 0, skipped: ["0.csv", "1.csv", "2.csv"] });
  await db.verify();
  await db.restore();
  expect(await contents(db)).toEqual(before);
});

test("text that becomes ids is read in one spelling, and text that is no number is refused", async () => {
  const db = await built();
  await db.rebuild({ distinct: ["user_id", "device"] });
  expect((await db.query("select count(distinct device) as n from events")).rows).toEqual([{ n: 3 }]);
  await expect(db.rebuild({ measures: ["amount", "event"] })).rejects.toMatchObject(
    refusal("INVALID_INPUT", 'stored column "event"', "number"),
  );
});

test("reads large segments a few pages at a time", async () => {
  const db = await open();
  await db.build([fileOf(0, 40_000), fileOf(1, 100)], { model: MODEL });
  const sql =
    "select event, count(distinct user_id), count(distinct event_id), sum(amount), max(ts) from events group by 1 order by 1";
  const before = await db.query(sql);
  await db.rebuild({ dimensions: ["country", "event"], memory: 2 ** 22 });
  expect(await db.query(sql)).toEqual(before);
});

test("says first what it would discard", async () => {
  const db = await built();
  const { version } = await db.info();
  await expect(db.rebuild({ dimensions: ["event"] })).rejects.toMatchObject(
    refusal("INVALID_MODEL", '"country"', "--discard"),
  );
  const unique = new Set([0, 1, 2].flatMap((day) => eventsOf(day).map(({ event_id }) => `${day} ${event_id}`))).size;
  const discarded = { columns: ["country"], rows: 180 - unique };
  const options = { dimensions: ["event"], key: "event_id" };
  expect(await db.rebuild({ ...options, dryRun: true })).toMatchObject({ discarded, version });
  const told = [];
  const onDiscard = async (what) => void told.push([what, (await db.info()).version]);
  expect(await db.rebuild({ ...options, discard: true, onDiscard })).toMatchObject({ rows: unique, discarded });
  expect(told).toEqual([[discarded, version]]);
});

test("a column that old days never had is NULL there on request, in a rebuild and in a reload", async () => {
  const db = await built();
  const dimensions = ["country", "plan"];
  await db.build(
    eventsOf(3).map((row) => ({ ...row, plan: "pro" })),
    { dimensions },
  );
  const sql = "select plan, count(*) as n from events group by 1 order by 1";
  const expected = [
    { plan: "pro", n: 60 },
    { plan: null, n: 180 },
  ];
  await expect(db.query(sql)).rejects.toMatchObject(
    refusal("UNANSWERABLE", "triecube rebuild", "--missing-as-null plan"),
  );
  await expect(db.rebuild()).rejects.toMatchObject(refusal("INVALID_INPUT", "--missing-as-null plan"));
  await expect(db.build(FILES[0], { replace: dayName(0) })).rejects.toMatchObject(
    refusal("INVALID_INPUT", "--missing-as-null plan"),
  );
  await db.build(FILES[0], { replace: dayName(0), missingAsNull: ["plan"] });
  await db.rebuild({ days: `${dayName(1)}..${dayName(2)}`, missingAsNull: ["plan"] });
  expect((await db.query(sql)).rows).toEqual(expected);
});

test("a range is cut out of a merged segment, and takes only a model that gains columns", async () => {
  const db = await built();
  await db.merge();
  const before = await contents(db);
  await expect(db.rebuild({ days: dayName(1), zone: "Asia/Tokyo" })).rejects.toMatchObject({ code: "INVALID_MODEL" });
  expect(await db.rebuild({ days: dayName(1) })).toMatchObject({ rows: 60, discarded: { rows: 0 } });
  expect(await contents(db)).toEqual(before);
  await db.rebuild({ days: dayName(1), dimensions: ["country", "event"] });
  await db.restore();
  expect(await contents(db)).toEqual(before);
});

test("refuses days without rows, with the command that brings them", async () => {
  const db = await built({ ...MODEL, details: [], rows: false });
  await expect(db.rebuild()).rejects.toMatchObject(
    refusal("UNSUPPORTED", `--replace ${dayName(0)}..${dayName(2)} --rows`),
  );
});

test("takes in the rows that another writer adds meanwhile", async () => {
  const store = memoryStore();
  const other = await open(store);
  await other.build(rowsOfDay(0), { model: LOG_MODEL });
  let raced = null;
  const slow = interceptedStore(store, async (operation, path, proceed) => {
    if (operation === "create" && path.endsWith(".tcm")) raced ??= other.build(rowsOfDay(1));
    await raced;
    return proceed();
  });
  await (await open(slow)).rebuild({ model: { ...LOG_MODEL, where: "amount > 50" } });
  expect(await summary(other)).toEqual(
    summaryOf([...rowsOfDay(0), ...rowsOfDay(1)].filter(({ amount }) => amount > 50)),
  );
});

test("the advice for a UTC file that crosses local days keeps its neighbours' rows", async () => {
  const model = { ...MODEL, time: { column: "ts", zone: "America/Los_Angeles" } };
  const db = await built(model);
  const corrected = csvFile(
    eventsOf(1).map((row) => ({ ...row, amount: 1 })),
    "1.csv",
  );
  const range = `${dayName(0)}..${dayName(1)}`;
  await expect(db.build(corrected, { replace: dayName(1) })).rejects.toMatchObject(
    refusal("INVALID_INPUT", "0.csv, 2.csv", `--replace ${range} --skip-outside`),
  );
  const files = [FILES[0], corrected, FILES[2]];
  await db.build(files, { replace: range, skipOutside: true });
  const expected = await open();
  await expected.build(files, { model });
  expect(await contents(db)).toEqual(await contents(expected));
  expect(await db.build([...files, FILES[1]], { append: true })).toMatchObject({ rows: 0 });
});

test("joins anonymous ids to accounts as the mapping grows, and erases a person with their mapping", async () => {
  const modelWith = (source) => ({
    name: "events",
    time: "dt",
    dimensions: [],
    measures: [],
    distinct: ["person"],
    lookups: [{ name: "accounts", on: { anonymous_id: "anonymous_id" }, source }],
    computed: { person: "coalesce(accounts.user_id, anonymous_id)" },
  });
  const mapping = [
    { anonymous_id: "a1", user_id: "ann" },
    { anonymous_id: "a2", user_id: "ann" },
  ];
  const people = async () =>
    (await db.query("select distinct person from events order by 1")).rows.map(({ person }) => person);
  const db = await open();
  await db.build(
    ["a1", "a2", "a3"].map((anonymous_id, day) => ({ dt: dayName(day), anonymous_id })),
    { model: modelWith(mapping.slice(0, 1)) },
  );
  expect(await people()).toEqual(["a2", "a3", "ann"]);
  await db.rebuild({ model: modelWith(mapping) });
  expect(await people()).toEqual(["a3", "ann"]);
  expect((await db.erase({ column: "person", values: ["ann"] })).cubes).toMatchObject([{ rows: 2, lookupRows: 2 }]);
  expect(await people()).toEqual(["a3"]);
});
