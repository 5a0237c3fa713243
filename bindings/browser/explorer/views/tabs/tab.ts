import type { ExploredCube } from "../../backend/protocol.ts";
import type { FigureScope } from "../../figures/scope.ts";

/** What each tab of a cube is drawn from, beside the address. */
export interface TabProps {
  cube: ExploredCube;
  scope: FigureScope;
}

/** The option of a breakdown for having none. */
export const NOTHING = [undefined, "nothing"] as const;
