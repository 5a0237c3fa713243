// A scan's filters, made ready for one segment: each judges a page by its bounds, and else picks its rows.
import { firstIndex } from "../../kernel/utf8-column.ts";
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import { flatten, gather, type RowList } from "../../vector/gather.ts";
import type { CodedVector, FlatVector, IdVector, Vector } from "../../vector/vector.ts";
import type { Arena } from "../../vector/workspace.ts";
import { testValues } from "../columns/evaluate-book.ts";
import type { ColumnScan } from "./column-scan.ts";
import type { DimensionBook, PageSummary } from "./paged-rows.ts";
import type { RowFilter } from "./request.ts";

export interface PageFilter {
  scan: ColumnScan;
  /** How many of a page's rows pass, as far as its summary tells. */
  judge(entry: PageSummary): "none" | "some" | "all";
  /** Writes the listed rows that pass to `out`, and gives their count. A list of address 0 is all rows. */
  select(stored: Vector, list: RowList, out: number, arena: Arena): number;
}

/** The listed rows whose text may have a prefix, from the page's tries and with no text decoded. */
export function selectByPrefix(scan: ColumnScan, page: number, prefix: string, list: RowList, arena: Arena): RowList {
  const text = scan.text(page);
  if (!text?.isSorted) return list;
  const [first, end] = text.prefixRange(prefix);
  const out = arena.allocate(4 * list.length);
  const length =
    end > first
      ? arena.exports.selectRowsByCodeRange(
          scan.codes(page, arena),
          first + 1,
          end - first - 1,
          list.rows,
          list.length,
          out,
        )
      : 0;
  return { rows: out, length };
}

/** Ids that lie further apart than this many bits each are kept in a hash table. */
const MOST_BITS_PER_ID = 2048;

function codeFilter(scan: ColumnScan, own: Uint8Array, tables: Arena): PageFilter {
  const { ofHost } = scan.dimension as DimensionBook;
  const allowed = ofHost ? Uint8Array.from(ofHost, (code) => own[code]) : own;
  const before = new Uint32Array(allowed.length + 1);
  for (let code = 0; code < allowed.length; code++) before[code + 1] = before[code] + allowed[code];
  const table = tables.put(allowed);
  return {
    scan,
    judge({ least, greatest }) {
      const passing = before[Number(greatest) + 1] - before[Number(least)];
      return passing === 0 ? "none" : passing > greatest - least ? "all" : "some";
    },
    select: (stored, { rows, length }, out, { exports }) =>
      exports.selectRowsByCode((stored as CodedVector).data, table, allowed.length, rows, length, out),
  };
}

function judgeRange(entry: PageSummary, least: bigint, greatest: bigint): ReturnType<PageFilter["judge"]> {
  if (entry.greatest < least || entry.least > greatest) return "none";
  return entry.least >= least && entry.greatest <= greatest && entry.nulls === 0 ? "all" : "some";
}

function numberFilter(scan: ColumnScan, least: bigint, greatest: bigint, keepNulls: boolean): PageFilter {
  const hasBounds = scan.column.encoding !== "codes" && scan.isCurrent;
  return {
    scan,
    judge: (entry) => (!hasBounds || (keepNulls && entry.nulls > 0) ? "some" : judgeRange(entry, least, greatest)),
    select(stored, { rows, length }, out, arena) {
      const { data, nulls } = flatten(scan.finish(stored, arena), arena) as FlatVector;
      return arena.exports.selectRowsByRange(data, nulls, least, greatest, keepNulls, rows, length, out);
    },
  };
}

function idRangeFilter(scan: ColumnScan, from: number, to: number): PageFilter {
  if (scan.column.encoding === "wideIds") {
    return numberFilter(scan, BigInt(from), BigInt(Math.min(to, 2 ** 32) - 1), from < 0 && to >= 0);
  }
  const [least, greatest] = [Math.max(0, from + 1), Math.min(to, 2 ** 32 - 1)];
  return {
    scan,
    judge: (entry) => (least > greatest ? "none" : judgeRange(entry, BigInt(least), BigInt(greatest))),
    select: (stored, { rows, length }, out, { exports }) =>
      exports.selectRowsByCodeRange((stored as IdVector).data, least, greatest - least, rows, length, out),
  };
}

/** A set of ids in kernel memory, in the terms of `selectRowsByIdSet`. */
type IdSet = [set: number, least: number, span: number, bits: number];

function putIdSet(ids: Uint32Array, arena: Arena): IdSet {
  const [least = 0, greatest = 0] = [ids[0], ids.at(-1)];
  const span = greatest - least;
  const isSparse = span > MOST_BITS_PER_ID * (ids.length + 1024) || span === 2 ** 32 - 1;
  const bits = isSparse ? 33 - Math.clz32(ids.length) : 0;
  const set = arena.allocateZeroed(isSparse ? 8 * 2 ** bits : Math.ceil(span / 8) + 2);
  arena.exports.fillIdSet(arena.put(ids), ids.length, least, bits, set);
  return [set, least, span, bits];
}

function idSetFilter(
  scan: ColumnScan,
  { ids, not = false, nulls = false }: RowFilter & { kind: "ids" },
  set: IdSet,
): PageFilter {
  const isWide = scan.column.encoding === "wideIds";
  return {
    scan,
    judge(entry) {
      const [least, greatest] = [entry.least, entry.greatest].map((bound) => Number(bound) - Number(!isWide));
      if (not || (nulls && (least < 0 || entry.nulls > 0))) return "some";
      return ids[firstIndex(ids.length, (i) => ids[i] >= least)] <= greatest ? "some" : "none";
    },
    select(stored, { rows, length }, out, arena) {
      if (ids.length === 1 && ids[0] < 2 ** 32 - 1 && !isWide && !not && !nulls) {
        return arena.exports.selectRowsByCodeRange((stored as IdVector).data, ids[0] + 1, 0, rows, length, out);
      }
      const column = (isWide ? flatten(stored, arena) : stored) as FlatVector;
      return arena.exports.selectRowsByIdSet(
        column.data,
        isWide,
        column.nulls ?? 0,
        ...set,
        not,
        nulls,
        rows,
        length,
        out,
      );
    },
  };
}

/** `heap` is that of `listLeastWords`, and lasts for the whole scan. */
function contendersFilter(
  scan: ColumnScan,
  { limit, descending, nullsFirst }: RowFilter & { kind: "contenders" },
  heap: number,
): PageFilter {
  return {
    scan,
    judge: () => "some",
    select(stored, list, out, arena) {
      const { exports } = arena;
      const values = flatten(scan.finish(list.rows ? gather(stored, list, arena) : stored, arena), arena);
      const { kind, data, nulls, length } = values as FlatVector;
      const words = arena.allocate(8 * length);
      exports.fillWords(Number(kind === "double"), data, nulls, length, descending, nullsFirst, words);
      const count = exports.listLeastWords(words, length, heap, limit, out);
      if (list.rows) exports.gatherValues(list.rows, 4, out, count, out);
      return count;
    },
  };
}

/** What a filter keeps in kernel memory for all the parts of a scan: a set of ids, or a heap. */
export function putFilterState(filter: RowFilter, arena: Arena): number[] {
  if (filter.kind === "contenders") return [arena.put(new Int32Array(2 * filter.limit).fill(-1))];
  return filter.kind === "ids" ? putIdSet(filter.ids, arena) : [];
}

/** `tables` must last as long as the filter. */
export async function preparePageFilter(
  filter: Exclude<RowFilter, { kind: "prefix" }>,
  scan: ColumnScan,
  tables: Arena,
  { states, checkpoint }: { states: Map<RowFilter, number[]>; checkpoint: Checkpoint },
): Promise<PageFilter> {
  const state = states.get(filter) as number[];
  switch (filter.kind) {
    case "dimension":
      return codeFilter(
        scan,
        await testValues(filter.condition, (scan.dimension as DimensionBook).book, checkpoint),
        tables,
      );
    case "range":
      return numberFilter(scan, filter.least, filter.greatest, false);
    case "idRange":
      return idRangeFilter(scan, filter.from, filter.to);
    case "ids":
      return idSetFilter(scan, filter, state as IdSet);
    case "contenders":
      return contendersFilter(scan, filter, state[0]);
  }
}
