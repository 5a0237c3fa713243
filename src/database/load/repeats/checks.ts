// Which checks for repeated rows a load needs.
import { segmentsOn } from "../../../cube/build/assemble/cubing.ts";
import type { Coverage } from "../../../cube/build/build.ts";
import { holdsKeys } from "../../../cube/build/drop-repeats/key-rows.ts";
import type { CubeSchema } from "../../../cube/model/schema.ts";
import { listDays } from "../../../cube/segment/days.ts";
import { openSegments } from "../../../cube/segment/directory.ts";
import type { Store } from "../../../store/store.ts";
import type { CubeState, DatabaseContext, Receipt } from "../../state/cube-state.ts";
import { shareIn } from "../../state/days.ts";
import type { StagedLoad } from "../staging.ts";

/** Whether a key will drop repeated rows one by one, which it cannot on days that were stored without it. */
export async function keyFindsRepeats(
  store: Store,
  schema: CubeSchema,
  cube: CubeState | undefined,
  { days }: Coverage,
): Promise<boolean> {
  if (schema.key === undefined) return false;
  const held = await openSegments(store, segmentsOn(cube?.segments ?? [], [null, ...listDays(days)]));
  return held.every((segment) => holdsKeys(schema, segment));
}

/** Receipts of format 1 have no sample, so staged rows of their days are compared with the cube itself. */
export async function checkUnsampledDays(
  context: DatabaseContext,
  cube: CubeState,
  staged: StagedLoad,
  receipts: readonly Receipt[],
): Promise<void> {
  const unsampled = receipts.filter(({ sample, partial }) => !sample && !partial);
  const sharesDays = ({ days }: Receipt): boolean =>
    !staged.schema.time || days.some((range) => staged.loaded.some((segment) => shareIn(segment, range) !== "none"));
  if (!unsampled.some(sharesDays)) return;
  await (await import("./unsampled.ts")).refuseUnsampledRepeats(context, cube, staged, unsampled);
}
