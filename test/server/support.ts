import { createHash, createHmac, pbkdf2Sync } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import pg from "pg";
import { onTestFinished } from "vitest";
import { open } from "../../dist/cube.js";
import { memoryStore } from "../../dist/index.js";
import { serve } from "../../dist/node.js";
import { LOG_MODEL, rowsOfDays } from "../support/daily-log.ts";
import { interceptedStore } from "../support/stores.ts";

export const PASSWORD = "open sésame";
export const ROWS = rowsOfDays(0, 3);

/** A server on free ports, over a store in memory. While `gate.hold()` lasts, reads of data wait, so queries are slow. */
export async function startServer(options = {}) {
  const store = memoryStore();
  const db = await open(store);
  await db.build(ROWS, { model: LOG_MODEL });
  let held = null;
  const gate = {
    hold() {
      const reached = new Promise((resolve) => {
        gate.reach = resolve;
      });
      held = new Promise((resolve) => {
        gate.release = resolve;
      });
      return reached;
    },
  };
  const gated = interceptedStore(store, async (operation, path, proceed) => {
    if (operation === "read" && path.startsWith("data/") && held) await Promise.all([held, gate.reach()]);
    return proceed();
  });
  const server = await serve(gated, { port: 0, httpPort: 0, password: PASSWORD, workers: 1, ...options });
  return { server, db, gate };
}

/** As `startServer`, for one test. */
export async function ownServer(options) {
  const started = await startServer(options);
  onTestFinished(() => {
    started.gate.release?.();
    return started.server.close();
  });
  return started;
}

/** Leaves every value as the text that was sent. */
export const AS_TEXT = { getTypeParser: () => (text) => text };

export async function connectClient({ port, password }, options = {}) {
  const client = new pg.Client({ host: "127.0.0.1", port, password, user: "ana", database: "sales", ...options });
  client.on("error", (error) => Object.assign(client, { lastError: client.lastError ?? error }));
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

export const firstValue = async (client, sql, params) => Object.values((await client.query(sql, params)).rows[0])[0];

export function request({ url, password }, path, { json, headers, ...init } = {}) {
  const authorization = `Bearer ${Buffer.from(password).toString("latin1")}`;
  const posting = json === undefined ? {} : { method: "POST", body: JSON.stringify(json) };
  return fetch(url + path, { ...posting, ...init, headers: { authorization, ...headers } });
}

export const int16 = (n) => Buffer.of(n >> 8, n);
export const int32 = (n) => Buffer.of(n >> 24, n >> 16, n >> 8, n);

/** A client's message. Strings get their closing zero. */
export function message(type, ...fields) {
  const body = Buffer.concat(fields.map((field) => (typeof field === "string" ? Buffer.from(`${field}\0`) : field)));
  return Buffer.concat([Buffer.from(type), int32(body.length + 4), body]);
}

export const STARTUP = message("", int32(3 << 16), "user", "ana", "");

/** A socket that speaks in single messages, for what no driver would send. */
export async function rawClient(port) {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true }).on("error", () => {});
  const closed = new Promise((resolve) => socket.once("close", resolve));
  let [pending, wake] = [Buffer.alloc(0), () => {}];
  socket.on("close", () => wake());
  socket.on("data", (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    wake();
  });
  await once(socket, "connect");

  /** Gives nothing once the server has closed the connection. */
  async function next() {
    while (pending.length < 5 || pending.length <= pending.readInt32BE(1)) {
      if (socket.closed) return undefined;
      await new Promise((resolve) => {
        wake = resolve;
      });
    }
    const [type, end] = [String.fromCharCode(pending[0]), 1 + pending.readInt32BE(1)];
    const body = pending.subarray(5, end);
    pending = pending.subarray(end);
    return { type, body, code: type === "E" ? /\0C(\w+)/.exec(body.toString())[1] : undefined };
  }

  /** The replies up to ReadyForQuery, or to the end. */
  async function exchange(...messages) {
    socket.write(Buffer.concat(messages));
    const replies = [];
    for (let reply = await next(); reply; reply = reply.type === "Z" ? undefined : await next()) replies.push(reply);
    return replies;
  }

  async function logIn(password, startup = STARTUP) {
    socket.write(startup);
    while ((await next()).type !== "R");
    socket.write(message("p", "SCRAM-SHA-256", int32(11), Buffer.from("n,,n=,r=abc")));
    const challenge = (await next()).body.subarray(4).toString();
    const [nonce, salt, iterations] = challenge.split(",").map((part) => part.slice(2));
    const salted = pbkdf2Sync(password, Buffer.from(salt, "base64"), Number(iterations), 32, "sha256");
    const key = createHmac("sha256", salted).update("Client Key").digest();
    const final = `c=biws,r=${nonce}`;
    const stored = createHash("sha256").update(key).digest();
    const signature = createHmac("sha256", stored).update(`n=,r=abc,${challenge},${final}`).digest();
    return exchange(
      message("p", Buffer.from(`${final},p=${key.map((byte, i) => byte ^ signature[i]).toString("base64")}`)),
    );
  }
  return { socket, closed, next, exchange, logIn };
}

/** Replies in brief: each one's letter, or an error's SQLSTATE. */
export const brief = (replies) => replies.map(({ type, code }) => code ?? type).join(" ");
