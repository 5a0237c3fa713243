import { TriecubeError } from "../errors.ts";
import { failedOperation, readOnlyError } from "./file-errors.ts";
import { bytesOfRange, encodePath, READ_STATUSES, type Reply, rangeHeader, sendWithRetries } from "./http.ts";
import type { Store } from "./store.ts";

/** Settings of `httpStore`. */
export interface HttpStoreOptions {
  /** Sent with every request, as for authorization. */
  headers?: Record<string, string>;
}

function parseUrl(url: string | URL): URL {
  try {
    const parsed = new URL(url, globalThis.location?.href);
    if (/^https?:$/.test(parsed.protocol) && !parsed.username && !parsed.password) return parsed;
  } catch {}
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    "httpStore needs an http:// or https:// URL, with no user or password in it. Pass those in `headers`.",
  );
}

/** Reads a store's folder from any static web server, by range requests. A query in `url` goes with each request. */
export function httpStore(url: string | URL, { headers }: HttpStoreOptions = {}): Store {
  const { origin, pathname, search } = parseUrl(url);
  // The query may hold a token, so messages leave it out.
  const location = origin + pathname.replace(/\/$/, "");

  async function request(path: string, init: RequestInit): Promise<Reply | undefined> {
    const place = `${location}/${encodePath(path)}`;
    const reply = await sendWithRetries(place, () =>
      fetch(place + search, { ...init, headers: { ...headers, ...init.headers } }),
    );
    if (reply.status === 404) return undefined;
    if (READ_STATUSES.includes(reply.status)) return reply;
    throw failedOperation("read", place, `the server answered ${reply.status}`, "Check the URL and your access to it.");
  }

  const refuse = (): Promise<never> => Promise.reject(readOnlyError(location));
  return {
    location,
    readOnly: true,
    async read(path, range) {
      // Ranges are read from data files, which never change. Whole files are manifests and the pointer, which may.
      const reply = await request(path, { headers: rangeHeader(range), cache: range ? "default" : "no-cache" });
      return reply && bytesOfRange(reply, range);
    },
    async size(path) {
      // With a range, fetch asks for the bytes uncompressed, so the length is the file's.
      const reply = await request(path, { method: "HEAD", headers: { range: "bytes=0-" }, cache: "no-cache" });
      return reply && (reply.status === 416 ? 0 : Number(reply.headers.get("content-length")));
    },
    create: refuse,
    replace: refuse,
    list: refuse,
    delete: refuse,
  };
}
