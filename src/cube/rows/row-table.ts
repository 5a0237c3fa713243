import type { Batch } from "../../vector/vector.ts";
import type { ScanContext } from "./page-scan.ts";
import type { PagedRows } from "./paged-rows.ts";
import type { RowGap, RowRequest, RowSource } from "./request.ts";
import type { BlockCache } from "./segment-pages.ts";

/** The rows of one version of a cube. */
export interface RowTable {
  readonly source: RowSource;
  /** How many rows the cube has. */
  readonly count: number;
  /** Holds its pages, and what queries work out from them. All versions share it. */
  readonly cache: BlockCache;
  /** About how many rows the days of a request have. */
  estimate(request: RowRequest): Promise<number>;
  /** What keeps a request from being answered, if anything does. */
  gap(request: RowRequest): Promise<RowGap | undefined>;
  /**
   * The pages that may have rows of a request, by day. Segments that share a day follow each other. It throws
   * UNANSWERABLE, naming the days and what reloads them, if the request has a gap.
   */
  parts(request: RowRequest): Promise<PagedRows[]>;
  /** The rows of those pages that pass every filter. Those of one segment come by day, then by main id, then by time. */
  scan(request: RowRequest, context: ScanContext): AsyncGenerator<Batch>;
}
