// What a request says: its body, and the formats that it sends and accepts.
import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { ExportFormat } from "../../../../src/output/export.ts";
import { formatBytes } from "../../../../src/output/units.ts";
import { MAX_MESSAGE_BYTES } from "../limits.ts";
import { HttpError } from "./errors.ts";

export const MEDIA_TYPES: Record<ExportFormat, string> = {
  json: "application/json",
  csv: "text/csv",
  "arrow-stream": "application/vnd.apache.arrow.stream",
  arrow: "application/vnd.apache.arrow.file",
  parquet: "application/vnd.apache.parquet",
};

const tooLarge = (limit: number): HttpError =>
  new HttpError(413, "LIMIT", `A request here may have ${formatBytes(limit)}. Send it in parts.`);

export const mediaTypeOf = (header = ""): string => header.split(";", 1)[0].trim().toLowerCase();

/** The offered format that the client likes best, or with no wish the first. */
export function acceptedFormat({ headers }: IncomingMessage, offered: ExportFormat[]): ExportFormat {
  const wishes = (headers.accept || "*/*").split(",").map((wish) => ({
    type: mediaTypeOf(wish),
    quality: Number(/;\s*q=([\d.]+)/i.exec(wish)?.[1] ?? 1),
  }));
  // Of equal wishes, one that names a type comes before one with a star.
  wishes.sort((a, b) => b.quality - a.quality || Number(a.type.endsWith("*")) - Number(b.type.endsWith("*")));
  for (const { type } of wishes.filter(({ quality }) => quality > 0)) {
    const format = offered.find((each) =>
      [MEDIA_TYPES[each], MEDIA_TYPES[each].replace(/\/.*/, "/*"), "*/*"].includes(type),
    );
    if (format) return format;
  }
  throw new HttpError(406, "INVALID_ARGUMENT", `Accept one of ${offered.map((each) => MEDIA_TYPES[each]).join(", ")}.`);
}

/** `limit` also holds for a gzipped body once it is unpacked. */
export async function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  const encoding = request.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding !== "identity" && encoding !== "gzip")
    throw new HttpError(415, "UNSUPPORTED", "Send the body plain, or with gzip.");
  if (Number(request.headers["content-length"]) > limit) throw tooLarge(limit);
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    length += chunk.length;
    if (length > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  if (encoding === "identity") return Buffer.concat(chunks);
  return promisify(gunzip)(Buffer.concat(chunks), { maxOutputLength: limit }).catch((error) => {
    throw error instanceof RangeError
      ? tooLarge(limit)
      : new HttpError(400, "INVALID_INPUT", "The body is not whole gzip.");
  });
}

/** JSON.parse would round such a number, and the query would ask for another id. */
function refuseRounded(_: string, value: unknown): unknown {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
  throw new Error("a whole number past 2^53 must be in quotes");
}

/** An empty body is an empty object. */
export async function readJson(request: IncomingMessage): Promise<Record<string, unknown>> {
  const body = await readBody(request, MAX_MESSAGE_BYTES);
  try {
    const value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body) || "{}", refuseRounded);
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
    throw new Error("it is another kind of value");
  } catch (error) {
    throw new HttpError(400, "INVALID_ARGUMENT", `The body must be a JSON object: ${(error as Error).message}.`);
  }
}
