// Copies some columns of the rows that pass some filters into pages of their own, as they come or by id and time.
import { type CubeSchema, typeOf } from "../../../cube/model/schema.ts";
import { scanPages } from "../../../cube/rows/page-scan.ts";
import { type PagedColumn, type PagedRows, requestedColumn } from "../../../cube/rows/paged-rows.ts";
import type { RowFilter } from "../../../cube/rows/request.ts";
import { firstIndex } from "../../../kernel/utf8-column.ts";
import { RowStore } from "../../../vector/column-store.ts";
import { gather, gatherNumbers } from "../../../vector/gather.ts";
import { inSteps } from "../../../vector/growing-array.ts";
import { BATCH_ROWS, type Batch, type FlatVector, type IdVector, LONG_BATCH_ROWS } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf } from "../evaluate.ts";
import type { Execution } from "../operator.ts";
import { ASCENDING, orderByGroup, sortBy } from "../sort/order.ts";
import { isOverBudget } from "../spill/budget.ts";
import { batchOf } from "../streaming.ts";
import { IndexColumnWriter } from "./column-writer.ts";
import type { IdSlice } from "./samples.ts";

/** What ordering takes for each row, beside its columns. */
export const ORDER_BYTES_PER_ROW = 24;

export interface IndexSpec {
  schema: CubeSchema;
  parts: PagedRows[];
  filters: RowFilter[];
  /** The distinct column to order by, and the ranges of its ids that are sorted one after another. */
  order?: { column: string; slices: IdSlice[] };
}

export interface IndexPage {
  rows: number;
  /** Set if its one id has more rows than a page holds. Any other page has all the rows of its ids. */
  isOverflow: boolean;
  /** In an index by id: how many ids it has, and a stream of their first rows followed by one of the ids. */
  runs?: { count: number; streams: Uint8Array };
}

export interface BuiltColumns {
  pages: IndexPage[];
  columns: Map<string, { column: PagedColumn; bytes: number }>;
}

/** Cuts rows into pages where their ids change. `ends` has the position after each id's last row. */
function cutBetweenIds(ends: Uint32Array, length: number): IndexPage[] {
  const pages: IndexPage[] = [];
  for (let start = 0; start < length; ) {
    const past = firstIndex(ends.length, (id) => ends[id] > start + LONG_BATCH_ROWS);
    const isOverflow = (ends[past - 1] ?? 0) <= start;
    const end = ends[isOverflow ? past : past - 1];
    for (; start < end; start = Math.min(end, start + LONG_BATCH_ROWS))
      pages.push({ rows: Math.min(end - start, LONG_BATCH_ROWS), isOverflow });
  }
  return pages;
}

function encodeRuns({ data, length }: IdVector, scratch: Arena): IndexPage["runs"] {
  const { exports } = scratch;
  const bounds = scratch.allocate(4 * (length + 1));
  const count = exports.listRuns(data, length, bounds);
  const [ids, out] = [
    gatherNumbers(data, { rows: bounds, length: count }, scratch),
    scratch.allocate(10 * count + 256),
  ];
  const end = exports.encodeStream(ids, count, exports.encodeStream(bounds, count + 1, out));
  return { count, streams: scratch.kernel.bytes.slice(out, end >>> 0) };
}

/** Absent if the budget has no room for a slot for each id. */
async function orderById(
  { schema, order }: IndexSpec,
  { from, to }: IdSlice,
  rows: Batch,
  arena: Arena,
): Promise<{ order: number; pages: IndexPage[] } | undefined> {
  const { data, bound, length } = columnOf(rows, order?.column as string) as IdVector;
  const count = Math.min(to, bound) - from;
  if (isOverBudget(arena, 0, 4 * count + ORDER_BYTES_PER_ROW * length)) return undefined;
  const groups = arena.block(4 * length);
  await inSteps(arena, length, 64 * BATCH_ROWS, (start, end) =>
    arena.exports.addToEach(data + 4 * start, -1 - from, end - start, groups + 4 * start),
  );
  const ordering = await orderByGroup(groups, length, count, arena);
  arena.free(groups);
  if (schema.time) await sortBy(ordering, columnOf(rows, schema.time.column), ASCENDING, arena);
  return { order: ordering.order, pages: cutBetweenIds(arena.kernel.u32(ordering.ends, count), length) };
}

/** Absent if a column has values that an index cannot hold, or the rows outgrow the budget. */
async function collect(
  { schema, parts }: IndexSpec,
  filters: RowFilter[],
  writers: Map<string, IndexColumnWriter>,
  arena: Arena,
  execution: Execution,
): Promise<Batch | undefined> {
  const columns = [...writers.keys()].map((name) => ({ name, type: typeOf(schema, requestedColumn(schema, name)[0]) }));
  const [rows, scratch] = [new RowStore(columns, arena), arena.child()];
  for await (const batch of scanPages(parts, schema, { columns: [...writers.keys()], filters }, execution)) {
    scratch.reset();
    const vectors = Array.from(writers, ([name, writer]) => writer.prepare(columnOf(batch, name), scratch));
    if (!vectors.every((vector) => vector !== undefined) || isOverBudget(arena)) return undefined;
    await rows.append(batchOf(columns, vectors, batch.length));
  }
  return rows.batch;
}

/**
 * Builds the named columns of a request. The same spec always gives the same rows in the same pages, so that columns can
 * be added later. It gives up once they seem bound to take over `mostBytes`.
 */
export async function buildColumns(
  spec: IndexSpec,
  names: string[],
  mostBytes: number,
  execution: Execution,
): Promise<BuiltColumns | undefined> {
  const { schema, filters, order } = spec;
  const held = execution.workspace.arena();
  try {
    const keys = order ? [order.column, ...(schema.time ? [schema.time.column] : [])] : [];
    const writers = new Map(
      [...names, ...keys].map((name) => {
        const [column, form] = requestedColumn(schema, name);
        return [name, new IndexColumnWriter(column, form, typeOf(schema, column), held)];
      }),
    );
    const wanted = names.map((name) => [name, writers.get(name) as IndexColumnWriter] as const);
    const [pages, slices] = [[] as IndexPage[], order?.slices ?? [undefined]];
    let bytes = 0;
    for (const [i, slice] of slices.entries()) {
      const arena = held.child();
      const inSlice: RowFilter[] = order && slice ? [{ kind: "idRange", column: order.column, ...slice }] : [];
      const rows = await collect(spec, [...inSlice, ...filters], writers, arena, execution);
      // A page of runs cannot be cut where its text is too much for an expression.
      if (!rows || (order && wanted.some(([, writer]) => writer.hasLongText))) return undefined;
      const sorted = slice && rows.length > 0 ? await orderById(spec, slice, rows, arena) : { order: 0, pages: [] };
      if (!sorted) return undefined;
      for (let first = 0; !slice && first < rows.length; first += LONG_BATCH_ROWS)
        sorted.pages.push({ rows: Math.min(LONG_BATCH_ROWS, rows.length - first), isOverflow: false });
      const scratch = arena.child();
      let start = 0;
      for (const page of sorted.pages) {
        const list = { rows: sorted.order + 4 * start, length: page.rows, start: sorted.order ? undefined : start };
        for (const [name, writer] of wanted) {
          scratch.reset();
          writer.addPage(gather(columnOf(rows, name), list, scratch) as IdVector | FlatVector, scratch);
        }
        const ids = order && (gather(columnOf(rows, order.column), list, scratch) as IdVector);
        pages.push({ ...page, runs: ids && encodeRuns(ids, scratch) });
        start += page.rows;
        if (execution.checkpoint.due) await execution.checkpoint.pause();
      }
      arena.close();
      const total = wanted.reduce((sum, [, writer]) => sum + writer.bytes, 0);
      held.charge(total - bytes);
      bytes = total;
      if (bytes * slices.length > mostBytes * (i + 1)) return undefined;
    }
    return { pages, columns: new Map(wanted.map(([name, one]) => [name, { column: one.finish(), bytes: one.bytes }])) };
  } finally {
    held.close();
  }
}
