import { differences, retypedColumn } from "../../cube/model/change.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import type { DayRange } from "../../cube/segment/segment.ts";
import { TriecubeError } from "../../errors.ts";
import type { Snapshot } from "../../store/manifest.ts";
import type { Snapshots } from "../../store/snapshots.ts";
import { joinReceipts } from "../load/receipts.ts";
import {
  type CubeChoice,
  type CubeState,
  countRows,
  type DatabaseContext,
  emptyCube,
  findCube,
  lastErasure,
  type Removal,
  requireCube,
  type StoreContents,
  withCube,
} from "../state/cube-state.ts";
import { type DaySelection, daysInside, daysOutside, formatSelection, parseDays, unionOfDays } from "../state/days.ts";
import { restoreLogs, selectedDays } from "../state/offsets.ts";
import { widenOverStored } from "../state/widening.ts";
import type { DaysReport } from "./drop.ts";
import { checkSelection, localDictionaries, removeDays, selectDays } from "./remove-days.ts";

/** What to bring back. By default, what the latest drop or replace took out. */
export interface RestoreOptions extends CubeChoice {
  /** `2026-01-03`, `FROM..TO` or `all`. */
  days?: string;
  /** The version of the store to take them from. The days then become exactly what they were in it. */
  version?: number;
}

/** What a restore did. */
export interface RestoreReport extends DaysReport {
  /** How many rows those days had, which the restored ones replace. */
  replacedRows: number;
}

/** Where rows come back from, and what they join. */
interface RestorePlan {
  source: Snapshot<CubeState>;
  days: DaySelection;
  current: CubeState;
  /** Days inside `days` that stay as they are now. */
  spared: DayRange[];
  /** Set to undo a rebuild that no later load rests on, whose model then goes back with its days. */
  takesModel: boolean;
}

function latestRemoval({ schema, removals }: CubeState, days?: DaySelection): Removal {
  const concerns = (removal: Removal): boolean => {
    if (days === undefined) return removal.action !== "expire";
    return days === "all" || removal.days === "all" || daysInside([removal.days], days).length > 0;
  };
  const removal = removals.findLast(concerns);
  if (removal) return removal;
  const what = days === undefined ? "days" : `rows of ${formatSelection(days)}`;
  const help = days === undefined && removals.length > 0 ? "For expired days, give their range. " : "";
  throw new TriecubeError(
    "NOT_FOUND",
    `No ${what} were lately dropped or replaced in cube ${JSON.stringify(schema.name)}. ${help}To go back to an earlier version, give --from.`,
  );
}

/** Of the days asked for, those that a removal took out. The others may have gained rows since. */
function takenOut(removal: Removal, asked: DaySelection = "all"): DaySelection {
  if (asked === "all") return removal.days;
  return removal.days === "all" ? asked : daysInside([removal.days], asked)[0];
}

/** Undoes a removal. Days of its range that it found empty and left empty are later loads' own. */
async function planUndo(snapshots: Snapshots<CubeState>, cube: CubeState, asked?: DaySelection): Promise<RestorePlan> {
  const removal = latestRemoval(cube, asked);
  const days = takenOut(removal, asked);
  const source = await snapshots.at(removal.version);
  const sides = [source, await snapshots.at(removal.version + 1)];
  const touched = unionOfDays(sides.flatMap((side) => requireCube(side, cube.schema.name).segments));
  const held = unionOfDays(cube.segments);
  const spared = touched.reduce(daysOutside, days === "all" ? held : daysInside(held, days));
  const removals = cube.removals.filter((other) => other !== removal || `${days}` !== `${removal.days}`);
  const modelAndFiles = ({ schema, lookups, segments }: CubeState): string =>
    JSON.stringify([schema, lookups, segments.map(({ file }) => file)]);
  const isLatest = modelAndFiles(cube) === modelAndFiles(requireCube(sides[1], cube.schema.name));
  const takesModel = removal.action === "rebuild" && isLatest && `${days}` === `${removal.days}`;
  return { source, days, spared, takesModel, current: { ...cube, removals } };
}

async function planRestore(snapshots: Snapshots<CubeState>, base: StoreContents, options: RestoreOptions) {
  const asked = options.days === undefined ? undefined : parseDays(options.days);
  if (options.version === undefined) return planUndo(snapshots, requireCube(base, options.cube), asked);
  if (options.version < lastErasure(base)) {
    const message = `Version ${options.version} is from before an erase, and would bring back what it removed. Give ${lastErasure(base)} or later.`;
    throw new TriecubeError("NOT_FOUND", message);
  }
  const source = await snapshots.at(options.version);
  const { schema, lookups } = findCube(base, options.cube) ?? requireCube(source, options.cube);
  // A cube that was removed comes back as if it had been emptied.
  const current = findCube(base, options.cube) ?? { ...emptyCube(schema), lookups };
  return { source, days: asked ?? "all", spared: [], takesModel: false, current } satisfies RestorePlan;
}

/** Only with all its rows can a cube go back to a model that today's does not extend. */
function refuseOtherModel(old: CubeSchema, current: CubeSchema, version: number): void {
  const retyped = retypedColumn(old, current);
  const [difference = retyped && `${retyped.name} was ${retyped.was}`] = differences(old, current);
  if (difference === undefined) return;
  throw new TriecubeError(
    "INVALID_MODEL",
    `Those days were built with another model: ${difference}. Load them again from their files with --replace, or take the whole cube back with --from ${version} and no range.`,
  );
}

export async function restore({ snapshots }: DatabaseContext, options: RestoreOptions): Promise<RestoreReport> {
  const { store } = snapshots;
  const report = { cube: "", days: "", rows: 0, replacedRows: 0 };
  const { version } = await snapshots.commit("restore", async (base): Promise<StoreContents> => {
    const { source, days, current, spared, takesModel } = await planRestore(snapshots, base, options);
    const { name } = current.schema;
    const old = requireCube(source, name);
    checkSelection(old, days);
    const isWhole = days === "all" && spared.length === 0;
    if (!isWhole) refuseOtherModel(old.schema, current.schema, source.version);
    const { schema: kept, lookups, postKeys } = isWhole || takesModel ? old : current;

    const emptied = await removeDays(store, base, current, { action: "restore", days, version: base.version });
    const rest = requireCube(emptied, name);
    const dictionaries = new Map(emptied.dictionaries);
    const take = (from: StoreContents, cube: CubeState, selection: DaySelection) => {
      const local = new Set(localDictionaries(cube, selection));
      for (const [key, dictionary] of from.dictionaries) if (local.has(key)) dictionaries.set(key, dictionary);
      return selectDays(store, cube, selection, "inside");
    };
    const back = await take(source, old, days);
    const schema = await widenOverStored(store, { ...old, ...back }, kept);
    const parts = [{ segments: rest.segments, receipts: [...(await rest.receipts.read(store))] }, back];
    for (const range of spared) parts.push(await take(base, current, range));

    const segments = parts.flatMap((part) => part.segments);
    const originals = await Promise.all([current, old].map((cube) => cube.receipts.read(store)));
    const receipts = current.receipts.with(
      joinReceipts(
        parts.flatMap((part) => part.receipts),
        originals.flat(),
      ),
    );
    const logs = restoreLogs(current.logs ?? [], old.logs ?? [], selectedDays(days, spared));
    const rows = countRows(back.segments);
    const replacedRows = countRows(current.segments) + rows - countRows(segments);
    Object.assign(report, { cube: name, days: formatSelection(days), rows, replacedRows });
    const removals = replacedRows > 0 ? rest.removals : current.removals;
    const state = { ...rest, schema, lookups, segments, receipts, logs, postKeys, removals };
    return withCube({ cubes: emptied.cubes, dictionaries }, state);
  });
  return { ...report, version };
}
