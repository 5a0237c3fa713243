import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { httpStore } from "../../src/store/http-store.ts";
import { succeed, triecube, writeIn } from "../support/cli.ts";
import { rowsOfDays, summary, summaryOf, toCsv } from "../support/daily-log.ts";
import { startExplorer } from "../support/explorer.ts";
import { temporaryFolder } from "../support/stores.ts";

test("the server gives the page and the store, to its token's holder on this machine only, and takes no writes", async () => {
  const folder = temporaryFolder();
  const [store, rows] = [join(folder, "store"), rowsOfDays(0, 3)];
  await succeed(["build", store, writeIn(folder, "events.csv", toCsv(rows))]);
  writeIn(store, "notes.txt", "private");
  writeIn(join(store, "data"), "notes.txt", "private");
  const { url, stop } = await startExplorer(store);
  onTestFinished(stop);
  const { hostname, port, pathname } = new URL(url);
  const statusOf = (path, options = {}) =>
    new Promise((resolve) =>
      request({ hostname, port, path: pathname.slice(0, -1) + path, ...options }, (response) =>
        resolve(response.resume().statusCode),
      ).end(),
    );

  expect(hostname).toBe("127.0.0.1");
  expect(await (await fetch(url)).text()).toContain("triecube explorer");
  expect(await summary(await open(httpStore(`${url}store`)))).toEqual(summaryOf(rows));

  const file = `data/${readdirSync(join(store, "data")).find((name) => name.endsWith(".tcb"))}`;
  const tail = await fetch(`${url}store/${file}`, { headers: { range: "bytes=5-" } });
  expect(Buffer.from(await tail.arrayBuffer())).toEqual(readFileSync(join(store, file)).subarray(5));

  for (const prefix of ["", "/", `/${"0".repeat(32)}`, pathname.slice(0, -2)]) {
    for (const path of ["/", `/store/${file}`]) expect(await statusOf("", { path: prefix + path })).toBe(403);
  }
  expect((await fetch(url.slice(0, -1))).url).toBe(url);

  for (const path of [
    "/store/notes.txt",
    "/store/data/notes.txt",
    "/store/../events.csv",
    "/store/%2e%2e/events.csv",
    "/../cli.js",
    "/store/",
  ]) {
    expect(await statusOf(path), path).toBe(404);
  }
  for (const method of ["PUT", "POST", "DELETE"]) expect(await statusOf(`/store/${file}`, { method })).toBe(405);
  for (const host of ["example.test", "localhost.example.test"])
    expect(await statusOf("/", { headers: { host } })).toBe(403);
  expect(await statusOf("/", { headers: { host: `localhost:${port}` } })).toBe(200);
  expect(await triecube(["ui", "--port", port])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--port"),
  });
});
