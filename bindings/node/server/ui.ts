// The server of `triecube ui`: the explorer's page and, read-only, one store's committed files.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { DATA_FOLDER, isGeneratedPath, POINTER_PATH, versionsAmong } from "../../../src/store/layout.ts";
import type { Store } from "../../../src/store/store.ts";
import { pageFile } from "./http/page.ts";
import { type HttpReply, namesThisMachine, PROTECTIVE_HEADERS, pathOf } from "./http/reply.ts";
import { LOOPBACK, listen } from "./listen.ts";
import { isSameSecret, newSecret } from "./secret.ts";

const STORE_ROUTE = "/store/";

const plainText = (status: number, body: string): HttpReply => ({
  status,
  headers: { "content-type": "text/plain" },
  body,
});

const isServed = (path: string): boolean =>
  path === POINTER_PATH ||
  versionsAmong([{ path }]).length > 0 ||
  (path.startsWith(`${DATA_FOLDER}/`) && isGeneratedPath(path));

async function storeFile(store: Store, path: string, { method, headers }: IncomingMessage): Promise<HttpReply> {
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

async function replyTo(request: IncomingMessage, store: Store | undefined, token: string): Promise<HttpReply> {
  if (!namesThisMachine(request)) return { status: 403 };
  const [, given = "", path] = /^\/([^/]*)(.*)$/.exec(pathOf(request)) ?? [];
  if (!isSameSecret(given, token)) return plainText(403, "Open the whole address that triecube ui printed.");
  if (request.method !== "GET" && request.method !== "HEAD") return { status: 405, headers: { allow: "GET, HEAD" } };
  if (path === "") return { status: 302, headers: { location: `/${token}/` } };
  if (store && path.startsWith(STORE_ROUTE)) return storeFile(store, path.slice(STORE_ROUTE.length), request);
  return (await pageFile(path)) ?? { status: 404 };
}

/**
 * Listens on this machine only. Port 0 takes a free one. Every path starts with a random token, so the page's relative
 * addresses carry it too. A cookie would also go to other users' servers on other ports.
 */
export async function serveExplorer(store: Store | undefined, port: number): Promise<{ server: Server; url: string }> {
  const token = newSecret();
  const server = createServer(async (request: IncomingMessage, response: ServerResponse) => {
    const reply = await replyTo(request, store, token).catch((error) => plainText(500, error.message));
    response.writeHead(reply.status, { ...PROTECTIVE_HEADERS, ...reply.headers }).end(reply.body);
  });
  return { server, url: `http://${LOOPBACK}:${await listen(server, LOOPBACK, port, "--port")}/${token}/` };
}
