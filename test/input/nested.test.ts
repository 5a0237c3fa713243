import * as flechette from "@uwdata/flechette";
import * as arrow from "apache-arrow";
import { describe, expect, test } from "vitest";
import { openInput } from "../../src/input/index.ts";
import { seeded } from "../support/random.ts";
import { asText, file, jsonLines, readAll, readRecords, trickle } from "./support.ts";

const quoted = (value) => `"${JSON.stringify(value).replaceAll('"', '""')}"`;

describe.each([
  ["JSON Lines", jsonLines],
  ["an indented array", (rows) => file(JSON.stringify(rows, null, 2), "e.json")],
  ["objects", (rows) => rows],
])("in %s", (_, source) => {
  test("fields are columns named by their path, and lists are their JSON", async () => {
    const rows = [
      { id: 1, context: { os: { name: "iOS" }, empty: {} }, tags: ["a b", { c: 1 }] },
      { id: 2, context: null, tags: [] },
    ];
    expect(await readRecords(source(rows))).toEqual([
      { id: "1", "context.os.name": "iOS", tags: '["a b",{"c":1}]' },
      { id: "2", tags: "[]" },
    ]);
  });

  test("a key may be sometimes an object, or come twice", async () => {
    const rows = [{ plan: "pro" }, { plan: { tier: 2 } }, { plan: "a", PLAN: "b", "plan.tier": 3 }];
    expect(await readRecords(source(rows))).toEqual([
      { plan: "pro" },
      { "plan.tier": "2" },
      { plan: "b", "plan.tier": "3" },
    ]);
  });

  test("a list of keys and values is an object, whatever types its values", async () => {
    const typed = (fields) => ({ string_value: null, int_value: null, double_value: null, ...fields });
    const params = [
      { key: "page", value: typed({ string_value: "Home" }) },
      { value: typed({ int_value: "17" }), key: "session" },
      { key: "plain", value: true },
      { key: "bare" },
    ];
    const { names, rows, types } = await readAll(
      source([
        { n: 1, params },
        { n: 2, params: [] },
      ]),
    );
    expect(names).toEqual(["n", "params.page", "params.session", "params.plain", "params.bare"]);
    expect(rows[0]).toEqual(["1", "Home", "17", "true", null]);
    expect(types[2]).toBe("integer");
  });

  test("MongoDB's wrappers are the values that they wrap", async () => {
    const rows = [
      { _id: { $oid: "65a1" }, at: { $date: "2026-01-01T10:00:00Z" }, n: { $numberLong: "9007199254740993" } },
      { _id: { $oid: "65a2" }, at: { $date: { $numberLong: "-1000" } }, n: 5 },
    ];
    expect(await readRecords(source(rows))).toEqual([
      { _id: "65a1", at: "2026-01-01 10:00:00", n: "9007199254740993" },
      { _id: "65a2", at: "1969-12-31 23:59:59", n: "5" },
    ]);
  });

  test("JSON in a string has fields too", async () => {
    const [row] = await readRecords(source([{ n: 1, properties: JSON.stringify({ a: { b: 'say "é"' } }) }]));
    expect(row["properties.a.b"]).toBe('say "é"');
  });
});

test("agrees with JSON.parse on random nested rows, across windows and splits", async () => {
  const random = seeded(17);
  const value = (depth) =>
    depth < 3 && random.chance(0.4)
      ? object(depth + 1)
      : random.pick([null, "x", 'é"\\\n', 7, true, [1, { a: "]" }], "{"]);
  const object = (depth) =>
    Object.fromEntries(
      ["a", "b", "c"]
        .filter(() => random.chance(0.7))
        .sort(() => random.unit() - 0.5)
        .map((key) => [key, value(depth)]),
    );
  const flatten = (item, path = []) => {
    if (item === null) return [];
    if (item.constructor === Object)
      return Object.entries(item).flatMap(([key, inner]) => flatten(inner, [...path, key]));
    return [[path.join("."), Array.isArray(item) ? JSON.stringify(item) : String(item)]];
  };
  for (let round = 0; round < 30; round++) {
    const rows = Array.from({ length: 40 }, (_, n) => ({ n, ...object(0) }));
    const expected = rows.map((row) => Object.fromEntries(flatten(row)));
    const columns = asText(...new Set(expected.flatMap(Object.keys)));
    const settings = { columns, memoryBytes: 16 * (16 + random.below(400)), splitBytes: 200 + random.below(2000) };
    const wrapped = JSON.stringify({ meta: { note: "]}" }, data: { rows }, next: [{}] }, null, round % 3);
    for (const source of [jsonLines(rows), rows, file(wrapped, "e.json")]) {
      expect(await readRecords(source, settings)).toEqual(expected);
    }
  }
});

describe("rows inside a wrapper", () => {
  const rows = [
    { ts: "2026-01-01", user_id: "a" },
    { ts: "2026-01-02", user_id: "b" },
  ];
  const text = (...objects) => objects.map((object) => JSON.stringify(object)).join("\n");

  test.each(
    Object.entries({
      "beside other keys": text({ next: null, links: [{ rel: "self" }], items: rows, count: 2 }),
      "deep, beside a time": text({ exported_at: "2026-02-01", hits: { total: 2, hits: rows } }),
      "beside their totals": text({ data: rows, totals: { ts: "1970-01-01", user_id: "" } }),
      "beside who exported them": text({ user_id: "admin", exported_at: "2026-02-01", events: rows }),
      "in pages under a longer name": text(...rows.map((row) => ({ logGroup: "web", logEvents: [row] }))),
      "in pages": text({ batch: [rows[0]], sentAt: "2026-02-01" }, { batch: [] }, { batch: [rows[1]] }),
      "in an array of tables": text([{ type: "header" }, { type: "table", name: "events", data: rows }]),
      "in an array of arrays": text([[rows[0]], [rows[1]]]),
      "beside things of another kind": text({ visits: rows, users: [{ ts: "2020-01-01", name: "Ann", plan: "pro" }] }),
      "beside those that failed": text({ data: rows, errors: [rows[0]] }),
      "in arrays one after another": text([rows[0]], [rows[1]]),
    }),
  )("are found %s", async (_, json) => {
    for (const source of [file(json, "e.json"), trickle(json)]) expect(await readRecords(source)).toEqual(rows);
  });

  test("may be none, or more than a row's limit", async () => {
    expect(await readRecords([file(text({ items: [], next: null })), file(text({ items: rows }))])).toEqual(rows);
    const many = Array.from({ length: 20_000 }, () => ({ ...rows[0], pad: "x".repeat(1000) }));
    expect((await readAll(file(text({ data: many })), { columns: ["ts"] })).rows.length).toBe(many.length);
  });

  test("are not the lines of an order", async () => {
    const order = { ...rows[0], items: [{ sku: 1, added_at: "2025-12-31" }] };
    for (const json of [text(order), text(order, order)]) {
      expect((await openInput(file(json))).columns).toEqual(["ts", "user_id", "items"]);
    }
  });

  test.each([
    [text({ "2026-01-01": rows, "2026-01-02": [rows[1]] }), /rows under "2026-01-02" as well as "2026-01-01"/],
    [text({ buys: [{ ...rows[0], amount: 1 }], views: rows }), /rows under "buys" as well as "views"/],
    [text({ web: { events: rows }, app: { events: rows } }), /rows under "app.events" as well as "web.events"/],
    [text({ items: rows }).slice(0, -1), /ends too soon/],
    [text({ items: rows }, { error: "Rate limit" }), /line 2: The object has no list of rows under "items"/],
    ['{"ts":{"0":"2026-01-01","1":"2026-01-02"},"id":{"0":1,"1":2}}', /orient="records"/],
    ['{"ts":["2026-01-01","2026-01-02"],"id":[1,2]}', /holds a table by columns/],
    ['{"columns":["ts","id"],"results":[["2026-01-01",1]]}', /as lists of values/],
  ])("refuses %s", async (json, message) => {
    await expect(readAll(file(json), { maxBadRows: 9 })).rejects.toThrow(message);
  });
});

describe("JSON in a field of CSV", () => {
  const csv = (...cells) => file(`n,properties\n${cells.map((cell, n) => `${n},${cell}\n`).join("")}`);

  test("gives columns beside its text", async () => {
    const { names, rows } = await readAll(
      csv(quoted({ $os: "iOS", a: { b: 1 } }), "", "null", quoted({ $os: "Linux" })),
    );
    expect(names).toEqual(["n", "properties", "properties.$os", "properties.a.b"]);
    expect(rows.map((row) => row.slice(2))).toEqual([
      ["iOS", "1"],
      [null, null],
      [null, null],
      ["Linux", null],
    ]);
  });

  test("makes a bad row where it is cut short, and a slip in a field's name is refused", async () => {
    const source = csv(quoted({ id: 1 }), '"{""id"":2"', quoted({ id: 3 }));
    const { rows, badRows } = await readAll(source, { columns: ["n", "properties.id"], maxBadRows: 1 });
    expect([rows.join(" "), badRows.map(({ line }) => line)]).toEqual(["0,1 2,3", [3]]);
    await expect(readAll(csv(quoted({ id: 1 })), { columns: ["properties.di"] })).rejects.toThrow("no column");
  });

  test("is not looked for in a column of messages", async () => {
    expect((await openInput(csv("a", "b", "c", quoted({ id: 1 })))).columns).toEqual(["n", "properties"]);
  });
});

describe("Arrow", () => {
  const rows = [
    { user: { id: 1, geo: { city: "Lima" } }, tags: ["a", null] },
    { user: null, tags: null },
    { user: { id: 3, geo: null }, tags: [] },
  ];
  const expected = [
    { "user.id": "1", "user.geo.city": "Lima", tags: '["a",null]' },
    {},
    { "user.id": "3", tags: "[]" },
  ];
  const { struct, int32, utf8, list, map } = flechette;
  const types = {
    user: struct({ id: int32(), geo: struct({ city: utf8() }) }),
    tags: list(utf8()),
    extra: map(utf8(), int32()),
  };
  const columns = {
    user: rows.map((row) => row.user),
    tags: rows.map((row) => row.tags),
    extra: [null, [["k", 5]], []],
  };
  const bytes = flechette.tableToIPC(flechette.tableFromArrays(columns, { types }), { format: "stream" });
  const all = expected.with(1, { "extra.k": "5" });

  test("structs, lists and maps are read from bytes and from either library's table", async () => {
    for (const source of [bytes, flechette.tableFromIPC(bytes), arrow.tableFromIPC(bytes)]) {
      expect(await readRecords(source)).toEqual(all);
    }
    expect(await readRecords(arrow.tableFromIPC(bytes).slice(1))).toEqual(all.slice(1));
  });

  test("joined streams lose no rows, and joined files are refused", async () => {
    expect(await readRecords(file(Buffer.concat([bytes, bytes])))).toEqual([...all, ...all]);
    await expect(readAll(file(Buffer.concat([bytes, Buffer.from("trailing text")])))).rejects.toThrow("as Arrow");
    const other = flechette.tableToIPC(flechette.tableFromArrays({ n: [1] }), { format: "stream" });
    await expect(readAll(file(Buffer.concat([bytes, other])))).rejects.toThrow("streams joined");
    const whole = flechette.tableToIPC(flechette.tableFromArrays({ n: [1] }), { format: "file" });
    await expect(readAll(file(Buffer.concat([whole, whole])))).rejects.toThrow("joined");
  });
});
