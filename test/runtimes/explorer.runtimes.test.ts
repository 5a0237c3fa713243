import { afterAll, expect, test } from "vitest";
import { serveFolder } from "../support/static-server.ts";
import { inApp, logWithRows } from "./app.ts";
import { launchFirefox } from "./browsers.ts";

const [firefox, host] = await Promise.all([launchFirefox(), serveFolder(inApp("dist/explorer"))]);
afterAll(() => Promise.all([firefox.close(), host.close()]));

test("in Firefox the explorer builds a cube, adds to it, keeps it over a reload and draws every tab", async () => {
  const page = await firefox.newPage();
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const textOf = (selector) => page.evaluate((selector) => document.querySelector(selector)?.textContent, selector);
  const eventually = (selector) => expect.poll(() => textOf(selector), { timeout: 60_000 });
  const users = new Set();
  for (const seed of [1, 2]) {
    const path = inApp(`explored-2026-01-0${seed}.csv`);
    for (const row of logWithRows(path, { rows: 3000, users: 400, seed })) users.add(row.user_id);
    await page.goto(`${host.url}/?${seed}#tab=add`);
    await (await page.waitForSelector("input[type=file]")).uploadFile(path);
    await eventually("[type=submit]").toBe(seed === 1 ? "Build" : "Add");
    await page.click("[type=submit]");
    await eventually(".tile strong").toBe(String(users.size));
  }
  await page.reload();
  await eventually(".tile strong").toBe(String(users.size));
  const drawn = {
    trend: ".chart svg",
    retention: ".heat",
    funnel: ".funnel li",
    frequency: ".histogram li",
    sql: "td",
  };
  for (const [tab, selector] of Object.entries(drawn)) {
    await page.click(`nav a[href$="tab=${tab}"]`);
    await eventually(selector).toMatch(/\d/);
  }
  expect(faults).toEqual([]);
});
