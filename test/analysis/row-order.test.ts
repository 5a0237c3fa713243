// Analyses that depend on the order of a user's rows, against a search of every chain of rows.
import { describe, expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { seeded } from "../support/random.ts";

const MINUTE = 60_000;
const { below, chance, pick } = seeded(21);
const ROWS = Array.from({ length: 1500 }, () => ({
  ts: Date.UTC(2026, 0, 1 + below(3), below(3), 10 * below(6)),
  user_id: chance(0.1) ? null : `u${below(160)}`,
  anonymous_id: `a${below(40)}`,
  event: pick(["view", "view", "cart", "buy"]),
  source: pick(["ads", "mail", null]),
  amount: below(100),
}));
const SOURCES = ["ads", "mail", null];
const MODEL = { name: "events", time: "ts", dimensions: ["event", "source"], distinct: ["user_id", "anonymous_id"] };

const is = (event) => [`event = '${event}'`, (row) => row.event === event];
const FUNNELS = {
  "three events": [is("view"), is("cart"), is("buy")],
  "one event three times": [is("view"), is("view"), is("view")],
  "conditions that overlap": [["amount > 30", (row) => row.amount > 30], is("view"), is("buy")],
};

async function cubeOf(model = MODEL) {
  const db = await open();
  const rows = ROWS.map((row) => ({ ...row, ts: new Date(row.ts) }));
  await db.build(rows.slice(0, 900), { model: { ...model, measures: ["amount"] } });
  await db.build(rows.slice(900), { append: true });
  return db;
}

const db = await cubeOf();

function rowsByMember(rows, memberOf = (row) => row.user_id) {
  const members = new Map();
  for (const row of rows)
    if (memberOf(row) !== null) members.set(memberOf(row), [...(members.get(memberOf(row)) ?? []), row]);
  return members;
}

/** Every list of different rows that meets the first `length` steps in order of time, within the window. */
function chains(rows, steps, length, window) {
  if (length === 0) return [[]];
  return chains(rows, steps, length - 1, window).flatMap((chain) =>
    rows
      .filter((row) => steps[length - 1][1](row) && !chain.includes(row))
      .filter((row) => length === 1 || (row.ts >= chain.at(-1).ts && row.ts - chain[0].ts <= window))
      .map((row) => [...chain, row]),
  );
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return values.length === 0 ? null : (sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2;
}

/** For each step: the members who reach it, and the median time of their chains that end first and start last. */
function expectedFunnel(members, steps, window = Infinity) {
  return steps.map((_, i) => {
    const reached = [...members].flatMap(([member, rows]) => {
      const [best] = chains(rows, steps, i + 1, window).sort((a, b) => a[i].ts - b[i].ts || b[0].ts - a[0].ts);
      return best ? [{ member, seconds: (best[i].ts - best[0].ts) / 1000 }] : [];
    });
    return { members: reached.map(({ member }) => member).sort(), seconds: median(reached.map((one) => one.seconds)) };
  });
}

const figures = (expected) => expected.map(({ members, seconds }) => [members.length, seconds]);
const figuresOf = ({ rows }) => rows.map(({ users, medianSeconds }) => [users, medianSeconds]);
const sqlOf = (steps) => steps.map(([sql]) => sql);

/** The members whose earliest row that passes a test has this source. Of simultaneous rows, the least source counts. */
function startingWith(source, members, starts) {
  const byTime = (a, b) => a.ts - b.ts || SOURCES.indexOf(a.source) - SOURCES.indexOf(b.source);
  return new Map([...members].filter(([, rows]) => rows.filter(starts).sort(byTime)[0]?.source === source));
}

async function listed(options) {
  const members = [];
  for await (const row of await db.members(options)) members.push(Object.values(row).at(-1));
  return members.sort();
}

describe.each(Object.entries(FUNNELS))("an ordered funnel of %s", (_, steps) => {
  const users = rowsByMember(ROWS);

  test.each([
    [undefined, Infinity],
    ["0s", 0],
    ["30m", 30 * MINUTE],
    ["1d", 1440 * MINUTE],
  ])("within %s", async (within, window) => {
    const expected = expectedFunnel(users, steps, window);
    const funnel = { steps: sqlOf(steps), ordered: true, within };
    expect(figuresOf(await db.funnel(funnel))).toEqual(figures(expected));
    expect(await listed({ funnel: { ...funnel, step: 2 } })).toEqual(expected[1].members);
    const dropped = expected[1].members.filter((user) => !expected[2].members.includes(user));
    expect(await listed({ funnel: { ...funnel, step: 3, dropped: true } })).toEqual(dropped);
  });

  test("by the first step's source, and by each source's own rows", async () => {
    const options = { steps: sqlOf(steps), ordered: true, by: "source" };
    const byFirst = SOURCES.flatMap((source) => expectedFunnel(startingWith(source, users, steps[0][1]), steps));
    expect(figuresOf(await db.funnel(options))).toEqual(figures(byFirst));
    const own = SOURCES.flatMap((source) =>
      expectedFunnel(rowsByMember(ROWS.filter((row) => row.source === source)), steps),
    );
    expect(figuresOf(await db.funnel({ ...options, byRows: true }))).toEqual(figures(own));
  });

  test("of an expression", async () => {
    const column = "coalesce(user_id, anonymous_id)";
    const expected = expectedFunnel(
      rowsByMember(ROWS, (row) => row.user_id ?? row.anonymous_id),
      steps,
      60 * MINUTE,
    );
    const funnel = { steps: sqlOf(steps), within: "1h" };
    const report = await db.funnel({ ...funnel, column });
    expect([report.column, figuresOf(report)]).toEqual([column, figures(expected)]);
    expect(await listed({ funnel: { ...funnel, step: 2 }, column })).toEqual(expected[1].members);
  });
});

test("an unordered funnel gives each user the source of their first step", async () => {
  const steps = [is("cart"), is("buy")];
  const expected = SOURCES.flatMap((source) => {
    const own = [...startingWith(source, rowsByMember(ROWS), steps[0][1]).values()];
    return [own.length, own.filter((rows) => rows.some(steps[1][1])).length].map((users) => [source, users]);
  });
  const { rows } = await db.funnel({ steps: sqlOf(steps), by: "source" });
  expect(rows.map(({ source, users }) => [source, users])).toEqual(expected);
});

describe.each([
  ["user_id", (row) => row.user_id],
  ["coalesce(user_id, anonymous_id)", (row) => row.user_id ?? row.anonymous_id],
])("retention of %s", (column, memberOf) => {
  const dayOf = (row) => new Date(row.ts).getUTCDate();

  test.each(["first", "every"])(
    "from the %s start gives each user the source of their starting row",
    async (cohorts) => {
      const members = rowsByMember(ROWS, memberOf);
      const cells = SOURCES.flatMap((source) =>
        [1, 2, 3].flatMap((day) => {
          const starts = (row) => row.event === "cart" && dayOf(row) === day;
          const isEarlier = (row) => cohorts === "first" && row.event === "cart" && dayOf(row) < day;
          const cohort = [...startingWith(source, members, starts)].filter(([, rows]) => !rows.some(isEarlier));
          return [0, 1, 2].slice(0, 4 - day).map((offset) => {
            const active = cohort.filter(([, rows]) =>
              rows.some((row) => row.event === "buy" && dayOf(row) === day + offset),
            );
            return { source, day, offset, size: cohort.length, active: active.map(([member]) => member) };
          });
        }),
      );
      const definition = { start: "event = 'cart'", activity: "event = 'buy'", cohorts };
      const { rows } = await db.retention({ ...definition, column, by: "source" });
      expect(rows.map(({ source, size, offset, users }) => [source, size, offset, users])).toEqual(
        cells.map(({ source, size, offset, active }) => [source, size, offset, active.length]),
      );
      const inCell = cells.filter(({ day, offset }) => day === 2 && offset === 1).flatMap(({ active }) => active);
      const retention = { ...definition, cohort: "2026-01-02", offset: 1 };
      expect(await listed({ retention, column, by: "source" })).toEqual(inCell.sort());
    },
  );
});

describe("a cube without rows", async () => {
  const bare = await cubeOf({ ...MODEL, rows: false });

  test("orders steps by their days, and says so", async () => {
    const steps = FUNNELS["three events"];
    const days = rowsByMember(ROWS.map((row) => ({ ...row, ts: new Date(row.ts).getUTCDate() })));
    const funnel = await bare.funnel({ steps: sqlOf(steps), ordered: true });
    expect(figuresOf(funnel)).toEqual(expectedFunnel(days, steps).map(({ members }) => [members.length, null]));
    expect(funnel.note).toContain("within one day is not known");
  });

  test("refuses a window, and steps that one row may meet", async () => {
    const unanswerable = { code: "UNANSWERABLE" };
    await expect(bare.funnel({ steps: ["true"], within: "1h" })).rejects.toMatchObject(unanswerable);
    const steps = sqlOf(FUNNELS["one event three times"]);
    await expect(bare.funnel({ steps, ordered: true })).rejects.toMatchObject(unanswerable);
  });
});

test.each([
  [{ dimensions: ["CustomerID"], distinct: ["InvoiceNo"] }, "CustomerID"],
  [{ distinct: ["user_agent_id", "visitor_id"] }, "visitor_id"],
])("with %j, analyses count %s", async (roles, column) => {
  const cube = await open();
  const row = (i) => ({ dt: "2026-01-01", CustomerID: i % 2, InvoiceNo: i, user_agent_id: 1, visitor_id: i % 2 });
  await cube.build([0, 1, 2, 3].map(row), { model: { name: "t", dimensions: [], measures: [], ...roles } });
  expect(await cube.rolling()).toMatchObject({ column, rows: [{ active: 2 }] });
});
