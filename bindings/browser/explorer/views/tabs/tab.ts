import type { Cube } from "../../backend/protocol.ts";
import type { Scope } from "../../figures/scope.ts";

/** What each tab of a cube is drawn from, beside the address. */
export interface TabProps {
  cube: Cube;
  scope: Scope;
}

/** The option of a breakdown for having none. */
export const NOTHING = [undefined, "nothing"] as const;
