import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { serve as serveStore } from "../../dist/node.js";
import { serve, serveFolder } from "../support/static-server.ts";
import {
  alert,
  buildStore,
  cells,
  control,
  downloadBy,
  EVENTS,
  eventually,
  goToTab,
  press,
  publishSite,
  region,
  runSql,
  total,
  usersOf,
  visit,
} from "./support.ts";

const USERS = usersOf(EVENTS);

/** A static host of a published site. `answer` may deal with a request itself, or change the reply. */
async function hostWith(answer) {
  const plain = await serveFolder(await publishSite(), { ranges: false });
  const front = await serve(async (request, response) => {
    const reply = await fetch(plain.url + request.url);
    const headers = { "content-type": reply.headers.get("content-type") ?? "text/plain" };
    const sent = await answer(request, { status: reply.status, headers, body: Buffer.from(await reply.arrayBuffer()) });
    response.writeHead(sent.status, { ...sent.headers, "content-length": sent.body?.length ?? 0 }).end(sent.body);
  });
  onTestFinished(() => Promise.all([plain.close(), front.close()]));
  return front.url;
}

test.each([
  ["lacks Range", (_, reply) => reply],
  [
    "compresses",
    (_, { status, headers, body }) => ({
      status,
      headers: { ...headers, "content-encoding": "gzip" },
      body: gzipSync(body),
    }),
  ],
])("a published copy opens on a host that %s, and says what it cannot show", async (_, answer) => {
  const page = await visit(await hostWith(answer));
  await total(page).toBe(`${USERS.length}`);
  await goToTab(page, "Funnel");
  await page.getByText("can count them and cannot list them").waitFor();
  expect(await page.getByTitle("who reached step 1").isDisabled()).toBe(true);
  await goToTab(page, "Retention");
  await page.getByText("can count them and cannot list them").waitFor();
  await goToTab(page, "Frequency");
  await page.getByText("this copy was published without them").waitFor();
});

test("a slow host shows loading, and a failing one its cause", async () => {
  let [failing, release] = ["/store/", () => {}];
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const url = await hostWith(async (request, reply) =>
    request.url.includes(failing) ? held.then(() => ({ status: 500 })) : reply,
  );
  const page = await visit(url);
  await page.getByText("Loading the cubes").waitFor();
  expect(await page.getByText("Drop files").count()).toBe(0);
  release();
  await alert(page).toMatch(/store\/.*the server answered 500/);
  expect(await page.getByText("Drop files").count()).toBe(0);
  failing = "nothing";
  await press(page, "Try again");
  await total(page).toBe(`${USERS.length}`);

  failing = "engine.js";
  await page.reload();
  await alert(page).toContain("Cannot run engine.js");
  failing = "main.js";
  await page.reload();
  await page.getByText("has not sent main.js").waitFor();
});

test("under serve the page asks for the password, asks the server, and follows new rows", async () => {
  const password = "open sésame";
  const server = await serveStore(await buildStore(), {
    port: 0,
    httpPort: 0,
    password,
    workers: 1,
    allowWrites: true,
  });
  onTestFinished(() => server.close());
  const asked = new Set();
  const page = await visit(server.url, {}, async (context) =>
    context.on("request", (request) => asked.add(request.url())),
  );
  for (const typed of ["wrong", password]) {
    await control(page, "Password").fill(typed);
    await press(page, "Sign in");
    if (typed === "wrong") await alert(page).toContain("refused");
  }
  await total(page).toBe(`${USERS.length}`);
  await page.reload();
  await total(page).toBe(`${USERS.length}`);
  const headers = { authorization: Buffer.from(`Bearer ${password}`).toString("latin1") };
  const row = { ...EVENTS[0], ts: "2026-03-01 10:00:00", user_id: "late" };
  await fetch(`${server.url}cubes/events/rows`, { method: "POST", headers, body: JSON.stringify(row) });
  await total(page).toBe(`${USERS.length + 1}`);

  await goToTab(page, "Retention");
  await eventually(async () => (await cells(page)).at(-1)?.slice(0, 2)).toEqual(["2026-02-23", "1"]);
  await goToTab(page, "Funnel");
  const viewers = usersOf([...EVENTS, row].filter(({ event }) => event === "view"));
  expect((await downloadBy(page, page.getByTitle("who reached step 1"))).slice(1).sort()).toEqual(viewers);
  await goToTab(page, "SQL");
  await runSql(page, "select a.user_id, b.event from events a, events b");
  await page.getByText("The first 500 rows").waitFor();
  expect(await cells(region(page, "Result"))).toHaveLength(500);
  await runSql(page, "select nothing from events");
  await alert(page).toContain("nothing");

  const paths = ["", "funnel", "info", "main.js", "members", "query", "retention", "style.css"];
  expect([...asked].map((url) => url.split("#")[0].slice(server.url.length)).sort()).toEqual(paths);
  expect(page.url()).not.toContain("same");
});
