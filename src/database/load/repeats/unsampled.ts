// Days of format 1 have neither rows nor samples. A copy shows by adding up to just what their cells hold, or by adding nothing to them.
import { type CubeSchema, dimensionNames } from "../../../cube/model/schema.ts";
import { CubeCache } from "../../../cube/scan/cube-cache.ts";
import type { SegmentEntry } from "../../../cube/segment/segment.ts";
import { MemoryPool } from "../../../runtime/memory-pool.ts";
import { runQuery } from "../../../sql/index.ts";
import { formatDate } from "../../../values/calendar.ts";
import { quoteName } from "../../../values/names.ts";
import { type CubeState, type DatabaseContext, type Receipt, requireCube } from "../../state/cube-state.ts";
import { StoredCube } from "../../state/cube-table.ts";
import { daysInside, unionOfDays } from "../../state/days.ts";
import type { StagedLoad } from "../staging.ts";
import { FEW_ROWS } from "./evidence.ts";
import { UNLIKELY } from "./match-evidence.ts";
import { describeHolders, repeatError } from "./refuse-repeats.ts";

/** With so few rows for each id, other rows would hardly have the very same ids. */
const ROWS_PER_ID = 4;
/** A corrected copy may differ by this much in its rows and its ids. */
const CORRECTED_SHARE = 0.005;

const isNear = (count: unknown, other: unknown, share: number): boolean =>
  Math.abs(Number(count) - Number(other)) <= share * Number(other);

/** The rows of the days that a receipt and the loaded segments share, if there are any. */
function sharedRows({ name, time }: CubeSchema, receipt: Receipt, loaded: SegmentEntry[]): string | undefined {
  if (!time) return `from ${quoteName(name)}`;
  const column = quoteName(time.column);
  const tests = unionOfDays(loaded)
    .flatMap((range) => daysInside(receipt.days, range))
    .map(
      ([first, last]) => `(${column} >= date '${formatDate(first)}' and ${column} < date '${formatDate(last + 1)}')`,
    );
  return tests.length > 0 ? `from ${quoteName(name)} where ${tests.join(" or ")}` : undefined;
}

/** Refuses rows that are as many as the cube had on their days, and have the same ids, or are evidently some of them. */
export async function refuseUnsampledRepeats(
  { snapshots: { store }, memory }: DatabaseContext,
  before: CubeState,
  { contents, schema, loaded }: StagedLoad,
  receipts: readonly Receipt[],
  later: string,
): Promise<void> {
  const cache = new CubeCache(new MemoryPool(memory));
  const after = requireCube(contents, schema.name);
  const ask = async (segments: readonly SegmentEntry[], sql: string): Promise<unknown[][]> => {
    const table = new StoredCube(store, contents, { ...after, segments: [...segments] }, cache);
    return (await runQuery({ tables: [table], pool: cache.pool }, sql)).rows.map(Object.values);
  };
  const { distinct, measures, time } = before.schema;
  const ids = distinct
    .filter(({ scope }) => scope === "global")
    .map(({ column }) => `count(distinct ${quoteName(column)})`);
  const extremes = measures.flatMap((name) => [`min(${quoteName(name)})`, `max(${quoteName(name)})`]);
  const dimensions = dimensionNames(before.schema)
    .filter((name) => name !== time?.column)
    .map(quoteName);
  const listed = (items: string[]): string => items.map((item, index) => `${item} as c${index}`).join();

  async function isCopy(from: string): Promise<boolean> {
    const counts = `select ${listed(["count(*)", ...ids])} ${from}`;
    const [[rows, ...users]] = await ask(loaded, counts);
    const [held] = await ask(before.segments, counts);
    if (!rows) return false;
    const [[, ...allUsers]] = await ask(after.segments, counts);
    const isWithin = (share: number): boolean =>
      [rows, ...users].every((count, i) => isNear(count, held[i], share)) &&
      users.every((count, i) => isNear(count, allUsers[i], share) && isNear(held[i + 1], allUsers[i], share));
    const hasFewRowsEach =
      Number(rows) > FEW_ROWS && users.some((count) => Number(count) * ROWS_PER_ID >= Number(rows));
    if (hasFewRowsEach && isWithin(CORRECTED_SHARE)) return true;
    if (!isWithin(0)) return false;
    const grouping = dimensions.length > 0 ? `group by ${dimensions} order by ${dimensions}` : "";
    const cells = `select ${listed([...dimensions, "count(*)", ...ids, ...extremes])} ${from} ${grouping}`;
    return `${await ask(loaded, cells)}` === `${await ask(before.segments, cells)}`;
  }

  /** Whether each row's user is in its cell already, and its amounts within the cell's, where a new row's seldom would be. */
  async function isPart(from: string): Promise<boolean> {
    if (ids.length === 0) return false;
    const ofCell = [...ids, ...extremes];
    const sums = ofCell.map((_, index) => `sum(c${index})`);
    const cells = `select ${listed(ofCell)} ${from} ${dimensions.length > 0 ? `group by ${dimensions}` : ""}`;
    const survey = async (segments: readonly SegmentEntry[]): Promise<unknown[]> =>
      (await ask(segments, `select ${listed(["count(*)", ...sums])} from (${cells}) as cells`))[0];
    const [held, own] = [await survey(before.segments), await survey(loaded)];
    if (`${held}` !== `${await survey(after.segments)}`) return false;
    const totals = `select ${listed(["count(*)", ...extremes])} ${from}`;
    const [[[rows, ...heldEnds]], [[, ...ownEnds]]] = [await ask(before.segments, totals), await ask(loaded, totals)];
    // Other amounts of the same users fit between the extremes of a few large cells too.
    const sharesEnd = ownEnds.some((end, index) => end !== null && `${end}` === `${heldEnds[index]}`);
    const hasSameAmounts = Number(own[0]) > FEW_ROWS || sharesEnd;
    const isBeyondChance = (pairs: number, heldPairs: number): boolean => {
      // At least this share of the held rows are their user's only one in their cell, and so would new ones be.
      const surelyAlone = (2 * heldPairs) / Number(rows) - 1;
      // With an amount in common besides, it is enough that so many would be if rows came at random.
      const alone = Math.min(0.5, Math.max(surelyAlone, sharesEnd ? Math.exp(-Number(rows) / heldPairs) : 0));
      return pairs > FEW_ROWS && alone > 0 && (1 - alone) ** pairs < UNLIKELY;
    };
    return (
      (measures.length === 0 || hasSameAmounts) &&
      ids.some((_, index) => isBeyondChance(Number(own[index + 1]), Number(held[index + 1])))
    );
  }

  const isRepeated = async (from: string): Promise<boolean> => (await isCopy(from)) || isPart(from);
  const suspects = new Map(receipts.map((receipt) => [sharedRows(schema, receipt, loaded), receipt]));
  for (const [from, receipt] of suspects) {
    // Days that were built before a column was added cannot be compared.
    const isRepeat =
      from &&
      (await isRepeated(from).catch((error) => (error.code === "UNANSWERABLE" ? false : Promise.reject(error))));
    if (!isRepeat) continue;
    throw repeatError(later, describeHolders(receipt, receipts), true);
  }
}
