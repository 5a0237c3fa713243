import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { fileStore } from "../../bindings/node/file-store.ts";
import { openStore } from "../../bindings/node/open-store.ts";
import { httpStore } from "../../src/store/http-store.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { s3Store } from "../../src/store/s3.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { serve, serveFolder } from "../support/static-server.ts";
import { temporaryFolder } from "../support/stores.ts";
import { CONTRACT } from "./contract.ts";

async function urlOf(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server.url;
}

async function overHttp(options) {
  const folder = temporaryFolder();
  return [fileStore(join(folder, "a store")), httpStore(`${await urlOf(serveFolder(folder, options))}/a store/`)];
}

describe.each(
  Object.entries({
    memory: () => [memoryStore()],
    file: () => [fileStore(join(temporaryFolder(), "new", "store"))],
    "file with no fsync": () => [fileStore(temporaryFolder(), { durable: false })],
    HTTP: () => overHttp(),
    "HTTP with no ranges": () => overHttp({ ranges: false }),
  }),
)("%s", (_, open) => {
  test.each(Object.entries(CONTRACT))("%s", async (_, run) => {
    const [store, reader = store] = await open();
    const [seen, expected] = await run(store, reader);
    expect(seen).toEqual(expected);
  });
});

describe("fileStore", () => {
  test("reading makes no folder, and an emptied scratch folder goes", async () => {
    const folder = join(temporaryFolder(), "store");
    const store = fileStore(folder);
    await new Snapshots(store).newest();
    expect(existsSync(folder)).toBe(false);
    await store.create("scratch/a/b", []);
    await store.delete("scratch/a/b");
    expect(readdirSync(join(folder, "scratch"))).toEqual([]);
  });

  test("a file in place of the folder is named", async () => {
    const file = join(temporaryFolder(), "events.csv");
    writeFileSync(file, "a,b");
    await expect(new Snapshots(fileStore(file)).newest()).rejects.toThrow(/events\.csv.*A store is a folder/);
  });
});

test("s3Store commits nothing to a service that ignores If-None-Match", async () => {
  const written = [];
  const endpoint = await urlOf(
    serve((request, response) => {
      if (request.method === "PUT") written.push(request.url);
      response.writeHead(request.method === "PUT" || request.url.includes("list-type") ? 200 : 404).end();
    }),
  );
  const store = s3Store("s3://bucket/a", { endpoint, accessKeyId: "a", secretAccessKey: "b" });
  await expect(new Snapshots(store).commit("x", async () => ({}))).rejects.toMatchObject({ code: "UNSUPPORTED" });
  expect(new Set(written)).toEqual(new Set(["/bucket/a/versions/probe.tcm"]));
});

test("openStore takes folders, URLs and addresses", async () => {
  const store = await openStore(temporaryFolder());
  await store.create("a", [Uint8Array.of(1)]);
  const reopened = await openStore(JSON.parse(JSON.stringify(store.address)));
  expect(await reopened.size("a")).toBe(1);
  expect(await (await openStore(await urlOf(serveFolder(store.location)))).size("a")).toBe(1);
  expect((await openStore("s3://bucket/a/")).location).toBe("s3://bucket/a");
  for (const place of ["gs://bucket", "s3://key:secret@bucket", "s3://bucket/../a", "http://", ""]) {
    await expect(openStore(place)).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
  }
});
