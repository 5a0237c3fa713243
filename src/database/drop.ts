import { differences, retypedColumn } from "../cube/model/change.ts";
import { TriecubeError } from "../errors.ts";
import {
  type Context,
  type CubeChoice,
  type CubeState,
  countRows,
  type Removal,
  requireCube,
  type StoreContents,
  withCube,
} from "./cube-state.ts";
import { type DaySelection, daysInside, formatSelection, parseDays } from "./days.ts";
import { joinReceipts } from "./receipts.ts";
import { checkSelection, localDictionaries, removeDays, selectDays } from "./remove-days.ts";
import { refuseLossyWidening } from "./widening.ts";

/** What a drop or a restore did. */
export interface DaysReport {
  cube: string;
  days: string;
  /** How many rows were dropped, or brought back. */
  rows: number;
  /** The store's version afterwards. */
  version: number;
}

/** What to bring back. By default, what the latest drop or replace took out. */
export interface RestoreOptions extends CubeChoice {
  /** `2026-01-03`, `FROM..TO` or `all`. */
  days?: string;
  /** The version of the store to take them from. */
  version?: number;
}

export async function drop({ snapshots }: Context, range: string, { cube }: CubeChoice): Promise<DaysReport> {
  const days = parseDays(range);
  const report = { cube: "", days: formatSelection(days), rows: 0 };
  const { version } = await snapshots.commit("drop", async (base) => {
    const state = requireCube(base, cube);
    const next = await removeDays(snapshots.store, base, state, { action: "drop", days, version: base.version });
    report.cube = state.schema.name;
    report.rows = countRows(state.segments) - countRows(requireCube(next, report.cube).segments);
    return report.rows > 0 ? next : undefined;
  });
  return { ...report, version };
}

function latestRemoval({ schema, removals }: CubeState, days?: DaySelection): Removal {
  const concerns = (removal: Removal): boolean => {
    if (days === undefined) return removal.action !== "expire";
    return days === "all" || removal.days === "all" || daysInside([removal.days], days).length > 0;
  };
  const removal = removals.findLast(concerns);
  if (removal) return removal;
  const what = days === undefined ? "days" : `rows of ${formatSelection(days)}`;
  throw new TriecubeError(
    "NOT_FOUND",
    `No ${what} were lately taken out of cube ${JSON.stringify(schema.name)}. To go back to an earlier version, give --from.`,
  );
}

/** Of the days asked for, those that a removal took out. The others may have gained rows since. */
function takenOut(removal: Removal, asked: DaySelection = "all"): DaySelection {
  if (asked === "all") return removal.days;
  return removal.days === "all" ? asked : daysInside([removal.days], asked)[0];
}

/** Only with all its rows can a cube go back to a model that today's does not extend. */
function schemaAfterRestore(old: CubeState, current: CubeState, days: DaySelection): Partial<CubeState> {
  if (days === "all") return { schema: old.schema, lookups: old.lookups };
  const retyped = retypedColumn(old.schema, current.schema);
  const [difference = retyped && `${retyped.name} was ${retyped.was}`] = differences(old.schema, current.schema);
  if (difference === undefined) return {};
  throw new TriecubeError(
    "INVALID_MODEL",
    `Those days were built with another model: ${difference}. Restore all days, or build these again.`,
  );
}

export async function restore({ snapshots }: Context, options: RestoreOptions): Promise<DaysReport> {
  const { store } = snapshots;
  const asked = options.days === undefined ? undefined : parseDays(options.days);
  const report = { cube: "", days: "", rows: 0 };
  const { version } = await snapshots.commit("restore", async (base): Promise<StoreContents> => {
    const current = requireCube(base, options.cube);
    const { name } = current.schema;
    const undone = options.version === undefined ? latestRemoval(current, asked) : undefined;
    const days = undone ? takenOut(undone, asked) : (asked ?? "all");
    const source = await snapshots.at(undone?.version ?? (options.version as number));
    const old = requireCube(source, name);
    checkSelection(old, days);
    const model = schemaAfterRestore(old, current, days);

    const isDone = (removal: Removal): boolean => removal === undone && `${days}` === `${removal.days}`;
    const pending = { ...current, removals: current.removals.filter((removal) => !isDone(removal)) };
    const emptied = await removeDays(store, base, pending, { action: "restore", days, version: base.version });
    const rest = requireCube(emptied, name);
    const back = await selectDays(store, old, days, "inside");
    await refuseLossyWidening(store, { ...old, ...back }, model.schema ?? current.schema);
    const local = new Set(localDictionaries(old, days));
    const dictionaries = new Map([
      ...emptied.dictionaries,
      ...[...source.dictionaries].filter(([key]) => local.has(key)),
    ]);
    Object.assign(report, { cube: name, days: formatSelection(days), rows: countRows(back.segments) });
    const segments = [...rest.segments, ...back.segments];
    const receipts = joinReceipts([...rest.receipts, ...back.receipts], old.receipts);
    return withCube({ cubes: emptied.cubes, dictionaries }, { ...rest, ...model, segments, receipts });
  });
  return { ...report, version };
}
