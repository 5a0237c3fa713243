import { execFileSync } from "node:child_process";
import { cpSync, watch } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { fileStore } from "../../bindings/node/file-store.ts";
import { open } from "../../src/database/index.ts";
import { CLI, succeed, triecube, writeIn } from "../support/cli.ts";
import {
  LOG_MODEL,
  members,
  membersOf,
  rowsOfDay,
  rowsOfDays,
  summary,
  summaryOf,
  toCsv,
} from "../support/daily-log.ts";
import { seeded } from "../support/random.ts";
import { temporaryFolder } from "../support/stores.ts";

async function storeOf(rows) {
  const store = join(temporaryFolder(), "store");
  await (await open(fileStore(store))).build(rows, { model: LOG_MODEL });
  return store;
}

async function expectRows(store, rows) {
  const db = await open(fileStore(store));
  expect([await summary(db), await members(db)]).toEqual([summaryOf(rows), membersOf(rows)]);
  await db.verify();
}

test("kill -9 at any moment leaves the old or the new state, and a retry succeeds", async () => {
  const [old, added] = [rowsOfDays(4, 5), rowsOfDay(6, { rows: 50 })];
  const original = await storeOf(old);
  const file = writeIn(dirname(original), "day.csv", toCsv(added));
  const random = seeded(9);
  let killed = 0;
  for (let round = 0; round < 8; round++) {
    const store = join(temporaryFolder(), "store");
    cpSync(original, store, { recursive: true });
    const running = triecube(["build", store, file, "--append"]);
    // Counted in changes to the store, since most of the process's time passes before it writes.
    let changesLeft = 1 + round * 4 + random.below(4);
    const onChange = () => --changesLeft === 0 && running.child.kill("SIGKILL");
    const watchers = ["data", "versions"].map((folder) => watch(join(store, folder), onChange));
    if ((await running).signal === "SIGKILL") killed++;
    for (const watcher of watchers) watcher.close();

    const db = await open(fileStore(store));
    expect([summaryOf(old), summaryOf([...old, ...added])]).toContainEqual(await summary(db));
    await db.build(new Blob([toCsv(added)]), { append: true });
    await db.vacuum({ keep: 0, keepUnfinished: 0 });
    await expectRows(store, [...old, ...added]);
  }
  expect(killed).toBeGreaterThan(0);
});

test("four processes build into one dictionary while a vacuum runs", async () => {
  const store = await storeOf(rowsOfDay(0));
  const loads = [0, 1, 2, 3].map((writer) =>
    [1, 2].map((step) => rowsOfDay(step * 4 + (writer >> 1), { rows: 200, seed: writer })),
  );
  let isRunning = true;
  const vacuuming = (async () => {
    const db = await open(fileStore(store));
    while (isRunning) await Promise.all([db.vacuum({ keep: 0 }), setTimeout(30)]);
  })();
  const writers = loads.map(async (steps, writer) => {
    for (const [step, rows] of steps.entries()) {
      await succeed(["build", store, writeIn(dirname(store), `${writer}-${step}.csv`, toCsv(rows)), "--append"]);
    }
  });
  await Promise.all(writers).finally(() => {
    isRunning = false;
    return vacuuming;
  });
  await expectRows(store, [...rowsOfDay(0), ...loads.flat(2)]);
});

test("Ctrl-C stops a build that waits for input, and commits nothing", async () => {
  const store = await storeOf(rowsOfDay(0));
  const running = triecube(["build", store, "-"], { input: null });
  // More than a pipe holds, so the build is reading by the time that this is written.
  await new Promise((written) => running.child.stdin.write(toCsv(rowsOfDay(1, { rows: 20_000 })), written));
  running.child.kill("SIGINT");
  expect(await running).toMatchObject({ status: 130, stderr: expect.stringContaining("Nothing was committed") });
  await expectRows(store, rowsOfDay(0));
});

// The first rounds fill the bounded cache of small dictionaries, whose memory doubles as it grows.
test("opening and closing a database 400 times levels off", async () => {
  const store = await storeOf(rowsOfDay(0, { rows: 20_000 }));
  const entry = (name) => JSON.stringify(pathToFileURL(join(dirname(CLI), name)));
  const script = `
    import { open } from ${entry("cube.js")};
    import { fileStore } from ${entry("node.js")};
    const held = [];
    for (let round = 1; round <= 400; round++) {
      const db = await open(fileStore(${JSON.stringify(store)}));
      await db.query("select bitmap_to_array(bitmap_agg(user_id)) from events where country <> 'US'");
      await db.close();
      if (round !== 300 && round !== 400) continue;
      for (const _ of [1, 2]) gc(), await new Promise(setImmediate);
      const { heapUsed, external } = process.memoryUsage();
      held.push(heapUsed + external);
    }
    console.log(held[1] - held[0]);`;
  const growth = Number(execFileSync(process.execPath, ["--expose-gc", "--input-type=module", "-e", script]));
  expect(growth).toBeLessThan(2 * 2 ** 20);
});
