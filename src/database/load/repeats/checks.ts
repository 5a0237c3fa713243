// Which checks for repeated rows a load needs.
import { segmentsOn } from "../../../cube/build/assemble/cubing.ts";
import type { Build, Coverage } from "../../../cube/build/build.ts";
import { holdsKeys } from "../../../cube/build/drop-repeats/key-rows.ts";
import type { CubeSchema } from "../../../cube/model/schema.ts";
import { listDays } from "../../../cube/segment/days.ts";
import { openSegments } from "../../../cube/segment/directory.ts";
import { hasRows } from "../../../cube/segment/pages.ts";
import type { SegmentEntry } from "../../../cube/segment/segment.ts";
import { isFile, isStream, type OpenedInput } from "../../../input/index.ts";
import type { Store } from "../../../store/store.ts";
import type { CubeState, DatabaseContext, Receipt } from "../../state/cube-state.ts";
import type { StagedLoad } from "../staging.ts";
import { filingColumns } from "./export-columns.ts";
import type { AddedFile } from "./refuse-repeats.ts";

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

/** A lone file of this size is mostly alone on its days too, where the stored rows say all that its sample would. */
const LARGE_FILE_BYTES = 16 * 2 ** 20;
/** With fewer of its rows in another file's sample than this, a file may be a part of that one and not show. */
const FEWEST_SEEN = 64;

/** Whether a load samples its rows. Samples tell a day's files apart, and are all there is of days that keep no rows. */
export async function needsSamples(
  store: Store,
  schema: CubeSchema,
  inputs: readonly OpenedInput[],
  held: readonly SegmentEntry[] = [],
): Promise<boolean> {
  const [first] = inputs;
  if (inputs.length !== 1) return true;
  if (!isFile(first)) return isStream(first);
  if (schema.rows === false || first.size < LARGE_FILE_BYTES) return true;
  return !(await openSegments(store, held)).every(hasRows);
}

/** The files that may be an earlier one in another day's folder. Samples cannot tell, as they cover the folder's value. */
function refiled(schema: CubeSchema, added: AddedFile[]): AddedFile[] {
  if (filingColumns(schema, added).length === 0) return [];
  const shapeOf = ({ rows, receipt }: AddedFile): string => JSON.stringify([rows, receipt.bytes, receipt.days]);
  const firsts = new Map(added.toReversed().map((file) => [shapeOf(file), file]));
  return added.filter((file) => firsts.get(shapeOf(file)) !== file);
}

/** Refuses staged files whose rows the cube holds, by what it stores of their days, or that samples cannot tell from another. */
export async function checkHeldRows(
  context: DatabaseContext,
  cube: CubeState | undefined,
  build: Build,
  staged: StagedLoad,
  added: AddedFile[],
  receipts: readonly Receipt[],
): Promise<void> {
  if (added.length === 0) return;
  const { days, undated } = build.coverage();
  const segments = segmentsOn(cube?.segments ?? [], [
    ...(undated || !staged.schema.time ? [null] : []),
    ...listDays(days),
  ]);
  const share = added.reduce((least, { sample }) => Math.min(least, (sample?.ceiling ?? Infinity) / 2 ** 32), 1);
  const small = added.length > 1 ? added.filter(({ rows }) => rows * share < FEWEST_SEEN) : [];
  const doubtful = [...small, ...refiled(staged.schema, added)];
  if (segments.length + doubtful.length === 0) return;
  await (await import("./refuse-matches.ts")).refuseMatches(build, staged, { added, doubtful }, { segments, receipts });
  if (!cube || (await openSegments(context.snapshots.store, segments)).every(hasRows)) return;
  const unsampled = receipts.filter(({ sample, partial }) => !sample && !partial);
  const later = added.length === 1 ? added[0].receipt.name : "the input";
  await (await import("./unsampled.ts")).refuseUnsampledRepeats(context, cube, staged, unsampled, later);
}
