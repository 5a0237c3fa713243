import { type ErrorCode, type ErrorDetails, type SqlFault, TriecubeError } from "../errors.ts";

/** How many characters of a long line to show on each side of a fault. */
const REACH = 60;
const MAX_QUOTED = 80;
/** East Asian characters and emoji, which take two columns of a terminal. */
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f300}-\u{3ffff}]/u;

/** A fault raised where the SQL is not at hand. The binder or the evaluator catches it and adds the place. */
export class ExpressionError extends TriecubeError {
  location: number | undefined;

  constructor(message: string, code: ErrorCode = "INVALID_SQL", location?: number, fault?: SqlFault) {
    super(code, message, { details: fault && { fault } });
    this.location = location;
  }
}

/** Users' text for a message: quoted, escaped and of bounded length. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

/** The text of a statement, for errors that point into it. */
export class SqlText {
  readonly sql: string;
  /** One reading of the clock, so that every `now()` of a statement agrees. */
  readonly startedAt = Date.now();
  readonly #origin: number;

  /** `origin` is the location that the parser gives the first byte of `sql`. */
  constructor(sql: string, origin = 0) {
    this.sql = sql;
    this.#origin = origin;
  }

  /** An error that shows the line and column of `location`, which counts UTF-8 bytes as the parser does. */
  error(code: ErrorCode, message: string, location?: number, details?: ErrorDetails): TriecubeError {
    if (location === undefined || location < 0) return new TriecubeError(code, message, { details });
    const bytes = new TextEncoder().encode(this.sql).subarray(0, Math.max(0, location - this.#origin));
    const head = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    const lines = head.split("\n");
    const before = [...lines[lines.length - 1]];
    const after = [...this.sql.slice(head.length).split(/\r?\n/, 1)[0]];
    const left = before.length > REACH ? ["…", ...before.slice(-REACH)] : before;
    const right = after.length > REACH ? [...after.slice(0, REACH), "…"] : after;
    const shown = [...left, ...right].join("").replace(/\p{Cc}/gu, " ");
    const indent = left.map((character) => (WIDE.test(character) ? "  " : " ")).join("");
    const [line, column] = [lines.length, before.length + 1];
    return new TriecubeError(code, `${message}\nAt line ${line}, column ${column}:\n  ${shown}\n  ${indent}^`, {
      details: { ...details, summary: message, position: head.length, line, column },
    });
  }

  /** Adds the place to an `ExpressionError`, and passes any other on. */
  place(error: unknown, location: number | undefined): unknown {
    if (!(error instanceof ExpressionError)) return error;
    return this.error(error.code, error.message, error.location ?? location, error.details);
  }
}

/** An error of one of the kinds that programs tell apart. */
export function faultOf(fault: SqlFault, message: string, location?: number): ExpressionError {
  return new ExpressionError(message, "INVALID_SQL", location, fault);
}
