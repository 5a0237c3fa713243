import type { IncomingMessage, ServerResponse } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { formatBytes } from "../../../../src/values/units.ts";
import { MAX_HELD_BODY_BYTES, MAX_MESSAGE_BYTES } from "../limits.ts";
import { HttpError } from "./errors.ts";

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
}

const tooLarge = (limit: number): HttpError =>
  new HttpError(413, "LIMIT", `A request here may have ${formatBytes(limit)}. Send it in parts.`);

/** JSON.parse would round such a number, and the query would ask for another id. */
function refuseRounded(_: string, value: unknown): unknown {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
  throw new Error("a whole number past 2^53 must be in quotes");
}

function unzip(bytes: Buffer, limit: number): Promise<Buffer> {
  return promisify(gunzip)(bytes, { maxOutputLength: limit }).catch((error) => {
    throw error instanceof RangeError
      ? tooLarge(limit)
      : new HttpError(400, "INVALID_INPUT", "The body is not whole gzip.");
  });
}

/** Reads the bodies of requests, and bounds the bytes of all that have not been answered yet. */
export class BodyReader {
  #held = 0;

  /** `limit` also holds for a gzipped body once it is unpacked. */
  async bytes({ request, response }: Exchange, limit: number): Promise<Buffer> {
    const encoding = request.headers["content-encoding"]?.toLowerCase() ?? "identity";
    if (encoding !== "identity" && encoding !== "gzip")
      throw new HttpError(415, "UNSUPPORTED", "Send the body plain, or with gzip.");
    if (Number(request.headers["content-length"]) > limit) throw tooLarge(limit);
    let own = 0;
    response.once("close", () => {
      this.#held -= own;
    });
    const hold = (bytes: Buffer): Buffer => {
      if (response.closed || this.#held + bytes.length > MAX_HELD_BODY_BYTES) {
        throw new HttpError(503, "LIMIT", "The server is busy with other requests. Send it again.", {
          "retry-after": "1",
        });
      }
      this.#held += bytes.length;
      own += bytes.length;
      return bytes;
    };
    const chunks: Buffer[] = [];
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      if (own + chunk.length > limit) throw tooLarge(limit);
      chunks.push(hold(chunk));
    }
    return encoding === "gzip" ? hold(await unzip(Buffer.concat(chunks), limit)) : Buffer.concat(chunks);
  }

  /** An empty body is an empty object. */
  async json(exchange: Exchange): Promise<Record<string, unknown>> {
    const body = await this.bytes(exchange, MAX_MESSAGE_BYTES);
    try {
      const value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body) || "{}", refuseRounded);
      if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
      throw new Error("it is another kind of value");
    } catch (error) {
      throw new HttpError(400, "INVALID_ARGUMENT", `The body must be a JSON object: ${(error as Error).message}.`);
    }
  }
}
