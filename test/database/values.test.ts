import { describe, expect, test } from "vitest";
import { inferModel, open, querySource } from "../../src/database/index.ts";
import { GlobalDictionary } from "../../src/global-dictionary/global-dictionary.ts";
import { memoryStore } from "../../src/store/memory-store.ts";

const UUID = "5d0c7f1e-93ab-4c2d-8e4f-a1b2c3d4e5f6";
const USERS = "select count(distinct user_id) from events";
const text = (...lines) => new File([`${lines.flat().join("\n")}\n`], "events.csv");
const day = (date, ...ids) =>
  text(
    "dt,user_id",
    ids.map((id) => `2026-01-0${date},"${id}"`),
  );
const valuesOf = ({ rows }) => rows.map((row) => Object.values(row));

/** Builds each source in turn, and gives a function that queries the store. */
async function built(sources, options = {}, store = memoryStore()) {
  const database = await open(store);
  for (const source of sources) await database.build(source, { cube: "events", ...options });
  return async (sql) => valuesOf(await database.query(sql));
}

describe("one user in two spellings", () => {
  const days = () => [
    day(1, "101.0", "1e+05", "1,204", UUID.toUpperCase(), "007"),
    day(2, 101, 100000, 1204, UUID, 7),
    [101, 1e5, "1204.00"].map((user_id) => ({ dt: "2026-01-03", user_id })),
  ];

  test("counts once in any order of days, in a store and in a file query", async () => {
    for (const order of [days(), days().reverse()]) expect(await (await built(order))(USERS)).toEqual([[6]]);
    expect(valuesOf(await querySource(days().slice(0, 2), USERS))).toEqual([[6]]);
  });

  test("is one group in a file query", async () => {
    const source = day(1, "101.0", 101, UUID, UUID.toUpperCase(), "5.10", "5.1", "NULL");
    const sql = "select user_id, count(*) from events group by 1 order by 1";
    expect(valuesOf(await querySource(source, sql)).join(" ")).toBe(`101,2 5.1,1 5.10,1 ${UUID},2 ,1`);
  });

  test("equals a constant in any spelling", async () => {
    const [source] = days();
    const query = await built([source]);
    const upper = `'${UUID.toUpperCase()}'`;
    for (const condition of ["= '101.0'", "= 101", "in ('1e+05', '7')", `= ${upper}`, "= '1,204'"]) {
      const sql = `${USERS} where user_id ${condition}`;
      expect([await query(sql), valuesOf(await querySource(source, sql))]).toEqual([[[1]], [[1]]]);
    }
  });

  test("keeps the number that a dictionary has for another spelling", async () => {
    const store = memoryStore();
    const dictionary = await GlobalDictionary.open(store, "user_id");
    await dictionary.add(["101.0", "1e+05", "1,204", UUID.toUpperCase()]);
    await built([day(1, 101, 100000, 9)], {}, store);
    await dictionary.add(["55.00000"]);
    const query = await built([day(2, 1204, UUID, 55, "9.0", "101.00")], {}, store);
    expect(await query(USERS)).toEqual([[6]]);
    expect((await GlobalDictionary.open(store, "user_id")).size).toBe(6);
  });

  test("is one with blanks around it or in its thousands, in filters and an erase too", async () => {
    const source = day(1, " u1", "u1 ", "u1", "1 204", 1204, "u2");
    const database = await open();
    await database.build(source);
    for (const [condition, rows] of [
      ["", 6],
      ["= 'u1'", 3],
      ["= ' u1'", 3],
      ["in ('1 204', 'u2 ')", 3],
    ]) {
      const sql = `select count(*) from events ${condition && "where user_id"} ${condition}`;
      expect([valuesOf(await database.query(sql)), valuesOf(await querySource(source, sql))]).toEqual([
        [[rows]],
        [[rows]],
      ]);
    }
    expect(valuesOf(await database.query(USERS))).toEqual([[3]]);
    await database.erase({ column: "user_id", values: ["u1 ", "1 204"] });
    expect(valuesOf(await database.query("select user_id from events"))).toEqual([["u2"]]);
  });

  test("is found where a dictionary has it with blanks", async () => {
    const store = memoryStore();
    await (await GlobalDictionary.open(store, "user_id")).add(["u1 ", "1 204"]);
    const query = await built([day(1, "u1", " u1", 1204, "u2")], {}, store);
    expect((await GlobalDictionary.open(store, "user_id")).size).toBe(3);
    expect(await query("select count(*) from events where user_id = 'u1'")).toEqual([[2]]);
    expect(await query(`${USERS} where user_id in ('u1', '1204')`)).toEqual([[2]]);
    await (await open(store)).erase({ column: "user_id", values: ["u1", "1204"] });
    expect(await query(USERS)).toEqual([[1]]);
  });

  test("matches a lookup's key", async () => {
    for (const keys of [
      ["101.0", "5.10"],
      ["101", "6"],
      ["101.0", UUID.toUpperCase()],
    ]) {
      const source = text("ref,plan", `${keys[0]},pro`, `${keys[1]},free`);
      const model = { name: "events", lookups: [{ name: "people", source, on: { user_id: "ref" } }] };
      const query = await built([day(1, "1.01e+02", "5.10", "5.1", 6, UUID)], { model, dimensions: ["plan"] });
      expect((await query("select plan, count(*) from events group by 1 order by 1")).join(" ")).toBe(
        "free,1 pro,1 ,3",
      );
    }
  });

  test("stays two where the column is declared text, on later days too", async () => {
    const store = memoryStore();
    await built([day(1, "101.0", "NULL")], { model: { name: "events", types: { user_id: "text" } } }, store);
    await built([day(2, 101, "None")], {}, store);
    const query = await built([day(3, "101.00")], { model: { name: "events", types: {} } }, store);
    expect(await query(USERS)).toEqual([[5]]);
  });
});

test.each([
  ["02-JAN-26 12.00.00.000000 AM", "02-JAN-26 12.00.00.500000 PM"],
  ["/Date(1767312000000)/", "/Date(1767355200500)/"],
])("times such as %s are a cube's time", async (...times) => {
  const lines = [
    text(
      "seen,user_id",
      times.map((time) => `${time},u1`),
    ),
    times.map((seen) => ({ seen, user_id: "u1" })),
  ];
  for (const source of lines) {
    const database = await open();
    expect((await database.build(source, { cube: "events" })).days).toContain("2026-01-02");
    const { rows } = await database.query("select seen::text from events order by 1");
    expect(rows.flatMap(Object.values)).toEqual(["2026-01-02 00:00:00", "2026-01-02 12:00:00.5"]);
  }
});

test("a file query counts every value of a column that holds no ids", async () => {
  const source = text("plan,country,app_version", "None,NA,1.0", "-,DE,1", "pro,FR,1.10", "pro,FR,1.1");
  const sql = "select count(distinct plan), count(distinct country) c, count(distinct app_version) v from events";
  expect(valuesOf(await querySource(source, sql))).toEqual([[3, 3, 4]]);
});

test("text that spells dates is not compared with a date by its characters", async () => {
  const source = text("dt,user_id,seen", "2026-01-01,a,12/31/2025", "2026-01-01,b,01/13/2026");
  const query = await built([source], { model: { name: "events", types: { seen: "text" } } });
  await expect(query("select count(*) from events where seen >= '2026-01-01'")).rejects.toThrow(/\d\d\/\d\d\/202/);
});

test("the report counts missing ids", async () => {
  const report = await (await open(memoryStore())).build(day(1, "a", "", "NULL", "NULL", "-"));
  expect(report.missingIds).toEqual({ user_id: 4 });
});

test("a load with none of the cube's ids is refused, unless it says that they are null", async () => {
  const first = [{ dt: "2026-01-01", user_id: "a" }];
  await expect(built([first, [{ dt: "2026-01-02", userId: "b" }]])).rejects.toThrow('has the key "user_id"');
  expect(await (await built([first, [{ dt: "2026-01-02", user_id: null }]]))(USERS)).toEqual([[1]]);
});

describe("odd values", () => {
  const column = (name, values) =>
    text(
      `dt,user_id,${name}`,
      values.map((value) => `2026-01-01,a,${value}`),
    );
  const numbers = Array.from({ length: 30 }, (_, i) => 100 + i);
  const dates = ["2025-06-01", "2025-06-02", "2025-06-03"];

  test.each([
    ["amount", [1, 2, "TBD"]],
    ["price_per_item", [1, 2, "TBD"]],
    ["ratio", [0.5, 1.5, 2.5, 3.5, "#DIV/0!"]],
    ["latency", [...numbers, "timeout"]],
    ["signup_date", [...dates, "Invalid date"]],
    ["seen", [...dates, "2025-13-45"]],
    ["seen", ["2026-01-01 10:00 GMT", "2026-06-01 10:00 BST"]],
  ])("in %s are bad rows, in a store and in a file query", async (name, values) => {
    const message = `line ${values.length + 1}, column "${name}": The value "${values.at(-1)}"`;
    await expect(built([column(name, values)])).rejects.toThrow(message);
    await expect(querySource(column(name, values), `select max(${name}) from events`)).rejects.toThrow(message);
  });

  test.each([
    ["StockCode", [...numbers, "POST"]],
    ["size", [38, 40, 42, "XL"]],
    ["app", [1.1, 1.2, 1.3, 1.4, "1.4.1"]],
    ["os_version", ["1.1", "1.10", "2.0"]],
  ])("in %s are text like the rest", async (name, values) => {
    const query = await built([column(name, values)]);
    expect((await query(`select ${name} from events group by 1`)).flat().sort()).toEqual(values.map(String).sort());
  });

  test("never move the time to another column", async () => {
    const source = text(
      "signup_date,event_time,user_id",
      [...dates, "never"].map((time) => `2025-01-01,${time},a`),
    );
    expect((await inferModel(source)).model.time).toBe("event_time");
  });

  test("name the cause where a zone is abbreviated", async () => {
    await expect(built([text("ts,user_id", "2026-06-01 10:00:00 BST,a")])).rejects.toThrow("such as BST stand for");
  });

  test("a version that was a whole number becomes text", async () => {
    const next = text("dt,user_id,version", "2026-01-02,a,1.1", "2026-01-02,a,1.10");
    const query = await built([column("version", [1]), next]);
    expect((await query("select version from events group by 1 order by 1")).flat()).toEqual(["1", "1.1", "1.10"]);
  });
});

test.each([
  [text("date,user_id", "46024,a"), "2026-01-02"],
  [text("order_date,user_id", "46024.99999999,a", "46023.5,a"), "2026-01-03"],
  [text("event_time,signup_date,user_id", "46024.25,45000,a"), "2026-01-02"],
  [[{ event_date: "20260102", user_id: "a" }], "2026-01-02"],
  [[{ ts: "1767355200000", user_id: "a" }], "2026-01-02"],
  [[{ dt: "01/13/2026", user_id: "a" }], "2026-01-13"],
])("finds the time in serial numbers and quoted digits %#", async (source, last) => {
  expect((await (await open(memoryStore())).build(source)).days).toMatch(new RegExp(`${last}$`));
});

describe("a cube remembers", () => {
  const sales = (date, amount, tax = 0) => text("dt\tuser_id\tamount\ttax", `${date}\ta\t${amount}\t${tax}`);
  const SUMS = "select sum(amount), sum(tax) t, max(dt) from events";

  test("its date order and decimal mark, for all its columns", async () => {
    const query = await built([sales("1/31/2026", "1.234,50"), sales("2/1/2026", "2.000", "1.000")]);
    expect(await query(SUMS)).toEqual([[3234.5, 1000, "2026-02-01"]]);
  });

  test("what an option said", async () => {
    const store = memoryStore();
    await built([sales("1/2/2026", "1,500")], { dateOrder: "dmy", decimalMark: "," }, store);
    expect(await (await built([sales("1/3/2026", "2,500")], {}, store))(SUMS)).toEqual([[4, 0, "2026-03-01"]]);
  });

  test("only what a file does not show by itself", async () => {
    const query = await built([sales("1/31/2026", "1,5"), sales("13/2/2026", "2.000", "0.25")]);
    expect(await query(SUMS)).toEqual([[3.5, 0.25, "2026-02-13"]]);
  });

  test("and so do the files of one load", async () => {
    const query = await built([[sales("2026-01-01", "2.000"), sales("2026-01-02", "1.234,50")]]);
    expect(await query(SUMS)).toEqual([[3234.5, 0, "2026-01-02"]]);
  });
});
