import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { isLoopback } from "../listen.ts";

/** A response whose body is at hand. */
export interface HttpReply {
  status: number;
  headers?: OutgoingHttpHeaders;
  body?: Uint8Array | string;
}

/** No other site may frame a response, embed it, guess at its type or learn its address. */
export const PROTECTIVE_HEADERS = {
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  "cache-control": "no-cache",
};

export const pathOf = (request: IncomingMessage): string => (request.url ?? "").split("?", 1)[0];

/** Another site's name can be made to point at this machine, but its requests still carry that name. */
export function namesThisMachine({ headers }: IncomingMessage): boolean {
  return isLoopback((headers.host ?? "").replace(/:\d+$/, "").replace(/^\[(.*)]$/, "$1"));
}
