// The formats that a request sends and accepts.
import type { IncomingMessage } from "node:http";
import type { ExportFormat } from "../../../../src/output/export.ts";
import { HttpError } from "./errors.ts";

export const MEDIA_TYPES: Record<ExportFormat, string> = {
  json: "application/json",
  csv: "text/csv",
  "arrow-stream": "application/vnd.apache.arrow.stream",
  arrow: "application/vnd.apache.arrow.file",
  parquet: "application/vnd.apache.parquet",
};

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
