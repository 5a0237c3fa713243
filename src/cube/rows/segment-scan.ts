// Scans the pages of one segment: it filters first, and decodes the other columns only where rows are left.
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import { gather, type RowList } from "../../vector/gather.ts";
import { type Batch, sliceVector, type Vector } from "../../vector/vector.ts";
import type { Arena } from "../../vector/workspace.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { dimensionOf, storedName } from "../segment/dimensions.ts";
import { findRowColumn, type RowSegment, rowsInPage } from "../segment/pages.ts";
import { ColumnScan } from "./column-scan.ts";
import { type IdSet, type PageFilter, preparePageFilter, selectByPrefix } from "./page-filters.ts";
import type { RowFilter, RowRequest } from "./request.ts";
import type { SegmentPages } from "./segment-pages.ts";

/** With under one row in this many left, decoding just those beats decoding the page. */
const SPARSE_SHARE = 6;

/** The form in which a scan reads a column. */
type Form = "codes" | "ids" | "values";

const FORM_OF_FILTER: Record<RowFilter["kind"], Form> = {
  dimension: "codes",
  range: "values",
  prefix: "values",
  idRange: "ids",
  ids: "ids",
};

function formOf({ distinct }: CubeSchema, name: string): Form {
  return distinct.some(({ column, scope }) => column === name && scope === "global") ? "ids" : "values";
}

function placeOf(segment: RowSegment, name: string, form: Form): number {
  if (form === "ids") return findRowColumn(segment, name, "ids", "wideIds");
  const place = form === "values" ? findRowColumn(segment, name, "numbers", "text") : -1;
  return place >= 0 || !dimensionOf(segment, name) ? place : findRowColumn(segment, storedName(segment, name), "codes");
}

/** The first column that a request needs and a segment's rows lack. */
export function firstLackingColumn(
  schema: CubeSchema,
  segment: RowSegment,
  { columns, filters }: RowRequest,
): string | undefined {
  return (
    columns.find((name) => placeOf(segment, name, formOf(schema, name)) < 0) ??
    filters.find(({ column, kind }) => placeOf(segment, column, FORM_OF_FILTER[kind]) < 0)?.column
  );
}

/** What all the segments of one scan share. */
export interface ScanState {
  schema: CubeSchema;
  request: RowRequest;
  checkpoint: Checkpoint;
  sets: Map<RowFilter, IdSet>;
}

export class SegmentScan {
  readonly pages: SegmentPages;
  readonly #checkpoint: Checkpoint;
  readonly #filters: PageFilter[] = [];
  readonly #prefixes: [scan: ColumnScan, prefix: string][] = [];
  readonly #outputs: [name: string, scan: ColumnScan][];

  private constructor(pages: SegmentPages, checkpoint: Checkpoint, outputs: [string, ColumnScan][]) {
    this.pages = pages;
    this.#checkpoint = checkpoint;
    this.#outputs = outputs;
  }

  /** `tables` must last as long as the scan. */
  static async open(
    pages: SegmentPages,
    { schema, request, checkpoint, sets }: ScanState,
    tables: Arena,
  ): Promise<SegmentScan> {
    const scans = new Map<string, Promise<ColumnScan>>();
    const open = async (name: string, place: number): Promise<ColumnScan> => {
      const type = typeOf(schema, name);
      const isCoded = pages.segment.rowTable.columns[place].encoding === "codes";
      return new ColumnScan(pages, place, type, isCoded ? await pages.dimensionBook(name, type) : undefined);
    };
    const scanOf = (name: string, form: Form): Promise<ColumnScan> => {
      const place = placeOf(pages.segment, name, form);
      const scan = scans.get(`${place} ${name}`) ?? open(name, place);
      scans.set(`${place} ${name}`, scan);
      return scan;
    };
    const [tested, given] = await checkpoint.race(
      Promise.all([
        Promise.all(request.filters.map(({ column, kind }) => scanOf(column, FORM_OF_FILTER[kind]))),
        Promise.all(request.columns.map((name) => scanOf(name, formOf(schema, name)))),
      ]),
    );
    const scan = new SegmentScan(
      pages,
      checkpoint,
      request.columns.map((name, i) => [name, given[i]]),
    );
    for (const [i, filter] of request.filters.entries()) {
      if (filter.kind === "prefix") scan.#prefixes.push([tested[i], filter.prefix]);
      else scan.#filters.push(await preparePageFilter(filter, tested[i], tables, { sets, checkpoint }));
    }
    return scan;
  }

  /** The rows of a page that pass the filters, if any do. They are in `arena`. */
  async read(page: number, arena: Arena): Promise<Batch | undefined> {
    const verdicts = this.#filters.map(({ scan, judge }) => judge(scan.entry(page)));
    if (verdicts.includes("none")) return undefined;
    const decoded = new Map<ColumnScan, Vector>();
    const decode = (scan: ColumnScan): Vector => {
      const vector = decoded.get(scan) ?? scan.decode(page, arena);
      decoded.set(scan, vector);
      return vector;
    };
    const all = rowsInPage(this.pages.segment, page);
    let list: RowList = { rows: 0, length: all };
    const picksRows = (scan: ColumnScan): boolean => list.length * SPARSE_SHARE < all && !decoded.has(scan);
    for (const { scan, select } of this.#filters.filter((_, i) => verdicts[i] === "some")) {
      if (!scan.has(page)) await this.#checkpoint.race(scan.load(page));
      const out = arena.allocate(4 * list.length);
      const isPicked = picksRows(scan);
      const tested = isPicked ? scan.decode(page, arena, list) : decode(scan);
      const length = select(tested, isPicked ? { rows: 0, length: list.length } : list, out, arena);
      if (isPicked) arena.exports.gatherValues(list.rows, 4, out, length, out);
      list = { rows: out, length };
      if (list.length === 0) return undefined;
    }
    for (const [scan, prefix] of this.#prefixes) {
      if (!scan.has(page)) await this.#checkpoint.race(scan.load(page));
      list = selectByPrefix(scan, page, prefix, list, arena);
      if (list.length === 0) return undefined;
    }
    const unread = this.#outputs.filter(([, scan]) => !scan.has(page));
    if (unread.length > 0) await this.#checkpoint.race(Promise.all(unread.map(([, scan]) => scan.load(page))));

    // Filters on the day and on the main id leave consecutive rows, which need no copy.
    const { length } = list;
    const picked = list.rows ? arena.kernel.u32(list.rows, length) : [0];
    const [first, isRun] = [picked[0], !list.rows || picked[length - 1] - picked[0] === length - 1];
    const pick = (scan: ColumnScan): Vector => {
      if (picksRows(scan)) return scan.decode(page, arena, list);
      return isRun ? sliceVector(decode(scan), first, first + length) : gather(decode(scan), list, arena);
    };
    return {
      length,
      columns: new Map(this.#outputs.map(([name, scan]) => [name, scan.finish(pick(scan), arena)])),
    };
  }
}
