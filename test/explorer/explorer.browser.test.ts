import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { CLI, succeed, writeIn } from "../support/cli.ts";
import { rowsOfDays, toCsv } from "../support/daily-log.ts";
import { startExplorer } from "../support/explorer.ts";
import { dataPath, expectedAnswers, readData } from "../support/shared-data.ts";
import { serveFolder } from "../support/static-server.ts";
import { temporaryFolder } from "../support/stores.ts";

const browser = await launchChromium();
const host = await serveFolder(join(dirname(CLI), "explorer"));
afterAll(() => Promise.all([browser.close(), host.close()]));

const shown = (number) => number.toLocaleString("en-US");
const eventually = (read) => expect.poll(read, { timeout: 60_000 });
const total = (page) => eventually(() => page.locator(".tile strong").first().textContent());
const cells = (scope) =>
  scope.locator("tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function visit(url, options = {}) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  context.on("request", (request) => {
    if (request.method() !== "GET" || !request.url().startsWith(url))
      faults.push(`${request.method()} ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const choose = (page, name, content) =>
  page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(content) });

test("Online Retail is built on a static host, shows its known figures, and survives a reload", async () => {
  const known = expectedAnswers()["online-retail"];
  const page = await visit(host.url);
  await page
    .locator("input[type=file]")
    .setInputFiles(writeIn(temporaryFolder(), "online-retail.csv", readData("events/online-retail.csv.gz")));
  await eventually(() => page.getByLabel("The role of CustomerID").inputValue()).toBe("Distinct count");
  await page.getByLabel("The role of Description").selectOption("Left out");
  await press(page, "Build");
  await total(page).toBe(shown(known.distinct_users));
  expect(await page.locator(".tile small").first().textContent()).toContain(shown(known.sum_of_daily_distinct));

  await page.getByText("Show the figures").click();
  const monthly = Object.entries(known.by_month).map(([month, users]) => ["Monthly", `${month}-01`, shown(users)]);
  await eventually(async () => (await cells(page)).slice(0, 13)).toEqual(monthly);
  expect(await page.locator(".chart [aria-label=line] path").count()).toBe(3);

  await page.getByRole("button", { name: `Germany ${known.by_Country.Germany}` }).focus();
  await page.keyboard.press("Enter");
  await total(page).toBe(shown(known.by_Country.Germany));
  await eventually(() => page.locator(".bar:focus").getAttribute("aria-pressed")).toBe("true");
  await press(page, "Remove the filter Country: Germany");
  await page.getByLabel("From", { exact: true }).fill("2011-11-01");
  await page.getByLabel("To", { exact: true }).fill("2011-11-30");
  await total(page).toBe(shown(known.by_month["2011-11"]));

  await page.reload();
  await total(page).toBe(shown(known.distinct_users));
  await press(page, "Retention");
  await page.getByLabel("Show").selectOption("Count");
  await eventually(async () => (await cells(page))[0]?.slice(2)).toEqual(
    Object.values(known.retained_from_first_month).map(shown),
  );

  await press(page, "Storage");
  expect(
    (await cells(page.getByRole("region", { name: "Dictionaries" }))).map((row) => row.slice(0, 2)),
  ).toContainEqual(["CustomerID", "4,372"]);
  expect(await page.getByRole("region", { name: "Model" }).textContent()).not.toContain("Description");
  page.on("dialog", (dialog) => dialog.accept());
  await press(page, "Delete from this browser");
  await page.getByText("Drop a CSV or Parquet file here").waitFor();
  expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);
});

test("a served store opens at phone width, with a funnel, SQL, its plan and a download", async () => {
  const folder = temporaryFolder();
  const rows = rowsOfDays(0, 9);
  await succeed(["build", join(folder, "store"), writeIn(folder, "events.csv", toCsv(rows))]);
  const { url, stop } = await startExplorer(join(folder, "store"));
  onTestFinished(stop);
  const page = await visit(url, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  const usersOf = (country) => new Set(rows.filter((row) => row.country === country).map((row) => row.user_id));
  const fitsWidth = () => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
  await total(page).toBe(String(new Set(rows.map((row) => row.user_id)).size));
  expect(await fitsWidth()).toBe(true);

  await press(page, "Funnel");
  await page.getByLabel("Step 1").selectOption("DE");
  await eventually(() => page.locator(".funnel li").first().textContent()).toContain(`DE${usersOf("DE").size} ·`);
  await page.getByLabel("Step 2").selectOption("US");
  const both = [...usersOf("DE")].filter((user) => usersOf("US").has(user)).length;
  await eventually(() => page.locator(".funnel li").nth(1).textContent()).toContain(`US${both} ·`);
  expect(await fitsWidth()).toBe(true);

  await press(page, "SQL");
  await page.locator("#sql").fill("select contry from events");
  await page.keyboard.press("Control+Enter");
  await eventually(() => page.getByRole("alert").textContent()).toContain('Did you mean "country"');
  await page
    .locator("#sql")
    .fill("select '=1+1' as formula, count(distinct user_id) as users from events where country = 'FR'");
  await press(page, "Run");
  await eventually(() => cells(page.getByRole("region", { name: "Result" }))).toEqual([
    ["=1+1", String(usersOf("FR").size)],
  ]);
  expect(await page.getByRole("region", { name: "Plan" }).textContent()).toMatch(/2023-12-18.*country/);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download CSV")]);
  expect(readFileSync(await download.path(), "utf8")).toBe(`formula,users\n'=1+1,${usersOf("FR").size}\n`);
  expect(await fitsWidth()).toBe(true);
});

test("markup and quotes in names and values stay text, and a bad file gets its message", async () => {
  const page = await visit(host.url);
  await choose(page, "ragged.csv", "dt,user_id\n2026-01-01,a\n2026-01-01,b,c\n");
  await page.locator("#build, [role=alert]").click();
  await eventually(() => page.getByRole("alert").textContent()).toMatch(/ragged\.csv.*line 3/);

  const value = "<b>it's</b>";
  await choose(page, "<i>.csv", `dt,user_id,"<i>""x"""\n2026-01-01,a,${value}\n2026-01-02,b,${value}\n2026-01-02,c,\n`);
  await page.getByLabel('The role of <i>"x"').selectOption("Dimension");
  await press(page, "Build");
  await page.getByRole("button", { name: `${value} 2` }).click();
  await total(page).toBe("2");
  await page.getByRole("button", { name: "(none) 1" }).click();
  await total(page).toBe("3");
  expect(await page.locator("b, i").count()).toBe(0);
});

test("the sample and a Parquet file are built", async () => {
  const page = await visit(host.url);
  await press(page, "Load the sample");
  await press(page, "Build");
  await page.getByRole("progressbar").waitFor();
  await total(page).toBe("80,000");
  await press(page, "Add data");
  await page.locator("input[type=file]").setInputFiles(dataPath("parquet/alltypes_tiny_pages.parquet"));
  await press(page, "Build");
  await eventually(() => page.locator(".title").textContent()).toContain("7,300 rows");
});
