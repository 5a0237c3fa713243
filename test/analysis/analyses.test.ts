import { describe, expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { seeded } from "../support/random.ts";

const MODEL = { name: "events", time: "dt", dimensions: ["country", "event"], distinct: ["device", "user_id"] };
const DAY = 86_400_000;
const iso = (time) => new Date(time).toISOString().slice(0, 10);

const { below, chance, pick } = seeded(9);
const ROWS = Array.from({ length: 900 }, () => ({
  dt: chance(0.02) ? null : iso(Date.UTC(2025, 11, 20 + below(12) + pick([0, 14, 75]))),
  country: pick(["FR", "", null]),
  event: pick(["view", "view", "cart", "buy"]),
  user_id: chance(0.05) ? null : `u${below(150)}`,
  device: `d${below(9)}`,
}));
const COUNTRIES = ["", "FR", null];
const DATED = ROWS.filter(({ dt }) => dt !== null);

const START_OF = {
  day: (dt) => dt,
  week: (dt) => iso(Date.parse(dt) - ((new Date(dt).getUTCDay() + 6) % 7) * DAY),
  month: (dt) => `${dt.slice(0, 8)}01`,
};
const usersOf = (rows) => new Set(rows.map(({ user_id }) => user_id).filter((user) => user !== null));
const countOf = (users, test) => [...users].filter(test).length;
const is = (event) => (row) => row.event === event;

/** Every period from the first with rows to the last. */
function periodsOf(rows, period) {
  const days = rows.map(({ dt }) => Date.parse(dt));
  const starts = new Set();
  for (let day = Math.min(...days); day <= Math.max(...days); day += DAY) starts.add(START_OF[period](iso(day)));
  return [...starts];
}

async function cubeOf(rows, model = MODEL) {
  const db = await open();
  await db.build(rows, { model });
  return db;
}

const db = await cubeOf(ROWS.slice(0, 500));
await db.build(ROWS.slice(500), { append: true });

describe.each(["day", "week", "month"])("by %s", (period) => {
  const [from, to] = ["2026-01-05", "2026-03-10"];
  const kept = DATED.filter(({ dt }) => dt <= to);
  const periods = periodsOf(kept, period);
  const shown = (start) => start >= START_OF[period](from);
  const within = (rows, first, last) =>
    usersOf(rows.filter(({ dt }) => START_OF[period](dt) >= first && START_OF[period](dt) <= last));

  test.each(["first", "every"])("retention from the %s start", async (cohorts) => {
    const expected = COUNTRIES.flatMap((country) => {
      const rows = kept.filter((row) => row.country === country);
      return periods.flatMap((cohort, i) => {
        const before = cohorts === "first" ? within(rows.filter(is("cart")), "", periods[i - 1] ?? "") : new Set();
        const members = [...within(rows.filter(is("cart")), cohort, cohort)].filter((user) => !before.has(user));
        return (members.length > 0 && shown(cohort) ? periods.slice(i, i + 6) : []).map((later, offset) => {
          const active = within(rows.filter(is("view")), later, later);
          const users = countOf(members, (user) => active.has(user));
          return { country, cohort, size: members.length, offset, users, rate: users / members.length };
        });
      });
    });
    const conditions = { start: "event = $1", activity: "event = 'view' -- came back", params: ["cart"] };
    const { rows } = await db.retention({
      period,
      cohorts,
      from,
      to,
      by: "COUNTRY",
      byRows: true,
      periods: 5,
      ...conditions,
    });
    expect(expected.length).toBeGreaterThan(5);
    expect(rows).toEqual(expected);
  });

  test.each([1, 2, 7, 500])("rolling users over a window of %i", async (window) => {
    const expected = COUNTRIES.flatMap((country) => {
      const rows = kept.filter((row) => row.country === country && row.event !== "buy");
      const ending = (i, width) => within(rows, periods[i - width + 1] ?? "", periods[i] ?? "");
      const all = periods.map((start, i) => {
        const [active, before, inWindow] = [ending(i, 1), ending(i - 1, 1000), ending(i, window)];
        return {
          country,
          period: start,
          active: active.size,
          rolling: inWindow.size,
          cumulative: ending(i, 1000).size,
          new: countOf(active, (user) => !before.has(user)),
          returning: countOf(active, (user) => before.has(user)),
          lapsed: countOf(ending(i - 1, window), (user) => !inWindow.has(user)),
        };
      });
      return all.filter((row) => shown(row.period));
    });
    expect((await db.rolling({ period, window, from, to, by: "country", where: "event <> 'buy'" })).rows).toEqual(
      expected,
    );
  });

  test.each([false, true])("a funnel, with ordered %s", async (ordered) => {
    const events = ["view", "cart", "buy"];
    const rows = kept.filter(({ dt }) => dt >= from);
    const expected = periods.flatMap((start) => {
      const inPeriod = rows.filter(({ dt }) => START_OF[period](dt) === start).sort((a, b) => a.dt.localeCompare(b.dt));
      const depths = [...usersOf(inPeriod)].map((user) => {
        let since = "";
        const missed = events.findIndex((event) => {
          const step = inPeriod.find((row) => row.user_id === user && row.event === event && row.dt >= since);
          if (ordered) since = step?.dt;
          return !step;
        });
        return missed < 0 ? events.length : missed;
      });
      return inPeriod.length === 0 ? [] : events.map((_, i) => [start, i + 1, countOf(depths, (depth) => depth > i)]);
    });
    const funnel = await db.funnel({ steps: events.map((event) => `event = '${event}'`), period, ordered, from, to });
    expect(funnel.rows.map((row) => [row.period, row.step, row.users])).toEqual(expected);
    expect(funnel.note).toContain(ordered ? "within one day is not known" : "any order");
  });
});

test("a funnel over everything gives shares, and none of nobody", async () => {
  const { rows } = await db.funnel({ steps: ["true", "event = 'buy'", "false", "true"] });
  const [all, buyers] = [usersOf(ROWS).size, usersOf(ROWS.filter(is("buy"))).size];
  expect(rows.map(({ users, rate, stepRate }) => [users, rate, stepRate])).toEqual([
    [all, 1, 1],
    [buyers, buyers / all, buyers / all],
    [0, 0, 0],
    [0, 0, null],
  ]);
});

test("members are the original ids", async () => {
  const from = "2026-01-05";
  const expected = COUNTRIES.flatMap((country) => {
    const rows = DATED.filter((row) => row.country === country);
    const unwanted = usersOf(rows.filter((row) => row.dt < from || row.event === "buy"));
    const wanted = [...usersOf(rows.filter(is("cart")))].filter((user) => !unwanted.has(user));
    return wanted.map((user_id) => ({ country, user_id }));
  });
  const members = await db.members({
    did: ["event = 'cart'"],
    didNot: ["event = 'buy'"],
    new: true,
    from,
    by: "country",
  });
  const rows = [];
  for await (const row of members) rows.push(row);
  expect(members.size).toBe(expected.length);
  expect(expected.length).toBeGreaterThan(5);
  expect(rows.map((row) => JSON.stringify(row)).sort()).toEqual(expected.map((row) => JSON.stringify(row)).sort());
});

test("a large cohort comes in batches", async () => {
  const ids = Array.from({ length: 70_000 }, (_, id) => ({ id: id * 3 }));
  const cube = await cubeOf(ids, { name: "t", time: null, dimensions: [], distinct: ["id"], types: { id: "uint32" } });
  const batches = [];
  for await (const batch of (await cube.members()).batches()) batches.push(batch);
  expect(batches).toHaveLength(2);
  expect(batches.flat().every((row, i) => row.id === ids[i].id)).toBe(true);
  await expect(cube.rolling()).rejects.toThrow("has no time column");
});

describe("small cases", () => {
  const daily = (days) =>
    cubeOf(
      Object.entries(days).flatMap(([day, users]) => [...users].map((u) => ({ dt: `2026-01-0${day}`, u }))),
      { name: "t", time: "dt", distinct: ["u"] },
    );

  test("a window spans a day without rows", async () => {
    const { rows } = await (await daily({ 1: "ab", 2: "b", 4: "c" })).rolling({ window: 2 });
    expect(rows.map(({ rolling }) => rolling)).toEqual([2, 2, 1, 1]);
  });

  test("cumulative and new users", async () => {
    const { rows } = await (await daily({ 1: "ab", 2: "b", 3: "c" })).rolling();
    expect(rows.map((row) => [row.cumulative, row.new])).toEqual([
      [2, 2],
      [2, 0],
      [3, 1],
    ]);
  });

  test("retention over a day without rows", async () => {
    const { rows } = await (await daily({ 1: "235", 2: "234", 3: "156", 5: "2" })).retention({ to: "2026-01-09" });
    expect(rows.filter(({ cohort }) => cohort === "2026-01-01").map(({ users }) => users)).toEqual([3, 2, 1, 0, 1]);
  });

  test("a filter that keeps nothing", async () => {
    const where = "event = 'none'";
    expect([(await db.retention({ where })).rows, (await db.rolling({ where })).rows]).toEqual([[], []]);
    expect((await db.members({ where })).size).toBe(0);
  });

  test("a breakdown may have any name", async () => {
    const names = ["size", "__proto__", 'a "b"'];
    const row = Object.fromEntries([["dt", "2026-01-01"], ["u", "a"], ...names.map((name) => [name, "x"])]);
    const cube = await cubeOf([row], { name: "my log", time: "dt", dimensions: names, distinct: ["u"] });
    const { rows } = await cube.retention({ by: [...names, "upper(size)"] });
    const keys = [
      ["by_size", "x"],
      ["__proto__", "x"],
      ['a "b"', "x"],
      ["upper(size)", "X"],
    ];
    expect(Object.entries(rows[0]).slice(0, 4)).toEqual(keys);
  });
});

test.each([
  ["retention", { were: "true" }, 'Did you mean "where"?'],
  ["retention", { period: "year" }, "Give day, week or month"],
  ["retention", { column: "user" }, 'Did you mean "user_id"?'],
  ["retention", { where: "true) or (true" }, "Syntax error"],
  ["retention", { start: "evnt = 'a'" }, 'Did you mean "event"?'],
  ["retention", { cube: "other" }, 'no cube "other"'],
  ["rolling", { window: 0 }, "at least 1"],
  ["rolling", { from: "2026-02-30" }, "a date such as"],
  ["rolling", { from: "2026-02-02", to: "2026-02-01" }, "after to"],
  ["funnel", undefined, "an object of options"],
  ["funnel", { steps: [] }, "needs steps"],
  ["funnel", { steps: ["true"], within: "an hour" }, "such as 30m"],
  ["funnel", { steps: ["true"], within: "1h" }, "Give whole days"],
  ["members", { funnel: { steps: ["true"], step: 2 } }, "from 1 to 1"],
  ["members", { did: ["true"], retention: { cohort: "2026-01-01" } }, "one of the three"],
  ["members", { new: true }, "Give that day as from"],
])("%s with %j is refused", async (name, options, words) => {
  await expect(db[name](options)).rejects.toMatchObject({
    name: "TriecubeError",
    message: expect.stringContaining(words),
  });
});
