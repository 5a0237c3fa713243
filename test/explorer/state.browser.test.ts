import { dirname } from "node:path";
import { expect, test } from "vitest";
import { succeed, writeIn } from "../support/cli.ts";
import { toCsv } from "../support/daily-log.ts";
import {
  address,
  alert,
  cells,
  control,
  dayOf,
  downloadBy,
  EVENTS,
  eventually,
  goToTab,
  openTab,
  pick,
  press,
  region,
  runSql,
  total,
  usersOf,
  visitEvents,
} from "./support.ts";

const ENDLESS = "select count(*) from events a, events b, events c where (a.amount + b.amount + c.amount) % 7 = 1";
const result = (page) => eventually(() => cells(region(page, "Result")));

test("the address holds the whole view, for reload, Back and a pasted link", async () => {
  const { page } = await visitEvents();
  await control(page, "From").fill("2026-02-01");
  await press(page, "Add a filter");
  await pick(page, "country", ["land-3"]);
  const chosen = EVENTS.filter((row) => dayOf(row) >= "2026-02-01" && row.country === "land-3");
  await total(page).toBe(`${usersOf(chosen).length}`);
  await goToTab(page, "Funnel");
  await press(page, "Remove step 1: event is view");
  await goToTab(page, "SQL");
  await runSql(page, "select 'a&b#c' as text");
  await result(page).toEqual([["a&b#c"]]);

  const pasted = await openTab(page.context(), page.url());
  await result(pasted).toEqual([["a&b#c"]]);
  await goToTab(pasted, "Funnel");
  await pasted.reload();
  await pasted
    .getByText(`${usersOf(chosen.filter((row) => row.event === "cart")).length} reached it`)
    .first()
    .waitFor();
  expect(await pasted.locator(".funnel .bar-label").allTextContents()).toEqual(["cart", "buy"]);

  for (let i = 0; i < 5; i++) await page.goBack();
  await total(page).toBe(`${usersOf(EVENTS.filter((row) => dayOf(row) >= "2026-02-01")).length}`);
  expect(await control(page, "From").inputValue()).toBe("2026-02-01");
});

test("a link to a missing cube, or one that was cut short, says so and shows no other figures", async () => {
  const { page, url } = await visitEvents({ cube: "served/gone" });
  await alert(page).toContain("the cube “gone”, which this host does not serve");
  await page.goto(url + address({ cube: "served/events", filters: '[{"column":"coun' }));
  await alert(page).toContain("“filters” of this link cannot be read");
  expect(await page.locator(".tile").count()).toBe(0);
});

test("an open page counts only the dates that it shows, and follows a new load", async () => {
  const { page, store } = await visitEvents();
  await total(page).toBe(`${usersOf(EVENTS).length}`);
  await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true, configurable: true }));
  const late = { ...EVENTS[0], ts: "2026-03-01 10:00:00", user_id: "late", event: "buy" };
  await succeed(["build", store, writeIn(dirname(store), "late.csv", toCsv([late]))]);
  await press(page, "Add a filter");
  await pick(page, "event", ["buy"]);
  const buyers = usersOf(EVENTS.filter((row) => row.event === "buy")).length;
  await page.locator(".figure[aria-busy=false] .tiles").waitFor();
  await total(page).toBe(`${buyers}`);
  expect(await control(page, "To").inputValue()).toBe("2026-02-15");
  await page.evaluate(() => delete document.hidden);
  await total(page).toBe(`${buyers + 1}`);
  expect(await control(page, "To").inputValue()).toBe("2026-03-01");
});

test("funnel steps that are chosen while it loads stay", async () => {
  const { page } = await visitEvents({ tab: "storage" });
  await region(page, "Model").waitFor();
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  await page.context().route("**/store/**", (route) => held.then(() => route.continue()));
  await goToTab(page, "Funnel");
  await press(page, "Add a step");
  await press(page, "Add a step");
  await press(page, "Step 1: event is anything");
  await control(page, "Column").selectOption("country");
  await press(page, "Done");
  release();
  await eventually(() => page.locator(".funnel .bar-label").allTextContents()).toEqual([
    "country is anything",
    "event is anything",
  ]);
});

test("a slow query shows, can be stopped, stalls no other tab, offers no old result and does not run again", async () => {
  const { page } = await visitEvents({ tab: "sql" });
  await page.getByRole("button", { name: "Download CSV" }).waitFor();
  await runSql(page, ENDLESS);
  await page.getByText("Running…").waitFor();
  expect(await page.getByRole("button", { name: "Download CSV" }).count()).toBe(0);
  await goToTab(page, "Overview");
  await total(page).toBe(`${usersOf(EVENTS).length}`);
  await goToTab(page, "SQL");
  await goToTab(page, "Storage");
  await press(page, "Stop: Query");
  await goToTab(page, "SQL");
  await page.getByText("Stopped.").waitFor();
  expect(await page.locator(".jobs li").count()).toBe(0);

  await runSql(page, "select contry from events");
  await alert(page).toContain('Did you mean "country"');
  await runSql(page, "select '=1+1' as formula, repeat('x', 100000) as long");
  await result(page).toEqual([["=1+1", `${"x".repeat(200)}…`]]);
  expect(await downloadBy(page, page.getByText("Download CSV"))).toEqual([
    "formula,long",
    `'=1+1,${"x".repeat(100_000)}`,
  ]);
  await runSql(page, "select user_id from events");
  await page.getByText("The first 500 rows").waitFor();
  expect(await region(page, "Plan").textContent()).toContain("events");
  expect(await downloadBy(page, page.getByText("Download CSV"))).toHaveLength(1 + EVENTS.length);
});
