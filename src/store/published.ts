import { TriecubeError } from "../errors.ts";
import type { Contents, CubeMarks } from "./manifest.ts";
import type { Store } from "./store.ts";

/** A published copy has ids without their dictionaries, so a value added to it would take the id of another. */
export function refusePublished({ location }: Store, { cubes }: Contents): void {
  if (![...cubes.values()].some((state) => (state as CubeMarks).published)) return;
  throw new TriecubeError("READ_ONLY", `${location} is a published copy. Add to the original, and publish again.`);
}
