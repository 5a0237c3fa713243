import { isIPv6 } from "node:net";
import { createSecureContext } from "node:tls";
import type { LoggedQuery } from "../../../src/database/index.ts";
import { TriecubeError } from "../../../src/errors.ts";
import type { Store } from "../../../src/store/store.ts";
import { backendOf } from "./backend.ts";
import { SystemCatalog } from "./catalog/catalog.ts";
import { QueryHistory } from "./history/history.ts";
import { BodyReader } from "./http/bodies.ts";
import { HttpListener } from "./http/listener.ts";
import { listen } from "./listen.ts";
import { type ServeOptions, serverSettings } from "./options.ts";
import { PostgresListener } from "./postgres/listener.ts";
import { QueryPool } from "./threads/pool.ts";

/** A running server. */
export interface StoreServer {
  host: string;
  /** For PostgreSQL's protocol. */
  port: number;
  httpPort: number;
  /** Of the explorer, and the base of the HTTP routes. */
  url: string;
  password: string;
  /** The latest 10,000 answered queries, without their literals, as `db.advise` takes them. */
  history(): Promise<LoggedQuery[]>;
  /** Takes no more clients, lets running queries and posts finish, and stops. */
  close(): Promise<void>;
}

/** The least time that running work gets to finish. It gets longer if a query may take longer. */
const LEAST_GRACE_MS = 60_000;

function requireCertificate(tls: ServeOptions["tls"]): void {
  try {
    if (tls) createSecureContext(tls);
  } catch (cause) {
    const message = `The certificate or its key cannot be used: ${(cause as Error).message}. Give a matching pair, in PEM.`;
    throw new TriecubeError("INVALID_ARGUMENT", message, { cause });
  }
}

export async function startServer(store: Store, options: ServeOptions): Promise<StoreServer> {
  const settings = serverSettings(options);
  const { host, password, tls, allowWrites, timeout, onError } = settings;
  requireCertificate(tls);
  if (allowWrites && store.readOnly) {
    throw new TriecubeError("READ_ONLY", `${store.location} can only be read. Leave out --allow-writes.`);
  }
  const pool = new QueryPool(store, settings.memory, settings.workers);
  const [catalog, history] = [new SystemCatalog(pool), new QueryHistory(pool, settings.history, onError)];
  const postgres = new PostgresListener(backendOf(pool, catalog, history), settings);
  const http = new HttpListener({ pool, history, bodies: new BodyReader(), allowWrites, timeout }, settings);

  async function stop(): Promise<void> {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), Math.max(timeout, LEAST_GRACE_MS));
    await Promise.all([postgres.close(deadline.signal), http.close(deadline.signal)]);
    try {
      await history.close();
    } finally {
      await Promise.all([catalog.close(), pool.close(deadline.signal)]);
      clearTimeout(timer);
    }
  }

  try {
    // Reading the history shows at once whether its file can be written.
    await Promise.all([pool.ready(), history.read()]);
    const port = await listen(postgres.server, host, settings.port, "--port");
    const httpPort = await listen(http.server, host, settings.httpPort, "--http-port");
    for (const { server } of [postgres, http]) server.on("error", onError);
    const url = `${tls ? "https" : "http"}://${isIPv6(host) ? `[${host}]` : host}:${httpPort}/`;
    let stopping: Promise<void> | undefined;
    return { host, port, httpPort, url, password, history: () => history.read(), close: () => (stopping ??= stop()) };
  } catch (error) {
    await stop().catch(() => {});
    throw error;
  }
}
