// Drives the explorer as a user does, by the names on the screen.
import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { CLI, succeed, writeIn } from "../support/cli.ts";
import { toCsv } from "../support/daily-log.ts";
import { startExplorer } from "../support/explorer.ts";
import { seeded } from "../support/random.ts";
import { serveFolder } from "../support/static-server.ts";
import { temporaryFolder } from "../support/stores.ts";

export const PAGE_FOLDER = join(dirname(CLI), "explorer");
const PATIENCE_MS = 60_000;

export const browser = await launchChromium();
/** A static host of the page alone. */
export const host = await serveFolder(PAGE_FOLDER);
afterAll(() => Promise.all([browser.close(), host.close()]));

export const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };

/** Opens a page in a new profile. The test fails if a page throws, or asks anything of another origin. */
export async function visit(url, options = {}, prepare = async (_context) => {}) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on("weberror", (event) => faults.push(event.error().stack));
  context.on(
    "request",
    (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await prepare(context);
  return openTab(context, url);
}

export async function openTab(context, url) {
  const page = await context.newPage();
  await page.goto(url, { waitUntil: "commit" });
  return page;
}

/** The fragment of a view. */
export const address = (view) =>
  `#${new URLSearchParams(Object.entries(view).map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]))}`;

export const shown = (number) => number.toLocaleString("en-US");
export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS });
export const total = (page) => eventually(() => page.locator(".tile strong").first().textContent());
export const alert = (page) => eventually(async () => (await page.getByRole("alert").allTextContents()).join("\n"));
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const control = (page, name) => page.getByLabel(name, { exact: true });
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const goToTab = (page, name) => page.getByRole("link", { name, exact: true }).click();
export const fitsWidth = (page) => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
export const cells = (scope) =>
  scope.locator("tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

export const choose = (page, files) =>
  page
    .locator("input[type=file]")
    .first()
    .setInputFiles(
      Object.entries(files).map(([name, content]) => ({ name, mimeType: "text/csv", buffer: Buffer.from(content) })),
    );

export async function buildCube(page, files, button = "Build") {
  await choose(page, files);
  await press(page, button);
  await page.locator(".title").waitFor();
}

export async function runSql(page, sql) {
  await control(page, "SQL").fill(sql);
  await page.keyboard.press("Control+Enter");
}

/** Sets the open panel's condition, and closes it. */
export async function pick(page, column, values, test = "is") {
  await control(page, "Column").selectOption(column);
  await control(page, "Test").selectOption(test);
  for (const name of values) await page.getByRole("checkbox", { name, exact: true }).click();
  await press(page, "Done");
}

/** The lines of the file that a click saves. */
export async function downloadBy(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path(), "utf8")
    .trimEnd()
    .split("\n");
}

/** Runs a function, given as text, on the files of each IndexedDB database of the page. */
export const inEachStore = (page, use) =>
  page.evaluate(`(async () => {
    const done = (request) => new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const results = [];
    for (const { name } of await indexedDB.databases()) {
      const database = await done(indexedDB.open(name));
      results.push(await done((${use})(database.transaction("files", "readwrite").objectStore("files"))));
      database.close();
    }
    return results;
  })()`);

/** For each database, the paths of its files. */
export const storedPaths = (page) => inEachStore(page, "(files) => files.getAllKeys()");

export const usersOf = (rows) => [...new Set(rows.map((row) => row.user_id))].sort();

/** 40 days from Wednesday 2026-01-07, with a row every 20 minutes. Austria has rows in the first and last weeks only. */
export const EVENTS = (() => {
  const random = seeded(7);
  return Array.from({ length: 40 * 72 }, (_, i) => ({
    ts: new Date(Date.UTC(2026, 0, 7, 0, 20 * i)).toISOString().slice(0, 19).replace("T", " "),
    user_id: `u${random.below(40 + (i >> 4))}`,
    event: random.pick(["view", "view", "view", "cart", "cart", "buy"]),
    country: i === 5 || i === 39 * 72 ? "Austria" : `land-${random.below(1 + random.below(20))}`,
    amount: random.below(100),
  }));
})();

export const dayOf = ({ ts }) => ts.slice(0, 10);

export async function buildStore(rows = EVENTS) {
  const folder = temporaryFolder();
  const store = join(folder, "store");
  await succeed(["build", store, writeIn(folder, "events.csv", toCsv(rows)), "--dimensions", "event,country"]);
  return store;
}

/** A folder with the page and a published copy of `EVENTS`. */
export async function publishSite() {
  const site = temporaryFolder();
  cpSync(PAGE_FOLDER, site, { recursive: true });
  await succeed(["publish", await buildStore(), join(site, "store")]);
  return site;
}

/** Opens `EVENTS` under `triecube ui`, at a view. */
export async function visitEvents(view = {}, options = {}) {
  const store = await buildStore();
  const { url, stop } = await startExplorer(store);
  onTestFinished(stop);
  return { store, url, page: await visit(url + address(view), options) };
}
