import { expect, test } from "vitest";
import { succeed } from "../support/cli.ts";
import { dataPath } from "../support/shared-data.ts";
import { temporaryFolder } from "../support/stores.ts";
import { examplesIn } from "./pages.ts";

test.each(examplesIn("console"))("the transcript at $place is what online-retail gives", async ({ code }) => {
  const cwd = temporaryFolder();
  await succeed(["build", "store", dataPath("events/online-retail.csv.gz"), "--distinct", "CustomerID"], { cwd });
  const [command, ...shown] = code.split("\n");
  const { stdout } = await succeed(command.split(" ").slice(2), { cwd });
  expect(stdout.replace(/ +$/gm, "")).toBe(shown.join("\n"));
});
