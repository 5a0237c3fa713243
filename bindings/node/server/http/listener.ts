import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { SecureContextOptions } from "node:tls";
import { LOGIN_MS, MAX_HEADER_BYTES, REQUEST_MS } from "../limits.ts";
import { isSameSecret } from "../secret.ts";
import { errorReply, HttpError, jsonReply } from "./errors.ts";
import { pageFile } from "./page.ts";
import { type HttpReply, PROTECTIVE_HEADERS, pathOf } from "./reply.ts";
import { ROUTES, type Services } from "./routes.ts";

export interface HttpOptions {
  password: string;
  tls?: SecureContextOptions;
  maxConnections: number;
  allowOrigins: string[];
}

const PREFLIGHT_HEADERS = {
  "access-control-allow-methods": "GET, POST",
  "access-control-allow-headers": "authorization, content-type, content-encoding, idempotency-key",
  "access-control-max-age": "600",
};
/** Longer than the minute for which proxies commonly keep a connection to use again. */
const KEEP_ALIVE_MS = 65_000;

function decodedName(text = ""): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new HttpError(400, "INVALID_ARGUMENT", "The path's percent-encoding is not UTF-8.");
  }
}

/** The port that speaks HTTP. Only the page and the health check, which hold no data, need no password. */
export class HttpListener {
  readonly server: Server;
  readonly #services: Services;
  readonly #options: HttpOptions;
  #isClosing = false;

  constructor(services: Services, options: HttpOptions) {
    this.#services = services;
    this.#options = options;
    const limits = {
      maxHeaderSize: MAX_HEADER_BYTES,
      headersTimeout: LOGIN_MS,
      requestTimeout: REQUEST_MS,
      keepAliveTimeout: KEEP_ALIVE_MS,
      connectionsCheckingInterval: 1000,
    };
    const handle = (request: IncomingMessage, response: ServerResponse): unknown => this.#handle(request, response);
    this.server = options.tls
      ? createSecureServer({ ...limits, ...options.tls, handshakeTimeout: LOGIN_MS }, handle)
      : createServer(limits, handle);
    this.server.maxConnections = options.maxConnections;
  }

  /** Takes no more requests, and lets those under way finish. After `deadline` aborts, it cuts them off. */
  async close(deadline: AbortSignal): Promise<void> {
    this.#isClosing = true;
    deadline.addEventListener("abort", () => this.server.closeAllConnections());
    await new Promise((resolve) => this.server.close(resolve));
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { origin = "" } = request.headers;
    const allowsOrigin = this.#options.allowOrigins.includes(origin);
    const headers = { ...PROTECTIVE_HEADERS, vary: "origin, accept" };
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    if (allowsOrigin) response.setHeader("access-control-allow-origin", origin);
    response.once("close", () => this.#isClosing && this.server.closeIdleConnections());
    const isPreflight = allowsOrigin && request.method === "OPTIONS";
    const reply: HttpReply | undefined = isPreflight
      ? { status: 204, headers: PREFLIGHT_HEADERS }
      : await this.#route(request, response).catch(errorReply);
    if (!reply) return;
    // A response that is cut off cannot pass for a whole one.
    if (response.headersSent) response.destroy();
    else response.writeHead(reply.status, reply.headers).end(reply.body);
    request.resume();
  }

  async #route(request: IncomingMessage, response: ServerResponse): Promise<HttpReply | undefined> {
    const path = pathOf(request);
    const method = request.method === "HEAD" ? "GET" : request.method;
    const open =
      method === "GET" && (path === "/health" ? await this.#health() : await pageFile(path, { asksServer: true }));
    if (open) return open;
    // Node reads a header's bytes as Latin-1.
    const token = Buffer.from(
      /^bearer +(.*)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "",
      "latin1",
    ).toString();
    if (!isSameSecret(token, this.#options.password)) {
      const message = "Send the server's password in the header Authorization: Bearer PASSWORD.";
      throw new HttpError(401, "UNAUTHORIZED", message, { "www-authenticate": "Bearer" });
    }
    const [allow, pattern, handler] = ROUTES.find(([, pattern]) => pattern.test(path)) ?? [];
    if (!handler) throw new HttpError(404, "NOT_FOUND", "There is no such path. Queries go to POST /query.");
    if (method !== allow) throw new HttpError(405, "INVALID_ARGUMENT", `This path takes ${allow}.`, { allow });
    return handler(this.#services, { request, response }, decodedName(pattern?.exec(path)?.[1]));
  }

  /** Whether a thread can read the store. It tells nothing of why not. */
  async #health(): Promise<HttpReply> {
    try {
      await this.#services.pool.leastBusy().call("newestVersion", undefined);
      return jsonReply({ status: "ok" });
    } catch {
      return jsonReply({ status: "unavailable" }, 503);
    }
  }
}
