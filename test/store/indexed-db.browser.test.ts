import { afterAll, expect, test } from "vitest";
import { bundleForPage, launchChromium } from "../support/chromium.ts";
import { serve } from "../support/static-server.ts";
import { CONTRACT } from "./contract.ts";

const script = await bundleForPage(
  "subject",
  `export { indexedDbStore } from "./bindings/browser/indexed-db-store.ts";
   export { Snapshots } from "./src/store/snapshots.ts";
   export { CONTRACT } from "./test/store/contract.ts";`,
);
const server = await serve((request, response) => {
  if (request.url === "/subject.js") response.setHeader("content-type", "text/javascript").end(script);
  else response.setHeader("content-type", "text/html").end('<script src="/subject.js"></script>');
});
const browser = await launchChromium();
const context = await browser.newContext();
afterAll(() => Promise.all([browser.close(), server.close()]));

async function openPage() {
  const page = await context.newPage();
  await page.goto(server.url);
  return page;
}
const page = await openPage();

test.each(Object.keys(CONTRACT))("%s", async (name) => {
  const [seen, expected] = await page.evaluate(
    (name) => subject.CONTRACT[name](subject.indexedDbStore(name), subject.indexedDbStore(name)),
    name,
  );
  expect(seen).toEqual(expected);
});

test("commits from two tabs all count, and survive a reload", async () => {
  const commitTen = async () => {
    const snapshots = new subject.Snapshots(subject.indexedDbStore("tabs"));
    for (let i = 0; i < 10; i++) await snapshots.commit("touch", async () => ({}));
  };
  await Promise.all([page, await openPage()].map((tab) => tab.evaluate(commitTen)));
  await page.reload();
  const newest = await page.evaluate(() => new subject.Snapshots(subject.indexedDbStore("tabs")).newest());
  expect(newest.version).toBe(20);
});

test("an open store does not block the deletion of its database", async () => {
  const size = await page.evaluate(async () => {
    const store = subject.indexedDbStore("deleted");
    await store.create("a", []);
    await new Promise((resolve) => indexedDB.deleteDatabase("triecube:deleted").addEventListener("success", resolve));
    return store.size("a");
  });
  expect(size).toBeUndefined();
});
