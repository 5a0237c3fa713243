import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serverSettings } from "../../bindings/node/server/options.ts";
import { succeed, triecube, writeIn } from "../support/cli.ts";
import { toCsv } from "../support/daily-log.ts";
import { temporaryFolder } from "../support/stores.ts";
import {
  brief,
  connectClient,
  firstValue,
  int32,
  message,
  ownServer,
  ROWS,
  rawClient,
  request,
  STARTUP,
} from "./support.ts";

const COUNT = "select count(distinct user_id) > 0 from events where country = 'DE'";

test("an address that others can reach needs TLS or a proxy, and a secret stays out of messages", () => {
  for (const host of ["0.0.0.0", "::", "192.0.2.1", "example.test", "127.0.0.1.example.test"]) {
    expect(() => serverSettings({ host })).toThrow(/needs TLS/);
    expect(serverSettings({ host, tlsProxy: true }).host).toBe(host);
  }
  expect(serverSettings({})).toMatchObject({ host: "127.0.0.1", allowWrites: false, allowOrigins: [] });
  for (const wrong of [
    { host: "" },
    { password: "" },
    { allowOrigins: ["*"] },
    { port: 70_000 },
    { allowWrite: true },
  ]) {
    expect(() => serverSettings(wrong)).toThrow(expect.objectContaining({ code: "INVALID_ARGUMENT" }));
  }
  expect(() => serverSettings({ password: 123456 })).toThrow(/^\D*$/);
});

test("nothing is answered before the password, and messages have limits", async () => {
  const { server } = await ownServer();
  await expect(connectClient({ ...server, password: "wrong" })).rejects.toMatchObject({ code: "28P01" });
  const replies = async (...messages) => brief(await (await rawClient(server.port)).exchange(...messages));
  expect(await replies(STARTUP, message("Q", "select 1"))).toBe("R 08P01");
  expect(await replies(int32(10_001))).toBe("08P01");
  expect(await replies(STARTUP, Buffer.from("p"), int32(10_001))).toBe("R 08P01");
  const raw = await rawClient(server.port);
  await raw.logIn(server.password);
  expect(brief(await raw.exchange(Buffer.from("Q"), int32(2 ** 24 + 1)))).toBe("08P01");
});

test("connections are limited in number and in idle time", async () => {
  const { server } = await ownServer({ maxConnections: 1, idleTimeout: 1500 });
  const client = await connectClient(server);
  const ended = once(client, "error");
  await expect(connectClient(server)).rejects.toMatchObject({ code: "53300" });
  expect(await ended).toMatchObject([{ code: "57P05" }]);
  expect(await firstValue(await connectClient(server), "select 1")).toBe("1");
});

test("a slow query delays nobody, and a cancel request with its key or a timeout stops it", async () => {
  const { server, gate } = await ownServer({ timeout: 3000 });
  const [slow, quick] = [await connectClient(server), await connectClient(server)];
  const cancel = (key) => {
    const socket = connect(server.port, "127.0.0.1").end(
      message("", int32(80877102), int32(slow.processID), int32(key)),
    );
    return once(socket.resume(), "close");
  };
  const reached = gate.hold();
  let failure = null;
  const failed = slow.query(COUNT).catch((error) => {
    failure = error;
  });
  await reached;
  await cancel(slow.secretKey ^ 1);
  expect([await firstValue(quick, "select 1"), failure]).toEqual(["1", null]);
  await Promise.all([cancel(slow.secretKey), failed]);
  expect(failure).toMatchObject({ code: "57014", message: expect.stringContaining("user request") });

  const overHttp = request(server, "query", { json: { sql: COUNT } });
  await expect(slow.query(COUNT)).rejects.toMatchObject({ code: "57014", message: expect.stringContaining("timeout") });
  expect((await overHttp).status).toBe(504);
  gate.release();
  expect(await firstValue(slow, COUNT)).toBe(true);
});

test("a query stops when its client goes", async () => {
  const { server } = await ownServer();
  const sql =
    "select count(*) from generate_series(1, 1000000) a(i), generate_series(1, 1000000) b(j) where i * j % 7 = i % 5";
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  const [raw, leaving] = [await rawClient(server.port), new AbortController()];
  await raw.logIn(server.password);
  raw.socket.write(message("Q", sql));
  const overHttp = request(server, "query", { json: { sql }, signal: leaving.signal });
  await pause(500);
  raw.socket.destroy();
  leaving.abort();
  await expect(overHttp).rejects.toMatchObject({ name: "AbortError" });
  const busyMicroseconds = async () => {
    const before = process.cpuUsage();
    await pause(300);
    return process.cpuUsage(before).user;
  };
  await expect.poll(busyMicroseconds, { timeout: 8000 }).toBeLessThan(10_000);
});

test("closing lets running queries finish, and tells idle clients", async () => {
  const { server, gate } = await ownServer();
  const [busy, idle] = [await connectClient(server), await connectClient(server)];
  const reached = gate.hold();
  const answer = firstValue(busy, COUNT);
  await reached;
  const closed = server.close();
  expect(await once(idle, "error")).toMatchObject([{ code: "57P01" }]);
  gate.release();
  expect(await answer).toBe(true);
  await closed;
});

test("the command prints a password that it makes, saves the history, and ends well on SIGTERM", async () => {
  const folder = temporaryFolder();
  const [store, history] = [join(folder, "store"), join(folder, "history.jsonl")];
  await succeed(["build", store, writeIn(folder, "events.csv", toCsv(ROWS))]);
  const running = triecube(["serve", store, "--port", "0", "--http-port", "0", "--workers", "1", "--history", history]);
  onTestFinished(() => void running.child.kill("SIGKILL"));
  const [printed] = await once(running.child.stdout, "data");
  const [, port, password] = /127\.0\.0\.1:(\d+)\/triecube.*Password +(\w+)/s.exec(printed);
  expect(await firstValue(await connectClient({ port: Number(port), password }), COUNT)).toBe(true);
  expect((await triecube(["serve", store, "--port", port])).stderr).toMatch(/Give another with --port/);
  running.child.kill("SIGTERM");
  expect(await running).toMatchObject({ status: 0, stderr: expect.not.stringContaining(password) });
  expect(readFileSync(history, "utf8")).not.toContain("DE");
  expect((await succeed(["advise", store, history])).stdout).toContain("country");
});
