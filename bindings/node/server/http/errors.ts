import { type ErrorCode, TriecubeError } from "../../../../src/errors.ts";
import { toJson } from "../../../../src/output/json.ts";
import type { HttpReply } from "./reply.ts";

const STATUS_OF_CODE: Partial<Record<ErrorCode, number>> = {
  INVALID_ARGUMENT: 400,
  INVALID_INPUT: 400,
  INVALID_MODEL: 400,
  INVALID_SQL: 400,
  UNSUPPORTED: 400,
  READ_ONLY: 403,
  NOT_FOUND: 404,
  OVERLAP: 409,
  CONFLICT: 409,
  UNANSWERABLE: 422,
  LIMIT: 422,
  IO: 503,
  ABORTED: 503,
};

/** A refusal that has a status of its own. */
export class HttpError extends Error {
  readonly status: number;
  readonly code: ErrorCode | "UNAUTHORIZED";
  readonly headers: HttpReply["headers"];

  constructor(status: number, code: HttpError["code"], message: string, headers?: HttpReply["headers"]) {
    super(message);
    this.status = status;
    this.code = code;
    this.headers = headers;
  }
}

export function jsonReply(value: unknown, status = 200, headers?: HttpReply["headers"]): HttpReply {
  return { status, headers: { "content-type": "application/json", ...headers }, body: `${toJson(value)}\n` };
}

export function errorReply(error: unknown): HttpReply {
  if (error instanceof HttpError)
    return jsonReply({ code: error.code, message: error.message }, error.status, error.headers);
  if (!(error instanceof TriecubeError)) return jsonReply({ code: "RUNTIME", message: String(error) }, 500);
  const { code, message, details } = error;
  return jsonReply(
    { code, message, details: Object.keys(details).length > 0 ? details : undefined },
    STATUS_OF_CODE[code] ?? 500,
  );
}
