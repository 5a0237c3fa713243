// Reads a split into batches.
import { stoppedError } from "../../errors.ts";
import { encodeStrings } from "../../kernel/utf8-column.ts";
import { BatchBuilder, type RawBatch } from "../batch/batch-builder.ts";
import { columnKey, folderColumns, matchColumns, missingColumn, nestedColumn } from "../batch/column-names.ts";
import type { Feed, Reading } from "../batch/reading.ts";
import type { Batch, Layout, ReadRequest, Split, SplitReader, SplitReport } from "../batch/split.ts";
import { typeBatch } from "../typing/type-batch.ts";

const MAX_BATCH_ROWS = 1 << 26;

/** Whether a row may bring a column that earlier rows lack. */
export const mayGrow = ({ format }: Layout): boolean => format === "json" || format === "rows";

export function emptyReport(): SplitReport {
  return { rows: 0, lines: 0, badRows: [], unseen: [], evidence: [], guesses: [] };
}

function constantColumn(value: string | null, rows: number): RawBatch["columns"][number] {
  const values = encodeStrings(value === null ? [] : [value]);
  return { codes: new Uint8Array(rows).fill(value === null ? 0 : 1), values, origins: 0 };
}

/** The input's own columns among the wanted ones, each once, and the folders' columns. */
function resolveColumns({ name: file, layout }: Split, wanted: string[]) {
  const folders = folderColumns(file, layout.columns);
  const constants = new Map(folders.map(([name, value]) => [columnKey(name), value]));
  const own = wanted.filter((name) => !constants.has(columnKey(name)));
  const names = [...new Map(own.map((name) => [columnKey(name), name])).values()];
  const nested = matchColumns(names, layout.nested).findIndex((index) => index >= 0);
  // JSON that is nested in a few rows only has those as bad rows.
  if (nested >= 0 && !mayGrow(layout)) throw nestedColumn(file, names[nested]);
  const missing = matchColumns(names, layout.columns).indexOf(-1);
  if (missing >= 0 && !mayGrow(layout)) {
    throw missingColumn(file, names[missing], [...layout.columns, ...folders.map(([name]) => name)]);
  }
  return { names, constants };
}

/** Runs a feed, and yields a batch of the wanted columns whenever memory is full. A sample gets one batch. */
export async function* rawBatches(
  split: Split,
  feed: Feed,
  request: ReadRequest,
  report: SplitReport,
  sampleRows?: number,
): AsyncGenerator<{ batch: RawBatch; reading: Reading }> {
  const { memoryBytes, maxBadRows = 0, signal, onProgress } = request;
  const wanted = request.columns.map((column) => column.name);
  const { names, constants } = resolveColumns(split, wanted);
  const builder = new BatchBuilder(names.length);
  const reject: Reading["reject"] = (row) => report.badRows.push({ file: split.name, ...row }) <= maxBadRows;
  const reading: Reading = { split, names, builder, report, memoryBytes, sampleRows, reject };
  const sources = matchColumns(wanted, names);
  let counted = 0;
  const take = () => {
    const { rows, columns, lineOf } = builder.take();
    counted = 0;
    const ordered = wanted.map(
      (name, index) => columns[sources[index]] ?? constantColumn(constants.get(columnKey(name)) ?? null, rows),
    );
    return { batch: { rows, columns: ordered, lineOf }, reading };
  };

  for await (const bytes of feed(reading)) {
    if (signal?.aborted) throw stoppedError(signal);
    const { rows } = builder;
    onProgress?.(rows - counted, bytes);
    counted = rows;
    // The batch is copied out of WASM memory, so it is there twice for a moment.
    if (rows < (sampleRows ?? MAX_BATCH_ROWS) && (!rows || builder.footprint * 2 < memoryBytes)) continue;
    yield take();
    if (sampleRows !== undefined || report.badRows.length > maxBadRows) break;
  }
  if (builder.rows) yield take();
  builder.recycle();
}

export function splitReader(split: Split, feed: Feed, request: ReadRequest): SplitReader {
  const report = emptyReport();
  const roles = new Map(split.roles);
  const columns = request.columns.map((column) => ({ ...column, role: column.role ?? roles.get(column.name) }));
  async function* batches(): AsyncGenerator<Batch> {
    for await (const { batch, reading } of rawBatches(split, feed, request, report)) {
      // Rows before a fault are typed too, as one of them may be the first bad row.
      const typed = typeBatch(reading, batch, { ...request, columns });
      report.rows += typed.rows;
      if (typed.rows && !report.failure && report.badRows.length <= (request.maxBadRows ?? 0)) yield typed;
    }
  }
  return { report, [Symbol.asyncIterator]: batches };
}
