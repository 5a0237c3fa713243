import { TriecubeError } from "../../errors.ts";

/** `place` is a path into the model, such as `lookups[0].on`, and `problem` continues the sentence. */
export function modelError(place: string, problem: string): TriecubeError {
  return new TriecubeError("INVALID_MODEL", `${place ? `In the model, ${place}` : "The model"} ${problem}`);
}

/** A name as messages show it. */
export const quotedName = (name: unknown): string => JSON.stringify(name);
