// Carries results and errors between threads and processes. Cloning an error would lose its class and code.
import { type ErrorCode, type ErrorDetails, TriecubeError } from "../../src/errors.ts";

export type Outcome =
  { result: unknown } | { failure: { code?: ErrorCode; details?: ErrorDetails; message: string; stack?: string } };

export async function outcomeOf(work: () => Promise<unknown>): Promise<Outcome> {
  try {
    return { result: await work() };
  } catch (thrown) {
    const { message, stack } = thrown instanceof Error ? thrown : new Error(String(thrown));
    const { code, details } = thrown instanceof TriecubeError ? thrown : { code: undefined, details: undefined };
    return { failure: { code, details, message, stack } };
  }
}

/** Gives the result, or throws the failure. */
export function unwrapOutcome(outcome: Outcome): unknown {
  if ("result" in outcome) return outcome.result;
  const { code, details, message, stack } = outcome.failure;
  throw Object.assign(code ? new TriecubeError(code, message, { details }) : new Error(message), { stack });
}
