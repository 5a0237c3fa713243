import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { serveFolder } from "../support/static-server.ts";
import { inApp, logWithRows, usersBy, writeInApp } from "./app.ts";
import { outputOf } from "./browsers.ts";
import { run, tool } from "./tools.ts";

const server = await serveFolder(inApp());
const browser = await launchChromium();
afterAll(() => Promise.all([browser.close(), server.close()]));

const LOG = writeInApp("work/events.csv", "");
const rows = logWithRows(LOG, { rows: 50_000, users: 9000 });
const example = (program, ...args) => run(program, args, inApp());

test("Node, with import and with require", async () => {
  expect(await example(process.execPath, "examples/node.mjs", LOG, "work/example-store")).toBe("9000 users\n");
  expect(await example(process.execPath, "examples/require.cjs")).toBe("3 users\n");
});

test("Deno with npm:triecube, and no permission", async () => {
  expect(await example(tool("deno"), "run", "--no-prompt", "--cached-only", "examples/deno.ts")).toBe("3 users\n");
});

test("Deno with a URL, and no permission but to import from it", async () => {
  const flags = ["--no-prompt", "--no-npm", "--reload", `--allow-import=${new URL(server.url).host}`];
  expect(await example(tool("deno"), "run", ...flags, `${server.url}/examples/url-import.js`)).toBe("3 users\n");
});

test("a module script with a URL", async () => {
  writeInApp("work/url-import.html", '<script type="module" src="../examples/url-import.js"></script>');
  const page = await browser.newPage();
  const logged = page.waitForEvent("console", (message) => message.type() === "log");
  await page.goto(`${server.url}/work/url-import.html`);
  expect((await logged).text()).toBe("3 users");
});

test("Bun", async () => {
  expect(await example(tool("bun"), "examples/bun.ts", LOG)).toBe("9000 users\n");
});

test("a script tag, from file://", async () => {
  expect(await outputOf(browser, pathToFileURL(inApp("examples/script-tag.html")).href)).toBe("3 users");
});

test("a Worker", async () => {
  const choose = (page) => page.setInputFiles("input", LOG);
  expect(await outputOf(browser, `${server.url}/examples/worker/`, choose)).toBe("9000 users");
});

test("the dashboard, over a published store on a plain file server", async () => {
  await example("node_modules/.bin/triecube", "build", "work/dashboard-store", LOG);
  await example("node_modules/.bin/triecube", "publish", "work/dashboard-store", "examples/dashboard/store");
  const page = await browser.newPage();
  await page.goto(`${server.url}/examples/dashboard/`);
  await page.getByText("Choose a day").waitFor();
  const count = (users) => users.toLocaleString("en-US");
  const titles = await page.locator("#days button").evaluateAll((bars) => bars.map((bar) => bar.title));
  expect(titles).toEqual(usersBy(rows, (row) => row.dt).map(([day, users]) => `${day}: ${count(users)} users`));

  await page.getByTitle("2026-01-21").click();
  await page.getByText("7 days to 2026-01-21").waitFor();
  const week = rows.filter(({ dt }) => dt >= "2026-01-15" && dt <= "2026-01-21");
  const top = usersBy(week, (row) => row.country).sort((a, b) => b[1] - a[1]);
  const cells = top.slice(0, 10).flatMap(([country, users]) => [country, count(users)]);
  expect(await page.locator("td").allTextContents()).toEqual(cells);
});
