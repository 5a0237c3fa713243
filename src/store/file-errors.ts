import { TriecubeError } from "../errors.ts";
import type { Store } from "./store.ts";

/** The error for a file that a snapshot needs and the store lacks. */
export function missingFile(store: Store, path: string): TriecubeError {
  const remedy = store.readOnly
    ? "The host may have an unfinished upload, or a cached copy of an older version. Upload the whole store, or try again later."
    : "Restore it from a backup.";
  return new TriecubeError("NOT_FOUND", `${store.location}/${path} is missing. ${remedy}`);
}

/** Whether an error may be a vacuum's doing. */
export const isMissingFile = (error: unknown): boolean => error instanceof TriecubeError && error.code === "NOT_FOUND";

/** For `catch`, where a vacuum may have taken a file that is not needed. */
export function ignoreMissingFile(error: unknown): undefined {
  if (!isMissingFile(error)) throw error;
}

/** The error for a file whose bytes are not what was written. */
export function damagedFile(store: Store, path: string, finding: string): TriecubeError {
  return new TriecubeError("CORRUPT", `${store.location}/${path} is damaged: ${finding}. Restore it from a backup.`);
}

/** The error for an operation that the disk, browser or server failed. */
export function failedOperation(verb: string, place: string, cause: unknown, remedy = ""): TriecubeError {
  const reason = cause instanceof Error ? cause.message : cause;
  return new TriecubeError("IO", `Cannot ${verb} ${place}: ${reason}. ${remedy}`.trimEnd(), { cause });
}

/** The error for writing to, or listing, a store that only reads. */
export function readOnlyError(location: string): TriecubeError {
  return new TriecubeError("READ_ONLY", `${location} can only be read. Use the folder or bucket that it serves.`);
}
