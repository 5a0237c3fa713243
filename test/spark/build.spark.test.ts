import { readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { fileStore } from "../../bindings/node/file-store.ts";
import { open } from "../../src/database/index.ts";
import { GlobalDictionary } from "../../src/global-dictionary/global-dictionary.ts";
import { s3Store } from "../../src/store/s3.ts";
import { answersOf, expectedAnswers, MODEL, makeEvents, toCsv } from "../cube/build/events.ts";
import { startMinio } from "../support/minio.ts";
import { DRIVER, sparkSubmit } from "../support/spark.ts";
import { temporaryFolder } from "../support/stores.ts";

const loads = [1, 2, 3].map((seed) => makeEvents(seed, 10_000 * seed, { days: 3, shuffled: seed === 2 }));
/** Cuts a load into several splits, parts and segments. */
const SMALL_TASKS = ["--memory", "12MB"];

let minio: Awaited<ReturnType<typeof startMinio>>;
beforeAll(async () => {
  minio = await startMinio();
});
afterAll(() => minio?.stop());

function saved(name, text) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, text);
  return path;
}

async function idsOf(store, events) {
  const users = [...new Set(events.map((event) => event.user_id))].filter(Boolean);
  return (await GlobalDictionary.open(store, "user_id")).encode(users);
}

async function answersOfOneProcess(events) {
  const db = await open();
  await db.build(events, { model: MODEL });
  const answers = await answersOf(db);
  expect(answers).toEqual(expectedAnswers(events));
  return answers;
}

it("builds from S3 to S3, and a local build appends to that", async () => {
  const [inputUrl, url] = [minio.newStoreUrl(), minio.newStoreUrl()];
  await s3Store(inputUrl, minio.options).create("events.csv", [Buffer.from(toCsv(loads[1]))]);
  const model = saved("model.json", JSON.stringify(MODEL));
  const args = [url, `${inputUrl}/events.csv`, "--model", model, ...SMALL_TASKS];
  const run = await sparkSubmit(DRIVER, args, { env: minio.env });
  expect(run.status, run.output).toBe(0);

  const store = s3Store(url, minio.options);
  const db = await open(store);
  expect(await answersOf(db)).toEqual(await answersOfOneProcess(loads[1]));
  expect(await store.list("scratch/")).toEqual([]);
  const ids = await idsOf(store, loads[1]);
  await db.build(loads[2], { append: true });
  expect(await answersOf(db)).toEqual(await answersOfOneProcess([...loads[1], ...loads[2]]));
  expect(await idsOf(store, loads[1])).toEqual(ids);
});

it("appends to a local build, though an executor is killed and every task runs twice", async () => {
  const [folder, marks] = [temporaryFolder(), temporaryFolder()];
  const store = fileStore(folder);
  const db = await open(store);
  await db.build(loads[0], { model: MODEL });
  const ids = await idsOf(store, loads[0]);

  const args = [folder, saved("events.csv", toCsv(loads[1])), "--append", ...SMALL_TASKS];
  const conf = { "spark.triecube.node": resolve("test/spark/unreliable-node.sh"), "spark.executorEnv.MARKS": marks };
  const run = await sparkSubmit(DRIVER, args, { conf });
  expect(run.status, run.output).toBe(0);
  expect(readdirSync(marks)).toContain("killed");
  expect(readdirSync(marks).filter((name) => name.startsWith("executor-")).length).toBeGreaterThanOrEqual(2);
  expect(run.log + run.output).toMatch(/Lost executor/);

  expect(await answersOf(db)).toEqual(await answersOfOneProcess([...loads[0], ...loads[1]]));
  expect(await idsOf(store, loads[0])).toEqual(ids);
  await db.verify();
});

it("fails on a bad row with its place, and commits nothing", async () => {
  const folder = temporaryFolder();
  const file = saved("events.csv", "dt,user_id\n2026-01-01,a\n2026-01-01,b,extra\n");
  const run = await sparkSubmit(DRIVER, [folder, file, "--time", "dt", "--distinct", "user_id"]);
  expect(run.status).not.toBe(0);
  expect(run.output).toMatch(/events\.csv.*3/);
  expect(await fileStore(folder).list("versions/")).toEqual([]);
});
