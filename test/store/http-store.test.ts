import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { httpStore } from "../../src/store/http-store.ts";
import { POINTER_PATH } from "../../src/store/layout.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { serve } from "../support/static-server.ts";

async function urlOf(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server.url;
}

test("refuses to write, and to take a wrong URL for an empty store", async () => {
  const reader = httpStore(await urlOf(serve((_, response) => response.writeHead(404).end())));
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

const FILE = Uint8Array.from({ length: 50_000 }, (_, index) => index % 251);

/** Answers with the asked range of `body`, as a host does that takes ranges after compressing. */
function sendRange(request, response, body, headers) {
  const [, start, end] = /bytes=(\d+)-(\d*)/.exec(request.headers.range ?? "") ?? [];
  if (Number(start) >= body.length) return response.writeHead(416).end();
  const part = start ? body.subarray(Number(start), end ? Number(end) + 1 : undefined) : body;
  response.writeHead(start ? 206 : 200, { ...headers, "content-length": part.length }).end(part);
}

test.each(
  Object.entries({
    "ignores ranges": (_, response) => response.end(FILE),
    "gzips ranges": (request, response) => sendRange(request, response, gzipSync(FILE), { "content-encoding": "gzip" }),
  }),
)("a host that %s sends each file once", async (_, answer) => {
  const sent = [];
  const url = await urlOf(
    serve((request, response) => {
      answer(request, response);
      if (response.statusCode === 200 && request.method === "GET") sent.push(request.url);
    }),
  );
  const store = httpStore(url);
  const reads = ["a", "b"].flatMap((path) => [8, 100, 40_000].map((offset) => ({ path, offset })));
  for (let round = 0; round < 2; round++) {
    const results = await Promise.all(reads.map(({ path, offset }) => store.read(path, { offset, length: 500 })));
    expect(results).toEqual(reads.map(({ offset }) => FILE.slice(offset, offset + 500)));
  }
  expect(await store.size("a")).toBe(FILE.length);
  expect(sent.sort()).toEqual(["/a", "/b"]);
});

test("a host's page for every path is no store, and no file", async () => {
  const page = Buffer.from("<!doctype html><title>A page for every path</title>");
  const store = httpStore(
    await urlOf(serve((request, response) => sendRange(request, response, page, { "content-type": "text/html" }))),
  );
  await expect(new Snapshots(store).newest()).rejects.toThrow("Give the URL of a store's folder");
  for (const offset of [0, 20, 9000]) expect(await store.read("data/a.tcb", { offset, length: 8 })).toBeUndefined();
  expect(await store.size("data/a.tcb")).toBeUndefined();
});

test("a cached pointer to a version that is gone is fetched anew, or named as the cause", async () => {
  const origin = memoryStore();
  const snapshots = new Snapshots(origin);
  await snapshots.commit("first", async () => ({}));
  const stale = await origin.read(POINTER_PATH);
  const [gone] = (await origin.list("versions/")).filter(({ path }) => /\d\.tcm$/.test(path));
  await snapshots.commit("second", async () => ({}));
  await origin.delete(gone.path);
  const url = await urlOf(
    serve(async (request, response) => {
      const [path, query] = request.url.slice(1).split("?");
      const bytes = path === POINTER_PATH && !query?.startsWith("fresh") ? stale : await origin.read(path);
      response.writeHead(bytes ? 200 : 404).end(bytes);
    }),
  );
  expect((await new Snapshots(httpStore(url)).newest()).version).toBe(2);
  const error = await new Snapshots(httpStore(`${url}?token=1`)).newest().catch((error) => error);
  expect(error.message).toMatch(/cached copy of an older version/);
  expect(error.message).not.toMatch(/backup|damaged/);
});
