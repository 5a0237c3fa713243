import { request as forward } from "node:http";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../bindings/node/open-store.ts";
import { inParallel } from "../../src/store/in-parallel.ts";
import { s3Store } from "../../src/store/s3.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { startMinio } from "../support/minio.ts";
import { serve } from "../support/static-server.ts";
import { CONTRACT } from "./contract.ts";

const minio = await startMinio();
const newStore = (options) => s3Store(minio.newStoreUrl(), { ...minio.options, ...options });
afterAll(minio.stop);
afterEach(vi.unstubAllEnvs);

test.each(Object.entries(CONTRACT))("%s", async (_, run) => {
  const store = newStore();
  const [seen, expected] = await run(store, store);
  expect(seen).toEqual(expected);
});

test("a listing goes on past its first page", async () => {
  const store = newStore();
  const paths = Array.from({ length: 1010 }, (_, i) => `data/${i}`);
  await inParallel(paths, (path) => store.create(path, []));
  expect((await store.list("data/")).map(({ path }) => path).sort()).toEqual(paths.sort());
});

test("each commit counts once when requests are throttled and answers are lost", async () => {
  let requests = 0;
  const proxy = await serve((request, response) => {
    if (++requests % 5 === 0) return request.resume().on("end", () => response.writeHead(503).end());
    const loseAnswer = request.method === "PUT" && requests % 2 === 0;
    const { method, headers } = request;
    request.pipe(
      forward(minio.endpoint + request.url, { method, headers }, (answer) => {
        if (loseAnswer) answer.resume().on("end", () => response.destroy());
        else answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      }),
    );
  });
  onTestFinished(proxy.close);
  const snapshots = new Snapshots(newStore({ endpoint: proxy.url }));
  for (let i = 0; i < 6; i++) await snapshots.commit("touch", async () => ({}));
  expect(await snapshots.versions()).toEqual([1, 2, 3, 4, 5, 6]);
});

test("keys come from the environment, and an address holds none", async () => {
  for (const [name, value] of Object.entries(minio.env)) vi.stubEnv(name, value);
  const store = await openStore(minio.newStoreUrl());
  await store.create("a", [Uint8Array.of(1)]);
  const address = JSON.stringify(store.address);
  expect(address).not.toContain(minio.options.secretAccessKey);
  expect(await (await openStore(JSON.parse(address))).size("a")).toBe(1);
});

test("a wrong key, no key and a missing bucket each say what to do", async () => {
  const open = (store) => new Snapshots(store).newest();
  await expect(open(newStore({ secretAccessKey: "wrong" }))).rejects.toThrow(/SignatureDoesNotMatch.*Check the keys/);
  await expect(open(s3Store("s3://absent/a", minio.options))).rejects.toThrow(/no bucket absent/);
  for (const name of ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]) vi.stubEnv(name, "");
  await expect(open(s3Store(minio.newStoreUrl(), { endpoint: minio.endpoint }))).rejects.toThrow(
    /Set AWS_ACCESS_KEY_ID/,
  );
});
