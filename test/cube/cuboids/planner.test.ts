import { expect, test } from "vitest";
import { packCombinations, proposeGroups } from "../../../src/cube/cuboids/advice.ts";
import { open, planCube } from "../../../src/database/index.ts";
import { splitStatements } from "../../../src/expression/parse/statements.ts";
import { sampleEvents } from "../../../src/sample/events.ts";
import { succeed, writeIn } from "../../support/cli.ts";
import { refusal } from "../../support/daily-log.ts";
import { temporaryFolder } from "../../support/stores.ts";

const log = new File([...sampleEvents({ rows: 60_000, users: 9000, days: 4, seed: 5 })], "events.csv");
const [header, ...lines] = (await log.text())
  .trimEnd()
  .split("\n")
  .map((line) => line.split(","));
const cuboidsOf = async (db) => (await db.info()).cubes[0].cuboids.map(({ dimensions }) => dimensions.join());

test("a plan's estimates are near the truth, and it marks what a build then makes", async () => {
  const plan = await planCube(log);
  expect(plan.cuboids).toHaveLength(63);
  const close = plan.cuboids.filter(({ dimensions, rows }) => {
    const places = dimensions.map((name) => header.indexOf(name));
    return Math.abs(rows / new Set(lines.map((line) => places.map((place) => line[place]).join())).size - 1) <= 0.02;
  });
  expect(close.length).toBeGreaterThanOrEqual(60);

  const db = await open();
  await db.build(log);
  const marked = plan.cuboids.filter(({ built }) => built).map(({ dimensions }) => dimensions.join());
  expect(marked.length).toBeGreaterThan(2);
  expect((await cuboidsOf(db)).sort()).toEqual(marked.sort());
  expect(Math.abs(plan.bytes / (await db.info()).bytes - 1)).toBeLessThan(0.25);
  // City determines country, so country comes free with it.
  expect(marked.filter((cuboid) => cuboid.includes("city") && !cuboid.includes("country"))).toEqual([]);
});

test("the planner builds only what the rules allow, and all that the model names", async () => {
  const db = await open();
  const groups = [{ includes: ["dt", "platform", "event"], mandatory: ["dt"], joints: [["platform", "event"]] }];
  await db.build(log, { model: { name: "events", groups, cuboids: [["channel"]] } });
  expect((await cuboidsOf(db)).sort()).toEqual(["channel", "dt", "dt,platform,event"]);
});

test("a group takes the heaviest dimension and weighs the rest again", () => {
  const history = Object.entries({ A: 105, B: 100, C: 90, AC: 80, AB: 10 }).map(([names, queries]) => ({
    dimensions: [...names],
    queries,
  }));
  expect(proposeGroups(history)).toEqual([{ includes: [..."ACB"], mandatory: [], hierarchies: [], joints: [] }]);
  const pairs = [
    { dimensions: [..."TX"], queries: 500 },
    { dimensions: [..."TY"], queries: 50 },
    { dimensions: ["Z"], queries: 1 },
  ];
  expect(proposeGroups(pairs)).toMatchObject([{ includes: [..."TXY"], mandatory: ["T"] }]);
});

const BY_CITY = "select city, event, count(distinct user_id) as users from events group by 1, 2 order by 1, 2";
const BY_CHANNEL =
  "select channel, count(distinct user_id) as users from events where platform = $1 group by 1 order by 1";

test("advice from the query log is built from stored cuboids, and changes no answer", async () => {
  const db = await open(undefined, { queryLog: true });
  await db.build(log);
  const answers = () => Promise.all([db.query(BY_CITY), db.query(BY_CITY), db.query(BY_CHANNEL, ["ios"])]);
  const before = await answers();
  const cuboids = await cuboidsOf(db);

  const advice = await db.advise();
  expect(advice).toMatchObject({ queries: 3, coverage: 1, groupCoverage: 1, applied: false });
  expect(advice.cuboids).toEqual([["dt"], ["city", "event"], ["platform", "channel"]]);
  expect(await cuboidsOf(db)).toEqual(cuboids);

  await db.advise(db.queryLog, { apply: true });
  const [cube] = (await db.info()).cubes;
  expect(cube.model.cuboids).toEqual(advice.cuboids);
  expect(cube.cuboids.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(advice.bytes);
  expect(await answers()).toEqual(before);
  expect(await db.explain(BY_CITY)).toMatchObject([{ storedCounts: true, segments: [{ cuboid: ["city", "event"] }] }]);
  await expect(db.advise(["select nothing from events"])).rejects.toMatchObject(refusal("INVALID_INPUT", "nothing"));
});

test("advice leaves the time out of a cuboid for ranges that take whole segments", async () => {
  const db = await open();
  await db.build(log);
  const since = (day) => `select platform, count(distinct user_id) from events where dt >= '${day}' group by 1`;
  expect((await db.advise([since("2025-01-01")])).cuboids).toContainEqual(["platform"]);
  expect((await db.advise([since("2026-01-03")])).cuboids).toEqual([["dt"], ["dt", "platform"]]);
});

test("a history is cut at semicolons outside text and comments, or else at lines that start a query", () => {
  expect(splitStatements("select ';' -- a; b\nfrom t; /* ; */\nselect 2;\n")).toEqual([
    "select ';'  \nfrom t",
    "select 2",
  ]);
  expect(splitStatements("select 1\r\nfrom t\r\nSELECT 2")).toEqual(["select 1\r\nfrom t", "SELECT 2"]);
});

test("plan and advise work from the command line", async () => {
  const cwd = temporaryFolder();
  const json = async (...args) => JSON.parse((await succeed([...args, "--format", "json"], { cwd })).stdout);
  writeIn(cwd, "events.csv", await log.text());
  writeIn(cwd, "model.json", JSON.stringify({ name: "events", time: "dt", dimensions: ["city", "event"] }));
  writeIn(cwd, "history.sql", `${BY_CITY};\nselect oops;\n`);
  expect((await json("plan", "--model", "model.json")).cuboids).toHaveLength(7);
  expect((await succeed(["plan", "--model", "model.json", "events.csv"], { cwd })).stdout).toMatch(
    /yes +4 +[\d.]+ KB +dt\n/,
  );
  await succeed(["build", "store", "events.csv"], { cwd });
  expect(await json("advise", "store", "history.sql", "--apply")).toMatchObject({
    cuboids: [["dt"], ["city", "event"]],
    skipped: [{ statement: 2 }],
    applied: true,
  });
});

test("rare combinations share a cuboid while it stays small, and frequent ones keep their own", () => {
  const history = [
    { dimensions: ["a"], queries: 80 },
    { dimensions: ["b", "c"], queries: 8 },
    { dimensions: ["d"], queries: 7 },
    { dimensions: ["e", "f"], queries: 3 },
    { dimensions: ["c", "d"], queries: 2 },
  ];
  expect(packCombinations(history, (dimensions) => dimensions.length <= 3)).toEqual([
    { dimensions: ["a"], queries: 80 },
    { dimensions: ["b", "c", "d"], queries: 17 },
    { dimensions: ["e", "f"], queries: 3 },
  ]);
});
