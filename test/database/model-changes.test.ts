import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { csvFile, dayName, LOG_MODEL, refusal, rowsOfDay, summary, summaryOf } from "../support/daily-log.ts";

async function built(model = LOG_MODEL) {
  const db = await open();
  await db.build(rowsOfDay(0), { model });
  return db;
}

const withPlatform = (day) =>
  rowsOfDay(day).map((row) => ({ ...row, platform: "ios", device_id: `d${row.amount % 3}` }));

test("later builds use the stored model, and the only cube, whatever the file is called", async () => {
  const db = await built({ ...LOG_MODEL, where: "country <> 'FR'" });
  const report = await db.build(csvFile(withPlatform(1), "day-2.csv"), { distinct: ["user_id"] });
  expect(report.model).toEqual({ ...LOG_MODEL, where: "country <> 'FR'" });
  expect(await summary(db)).toEqual(
    summaryOf([...rowsOfDay(0), ...rowsOfDay(1)].filter((row) => row.country !== "FR")),
  );
});

test("a model gains columns, which older days cannot answer for", async () => {
  const db = await built();
  const model = { ...LOG_MODEL, dimensions: ["platform", "country"], distinct: ["device_id", "user_id"] };
  await db.build(withPlatform(1), { model });
  await db.merge();
  expect(await summary(db)).toEqual(summaryOf([...rowsOfDay(0), ...rowsOfDay(1)]));
  const sql = "select platform, count(distinct device_id) as devices from events";
  expect((await db.query(`${sql} where dt >= $1 group by 1`, [dayName(1)])).rows).toEqual([
    { platform: "ios", devices: 3 },
  ]);
  await expect(db.query(`${sql} group by 1`)).rejects.toMatchObject(refusal("UNANSWERABLE", dayName(0)));
});

const STORED = {
  ...LOG_MODEL,
  measures: ["amount", "tax"],
  computed: { tax: "amount * 2" },
  where: "amount >= 0",
  types: { amount: "integer" },
};

test.each([
  [{ dimensions: [] }, 'the dimension "country" is gone'],
  [{ measures: [] }, 'the measure "amount" is gone'],
  [{ time: null }, 'the time column was "dt" by day in UTC, and is now none'],
  [{ time: { column: "dt", zone: "Asia/Tokyo" } }, 'and is now "dt" by day in Asia/Tokyo'],
  [{ distinct: [{ column: "user_id", scope: "local" }] }, "and is now in the local dictionary"],
  [{ where: undefined }, 'the row filter was "amount >= 0", and is now none'],
  [{ computed: { tax: "amount * 3" } }, 'the computed column "tax" was "amount * 2"'],
  [{ types: { amount: "double" } }, 'the type of "amount" was integer, and is now double'],
])("says what differs in %j, and takes it only for all days", async (change, message) => {
  const db = await built(STORED);
  const model = { ...STORED, ...change };
  await expect(db.build(rowsOfDay(1), { model })).rejects.toMatchObject(refusal("INVALID_MODEL", message));
  expect(await summary(db)).toEqual(summaryOf(rowsOfDay(0)));
  expect(await db.build(rowsOfDay(1), { model, replace: "all" })).toMatchObject({ rows: 20, replacedRows: 20 });
  await expect(db.restore({ days: dayName(0) })).rejects.toMatchObject(refusal("INVALID_MODEL", "another model"));
  await db.restore();
  expect((await db.info()).cubes[0].model).toEqual(STORED);
  expect(await summary(db)).toEqual(summaryOf(rowsOfDay(0)));
});

test("inferred types widen on later days", async () => {
  const db = await open();
  await db.build(csvFile([{ dt: "2024-01-01", note: "", amount: 2 }]));
  await db.build(csvFile([{ dt: "2024-01-02", note: "late", amount: 0.25 }]));
  const sql = "select note, sum(amount) as total from events group by rollup (note) order by 2";
  const expected = [
    { note: "late", total: 0.25 },
    { note: null, total: 2 },
    { note: null, total: 2.25 },
  ];
  expect((await db.query(sql)).rows).toEqual(expected);
  await db.merge();
  expect((await db.query(sql)).rows).toEqual(expected);
});

test("a dimension of integers becomes text, and JSON may leave a stored column out", async () => {
  const db = await open();
  await db.build([{ dt: "2024-01-01", code: 10, amount: 1 }]);
  await db.build([{ dt: "2024-01-02", code: "9b" }]);
  expect((await db.query("select code, sum(amount) as total from events group by 1 order by 1")).rows).toEqual([
    { code: "10", total: 1 },
    { code: "9b", total: null },
  ]);
});

test("text in a column that is stored as dates is refused", async () => {
  const db = await open();
  await db.build(csvFile([{ dt: "2024-01-01", joined: "2023-01-01" }]));
  await expect(db.build(csvFile([{ dt: "2024-01-02", joined: "never" }]))).rejects.toMatchObject(
    refusal("INVALID_INPUT", 'line 2, column "joined": The value "never" is no date'),
  );
});

test("cubes of one store share a dictionary, and must be named once there are two", async () => {
  const db = await built();
  await db.build(rowsOfDay(0), { model: { ...LOG_MODEL, name: "orders" } });
  expect((await db.info()).dictionaries).toMatchObject([
    { name: "user_id", size: summaryOf(rowsOfDay(0)).at(-1).users },
  ]);
  await expect(db.build(rowsOfDay(1))).rejects.toMatchObject(refusal("INVALID_ARGUMENT", "events, orders"));
  await expect(db.drop("all", { cube: "order" })).rejects.toMatchObject(refusal("NOT_FOUND", 'Did you mean "orders"?'));
  expect(await db.build(rowsOfDay(1), { cube: "ORDERS" })).toMatchObject({ cube: "orders", rows: 20 });
});

test("rows keep the version of a lookup that they were built with, and a later build may use the stored copy", async () => {
  const model = (zone) => ({
    ...LOG_MODEL,
    lookups: [{ name: "countries", source: [{ code: "DE", zone }], on: { country: "code" } }],
  });
  const db = await built(model("old"));
  await db.build(rowsOfDay(1), { model: model("new") });
  const choices = [];
  await db.build(rowsOfDay(2), { onModel: (choice) => choices.push(choice.storedLookups) });
  await db.merge();
  const { rows } = await db.query("select dt, zone from events where country = 'DE' group by 1, 2 order by 1");
  expect([rows.map(({ zone }) => zone), choices]).toEqual([["old", "new", "new"], [["countries"]]]);
  expect((await db.query("select code, zone from countries")).rows).toEqual([{ code: "DE", zone: "new" }]);
});

test("names such as __proto__ and ../x are ordinary names", async () => {
  const db = await open();
  const model = JSON.parse(
    '{"name":"../x","dimensions":["constructor"],"distinct":["__proto__"],"computed":{"constructor":"a + 1"},"types":{"__proto__":"integer"}}',
  );
  await db.build(new Blob(["__proto__,a\n7,1\n07,1\n8,2\n"]), { model });
  const { rows } = await db.query(
    'select "constructor" as c, count(distinct "__proto__") as n from "../x" group by 1 order by 1',
  );
  expect(rows).toEqual([
    { c: 2, n: 1 },
    { c: 3, n: 1 },
  ]);
});

const ofDay = (day, ...rows) => new Blob([`dt,code,amount\n${rows.map((row) => `${dayName(day)},${row}\n`).join("")}`]);
const CODES = { name: "events", time: "dt", dimensions: ["code"], distinct: [], measures: ["amount"] };
const TOTALS = "select code, min(amount), max(amount) from events group by 1 order by 1";

test.each([
  [{ rows: false }, "1,12345678901234567", "1,0.125", "more than 18 digits"],
  [{}, "1,9007199254740993", "1,1e-30", "9007199254740993"],
  [{ computed: { half: "amount / 2" } }, "1,3", "1,3.5", "amount / 2"],
  [{ where: "code || '' <> '1.5'" }, "2.5,1", "1.50,1", "code || ''"],
])("a type does not widen where stored rows would change: %j, %s then %s", async (more, first, second, message) => {
  const db = await open();
  await db.build(ofDay(0, first), { model: { ...CODES, ...more } });
  const before = await db.query(TOTALS);
  await expect(db.build(ofDay(1, second))).rejects.toMatchObject(refusal("INVALID_INPUT", message));
  expect(await db.query(TOTALS)).toEqual(before);
  expect(await db.build(ofDay(0, second), { replace: dayName(0) })).toMatchObject({ replacedRows: 1 });
  await expect(db.restore()).rejects.toMatchObject(refusal("INVALID_INPUT", message));
});

test("a computed column that nothing uses gets a role, and keeps it", async () => {
  const computed = { net: "amount - 1", tax: "net * 0.2", large: "amount > 5" };
  const db = await open();
  const { model } = await db.build(ofDay(0, "1,6"), { model: { ...CODES, computed } });
  expect(model).toMatchObject({ dimensions: ["code", "large"], measures: ["amount", "tax"] });
  await db.build(ofDay(1, "1,3.5"), { model: { ...CODES, computed: { ...computed, gross: "amount + tax" } } });
  expect((await db.query("select large, sum(tax) as tax from events group by 1 order by 1")).rows).toEqual([
    { large: false, tax: 0.5 },
    { large: true, tax: 1 },
  ]);
});

test("a calendar that is looked up by the only dimension keeps each day's rows, in any order of loads", async () => {
  const days = Array.from({ length: 200 }, (_, day) => ({ dt: dayName(day), amount: day }));
  const source = days.map(({ dt, amount }) => ({ day: dt, label: `day ${amount}` }));
  const model = { ...CODES, dimensions: [], lookups: [{ name: "calendar", source, on: { dt: "day" } }] };
  const db = await open();
  for (const parity of [1, 0]) {
    await db.build(
      days.filter(({ amount }) => amount % 2 === parity),
      { model },
    );
    await db.merge();
  }
  expect((await db.query("select dt, sum(amount) as amount from events group by 1 order by 1")).rows).toEqual(days);
});

test("the decimal mark also settles what a lookup leaves ambiguous", async () => {
  const db = await open();
  const source = new Blob(['code,people\nDE,"83,000"\n']);
  const model = { ...LOG_MODEL, lookups: [{ name: "countries", source, on: { country: "code" } }] };
  await db.build(rowsOfDay(0), { model, decimalMark: "." });
  expect((await db.query("select max(people) as people from events")).rows).toEqual([{ people: 83_000 }]);
});

test("a day that was rebuilt with a new column answers for it, though older days lie on both sides", async () => {
  const db = await open();
  const model = { ...LOG_MODEL, dimensions: [] };
  await db.build(
    [0, 1, 2].flatMap((day) => rowsOfDay(day)),
    { model },
  );
  const rows = rowsOfDay(1);
  const [{ dt }] = rows;
  await db.build(rows, { model: LOG_MODEL, replace: dt });
  const answer = await db.query("select count(*) as n from events where country = 'DE' and dt >= $1 and dt <= $1", [
    dt,
  ]);
  expect(answer.rows).toEqual([{ n: rows.filter(({ country }) => country === "DE").length }]);
});
