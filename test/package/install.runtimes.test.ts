import { expect, test } from "vitest";
import { inApp, installInto, logWithRows, usersBy } from "../runtimes/app.ts";
import { run } from "../runtimes/tools.ts";
import { temporaryFolder } from "../support/stores.ts";

async function expectCommandsToWork(project) {
  const folder = temporaryFolder();
  const rows = logWithRows(`${folder}/events.csv`, { rows: 20_000, users: 4000, days: 40 });
  const triecube = (...args) => run(`${project}/node_modules/.bin/triecube`, args, folder);
  const query = async (place, sql) =>
    JSON.parse(await triecube("query", place, `${sql} group by 1 order by 1`, "--format", "json")).map(Object.values);

  expect(
    await query("events.csv", "select date_trunc('month', dt)::date, count(distinct user_id) from events"),
  ).toEqual(usersBy(rows, ({ dt }) => `${dt.slice(0, 7)}-01`));
  await triecube("build", "./store", "events.csv", "--distinct", "user_id,device_id");
  const week = rows.filter(({ dt }) => dt >= "2026-01-15" && dt <= "2026-01-21");
  const sql = "select country, count(distinct user_id) from events where dt between '2026-01-15' and '2026-01-21'";
  expect(await query("./store", sql)).toEqual(usersBy(week, (row) => row.country));
}

test("installed from `npm pack`, the command line works", () => expectCommandsToWork(inApp()));

test("installed from a git URL, the last commit builds itself and works", async () => {
  const project = temporaryFolder();
  await installInto(project, `git+file://${process.cwd()}`);
  await expectCommandsToWork(project);
});

test("the demo prints its three answers, each time it is run", async () => {
  const demo = () => run("node_modules/.bin/tsx", ["scripts/demo.ts"]);
  const output = await demo();
  const rows = logWithRows(`${temporaryFolder()}/events.csv`, { rows: 300_000, users: 60_000, days: 59 });
  for (const keyOf of [(row) => `${row.dt.slice(0, 7)}-01`, (row) => row.platform]) {
    for (const [key, users] of usersBy(rows, keyOf)) expect(output).toMatch(new RegExp(`^${key} +${users}\\b`, "m"));
  }
  expect(output).toMatch(new RegExp(`^2026-02-28 +${usersBy(rows, (row) => row.dt).at(-1)[1]}$`, "m"));
  expect(await demo()).toBe(output);
});
