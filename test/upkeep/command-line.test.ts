import { expect, test } from "vitest";
import { queryRows, succeed, triecube, writeIn } from "../support/cli.ts";
import { LOG_MODEL, rowsOfDay, rowsOfDays, SUMMARY_SQL, summaryOf, toCsv } from "../support/daily-log.ts";
import { temporaryFolder } from "../support/stores.ts";

const ROWS = rowsOfDays(0, 2);

async function workplace(...options) {
  const cwd = temporaryFolder();
  writeIn(cwd, "events.csv", toCsv(ROWS));
  writeIn(cwd, "model.json", JSON.stringify(LOG_MODEL));
  await succeed(["build", "store", "events.csv", "--model", "model.json", ...options], { cwd });
  return { cwd };
}

/** Runs the first command that a refusal advises. */
async function follow(args, place) {
  const { status, stderr } = await triecube(args, place);
  expect(status).toBe(1);
  const [, command] = /\btriecube ((?:re)?build .*)/.exec(stderr);
  await succeed(command.replace("FILE...", "events.csv").split(" "), place);
}

test("a build with another model advises the rebuild that lets it through", async () => {
  const place = await workplace();
  writeIn(place.cwd, "model.json", JSON.stringify({ ...LOG_MODEL, where: "amount > 50" }));
  writeIn(place.cwd, "next.csv", toCsv(rowsOfDay(3)));
  const build = ["build", "store", "next.csv", "--model", "model.json", "--append"];
  await follow(build, place);
  await succeed(build, place);
  expect(await queryRows("store", SUMMARY_SQL, place)).toEqual(
    summaryOf(rowsOfDays(0, 3).filter(({ amount }) => amount > 50)),
  );
});

test.each([[[]], [["--no-rows"]]])(
  "a query that needs another model advises a command that works, after %j",
  async (options) => {
    const place = await workplace(...options);
    const query = ["query", "store", "select bitmap_count(bitmap_agg(country)) from events"];
    writeIn(place.cwd, "model.json", JSON.stringify({ ...LOG_MODEL, distinct: ["user_id", "country"] }));
    await follow(query, place);
    await succeed(query, place);
  },
);

test("rebuilds with workers, and erases a list as a spreadsheet saves it", async () => {
  const place = await workplace();
  await succeed(["rebuild", "store", "--dimensions", "country,amount", "--workers", "2"], place);
  const users = [ROWS[0].user_id, ROWS[30].user_id];
  writeIn(place.cwd, "ids.csv", `\ufeffuser_id\r\n"${users[0]}"\r\n${users[1]} \r\n\r\nnobody\r\n`);
  const { stdout } = await triecube(["erase", "store", "--column", "user_id", "ids.csv"], place);
  expect(stdout).toMatch(/^Erased 2 values of user_id.*Not found: "nobody"\./s);
  expect(await queryRows("store", SUMMARY_SQL, place)).toEqual(
    summaryOf(ROWS.filter(({ user_id }) => !users.includes(user_id))),
  );
});
