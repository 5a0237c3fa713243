import { createServer, type Server, type Socket } from "node:net";
import { createSecureContext, type SecureContextOptions } from "node:tls";
import { LOGIN_MS } from "../limits.ts";
import type { Backend } from "./backend.ts";
import { Connection } from "./connection.ts";
import { postgresError } from "./errors.ts";
import { type LoginRules, logIn } from "./login/login.ts";
import { ScramVerifier } from "./login/scram.ts";
import { Session } from "./session/session.ts";
import { startupSettings } from "./session/startup-settings.ts";
import { Channel } from "./wire/channel.ts";

export interface PostgresOptions {
  password: string;
  tls?: SecureContextOptions;
  maxConnections: number;
  timeout: number;
  idleTimeout: number;
}

/** Finds a client that vanished without closing its socket. */
const KEEP_ALIVE_MS = 60_000;

/** The port that speaks PostgreSQL's protocol. */
export class PostgresListener {
  readonly server: Server;
  readonly #backend: Backend;
  readonly #options: PostgresOptions;
  readonly #rules: LoginRules;
  /** Those that have not logged in, oldest first. They take no connection's place. */
  readonly #arriving = new Set<Channel>();
  readonly #connections = new Map<number, { connection: Connection; channel: Channel }>();
  #lastPid = 0;

  constructor(backend: Backend, options: PostgresOptions) {
    this.#backend = backend;
    this.#options = options;
    this.#rules = {
      verifier: new ScramVerifier(options.password),
      tls: options.tls && createSecureContext(options.tls),
    };
    const socketOptions = { noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS };
    this.server = createServer(socketOptions, (socket) => this.#serve(socket));
  }

  /** Takes no more clients, and lets each finish what it has asked. After `deadline` aborts, it closes them all. */
  async close(deadline: AbortSignal): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    const reason = postgresError("admin_shutdown", "The server is shutting down.");
    for (const channel of this.#arriving) channel.close(reason);
    for (const { connection } of this.#connections.values()) connection.retire();
    deadline.addEventListener("abort", () => {
      for (const { channel } of this.#connections.values()) channel.close(reason);
    });
    await closed;
  }

  async #serve(socket: Socket): Promise<void> {
    const channel = new Channel(socket);
    try {
      const opening = await this.#admit(channel);
      if ("parameters" in opening) await this.#converse(channel, opening.parameters);
      else {
        const connection = this.#connections.get(opening.cancel.pid)?.connection;
        if (connection?.key === opening.cancel.key) connection.cancel();
      }
      channel.close();
    } catch (error) {
      channel.close(error);
    }
  }

  async #admit(channel: Channel): ReturnType<typeof logIn> {
    // The oldest gives way, so that silent sockets cannot keep real clients out.
    const [oldest] = this.#arriving;
    if (this.#arriving.size >= Math.max(this.#options.maxConnections, 100)) {
      this.#arriving.delete(oldest);
      oldest.close(postgresError("too_many_connections", "Too many clients are logging in. Try again."));
    }
    const message = `Log in within ${LOGIN_MS / 1000} seconds.`;
    const timer = setTimeout(() => channel.close(postgresError("protocol_violation", message)), LOGIN_MS);
    this.#arriving.add(channel);
    return logIn(channel, this.#rules).finally(() => {
      clearTimeout(timer);
      this.#arriving.delete(channel);
    });
  }

  async #converse(channel: Channel, parameters: Map<string, string>): Promise<void> {
    const { maxConnections, timeout, idleTimeout } = this.#options;
    if (this.#connections.size >= maxConnections) {
      const message = `The server has its ${maxConnections} connections. Close some, or raise --max-connections.`;
      throw postgresError("too_many_connections", message);
    }
    this.#lastPid = (this.#lastPid % (2 ** 31 - 1)) + 1;
    const user = parameters.get("user") as string;
    const identity = { user, database: parameters.get("database") || user, pid: this.#lastPid };
    const session = new Session(this.#backend, identity, startupSettings(parameters, timeout));
    const connection = new Connection(channel, session, idleTimeout);
    this.#connections.set(identity.pid, { connection, channel });
    await connection.run().finally(() => this.#connections.delete(identity.pid));
  }
}
