// Cuts a column of dense ids into ranges of about equally many rows. Early ids are far busier than late ones.
import type { RowRequest, RowTable } from "../../../cube/rows/request.ts";
import { valuesOf } from "../../../vector/convert.ts";
import { gather } from "../../../vector/gather.ts";
import { BATCH_ROWS } from "../../../vector/vector.ts";
import { columnOf } from "../evaluate.ts";
import type { Execution } from "../operator.ts";
import type { Slice } from "./split.ts";

const SAMPLED_PAGES = 48;
const ROWS_PER_ID = 256;
/** Its multiples fall evenly, and in step with no pattern of days. */
const GOLDEN_RATIO = 0.6180339887;

/** Ascending ids of some rows, by the segments of a cube's version and then by column. */
const samples = new WeakMap<object, Map<string, number[]>>();

async function sampleOf(table: RowTable, column: string, execution: Execution): Promise<number[]> {
  const { segments } = table.source;
  const known = samples.get(segments)?.get(column);
  if (known) return known;
  const count = Math.ceil(table.count / BATCH_ROWS);
  const ids: number[] = [];
  const scratch = execution.workspace.arena();
  for (let i = 0; i < Math.min(count, SAMPLED_PAGES); i++) {
    const share = { index: count > SAMPLED_PAGES ? Math.floor(((i * GOLDEN_RATIO) % 1) * count) : i, count };
    // Days that have no rows are the query's to refuse, if it reads them.
    if (i === 0 && (await table.gap({ columns: [column], filters: [] }))) break;
    for await (const batch of table.scan({ columns: [column], filters: [], share }, execution)) {
      const length = Math.ceil(batch.length / ROWS_PER_ID);
      const rows = scratch.allocate(4 * length);
      scratch.exports.fillSequence(0, ROWS_PER_ID, length, rows);
      for (const id of valuesOf(gather(columnOf(batch, column), { rows, length }, scratch), scratch))
        ids.push((id as number | null) ?? -1);
    }
  }
  scratch.close();
  ids.sort((a, b) => a - b);
  samples.set(segments, (samples.get(segments) ?? new Map()).set(column, ids));
  return ids;
}

/** Up to `count` ranges that together have every id, and NULL. */
export async function idRanges(
  table: RowTable,
  { filters }: RowRequest,
  column: string,
  count: number,
  execution: Execution,
): Promise<Slice[]> {
  const own = filters.filter((filter) => filter.column === column);
  const isRead = (id: number): boolean =>
    own.every((filter) =>
      filter.kind === "idRange"
        ? id >= filter.from && id < filter.to
        : id >= 0 || (filter.kind === "ids" && filter.nulls),
    );
  const ids = (await sampleOf(table, column, execution)).filter(isRead);
  // A cut falls after its id, so that one busy id, such as NULL, still has others apart from it.
  const cuts = Array.from({ length: count - 1 }, (_, i) => ids[Math.floor((ids.length * (i + 1)) / count)] + 1);
  const bounds = [-1, ...new Set(cuts.filter((cut) => cut <= (ids.at(-1) as number))), 2 ** 32];
  return bounds.slice(1).map((to, i) => ({ from: bounds[i], to }));
}
