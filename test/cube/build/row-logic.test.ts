import { describe, expect, it } from "vitest";
import { open } from "../../../src/database/index.ts";
import { GlobalDictionary } from "../../../src/global-dictionary/global-dictionary.ts";
import { memoryStore } from "../../../src/store/memory-store.ts";
import { answersOf, expectedAnswers, MODEL, makeEvents, rowsOf } from "./events.ts";

const file = (...lines) => new Blob([`${lines.join("\n")}\n`]);

async function cubeOf(source, model, store = memoryStore()) {
  const db = await open(store);
  await db.build(source, { model: { name: "t", time: null, dimensions: [], distinct: [], measures: [], ...model } });
  return db;
}

describe("computed columns and the row filter", () => {
  it("agree with the same logic on the rows, over many batches", async () => {
    const events = makeEvents(1, 12_000, { days: 10, shuffled: true });
    const renamed = events.map(({ amount, user_id, ...rest }) => ({ ...rest, half: amount, name: user_id }));
    const model = {
      ...MODEL,
      computed: { amount: "half * 2", user_id: "upper(name)" },
      where: "amount > 0 or country = 'US'",
    };
    const db = await open();
    await db.build(renamed, { model, memory: 2 ** 20 });
    const kept = events
      .filter(({ amount, country }) => amount > 0 || country === "US")
      .map((event) => ({
        ...event,
        amount: event.amount && event.amount * 2,
        user_id: event.user_id?.toUpperCase() ?? null,
      }));
    expect(await answersOf(db)).toEqual(expectedAnswers(kept));
  });

  it("filter first, so that dropped rows neither fail a formula nor get ids", async () => {
    const store = memoryStore();
    const model = { distinct: ["u"], measures: ["q"], computed: { q: "a / b" }, where: "b <> 0" };
    const db = await cubeOf(file("u,a,b", "x,1,0", "y,6,3", "z,1,"), model, store);
    expect(await rowsOf(db, "select count(*), sum(q) from t")).toEqual([[1, 2]]);
    expect((await GlobalDictionary.open(store, "u")).size).toBe(1);
  });

  it("may drop every row", async () => {
    const db = await cubeOf(file("u", "x"), { distinct: ["u"], where: "false" });
    expect(await rowsOf(db, "select count(*), count(distinct u) from t")).toEqual([[0, 0]]);
  });

  it("name the values on which they fail", async () => {
    const building = cubeOf(file("a,b", "1,1", "7,0", "2,2"), { measures: ["q"], computed: { q: "a / b" } });
    await expect(building).rejects.toThrow(/computed column "q" fails on a row of .+ where a is "7" and b is "0"/);
  });

  it("see the time before it is cut to its grain", async () => {
    const model = { time: "ts", dimensions: ["hour"], computed: { hour: "extract(hour from ts)" } };
    const db = await cubeOf(file("ts", "2026-01-01 05:00:00", "2026-01-01 17:30:00"), model);
    expect(await rowsOf(db, "select ts::date, hour from t group by 1, 2 order by 2")).toEqual([
      ["2026-01-01", 5],
      ["2026-01-01", 17],
    ]);
  });

  it("may give the time, a declared type and each other's input", async () => {
    const computed = { day: "start + days", price: "days * 1.005", twice: "price * 2" };
    const model = { time: "day", computed, measures: ["twice"], types: { price: "decimal(9,2)" } };
    const db = await cubeOf(file("start,days", "2026-01-30,3"), model);
    expect(await rowsOf(db, "select day, sum(twice) from t group by 1")).toEqual([["2026-02-02", 6.04]]);
  });

  it("are refused in a role that their type cannot fill", async () => {
    const building = cubeOf(file("a", "x"), { measures: ["q"], computed: { q: "upper(a)" } });
    await expect(building).rejects.toThrow(/measure must be a number/);
  });
});

describe("lookups", () => {
  const sales = () => file("country,city,u", "US,Paris,a", "FR,Paris,b", "FR,Lyon,b", "FR,Nice,c", ",Lyon,d");
  const cities = (...rows) => ({
    name: "cities",
    source: file("land,name,region", ...rows),
    on: { country: "land", city: "name" },
    derived: ["region"],
  });
  const model = (...lookups) => ({ dimensions: ["country", "city"], distinct: ["u"], lookups });
  const BY_REGION = "select region, count(*) from t group by 1 order by 1";

  it("join on composite keys, and NULL matches nothing", async () => {
    const db = await cubeOf(sales(), model(cities("US,Paris,1", "FR,Paris,2", "FR,Lyon,2", ",Lyon,3", ",Lyon,4")));
    expect(await rowsOf(db, BY_REGION)).toEqual([
      [1, 1],
      [2, 2],
      [null, 2],
    ]);
  });

  it("join through each other, across types", async () => {
    const regions = {
      name: "regions",
      source: file("id,zone", "1,west", "2,east", "n/a,none"),
      on: { "cities.region": "id" },
    };
    const db = await cubeOf(sales(), model(cities("US,Paris,1", "FR,Paris,2", "FR,Lyon,9"), regions));
    expect(await rowsOf(db, "select zone, count(*) from t group by 1 order by 1")).toEqual([
      ["east", 1],
      ["west", 1],
      [null, 3],
    ]);
  });

  it("refuse a duplicate key, by name", async () => {
    const building = cubeOf(sales(), model(cities("US,Paris,1", "FR,Lyon,2", "FR,Lyon,3")));
    await expect(building).rejects.toThrow(/"cities" has more than one row with land = "FR" and name = "Lyon"/);
  });

  it("may be empty", async () => {
    expect(await rowsOf(await cubeOf(sales(), model(cities())), BY_REGION)).toEqual([[null, 5]]);
  });

  it("are stored for later builds, and rows keep the version that they were built with", async () => {
    const db = await cubeOf(sales(), model(cities("US,Paris,1")));
    await db.build(file("country,city,u", "US,Paris,e"), { append: true });
    const changed = { name: "t", ...model(cities("US,Paris,2.5")) };
    await db.build(file("country,city,u", "US,Paris,f"), { append: true, model: changed });
    expect(await rowsOf(db, BY_REGION)).toEqual([
      [1, 2],
      [2.5, 1],
      [null, 4],
    ]);
    expect(await rowsOf(db, "select land, name, region from cities")).toEqual([["US", "Paris", 2.5]]);
  });
});
