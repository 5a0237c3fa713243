import { expect, test } from "vitest";
import { succeed, triecube, writeIn } from "../support/cli.ts";
import { temporaryFolder } from "../support/stores.ts";

const CSV = `dt,user_id,event
2026-01-01,a,view
2026-01-01,b,view
2026-01-02,b,buy
2026-01-02,=c,view
`;

test("each analysis runs from the command line", async () => {
  const cwd = temporaryFolder();
  writeIn(cwd, "events.csv", CSV);
  await succeed(["build", "store", "events.csv", "--distinct", "user_id", "--dimensions", "event"], { cwd });
  const run = (name, ...args) => succeed([name, "store", ...args], { cwd });
  const cells = ({ stdout }) =>
    stdout
      .trim()
      .split("\n")
      .slice(2)
      .map((line) => line.trim().split(/ +/).join(" "));

  expect(cells(await run("retention"))).toEqual(["2026-01-01 2 2 1", "2026-01-02 1 1"]);
  expect(cells(await run("retention", "--percent", "--from", "2026-01-02"))).toEqual(["2026-01-02 1 100.0%"]);

  const rolling = await run(
    "rolling",
    "--window",
    "1",
    "--by",
    "event",
    "--where",
    "event = $1",
    "--param",
    "view",
    "-f",
    "json",
  );
  expect(JSON.parse(rolling.stdout)[1]).toEqual({
    event: "view",
    period: "2026-01-02",
    active: 1,
    rolling: 1,
    cumulative: 3,
    new: 1,
    returning: 0,
    lapsed: 2,
  });

  const funnel = await run("funnel", "--step", "event='view'", "--step", "event='buy'");
  expect(cells(funnel)[1]).toBe("2 event='buy' 1 33.3% 33.3%");
  expect(funnel.stderr).toContain("Counted user_id");
  const steps = ["--step", "event='view'", "--step", "event='buy'", "--within", "1d"];
  expect(cells(await succeed(["funnel", "events.csv", ...steps], { cwd }))[1]).toBe("2 event='buy' 1 33.3% 33.3% 1 d");

  expect((await run("members", "--did-not", "event = 'buy'", "-f", "csv")).stdout).toBe("user_id\n'=c\na\n");

  const refused = await triecube(["rolling", "store", "--by", "evnt"], { cwd });
  expect(refused).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining('Did you mean "event"?') });
});
