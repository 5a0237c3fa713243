/** The stable reasons for which a call can fail. */
export type ErrorCode =
  /** An argument or option has the wrong type or value. */
  | "INVALID_ARGUMENT"
  /** An input file or row cannot be read as it stands. */
  | "INVALID_INPUT"
  /** A model is malformed, contradicts itself, or differs from the stored one. */
  | "INVALID_MODEL"
  /** SQL is malformed, names something unknown, mixes types, or fails on a value. */
  | "INVALID_SQL"
  /** The request is valid, but triecube does not implement it. */
  | "UNSUPPORTED"
  /** The cube does not hold what an exact answer takes. */
  | "UNANSWERABLE"
  /** A file, store, cube or dictionary does not exist. */
  | "NOT_FOUND"
  /** Bytes are cut, altered or of another format. */
  | "CORRUPT"
  /** Bytes were written by a later version of triecube. */
  | "NEWER_FORMAT"
  /** A documented limit of size or nesting is passed. */
  | "LIMIT"
  /** The cube already holds days or files of this input. */
  | "OVERLAP"
  /** Other writers kept this one from committing. */
  | "CONFLICT"
  /** A store or file could not be read or written. */
  | "IO"
  /** A write was asked of a store that only reads. */
  | "READ_ONLY"
  /** The caller's signal stopped the work. */
  | "ABORTED"
  /** The runtime lacks or forbids something that triecube needs. */
  | "RUNTIME";

/** What is wrong with a statement, more exactly than its code tells. */
export type SqlFault =
  | "syntax"
  | "undefined table"
  | "undefined column"
  | "undefined function"
  | "ambiguous column"
  | "type mismatch"
  | "grouping"
  | "too many rows"
  | "division by zero"
  | "invalid text"
  | "out of range";

/** The facts of an error, so that no program has to read its message. Each is there only where it applies. */
export interface ErrorDetails {
  fault?: SqlFault;
  /** The message without its excerpt of the SQL. */
  summary?: string;
  /** An index into the SQL string, from 0. */
  position?: number;
  /** The same place as people count it, from 1. */
  line?: number;
  column?: number;
  /** The parts of the name that was not found, such as `["e", "price"]`. */
  name?: string[];
  /** The cube that cannot answer. */
  cube?: string;
  /** The days that have no rows, each as a day or a range of days. */
  days?: string[];
  /** PostgreSQL's code, for a failure that only the server's protocol has. */
  sqlstate?: string;
}

/** The one error that triecube throws. Its message says what was found, where, and what to do. */
export class TriecubeError extends Error {
  override readonly name = "TriecubeError";
  /** The kind of failure, for programs to tell errors apart. */
  readonly code: ErrorCode;
  /** The facts behind the message. */
  readonly details: ErrorDetails;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions & { details?: ErrorDetails }) {
    super(message, options);
    this.code = code;
    this.details = options?.details ?? {};
  }
}

/** The error for work that the caller's signal stopped. */
export function stoppedError(signal: AbortSignal | undefined): TriecubeError {
  return new TriecubeError("ABORTED", "Stopped on request. Nothing was committed.", { cause: signal?.reason });
}
