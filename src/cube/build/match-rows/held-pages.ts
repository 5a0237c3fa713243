// Finds the pages of a stored segment in which some new rows could be.
import type { Store } from "../../../store/store.ts";
import { type CubeSchema, typeOf } from "../../model/schema.ts";
import { readDimension } from "../../segment/dimensions.ts";
import { findRowColumn, PageIndex, type RowSegment, slicePages } from "../../segment/pages.ts";
import type { DayRange } from "../../segment/segment.ts";
import { daysOfTimes } from "../../segment/times.ts";

/** What the new rows span. */
export interface Reach {
  days: DayRange;
  /** Whether some have no time. */
  undated: boolean;
  /** Their first and last instant, if they have times of day. */
  instants?: [first: bigint, last: bigint];
}

/** So many pages are decoded at once, which bounds the memory. */
const PAGES_AT_ONCE = 8;

async function pageTest(store: Store, schema: CubeSchema, segment: RowSegment, index: PageIndex, reach: Reach) {
  if (!schema.time) return () => true;
  const name = schema.time.column;
  const type = typeOf(schema, name);
  const days = daysOfTimes((await readDimension(store, segment, name, type)).values, type);
  const [grains, exact] = [findRowColumn(segment, name, "codes"), findRowColumn(segment, name, "numbers")];
  return (page: number): boolean => {
    const { least, greatest } = index.entry(grains, page);
    if (least === 0n && reach.undated) return true;
    const [first, last] = [days[Math.max(0, Number(least) - 1)], days[Number(greatest) - 1]];
    if (greatest === 0n || first > reach.days[1] || last < reach.days[0]) return false;
    if (exact < 0 || !reach.instants || segment.rowTable.columns[exact].type?.kind !== "timestamp") return true;
    const times = index.entry(exact, page);
    return times.least <= reach.instants[1] && times.greatest >= reach.instants[0];
  };
}

/** Runs of pages, each as a small segment. Rows that are newer than all the held ones need none. */
export async function pagesWithin(
  store: Store,
  schema: CubeSchema,
  segment: RowSegment,
  reach: Reach,
): Promise<RowSegment[]> {
  const index = await PageIndex.read(store, segment);
  const mayHold = await pageTest(store, schema, segment, index, reach);
  const runs: [start: number, end: number][] = [];
  for (let page = 0; page < index.pages; page++) {
    if (!mayHold(page)) continue;
    const run = runs.at(-1);
    if (run?.[1] === page && page - run[0] < PAGES_AT_ONCE) run[1]++;
    else runs.push([page, page + 1]);
  }
  return runs.map(([start, end]) => slicePages(segment, start, end));
}
