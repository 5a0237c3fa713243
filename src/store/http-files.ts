// Reads files from a static host: by ranges where the host serves them faithfully, and otherwise whole.
import { LruCache } from "../runtime/lru-cache.ts";
import { bytesOfRange, type Reply, rangeHeader } from "./http.ts";
import type { ByteRange } from "./store.ts";

/** Sends a request. Gives `undefined` for a 404. */
export type HttpRequest = (path: string, init: RequestInit) => Promise<Reply | undefined>;

const KEPT_BYTES = 512 << 20;
const PAGE_START = /^\s*<(?:!doctype|!--|\?xml|html|head|body|meta|title|script|div|h1)/i;

const isMarkup = ({ headers }: Reply): boolean => /html|json/.test(headers.get("content-type") ?? "");

/** Whether a whole file is the page that a host of single-page applications sends for any path that it lacks. */
function isFallbackPage(reply: Reply): boolean {
  const start = new TextDecoder().decode(reply.body.subarray(0, 256));
  return PAGE_START.test(start) || (isMarkup(reply) && /^\s*[<{]/.test(start));
}

export const isCompressed = (headers: Headers): boolean =>
  (headers.get("content-encoding") ?? "identity") !== "identity";

/** Whether a 206 holds a range of the compressed file. Across origins the encoding is hidden, but the length is not. */
function isGarbled({ headers, body }: Reply): boolean {
  return isCompressed(headers) || Number(headers.get("content-length") ?? body.length) !== body.length;
}

export class HttpFiles {
  readonly #request: HttpRequest;
  readonly #kept = new LruCache<string, Uint8Array>({ capacity: KEPT_BYTES, isInUse: (file) => file === this.#latest });
  /** It stays whatever its size. */
  #latest: Uint8Array | undefined;
  readonly #downloads = new Map<string, Promise<Uint8Array | undefined>>();
  #hasRanges = true;
  /** The first request for a range goes alone, so that a host without ranges does not send one file many times. */
  #firstRange: Promise<unknown> | undefined;

  constructor(request: HttpRequest) {
    this.#request = request;
  }

  /** For manifests and the pointer, which may change. */
  async readFresh(path: string): Promise<Uint8Array | undefined> {
    const reply = await this.#request(path, { cache: "no-cache" });
    return reply && !isFallbackPage(reply) ? reply.body : undefined;
  }

  /** For data files, which never change. */
  async readRange(path: string, range: ByteRange): Promise<Uint8Array | undefined> {
    if (this.#firstRange) return this.#firstRange.then(() => this.#readRange(path, range));
    const read = this.#readRange(path, range);
    this.#firstRange = read.catch(() => {});
    return read;
  }

  async size(path: string): Promise<number | undefined> {
    // With a range, fetch asks for the bytes uncompressed.
    const reply = await this.#request(path, { method: "HEAD", headers: { range: "bytes=0-" }, cache: "no-cache" });
    if (!reply || reply.status === 416) return reply && 0;
    const length = reply.headers.get("content-length");
    const isTrue = length && this.#hasRanges && !isCompressed(reply.headers) && !isMarkup(reply);
    return isTrue ? Number(length) : (await this.#download(path))?.length;
  }

  async #readRange(path: string, range: ByteRange): Promise<Uint8Array | undefined> {
    const cut = (file?: Uint8Array) => file?.slice(range.offset, range.offset + range.length);
    if (!this.#hasRanges || this.#kept.has(path)) return cut(await this.#download(path));
    const reply = await this.#request(path, { headers: rangeHeader(range) }).catch((error: Error) => error);
    if (reply instanceof Error) {
      if (!(reply.cause instanceof Error)) throw reply;
      // Where the encoding is hidden, a piece of a compressed file shows only by failing.
      const file = await this.#download(path);
      this.#hasRanges = false;
      return cut(file);
    }
    if (!reply || (reply.status === 200 && isFallbackPage(reply))) return undefined;
    if (reply.status === 200) {
      this.#hasRanges = false;
      return cut(this.#keep(path, reply.body));
    }
    if (reply.status === 206 && isGarbled(reply)) this.#hasRanges = false;
    else if (reply.status === 206 && !isMarkup(reply)) return bytesOfRange(reply, range);
    // A range may also lie past the end of a fallback page or of a compressed file. The whole file tells.
    return cut(await this.#download(path));
  }

  #keep(path: string, bytes: Uint8Array): Uint8Array {
    this.#latest = bytes;
    this.#kept.set(path, bytes, bytes.length);
    return bytes;
  }

  async #download(path: string): Promise<Uint8Array | undefined> {
    const known = this.#kept.get(path) ?? this.#downloads.get(path);
    if (known) return known;
    const download = this.#request(path, {})
      .then((reply) => (reply && !isFallbackPage(reply) ? this.#keep(path, reply.body) : undefined))
      .finally(() => this.#downloads.delete(path));
    this.#downloads.set(path, download);
    return download;
  }
}
