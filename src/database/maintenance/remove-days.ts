// Takes days out of a cube, with the receipts and local dictionaries that belong to them.
import { localDictionaryName } from "../../cube/build/encode-ids/dictionary-names.ts";
import { listDays } from "../../cube/segment/days.ts";
import type { DayRange, SegmentEntry } from "../../cube/segment/segment.ts";
import { rewriteSegments } from "../../cube/write/rewrite.ts";
import { TriecubeError } from "../../errors.ts";
import type { Store } from "../../store/store.ts";
import { type CubeState, type Receipt, type Removal, type StoreContents, withCube } from "../state/cube-state.ts";
import { type DaySelection, daysInside, daysOutside, formatSelection, shareIn, unionOfDays } from "../state/days.ts";
import { newestPastDay, todayIn } from "../state/today.ts";

const KEPT_REMOVALS = 32;

/** The rows on one side of a selection of days, and their receipts. */
export async function selectDays(
  store: Store,
  { schema, segments, receipts }: CubeState,
  selection: DaySelection,
  side: "inside" | "outside",
  cause: Receipt["partial"] = true,
): Promise<{ segments: SegmentEntry[]; receipts: Receipt[] }> {
  const inside = side === "inside";
  const whole = inside ? "all" : "none";
  const range = selection as DayRange;
  const keepDay = (day: number | null): boolean => inside === (day !== null && day >= range[0] && day <= range[1]);

  const kept: SegmentEntry[] = [];
  for (const segment of segments) {
    const share = shareIn(segment, selection);
    if (share === whole) kept.push(segment);
    if (share !== "some") continue;
    const part = await rewriteSegments(store, schema, [segment], { keepDay });
    if (part) kept.push(part);
  }
  const cut = (receipt: Receipt): Receipt[] => {
    const share = shareIn(receipt, selection);
    if (share !== "some") return share === whole ? [receipt] : [];
    const days = (inside ? daysInside : daysOutside)(receipt.days, range);
    return [{ ...receipt, days, undated: receipt.undated && !inside, partial: receipt.partial === true || cause }];
  };
  return { segments: kept, receipts: (await receipts.read(store)).flatMap(cut) };
}

/** The names of the local dictionaries of the selected days. */
export function localDictionaries({ schema, segments }: CubeState, selection: DaySelection): string[] {
  const local = schema.distinct.filter(({ scope }) => scope === "local");
  if (local.length === 0) return [];
  const held = unionOfDays(segments);
  const days = selection === "all" ? [null, ...listDays(held)] : listDays(daysInside(held, selection));
  return local.flatMap(({ dictionary }) =>
    days.map((day) => localDictionaryName(schema.name, dictionary as string, day)),
  );
}

/** Throws if a range of days means nothing to the cube. */
export function checkSelection({ schema }: Pick<CubeState, "schema">, selection: DaySelection): void {
  if (schema.time || selection === "all") return;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `Cube ${JSON.stringify(schema.name)} has no time column, so it has no days ${formatSelection(selection)}. Give "all" as the range.`,
  );
}

/** The contents without the days that `removal` names. If there were any, the cube notes where to restore them from. */
export async function removeDays(
  store: Store,
  contents: StoreContents,
  state: CubeState,
  removal: Removal,
): Promise<StoreContents> {
  checkSelection(state, removal.days);
  if (state.segments.every((segment) => shareIn(segment, removal.days) === "none")) return withCube(contents, state);
  const dictionaries = new Map(contents.dictionaries);
  for (const name of localDictionaries(state, removal.days)) dictionaries.delete(name);
  const kept = await selectDays(store, state, removal.days, "outside", removal.action !== "expire" || "expired");
  const receipts = state.receipts.with(kept.receipts);
  const removals = [...state.removals, removal].slice(-KEPT_REMOVALS);
  return withCube({ cubes: contents.cubes, dictionaries }, { ...state, segments: kept.segments, receipts, removals });
}

/** The days that the model's retention period no longer covers, if the cube holds any. */
export function expiredDays({ schema: { retention, time }, segments }: CubeState): DayRange | undefined {
  if (!retention || !time) return undefined;
  const held = unionOfDays(segments);
  const newest = newestPastDay(held, todayIn(time));
  const expired = newest === undefined ? [] : daysInside(held, [-Infinity, newest - retention.days]);
  return expired.length > 0 ? [expired[0][0], expired[expired.length - 1][1]] : undefined;
}
