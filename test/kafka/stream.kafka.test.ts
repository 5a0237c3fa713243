import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { fileStore } from "../../bindings/node/index.ts";
import { open } from "../../src/database/index.ts";
import { dayName, LOG_MODEL, rowsOfDay, summary, summaryOf } from "../support/daily-log.ts";
import { LOGIN, nodeForKafka, startKafka } from "../support/kafka.ts";
import { serve } from "../support/static-server.ts";
import { temporaryFolder } from "../support/stores.ts";

let kafka = null;
let node = "";
let topics = 0;
let seeds = 0;
beforeAll(async () => {
  node = nodeForKafka();
  kafka = await startKafka();
});
afterAll(() => kafka?.stop());

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });
const someRows = (rows = 50, day = 0) => rowsOfDay(day, { rows, seed: ++seeds });
const encode = (message) =>
  message === null
    ? "-"
    : Buffer.from(message.constructor === Object ? JSON.stringify(message) : message).toString("base64");

/** A new topic and a new store. `rows` are those that must be counted. */
async function setUp(partitions = 2) {
  const [topic, folder] = [`topic-${topics++}`, temporaryFolder()];
  await kafka.run("create", topic, partitions);
  writeFileSync(join(folder, "model.json"), JSON.stringify(LOG_MODEL));
  const db = await open(fileStore(join(folder, "store")));
  const rows = [];
  const sendOnly = (messages, partition = 0, producer = "none") =>
    kafka.run("send", producer, topic, partition, messages.map(encode));
  const start = (flags = [], { address = kafka.plain, name = topic, env = {} } = {}) => {
    const args = [
      "stream",
      "store",
      `kafka://${address}/${name}`,
      "--model",
      "model.json",
      "--bad-rows",
      "bad.jsonl",
      ...flags,
    ];
    const child = spawn(node, [resolve("dist/cli.js"), ...args], { cwd: folder, env: { ...process.env, ...env } });
    const stream = { child, log: "", ended: once(child, "close").then(([status]) => ({ status, log: stream.log })) };
    child.stderr.on("data", (text) => (stream.log += text));
    onTestFinished(() => child.kill("SIGKILL"));
    return stream;
  };
  const expectCounted = async () => expect(await summary(db)).toEqual(summaryOf(rows));
  return {
    ...{ topic, folder, db, rows, start, sendOnly, expectCounted },
    async send(added, partition, producer) {
      await sendOnly(added, partition, producer);
      rows.push(...added);
    },
    async catchUp(flags = [], options = {}) {
      const { status, log } = await start(["--until-caught-up", ...flags], options).ended;
      expect(status, log).toBe(0);
      await expectCounted();
      return log;
    },
    refusal: async (flags = [], options = {}) => {
      const { status, log } = await start(["--until-caught-up", ...flags], options).ended;
      expect(status, log).toBe(1);
      return log;
    },
  };
}

test("every codec is read, late rows land on their day, and a second run adds only what is new", async () => {
  const { send, catchUp } = await setUp();
  for (const [i, codec] of ["none", "gzip", "snappy", "lz4", "zstd"].entries())
    await send(someRows(2000, 5 - i), i % 2, codec);
  expect(await catchUp()).toMatch(/rows\/s, lag 0 messages/);
  await send(someRows(), 1);
  expect(await catchUp()).toContain("Streamed 50 rows");
});

test("only committed transactions count, and an open one holds back what follows it", async () => {
  const { rows, send, sendOnly, catchUp } = await setUp(1);
  const [held, later] = [someRows(), someRows()];
  for (const producer of ["tx-a", "tx-b"]) await kafka.run("begin", producer);
  for (let i = 0; i < 3; i++) {
    await sendOnly(someRows(9000), 0, "tx-a");
    await send(someRows(), 0, "tx-b");
  }
  await kafka.run("abort", "tx-a");
  await kafka.run("commit", "tx-b");
  await kafka.run("begin", "tx-a");
  await sendOnly(held, 0, "tx-a");
  await sendOnly(later);
  await catchUp();
  await kafka.run("commit", "tx-a");
  rows.push(...held, ...later);
  await eventually(catchUp);
});

test("bad messages go to their file with partition and offset, and block nothing", async () => {
  const { folder, rows, send, sendOnly, catchUp } = await setUp();
  const [pretty, ...lines] = someRows(3);
  const bad = [
    "not json",
    '{"dt": "2024-01-01", "user_id":',
    null,
    Buffer.from([0, 0, 0, 0, 7, 0xff]),
    "[1]",
    { ...pretty, amount: "many" },
    { ...pretty, dt: "soon" },
  ];
  await send(someRows(10));
  await catchUp();
  await sendOnly([...bad, JSON.stringify(pretty, null, 2), lines.map((row) => JSON.stringify(row)).join("\n")], 1);
  rows.push(pretty, ...lines);
  await send(someRows(), 1);
  await catchUp();
  await catchUp();
  const filed = readFileSync(join(folder, "bad.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  expect(filed.map(({ partition, offset }) => [partition, offset])).toEqual(bad.map((_, offset) => [1, offset]));
  expect([filed[0].row, filed[3].base64, filed[5].column]).toEqual(["not json", "AAAAAAf/", "amount"]);
});

test("messages of CSV take their names from --columns", async () => {
  const { rows, sendOnly, catchUp, refusal } = await setUp();
  rows.push(...someRows());
  await sendOnly(['2024-01-01,"u1,x', ...rows.map((row) => Object.values(row).join())]);
  expect(await refusal(["--format", "csv"])).toContain("--columns");
  expect(await catchUp(["--columns", Object.keys(rows[0]).join()])).toContain("1 bad row");
});

test("each message counts once across kill -9 and two streams at once", async () => {
  const { db, send, start, catchUp } = await setUp(3);
  const streams = [start(["--every", "20ms"]), start(["--every", "30ms"])];
  for (let round = 0; round < 90; round++) {
    await send(someRows(100, round % 3), round % 3);
    await setTimeout(100);
    if (round % 15 !== 14) continue;
    expect(streams[0].child.exitCode, streams[0].log).toBe(null);
    streams.shift().child.kill("SIGKILL");
    streams.push(start(["--every", "20ms"]));
  }
  for (const { child } of streams) child.kill("SIGKILL");
  await catchUp();
  await db.verify();
});

test("a running stream follows new partitions and a broker's restart, and SIGTERM commits what it has", async () => {
  const { topic, send, start, expectCounted } = await setUp(1);
  const stream = start();
  await send(someRows());
  await eventually(expectCounted);
  await kafka.run("grow", topic, 3);
  await send(someRows(), 2);
  await eventually(expectCounted);
  await kafka.kill();
  await eventually(() => expect(stream.log).toContain("Trying again"));
  kafka.restart();
  await send(someRows(), 1);
  await eventually(expectCounted);
  stream.child.kill("SIGTERM");
  expect((await stream.ended).status).toBe(0);

  const slow = start(["--every", "1h"]);
  await send(someRows());
  await setTimeout(5000);
  slow.child.kill("SIGTERM");
  expect((await slow.ended).status).toBe(0);
  await expectCounted();
});

test("a daily build, a replace and its restore go on beside a stream, and no message is lost or doubled", async () => {
  const { db, rows, send, start, expectCounted } = await setUp();
  start(["--every", "50ms"]);
  await send([...someRows(50, 1), ...someRows(50, 2)]);
  await eventually(expectCounted);
  const daily = someRows(50_000, 0);
  await Promise.all([db.build(daily), send(someRows(50, 2), 1)]);
  rows.push(...daily);
  await eventually(expectCounted);
  await db.build(someRows(5, 1), { replace: dayName(1) });
  const { version } = await db.info();
  await send([...someRows(50, 1), ...someRows(50, 2)], 1);
  await eventually(async () => expect((await db.info()).version).toBeGreaterThan(version));
  await db.restore();
  await eventually(expectCounted);
  await db.restore({ version: 1 });
  rows.splice(rows.indexOf(daily[0]), daily.length);
  await eventually(expectCounted);
});

test("an expired offset is refused until told to skip, and so is a topic that was made again", async () => {
  const { topic, send, sendOnly, catchUp, refusal } = await setUp(1);
  await send(someRows(10));
  await catchUp();
  await sendOnly(someRows(10));
  await send(someRows(10));
  await kafka.run("expire", topic, 0, 20);
  expect(await refusal()).toMatch(/partition 0 .* offset 10, but that has expired.* 20.*--skip-expired/);
  await catchUp(["--skip-expired"]);

  await kafka.run("delete", topic);
  await eventually(() => kafka.run("create", topic, 1));
  await send(someRows(), 0, "gzip");
  expect(await refusal()).toContain("--from earliest");
  await catchUp(["--from", "earliest"]);
});

test("SASL and TLS work, and a wrong password, certificate, topic or address is named", async () => {
  const { send, catchUp, refusal } = await setUp();
  const login = (password) => ({
    address: kafka.secure,
    env: { TRIECUBE_KAFKA_USERNAME: LOGIN.username, TRIECUBE_KAFKA_PASSWORD: password },
  });
  for (const mechanism of ["plain", "scram-sha-256", "scram-sha-512"]) {
    await send(someRows());
    await catchUp(["--tls-ca", kafka.ca, "--sasl", mechanism], login(LOGIN.password));
  }
  const closed = await serve(() => {});
  await closed.close();
  const logs = await Promise.all([
    refusal(["--tls-ca", kafka.ca, "--sasl", "plain"], login("wrong-secret")),
    refusal(["--tls", "--sasl", "plain"], login(LOGIN.password)),
    refusal([], { name: "absent" }),
    refusal([], { address: new URL(closed.url).host }),
  ]);
  expect(logs).toEqual(
    [/password/, /certificate/, /has no topic "absent"/, /ECONNREFUSED/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
  expect(logs.join()).not.toContain("-secret");
});

test("a bearer token or a client certificate logs in, and one that is expired or missing is named", async () => {
  const { send, catchUp, refusal } = await setUp();
  const bearer = (seconds) => {
    const parts = [{ alg: "none" }, { sub: "reader", exp: Math.floor(Date.now() / 1000) + seconds }];
    const token = `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".")}.`;
    return { address: kafka.secure, env: { TRIECUBE_KAFKA_TOKEN: token } };
  };
  const trust = ["--tls-ca", kafka.ca];
  await send(someRows());
  await catchUp([...trust, "--sasl", "oauthbearer"], bearer(600));
  await send(someRows());
  await catchUp([...trust, "--tls-cert", kafka.ca, "--tls-key", kafka.key], { address: kafka.mutual });
  const [expired, missing] = await Promise.all([
    refusal([...trust, "--sasl", "oauthbearer"], bearer(-600)),
    refusal(trust, { address: kafka.mutual }),
  ]);
  expect(expired).toMatch(/token was refused.*invalid_token/);
  expect(missing).toContain("--tls-cert");
});

test("a backlog of many commits is counted whole, though its fetches share their memory", async () => {
  const { topic, folder, rows, catchUp } = await setUp();
  for (let day = 0; day < 8; day++) rows.push(...someRows(20_000, day));
  writeFileSync(join(folder, "backlog.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  await kafka.run("lines", "none", topic, 2, 1e9, join(folder, "backlog.jsonl"));
  expect(await catchUp(["--memory", "32MB"])).toMatch(/in ([3-9]|\d\d+) commits/);
});
