import { TriecubeError } from "../errors.ts";
import { failedOperation, readOnlyError } from "./file-errors.ts";
import { encodePath, READ_STATUSES, type Reply, sendWithRetries } from "./http.ts";
import { HttpFiles, isCompressed } from "./http-files.ts";
import { POINTER_PATH } from "./layout.ts";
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

/** A piece of a compressed file cannot be decoded, so only its headers are kept. */
function readable(response: Response): Response {
  if (response.status !== 206 || !isCompressed(response.headers)) return response;
  response.body?.cancel().catch(() => {});
  return new Response(null, response);
}

/** Reads a store's folder from any static web server, by range requests. A query in `url` goes with each request. */
export function httpStore(url: string | URL, { headers }: HttpStoreOptions = {}): Store {
  const { origin, pathname, search } = parseUrl(url);
  // The query may hold a token, so messages leave it out.
  const location = origin + pathname.replace(/\/$/, "");
  /** A missing file suggests that a cache on the way holds an old pointer. */
  let doubtsPointer = false;

  async function request(path: string, init: RequestInit): Promise<Reply | undefined> {
    const place = `${location}/${encodePath(path)}`;
    // A query that no cache has seen reaches the origin, but might spoil a signed one.
    const query = search || (doubtsPointer && path === POINTER_PATH ? `?fresh=${Date.now()}` : "");
    const reply = await sendWithRetries(place, async () =>
      readable(await fetch(place + query, { ...init, headers: { ...headers, ...init.headers } })),
    );
    if (reply.status === 404) return undefined;
    if (READ_STATUSES.includes(reply.status)) return reply;
    throw failedOperation("read", place, `the server answered ${reply.status}`, "Check the URL and your access to it.");
  }

  const files = new HttpFiles(request);
  const refuse = (): Promise<never> => Promise.reject(readOnlyError(location));
  return {
    location,
    readOnly: true,
    async read(path, range) {
      const bytes = await (range ? files.readRange(path, range) : files.readFresh(path));
      doubtsPointer ||= !bytes && path !== POINTER_PATH;
      return bytes;
    },
    size: (path) => files.size(path),
    create: refuse,
    replace: refuse,
    list: refuse,
    delete: refuse,
  };
}
