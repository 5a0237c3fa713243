import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

const CONTENT_TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".mjs": "text/javascript; charset=utf-8",
  ".css": "text/css",
  ".json": "application/json",
  ".wasm": "application/wasm",
};

/** Serves `handle(request, response)` on a free port of 127.0.0.1. */
export async function serve(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = async () => {
    server.close().closeAllConnections();
    await once(server, "close");
  };
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** A plain static host. `requests` records what it sent; `ranges: false` makes it ignore Range, as some hosts do. */
export async function serveFolder(folder, { ranges = true, headers = {} } = {}) {
  const requests = [];
  const server = await serve((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://host").pathname);
    const file = join(folder, normalize(path), path.endsWith("/") ? "index.html" : "");
    const answer = (status, more = {}, start = 0, end = 0) => {
      const bytes = request.method === "HEAD" ? 0 : end - start;
      requests.push({ method: request.method, path, status, bytes });
      response.writeHead(status, { ...headers, ...more, "content-length": end - start });
      if (bytes > 0) createReadStream(file, { start, end: end - 1 }).pipe(response);
      else response.end();
    };
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return answer(404);
    const type = { "content-type": CONTENT_TYPES[extname(file)] ?? "application/octet-stream" };
    const range = ranges && /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "");
    if (!range) return answer(200, type, 0, stats.size);
    const start = Number(range[1]);
    const end = range[2] ? Math.min(Number(range[2]) + 1, stats.size) : stats.size;
    if (start >= stats.size) return answer(416, { "content-range": `bytes */${stats.size}` });
    answer(206, { ...type, "content-range": `bytes ${start}-${end - 1}/${stats.size}` }, start, end);
  });
  return { ...server, requests };
}
