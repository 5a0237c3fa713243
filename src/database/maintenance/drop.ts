import { TriecubeError } from "../../errors.ts";
import { type CubeChoice, countRows, type DatabaseContext, requireCube, withCube } from "../state/cube-state.ts";
import { formatSelection, parseDays } from "../state/days.ts";
import { removeDays } from "./remove-days.ts";

/** What a drop or a restore did. */
export interface DaysReport {
  cube: string;
  days: string;
  /** How many rows were dropped, or brought back. */
  rows: number;
  /** The store's version afterwards. */
  version: number;
}

/** How to drop. */
export interface DropOptions extends CubeChoice {
  /** With the range `all`, also removes the cube, its model, and the dictionaries that only its builds filled. */
  removeCube?: boolean;
}

export async function drop({ snapshots }: DatabaseContext, range: string, options: DropOptions): Promise<DaysReport> {
  const days = parseDays(range);
  if (options.removeCube && days !== "all") {
    throw new TriecubeError("INVALID_ARGUMENT", `A cube is removed with all its rows. Give "all" as the range.`);
  }
  const report = { cube: "", days: formatSelection(days), rows: 0 };
  const { version } = await snapshots.commit("drop", async (base) => {
    const state = requireCube(base, options.cube);
    const next = await removeDays(snapshots.store, base, state, { action: "drop", days, version: base.version });
    report.cube = state.schema.name;
    report.rows = countRows(state.segments) - countRows(requireCube(next, report.cube).segments);
    if (options.removeCube)
      return { ...next, cubes: new Map([...next.cubes].filter(([name]) => name !== report.cube)) };
    if (report.rows === 0) return undefined;
    // An empty cube holds no message and no post, so its streams start afresh.
    const emptied = { ...requireCube(next, report.cube), logs: undefined, postKeys: undefined };
    return days === "all" ? withCube(next, emptied) : next;
  });
  return { ...report, version };
}
