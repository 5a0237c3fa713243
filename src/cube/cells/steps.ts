// Long work is written as a generator that yields between its calls of a kernel. A build runs it through at once, and
// a query lets the event loop in between the steps.
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import { CellScope } from "./cell-scope.ts";

export type Steps<Result = void> = Generator<void, Result>;

/** The most cells for one call of a kernel, which then takes a few milliseconds. */
export const STEP_CELLS = 2 ** 19;

export function atOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

export async function paced<Result>(steps: Steps<Result>, checkpoint: Checkpoint): Promise<Result> {
  try {
    for (;;) {
      const step = steps.next();
      if (step.done) return step.value;
      if (checkpoint.due) await checkpoint.pause();
    }
  } finally {
    // After an abort, this releases what the steps hold.
    steps.return(undefined as Result);
  }
}

/** Runs steps with scratch that is released when they end. */
export function* withScratchScope<Result>(
  scope: CellScope,
  steps: (scratch: CellScope) => Steps<Result>,
): Steps<Result> {
  const scratch = new CellScope(scope.kernel);
  try {
    return yield* steps(scratch);
  } finally {
    scratch.close();
  }
}
