import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { fileStore } from "../../bindings/node/index.ts";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import {
  LOG_MODEL,
  members,
  membersOf,
  refusal,
  rowsOfDay,
  rowsOfDays,
  summary,
  summaryOf,
  toCsv,
} from "../support/daily-log.ts";
import { seeded } from "../support/random.ts";
import { interceptedStore, temporaryFolder, unusedFiles } from "../support/stores.ts";

const OPTIONS = { model: LOG_MODEL, every: 0 };
const toJsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

async function* cutAnywhere(text, seed, most = 400) {
  const [bytes, random] = [Buffer.from(text), seeded(seed)];
  for (let at = 0; at < bytes.length; await setTimeout(0)) {
    const start = at;
    at += 1 + random.below(most);
    yield bytes.subarray(start, at);
  }
}

test.each([
  ["JSON Lines", toJsonl],
  ["JSON Lines with no last line feed", (rows) => toJsonl(rows).trimEnd()],
  ["CSV", toCsv],
  ["CSV as Excel saves it", (rows) => `\ufeff${toCsv(rows).replaceAll(",", ";").replaceAll("\n", "\r\n")}`],
])("%s gives a build's answers wherever its bytes are cut", async (_, spell) => {
  const store = memoryStore();
  const db = await open(store);
  const rows = [...rowsOfDays(3, 9), ...rowsOfDays(0, 2)];
  const report = await db.stream(cutAnywhere(spell(rows), 1), OPTIONS);
  expect(report).toMatchObject({ cube: "events", rows: rows.length, badRows: [] });
  expect(report.commits).toBeGreaterThan(3);
  expect([await summary(db), await members(db)]).toEqual([summaryOf(rows), membersOf(rows)]);
  await db.vacuum({ keep: 0 });
  expect(await unusedFiles(store)).toEqual([]);
  await db.verify();
});

test("objects, arrays of them and lines are rows, and the model may be inferred", async () => {
  const db = await open();
  const [a, b, c] = [0, 1, 2].map((day) => rowsOfDay(day));
  await db.stream([...a, b, ...c.map((row) => JSON.stringify(row))]);
  expect(await summary(db)).toEqual(summaryOf([...a, ...b, ...c]));
});

test("quoted fields may span lines and chunks, and a quote that is never closed costs only its row", async () => {
  const db = await open();
  const good = (n) => `2024-01-01,u${n},"a\n""b"", c",1\n2024-01-01,u${n},5" disk,1\n`;
  const text = `dt,user_id,country,amount\n${good(1)}2024-01-01,"u9,x,1\n${good(2)}2024-01-01,u3\n${good(3)}`;
  const { rows, badRows } = await db.stream(cutAnywhere(text, 2, 9), OPTIONS);
  expect([rows, badRows.map(({ line, row }) => [line, row])]).toEqual([
    6,
    [
      [5, '2024-01-01,"u9,x,1'],
      [9, "2024-01-01,u3"],
    ],
  ]);
  expect((await db.query("select distinct country from events order by 1")).rows).toEqual([
    { country: '5" disk' },
    { country: 'a\n"b", c' },
  ]);
});

test.each([0, 60_000])("no bad row blocks the others, alone in its commit or not (every %i)", async (every) => {
  const db = await open();
  const model = { ...LOG_MODEL, computed: { share: "100.0 / amount" } };
  const row = (changes) => JSON.stringify({ dt: "2024-01-01", user_id: "u", country: "x", amount: 1, ...changes });
  await db.build([JSON.parse(row({}))], { model });
  const bad = [
    "PAR1 is not it",
    '{"dt":',
    "[1]",
    "42",
    row({ amount: "lots" }),
    row({ dt: "never" }),
    row({ amount: 0 }),
  ];
  async function* lines() {
    for (const line of bad.flatMap((line) => [line, row({})])) yield await setTimeout(every ? 0 : 15, line);
  }
  const { rows, badRows } = await db.stream(lines(), { every, format: "jsonl" });
  expect([rows, badRows.map(({ line, row }) => [line, row])]).toEqual([
    bad.length,
    bad.map((line, i) => [2 * i + 1, line]),
  ]);
  expect(await db.stream(['line": 1}', row({ amount: 2.5 })])).toMatchObject({ badRowCount: 1 });
  expect((await db.query("select sum(amount) as total from events")).rows).toEqual([{ total: bad.length + 3.5 }]);
});

test("input of the wrong kind is refused as a whole", async () => {
  const db = await open();
  await db.build(rowsOfDay(0), { model: LOG_MODEL });
  await expect(db.stream(["a,b", "1,2"])).rejects.toMatchObject(refusal("INVALID_INPUT", "dt"));
  await expect(db.stream(['[{"a":1}]'])).rejects.toMatchObject(refusal("UNSUPPORTED", "one object a line"));
  await expect(db.stream("events.csv")).rejects.toMatchObject(refusal("INVALID_ARGUMENT", "kafkaSource"));
  await expect(db.stream([], { evry: 1 })).rejects.toMatchObject(refusal("INVALID_ARGUMENT", "every"));
});

test("a quiet source's last rows commit on time, and a signal or a failure commits the rest", async () => {
  const db = await open();
  const [pipe, stop] = [new PassThrough(), new AbortController()];
  const streaming = db.stream(pipe, { ...OPTIONS, every: 50, signal: stop.signal });
  pipe.write(toJsonl(rowsOfDay(0)));
  await eventually(async () => expect(await summary(db)).toEqual(summaryOf(rowsOfDay(0))));
  pipe.write(`${toJsonl(rowsOfDay(1))}{"dt":"20`);
  await setTimeout(1);
  stop.abort();
  expect(await streaming).toMatchObject({ rows: 40, badRows: [{ line: 41, row: '{"dt":"20' }] });

  async function* failing() {
    yield rowsOfDay(2);
    throw new Error("gone");
  }
  await expect(db.stream(failing(), { every: 60_000 })).rejects.toThrow("gone");
  expect(await summary(db)).toEqual(summaryOf(rowsOfDays(0, 2)));
});

test("a source that never waits is held back by a slow store, and commits when memory fills", async () => {
  const db = await open(
    interceptedStore(memoryStore(), (operation, _, proceed) =>
      operation === "create" ? setTimeout(2).then(proceed) : proceed(),
    ),
  );
  const [row] = rowsOfDay(0);
  let [taken, ahead] = [0, 0];
  function* source() {
    for (; taken < 10_000; taken++) yield row;
  }
  const onCommit = ({ totalRows }) => (ahead = Math.max(ahead, taken - totalRows));
  expect(await db.stream(source(), { ...OPTIONS, every: 60_000, memory: 2 ** 20, onCommit })).toMatchObject({
    rows: 10_000,
  });
  expect(ahead).toBeLessThan(2500);
});

test("streams, posts and builds share a store, and merges keep up", async () => {
  const store = memoryStore();
  const [a, b, c] = await Promise.all([0, 1, 2].map(() => open(store)));
  await a.build(rowsOfDay(0), { model: LOG_MODEL });
  const streamed = [1, 2].map((seed) => rowsOfDay(9, { seed, rows: 400 }));
  await Promise.all([
    ...[a, b].map((db, i) => db.stream(cutAnywhere(toJsonl(streamed[i]), i), { every: 0 })),
    ...[1, 2, 3].map((day) => c.build(rowsOfDay(day))),
    c.post(toCsv(rowsOfDay(4))),
  ]);
  await c.close();
  const rows = [...rowsOfDays(0, 4), ...streamed.flat()];
  expect([await summary(a), await members(a)]).toEqual([summaryOf(rows), membersOf(rows)]);
  expect((await a.verify()).segments).toBeLessThan(20);
});

test("the command commits on SIGTERM, shows its rate, and adds to its file of bad rows", async () => {
  const folder = temporaryFolder();
  const db = await open(fileStore(join(folder, "store")));
  await db.build(rowsOfDay(0), { model: LOG_MODEL });
  for (const day of [1, 2]) {
    const child = spawn(
      process.execPath,
      [resolve("dist/cli.js"), "stream", "store", "-", "--every", "50ms", "--bad-rows", "bad.jsonl"],
      { cwd: folder },
    );
    let log = "";
    child.stderr.on("data", (text) => (log += text));
    child.stdin.write(`${toJsonl(rowsOfDay(day))}oops ${day}\n`);
    await eventually(() => expect(log).toMatch(/Committed 20 rows, .* rows\/s/));
    child.kill("SIGTERM");
    expect(await once(child, "close")).toEqual([0, null]);
  }
  expect(await summary(db)).toEqual(summaryOf(rowsOfDays(0, 2)));
  expect(readFileSync(join(folder, "bad.jsonl"), "utf8").match(/"row":"oops \d"/g)).toHaveLength(2);
});

test("a key that the model lacks is named once, when it first comes", async () => {
  const database = await open(memoryStore());
  const row = { dt: "2026-01-01", user_id: "a" };
  await database.build([row]);
  const onNotice = vi.fn();
  await database.stream([row, { ...row, cart: { size: 1 } }, { ...row, cart: { size: 2 } }], { every: 0, onNotice });
  expect(onNotice.mock.calls).toEqual([[expect.stringContaining("Columns left out: cart.size.")]]);
});
