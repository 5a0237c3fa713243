// What the HTTP and S3 stores share.
import { failedOperation } from "./file-errors.ts";
import { checkedPath } from "./layout.ts";
import type { ByteRange } from "./store.ts";

/** A response that was read to its end. */
export interface Reply {
  status: number;
  headers: Headers;
  body: Uint8Array;
}

/** With pauses that double, the last try comes about 4 seconds after the first. */
const TRIES = 7;
const FIRST_PAUSE_MS = 60;
/** S3 answers 409 when two conditional writes of one key overlap. */
const PASSING_FAILURES = [408, 409, 429, 500, 502, 503, 504];

/** Sends a request, and sends it again after a lost connection or a busy server, or if the reply `mayPass`. */
export async function sendWithRetries(
  place: string,
  send: () => Promise<Response>,
  mayPass?: (reply: Reply) => boolean,
): Promise<Reply> {
  for (let tries = 1; ; tries++) {
    try {
      const response = await send();
      const { status, headers } = response;
      const reply = { status, headers, body: new Uint8Array(await response.arrayBuffer()) };
      if (tries === TRIES || !(PASSING_FAILURES.includes(status) || mayPass?.(reply))) return reply;
    } catch (error) {
      // Node keeps the real reason one level down.
      const cause = (error as Error).cause ?? error;
      if (tries === TRIES)
        throw failedOperation("reach", place, cause, "Check the URL, the network and, in a browser, CORS.");
    }
    await new Promise((resolve) => setTimeout(resolve, FIRST_PAUSE_MS * 2 ** (tries - 1) * (0.5 + Math.random())));
  }
}

/** A store's path as part of a URL. */
export const encodePath = (path: string): string => checkedPath(path).split("/").map(encodeURIComponent).join("/");

/** The header that asks for a range. HTTP has no empty range, so that asks for one byte. */
export function rangeHeader(range: ByteRange | undefined): Record<string, string> {
  return range ? { range: `bytes=${range.offset}-${range.offset + Math.max(range.length, 1) - 1}` } : {};
}

/** The statuses that answer a read of a file that exists. 416 is a range past its end. */
export const READ_STATUSES = [200, 206, 416];

/** The bytes that were asked for, also from a server that ignores ranges. */
export function bytesOfRange({ status, body }: Reply, range: ByteRange | undefined): Uint8Array {
  if (!range) return body;
  if (status === 200) return body.slice(range.offset, range.offset + range.length);
  return body.subarray(0, status === 206 ? range.length : 0);
}
