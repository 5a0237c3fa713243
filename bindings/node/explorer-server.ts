// Serves the explorer's page and, read-only, one store's committed files.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { TriecubeError } from "../../src/errors.ts";
import { DATA_FOLDER, isGeneratedPath, POINTER_PATH, versionsAmong } from "../../src/store/layout.ts";
import type { Store } from "../../src/store/store.ts";

const LOOPBACK = "127.0.0.1";
const PAGE = new URL("explorer/", import.meta.url);
const PAGE_FILES = new Map([
  ["/", ["index.html", "text/html"]],
  ["/main.js", ["main.js", "text/javascript"]],
  ["/engine.js", ["engine.js", "text/javascript"]],
  ["/style.css", ["style.css", "text/css"]],
]);
const STORE_ROUTE = "/store/";
/** No other site may frame the page, load its files or guess at their types. */
const HEADERS = {
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  "cache-control": "no-cache",
};

interface Reply {
  status: number;
  headers?: Record<string, string | number>;
  body?: Uint8Array | string;
}

const isServed = (path: string): boolean =>
  path === POINTER_PATH ||
  versionsAmong([{ path }]).length > 0 ||
  (path.startsWith(`${DATA_FOLDER}/`) && isGeneratedPath(path));

async function storeFile(store: Store, path: string, { method, headers }: IncomingMessage): Promise<Reply> {
  const size = isServed(path) ? await store.size(path) : undefined;
  if (size === undefined) return { status: 404 };
  const type = { "content-type": "application/octet-stream" };
  if (method === "HEAD") return { status: 200, headers: { ...type, "content-length": size } };
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? "") ?? [];
  if (first === undefined) return { status: 200, headers: type, body: await store.read(path) };
  const [offset, end] = [Number(first), last ? Math.min(Number(last) + 1, size) : size];
  if (offset >= end) return { status: 416, headers: { "content-range": `bytes */${size}` } };
  const body = await store.read(path, { offset, length: end - offset });
  return { status: 206, headers: { ...type, "content-range": `bytes ${offset}-${end - 1}/${size}` }, body };
}

async function replyTo(request: IncomingMessage, store: Store | undefined): Promise<Reply> {
  // Another site's name can be made to point at this machine, but its requests still carry that name.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(request.headers.host ?? "")) return { status: 403 };
  if (request.method !== "GET" && request.method !== "HEAD") return { status: 405, headers: { allow: "GET, HEAD" } };
  const [path] = (request.url ?? "").split("?");
  const [file, type] = PAGE_FILES.get(path) ?? [];
  if (file)
    return {
      status: 200,
      headers: { "content-type": `${type}; charset=utf-8` },
      body: await readFile(new URL(file, PAGE)),
    };
  return store && path.startsWith(STORE_ROUTE)
    ? storeFile(store, path.slice(STORE_ROUTE.length), request)
    : { status: 404 };
}

/** Listens on this machine only. Port 0 takes a free one. */
export async function serveExplorer(store: Store | undefined, port: number): Promise<{ server: Server; url: string }> {
  const server = createServer(async (request: IncomingMessage, response: ServerResponse) => {
    const { status, headers, body } = await replyTo(request, store).catch(
      (error): Reply => ({ status: 500, headers: { "content-type": "text/plain" }, body: error.message }),
    );
    response.writeHead(status, { ...HEADERS, ...headers }).end(body);
  });
  await once(server.listen(port, LOOPBACK), "listening").catch((cause) => {
    throw new TriecubeError("IO", `Cannot listen on port ${port}: ${cause.message}. Give another with --port.`, {
      cause,
    });
  });
  return { server, url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/` };
}
