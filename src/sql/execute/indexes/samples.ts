// What a few pages tell about where to cut a scan, how much its filters keep and how often its values repeat.
import { keyOfFilters, type RowFilter, type RowRequest } from "../../../cube/rows/request.ts";
import type { RowTable } from "../../../cube/rows/row-table.ts";
import { LruCache } from "../../../runtime/lru-cache.ts";
import { valuesOf } from "../../../vector/convert.ts";
import { gather } from "../../../vector/gather.ts";
import { BATCH_ROWS, type Batch } from "../../../vector/vector.ts";
import { columnOf } from "../evaluate.ts";
import { ValueNumbering } from "../keys/value-numbering.ts";
import type { Execution } from "../operator.ts";

/** The rows whose id is from `from` up to `to`. NULL counts as -1. */
export interface IdSlice {
  from: number;
  to: number;
}

const PAGES_FOR_IDS = 48;
const PAGES_FOR_FILTERS = 8;
const PAGES_FOR_VALUES = 2;
const ROWS_PER_ID = 256;
/** Its multiples fall evenly, and in step with no pattern of days. */
const GOLDEN_RATIO = 0.6180339887;
const KEPT_SAMPLE_BYTES = 2 ** 20;

/** By the segments of a cube's version, and then by what was asked. */
const samples = new WeakMap<object, LruCache<string, number[]>>();

async function cached(
  { source: { segments } }: RowTable,
  key: string,
  take: () => Promise<number[]>,
): Promise<number[]> {
  const known = samples.get(segments) ?? new LruCache<string, number[]>({ capacity: KEPT_SAMPLE_BYTES });
  const sample = known.get(key) ?? (await take());
  samples.set(segments, known);
  known.set(key, sample, 2 * key.length + 8 * sample.length);
  return sample;
}

/** About `pages` pages of a request that reads `rows` rows. Days that have no rows are the query's to refuse. */
async function* somePages(
  table: RowTable,
  request: RowRequest,
  rows: number,
  pages: number,
  execution: Execution,
): AsyncGenerator<Batch> {
  if (await execution.checkpoint.race(table.gap(request))) return;
  const count = Math.ceil(rows / BATCH_ROWS);
  for (let i = 1; i <= Math.min(count, pages); i++) {
    const index = count > pages ? Math.floor(((i * GOLDEN_RATIO) % 1) * count) : i - 1;
    yield* table.scan({ ...request, share: { index, count } }, execution);
  }
}

/** About what share passes some filters, of the rows that their days have. */
export async function selectivity(table: RowTable, filters: RowFilter[], execution: Execution): Promise<number> {
  if (filters.length === 0) return 1;
  const [share] = await cached(table, `filters ${keyOfFilters(filters)}`, async () => {
    const request = { columns: [], filters };
    const rows = await execution.checkpoint.race(table.estimate(request));
    let passed = 0;
    for await (const { length } of somePages(table, request, rows, PAGES_FOR_FILTERS, execution)) passed += length;
    return [passed / Math.min(rows || 1, PAGES_FOR_FILTERS * BATCH_ROWS)];
  });
  return share;
}

/** About how many different values a column has. Among n rows, v values give some n² / 2v repeats. */
export async function estimateValues(table: RowTable, column: string, execution: Execution): Promise<number> {
  const [values] = await cached(table, `values ${column}`, async () => {
    const [arena, scratch] = [execution.workspace.arena(), execution.workspace.arena()];
    const request = { columns: [column], filters: [] };
    let [rows, numbering] = [0, undefined as ValueNumbering | undefined];
    for await (const batch of somePages(table, request, table.count, PAGES_FOR_VALUES, execution)) {
      const vector = columnOf(batch, column);
      numbering ??= new ValueNumbering(vector.type, arena);
      await numbering.number(vector, true, scratch);
      rows += batch.length;
    }
    const repeats = rows - (numbering?.count ?? 0);
    for (const one of [scratch, arena]) one.close();
    return [rows ** 2 / (2 * repeats + 1)];
  });
  return values;
}

/** The ids of some rows, ascending. Early ids are far busier than late ones. */
function sampleOf(table: RowTable, column: string, execution: Execution): Promise<number[]> {
  return cached(table, `ids ${column}`, async () => {
    const ids: number[] = [];
    const scratch = execution.workspace.arena();
    for await (const batch of somePages(
      table,
      { columns: [column], filters: [] },
      table.count,
      PAGES_FOR_IDS,
      execution,
    )) {
      const length = Math.ceil(batch.length / ROWS_PER_ID);
      const rows = scratch.allocate(4 * length);
      scratch.exports.fillSequence(0, ROWS_PER_ID, length, rows);
      const picked = valuesOf(gather(columnOf(batch, column), { rows, length }, scratch), scratch);
      ids.push(...picked.map((id) => (id as number | null) ?? -1));
    }
    scratch.close();
    return ids.sort((a, b) => a - b);
  });
}

/** Up to `count` ranges of about equally many rows. */
export async function idRanges(
  table: RowTable,
  { filters }: RowRequest,
  column: string,
  count: number,
  execution: Execution,
): Promise<IdSlice[]> {
  const own = filters.filter((filter) => filter.column === column);
  const isRead = (id: number): boolean =>
    own.every((filter) =>
      filter.kind === "idRange"
        ? id >= filter.from && id < filter.to
        : id >= 0 || (filter.kind === "ids" && filter.nulls),
    );
  return rangesOfSample((await sampleOf(table, column, execution)).filter(isRead), count);
}

/** Cuts all ids, and NULL, into up to `count` ranges that have equally many of some ascending ones. */
export function rangesOfSample(ids: number[], count: number): IdSlice[] {
  // A cut falls after its id, so that one busy id, such as NULL, still has others apart from it.
  const cuts = Array.from({ length: count - 1 }, (_, i) => ids[Math.floor((ids.length * (i + 1)) / count)] + 1);
  const bounds = [-1, ...new Set(cuts.filter((cut) => cut <= (ids.at(-1) as number))), 2 ** 32];
  return bounds.slice(1).map((to, i) => ({ from: bounds[i], to }));
}
