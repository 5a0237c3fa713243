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

describe("httpStore", () => {
  test("refuses to write, and to take a wrong URL for an empty store", async () => {
    const [, reader] = await overHttp();
    await expect(new Snapshots(reader).commit("x", async () => ({}))).rejects.toMatchObject({ code: "READ_ONLY" });
    await expect(new Snapshots(reader).newest()).rejects.toMatchObject({ code: "NOT_FOUND" });
  });

  test("tries again after a busy server and a cut connection", async () => {
    const answers = [
      (response) => response.writeHead(503).end(),
      (response) => response.writeHead(200, { "content-length": 9 }).write("a", () => response.destroy()),
      (response) => response.end("abc"),
    ];
    const url = await urlOf(serve((_, response) => answers.shift()(response)));
    expect(await httpStore(url).read("a")).toEqual(Uint8Array.of(97, 98, 99));
  });

  test("sends headers and the query, and keeps them out of messages", async () => {
    const seen = [];
    const url = await urlOf(
      serve((request, response) => {
        seen.push(request.url, request.headers.authorization);
        response.writeHead(403).end();
      }),
    );
    const error = await httpStore(`${url}/s?token=secret`, { headers: { authorization: "secret" } })
      .read("a")
      .catch((error) => error);
    expect(seen).toEqual(["/s/a?token=secret", "secret"]);
    expect(error.message).toMatch(/\/s\/a: the server answered 403/);
    expect(error.message).not.toMatch(/secret/);
  });

  test("a host that answers every path with a page is no store", async () => {
    const url = await urlOf(
      serve((_, response) => response.end("<!doctype html><title>A page for every path</title>")),
    );
    await expect(new Snapshots(httpStore(url)).newest()).rejects.toMatchObject({ code: "CORRUPT" });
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
