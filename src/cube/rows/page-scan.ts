// Scans pages: it filters first, and decodes the other columns only where rows are left.
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import { gather, type RowList } from "../../vector/gather.ts";
import { type Batch, sliceVector, type Vector } from "../../vector/vector.ts";
import type { Arena, Workspace } from "../../vector/workspace.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { CacheQuota } from "./cache-quota.ts";
import { ColumnScan } from "./column-scan.ts";
import { type PageFilter, preparePageFilter, putFilterState, selectByPrefix } from "./page-filters.ts";
import { FORM_OF_FILTER, type PagedRows, requestedColumn } from "./paged-rows.ts";
import type { RowFilter, RowRequest } from "./request.ts";

/** With under one row in this many left, decoding just those beats decoding the page. */
const SPARSE_SHARE = 6;

export interface ScanContext {
  workspace: Workspace;
  checkpoint: Checkpoint;
}

/** What all the parts of one scan share. */
interface ScanState {
  schema: CubeSchema;
  request: RowRequest;
  checkpoint: Checkpoint;
  quota: CacheQuota;
  states: Map<RowFilter, number[]>;
}

/** The columns and filters of a scan, made ready for one part. */
interface PartScan {
  filters: PageFilter[];
  prefixes: [scan: ColumnScan, prefix: string][];
  outputs: [name: string, scan: ColumnScan][];
}

/** `tables` must last as long as the scan. */
async function openPart(part: PagedRows, state: ScanState, tables: Arena): Promise<PartScan> {
  const { schema, request, checkpoint, quota } = state;
  const filters = request.filters.filter((filter) => !part.meets.includes(filter));
  const wanted = [
    ...filters.map(({ column, kind }) => [column, FORM_OF_FILTER[kind]] as const),
    ...request.columns.map((name) => requestedColumn(schema, name)),
  ];
  // A column that is both tested and given is decoded once.
  const opening = new Map<string, Promise<ColumnScan>>();
  const open = async (name: string, place: number): Promise<ColumnScan> =>
    new ColumnScan(await part.column(place, name), typeOf(schema, name), quota);
  const scanOf = ([name, form]: (typeof wanted)[0]): Promise<ColumnScan> => {
    const place = part.placeOf(name, form);
    const scan = opening.get(`${place} ${name}`) ?? open(name, place);
    opening.set(`${place} ${name}`, scan);
    return scan;
  };
  const scans = await checkpoint.race(Promise.all(wanted.map(scanOf)));
  const outputs = request.columns.map((name, i): [string, ColumnScan] => [name, scans[filters.length + i]]);
  const scan: PartScan = { filters: [], prefixes: [], outputs };
  for (const [i, filter] of filters.entries()) {
    if (filter.kind === "prefix") scan.prefixes.push([scans[i], filter.prefix]);
    else scan.filters.push(await preparePageFilter(filter, scans[i], tables, state));
  }
  return scan;
}

/** The rows of a page that pass the filters, if any do. They are in `arena`. */
async function readPage(
  { filters, prefixes, outputs }: PartScan,
  page: number,
  all: number,
  arena: Arena,
): Promise<Batch | undefined> {
  const { checkpoint } = arena.workspace;
  const verdicts = filters.map(({ scan, judge }) => judge(scan.summaries[page]));
  if (verdicts.includes("none")) return undefined;
  const decoded = new Map<ColumnScan, Vector>();
  const decode = (scan: ColumnScan): Vector => {
    const vector = decoded.get(scan) ?? scan.decode(page, arena);
    decoded.set(scan, vector);
    return vector;
  };
  let list: RowList = { rows: 0, length: all };
  const picksRows = (scan: ColumnScan): boolean => list.length * SPARSE_SHARE < all && !decoded.has(scan);
  for (let i = 0; i < filters.length; i++) {
    if (verdicts[i] === "all") continue;
    const { scan, select } = filters[i];
    const loading = scan.load(page);
    if (loading) await checkpoint.race(loading);
    const out = arena.allocate(4 * list.length);
    const isPicked = picksRows(scan);
    const tested = isPicked ? scan.decode(page, arena, list) : decode(scan);
    const length = select(tested, isPicked ? { rows: 0, length: list.length } : list, out, arena);
    if (length === 0) return undefined;
    if (isPicked) arena.exports.gatherValues(list.rows, 4, out, length, out);
    list = { rows: out, length };
  }
  for (const [scan, prefix] of prefixes) {
    const loading = scan.load(page);
    if (loading) await checkpoint.race(loading);
    list = selectByPrefix(scan, page, prefix, list, arena);
    if (list.length === 0) return undefined;
  }
  const { length } = list;
  const steady = outputs.map(([, scan]) => scan.steadyValue(page, length));
  const loading = outputs.map(([, scan], i) => (steady[i] ? undefined : scan.load(page)));
  if (loading.some(Boolean)) await checkpoint.race(Promise.all(loading));

  // Filters on the day and on the main id leave consecutive rows, which need no copy.
  const picked = list.rows ? arena.kernel.u32(list.rows, length) : [0];
  const [first, isRun] = [picked[0], !list.rows || picked[length - 1] - picked[0] === length - 1];
  const pick = (scan: ColumnScan): Vector => {
    if (picksRows(scan)) return scan.decode(page, arena, list);
    return isRun ? sliceVector(decode(scan), first, first + length) : gather(decode(scan), list, arena);
  };
  const columns = new Map<string, Vector>();
  for (let i = 0; i < outputs.length; i++) {
    columns.set(outputs[i][0], steady[i] ?? outputs[i][1].finish(pick(outputs[i][1]), arena));
  }
  return { length, columns };
}

/** Gives a batch for each page that has rows of a request. */
export async function* scanPages(
  parts: Iterable<PagedRows> | AsyncIterable<PagedRows>,
  schema: CubeSchema,
  request: RowRequest,
  { workspace, checkpoint }: ScanContext,
): AsyncGenerator<Batch> {
  const [shared, tables, arena] = [workspace.arena(), workspace.arena(), workspace.arena()];
  try {
    const states = new Map(request.filters.map((filter) => [filter, putFilterState(filter, shared)]));
    const quota = new CacheQuota(workspace.pool);
    for await (const part of parts) {
      tables.reset();
      const scan = await openPart(part, { schema, request, checkpoint, quota, states }, tables);
      for (let page = part.pages[0]; page < part.pages[1]; page++) {
        if (checkpoint.due) await checkpoint.pause();
        arena.reset();
        const batch = await readPage(scan, page, part.rowsIn(page), arena);
        if (batch) yield batch;
      }
    }
  } finally {
    for (const own of [shared, tables, arena]) own.close();
  }
}
