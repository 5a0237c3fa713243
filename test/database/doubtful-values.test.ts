import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fileSource } from "../../bindings/node/index.ts";
import { inferModel, open, querySource } from "../../src/database/index.ts";
import { GlobalDictionary } from "../../src/global-dictionary/global-dictionary.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { temporaryFolder } from "../support/stores.ts";

const text = (...lines) => new File([`${lines.flat().join("\n")}\n`], "events.csv");
const answer = async (result) => (await result).rows.flatMap(Object.values);

test("a decimal comma puts an earlier day's 2.000 in doubt, and the advice mends it", async () => {
  const day = (date, amount) => text("dt\tuser_id\tamount", `2026-01-0${date}\ta\t${amount}`);
  const database = await open(memoryStore());
  await database.build(day(1, "2.000"));
  await expect(database.build(day(2, "1.234,50"))).rejects.toThrow("an earlier load read the likes of 2.000");
  await database.build(day(1, "2.000"), { replace: "2026-01-01", decimalMark: "," });
  await database.build(day(2, "1.234,50"));
  expect(await answer(database.query("select sum(amount) from events"))).toEqual([3234.5]);
});

test("an id keeps its number in a dictionary that spells it by no rule", async () => {
  const uuid = "5d0C7f1e-93AB-4c2d-8e4f-a1b2c3d4e5f6";
  const store = memoryStore();
  await (await GlobalDictionary.open(store, "user_id")).add([uuid, " 7", "1.0100e+02", "8.0"]);
  const database = await open(store);
  await database.build([uuid.toLowerCase(), 7, 101, 8, 9].map((id) => ({ dt: "2026-01-01", user_id: String(id) })));
  expect((await GlobalDictionary.open(store, "user_id")).size).toBe(5);
});

test.each([
  ["d >= '20260102' and d < '20260104'", 3],
  ["d = '20260102'", 2],
  ["d in ('20260101', '20260102')", 3],
])("text is compared as dates in %s", async (where, rows) => {
  const database = await open(memoryStore());
  const source = text("d,user_id", ["2026-01-01,a", "2026-01-02,a", "20260102,a", "2026/1/3 10:00,a", "soon,a"]);
  await database.build(source, { model: { name: "events", time: null, types: { d: "text" } } });
  expect(await answer(database.query(`select count(*) from events where ${where}`))).toEqual([rows]);
});

test("a file query reads as ids the text that a build would count", async () => {
  const source = text(
    "n,account",
    ["101", "101.0", "NULL", "#REF!", "abc"].map((id) => `1,${id}`),
  );
  expect(await answer(querySource(source, "select count(distinct account) from events"))).toEqual([2]);
});

test("a sum of $12.50 is refused with a formula that works", async () => {
  const source = text("user_id,amount", "a,$12.50", 'b,"$1,200.00"');
  const { message } = await querySource(source, "select sum(amount) from events").catch((error) => error);
  const [formula] = /replace\(.*::numeric/.exec(message);
  expect(await answer(querySource(source, `select sum(${formula}) from events`))).toEqual([1212.5]);
});

test("a comment above JSON is named where it hides a column", async () => {
  const source = new File(['// export\n{"items": [{"dt": "2026-01-01", "user_id": 1}]}\n'], "events.json");
  await expect(querySource(source, "select count(user_id) from events")).rejects.toThrow("events.json, line 1");
});

test("a folder's table also goes by the name of its first file", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "clicks.csv"), "dt,user_id\n2026-01-01,a\n");
  expect(await answer(querySource(await fileSource([folder]), "select count(*) from clicks"))).toEqual([1]);
});

test("inference takes a row's own id for a detail, and looks past the tags of types", async () => {
  const rows = Array.from({ length: 300 }, (_, row) => ({
    $insert_id: `e${row}`,
    user_id: { S: `u${row % 70}` },
    createdAt: { _seconds: 1_767_225_600 + row },
  }));
  const { model } = await inferModel(rows);
  expect(model).toMatchObject({ time: "createdAt._seconds", distinct: ["user_id.S"], details: ["$insert_id"] });
});

test("a small file with one corrected row is not appended", async () => {
  const day = (last) =>
    text(
      "dt,user_id,amount",
      [1, 2, 3, 4, last].map((n, row) => `2026-01-01,u${row},${n}`),
    );
  const database = await open(memoryStore());
  await database.build(day(5));
  await expect(database.build(day(6), { append: true })).rejects.toMatchObject({ code: "OVERLAP" });
});

test("a time is read as Kibana prints it, and refused with only the name of its zone", async () => {
  const latest = (time) => answer(querySource(text("ts,n", `"${time}",1`), "select max(ts)::text from events"));
  expect(await latest("Jan 2, 2026 @ 15:04:05.123")).toEqual(["2026-01-02 15:04:05.123"]);
  await expect(latest("2026-01-02 15:04:05 Europe/Paris")).rejects.toThrow("line 2");
});

test("rows that an object holds by their keys, inside another, are not taken for one row", async () => {
  const events = Object.fromEntries(["a", "b", "c"].map((key) => [key, { ts: "2026-01-01", user_id: key }]));
  await expect(inferModel(new File([JSON.stringify({ events })], "e.json"))).rejects.toThrow("by keys");
});

test("a published copy lacks the measures that number people", async () => {
  const lines = Array.from({ length: 90 }, (_, row) => {
    const user = row % 30;
    return `2026-01-01,u${user},${user && 4_917_000_000 + user}.0,${1000 + user},${row}.5`;
  });
  const database = await open(memoryStore());
  await database.build(text("dt,user_id,handy,badge,wait", lines), { measures: ["handy", "badge", "wait"] });
  const { leftOut } = await database.publish(memoryStore());
  expect(leftOut.map(({ column }) => column)).toEqual(["handy", "badge"]);
});

test("a file query that compares an id with a number still reads it as an id", async () => {
  const source = [text("n,user_id", "1,1204", "1,7"), text("n,user_id", '1,"1,204"', "1,abc")];
  expect(await answer(querySource(source, "select count(*) from events where user_id = 1204"))).toEqual([2]);
});

test("a path may start with a reserved word, and have keys that start with $", async () => {
  const rows = [{ user: { id: "a" }, order: { total: 2 }, properties: { $set: { $os: "iOS" } } }];
  const sql = "select User.id, properties.$set.$os, sum(order.total) from events group by user.id, 2 order by 1";
  expect(await answer(querySource(rows, sql))).toEqual(["a", "iOS", 2]);
});

test.each([
  'https 2026-01-02T15:04:05.186641Z app/shop 192.0.2.1:2817 200 "GET / HTTP/1.1" "a (b, c)"',
  "Jan  2 15:04:05 host sshd[1]: hello",
  "2026/01/02 15:04:05 [error] 7#7: open() failed",
  "ts=2026-01-01T00:00:00Z user=a msg=hi",
])("lines such as %s are refused as a log", async (line) => {
  await expect(inferModel(text(line, line))).rejects.toThrow("is a server's log");
});

test("a first row with a UUID or an e-mail address is no header", async () => {
  for (const id of ["5d0c7f1e-93ab-4c2d-8e4f-a1b2c3d4e5f6", "ann@example.org"])
    await expect(inferModel(text(`${id},view`, `${id},buy`))).rejects.toThrow("so it is no header");
});

test("a published copy lacks computed text that may be an id", async () => {
  const database = await open(memoryStore());
  const computed = { shown: "case when user_id = 'ann' then user_id else 'other' end" };
  const source = text(
    "dt,user_id",
    ["ann", "bob", "cy"].map((id) => `2026-01-01,${id}`),
  );
  await database.build(source, { model: { name: "events", dimensions: ["shown"], computed } });
  expect((await database.publish(memoryStore())).leftOut).toMatchObject([{ column: "shown" }]);
});

test("a file query keeps dotted ids apart under any name that a build would count", async () => {
  const source = text("client,cid", "1234567.890,1234567.890", "1234567.89,1234567.89");
  const sql = "select count(distinct client) as a, count(distinct cid) as b from events";
  expect(await answer(querySource(source, sql))).toEqual([2, 2]);
  expect(await answer(querySource(source, "select count(*) from events where client > 5.5"))).toEqual([2]);
});

test.each(["Dec 2025", "31. Dezember 2025"])("%s is not compared with a date by its spelling", async (date) => {
  const sql = "select count(*) from events where d >= '2026-01-01'";
  await expect(querySource(text("d,n", `${date},1`), sql)).rejects.toThrow("looks like a date");
});

const VERSIONS = ["1.1", "1.10", "1.9", "2.0"];
const versionsOf = (database, name) => answer(database.query(`select ${name} from events group by 1 order by 1`));

test.each(["app_version", "v", "ios", "x"])(
  "versions under %s stay apart, in CSV and as numbers of JSON",
  async (name) => {
    const csv = text(
      `user_id,${name}`,
      VERSIONS.map((version) => `a,${version}`),
    );
    const json = new File(
      [VERSIONS.map((version) => `{"user_id":"a","${name}":${version}}\n`).join("")],
      "events.jsonl",
    );
    for (const source of [csv, json]) {
      const database = await open();
      await database.build(source);
      expect(await versionsOf(database, name)).toEqual(VERSIONS);
      expect(await answer(querySource(source, `select count(distinct ${name}) from events`))).toEqual([4]);
    }
  },
);

test("a 1.10 that comes after the sample is text, and on a later day it is refused", async () => {
  const rows = Array.from({ length: 300_000 }, (_, i) => `2026-01-01,u${i % 9},1.${i % 10}`);
  const database = await open();
  await database.build(text("dt,user_id,v", rows, "2026-01-01,a,1.10"));
  expect(await versionsOf(database, "v")).toHaveLength(11);
  for (const count of [2, 100]) {
    const early = await open();
    await early.build(text("dt,user_id,v", rows.slice(0, count)));
    await expect(early.build(text("dt,user_id,v", "2026-01-02,a,1.10"))).rejects.toThrow('"v" is stored as decimal');
  }
});

test("fractions that only look like versions are summed", async () => {
  const source = text("user_id,v,score,x", "a,1.1,1.1,1.50", "b,1.10,1.10,1.5");
  expect(await answer(querySource(source, "select sum(v), sum(score) as s, sum(x) as x from events"))).toEqual([
    2.2, 2.2, 3,
  ]);
  const json = new File(
    ['{"ts":1767225600.0,"user_id":101.0,"n":7.0}\n{"ts":1767225601,"user_id":101,"n":2}'],
    "events.jsonl",
  );
  const database = await open();
  await database.build(json, { time: "ts" });
  expect(await answer(database.query("select count(distinct user_id), max(n) / 2 from events"))).toEqual([1, 3]);
});

test("a filter and an erase find a UUID that is stored in mixed case", async () => {
  const uuid = "5d0C7f1e-93AB-4c2d-8e4f-a1b2c3d4e5f6";
  const store = memoryStore();
  await (await GlobalDictionary.open(store, "user_id")).add([uuid]);
  const database = await open(store);
  await database.build(text("user_id,n", `${uuid.toLowerCase()},1`, "b,2"));
  for (const select of ["count(distinct user_id)", "sum(n)"]) {
    const sql = `select ${select} from events where user_id = '${uuid.toLowerCase()}'`;
    expect(await answer(database.query(sql))).toEqual([1]);
  }
  expect(await database.erase({ column: "user_id", values: [uuid.toUpperCase()] })).toMatchObject({ rows: 1 });
});

test("a lookup's keys match despite spaces and Unicode form, and an exact key comes first", async () => {
  const cities = { "Bonn ": "a", "Sa\u0303o Paulo": "b", Lyon: "c", " Lyon": "d" };
  const source = Object.entries(cities).map(([name, region]) => ({ name, region }));
  const visits = ["Bonn", "São Paulo\u00a0", "Lyon", " Lyon", "bonn"].map((city, user_id) => ({ user_id, city }));
  const database = await open();
  await database.build(visits, {
    model: { name: "events", lookups: [{ name: "cities", source, on: { city: "name" } }] },
  });
  expect(await answer(database.query("select region from events order by user_id"))).toEqual([
    "a",
    "b",
    "c",
    "d",
    null,
  ]);
});

test.each(["last", "first"])(
  "a %s row of totals in a long file is no data, whichever columns are read",
  async (place) => {
    const rows = Array.from({ length: 60_000 }, (_, i) => `2026-01-01,shop ${i % 7},u${i % 100},2`);
    const total = ",Sum,,120000";
    const source = text("dt,shop,user_id,amount", place === "last" ? [...rows, total] : [total, ...rows]);
    expect(await answer(querySource(source, "select sum(amount) from events"))).toEqual([120_000]);
    expect(await answer(querySource(source, "select count(*) from events"))).toEqual([60_000]);
    const database = await open();
    expect(await database.build(source, place === "last" ? { dimensions: [] } : {})).toMatchObject({ rows: 60_000 });
  },
);

test("a counted coalesce takes an account's digits beside a visitor's text", async () => {
  const model = { name: "events", distinct: ["person"], computed: { person: "coalesce(user_id, anonymous_id)" } };
  const database = await open();
  await database.build(text("dt,user_id,anonymous_id", "2026-01-01,101,x", "2026-01-01,NULL,y"), { model });
  await database.build(text("dt,user_id,anonymous_id", "2026-01-02,101.0,z"));
  expect(await answer(database.query("select distinct person from events order by 1"))).toEqual(["101", "y"]);
});

test("a load names the columns that only a later file has", async () => {
  const choices = [];
  await (await open()).build([text("user_id", "a"), text("user_id,plan", "b,free")], {
    onModel: (one) => choices.push(one),
  });
  expect(choices).toMatchObject([{ leftOut: ["plan"] }]);
});

test("a v whose 1.10 is in a later file is a version, unless it is summed", async () => {
  const files = [text("user_id,v", "a,1.1"), text("user_id,v", "b,1.10")];
  const [inferred, summed] = [await open(), await open()];
  await inferred.build(files);
  expect(await versionsOf(inferred, "v")).toEqual(["1.1", "1.10"]);
  await summed.build(files, { measures: ["v"] });
  expect(await answer(summed.query("select sum(v) from events"))).toEqual([2.2]);
});

test("a lookup's fractions match text as they are written", async () => {
  const lookups = [{ name: "names", source: text("k,name", "2.0,old", "2.50,new"), on: { app_version: "k" } }];
  const database = await open();
  await database.build(text("user_id,app_version", "a,2.0", "a,2.50"), { model: { name: "events", lookups } });
  expect(await versionsOf(database, "name")).toEqual(["new", "old"]);
});

test("a quantity that is missing on the first day is numbers later", async () => {
  const database = await open();
  await database.build(text("dt,user_id,weight", "2026-01-01,a,NA"));
  await database.build(text("dt,user_id,weight", "2026-01-02,a,9", "2026-01-02,a,10"));
  expect(await answer(database.query("select max(weight) from events"))).toEqual([10]);
});
