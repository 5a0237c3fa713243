// Reads a split into batches.
import { stoppedError } from "../../errors.ts";
import { reserveMemory } from "../../kernel/reserve.ts";
import { BatchBuilder, type RawBatch } from "../batch/batch-builder.ts";
import { columnKey } from "../batch/column-names.ts";
import type { Reading, RowFeed } from "../batch/reading.ts";
import type { InputBatch, ReadRequest, Split, SplitReader, SplitReport } from "../batch/split.ts";
import { typeBatch } from "../typing/type-batch.ts";
import { ColumnAssembler, canResolve } from "./resolve-columns.ts";
import { withoutTotals } from "./totals.ts";

const MAX_BATCH_ROWS = 1 << 26;
/** Growing buffers leave gaps, so a kernel spans some times what it reads. */
const RESERVED_SHARE = 3;

export function emptyReport(): SplitReport {
  return { rows: 0, lines: 0, badRows: [], unseen: [], evidence: [], guesses: [] };
}

/** Runs a feed, and yields a batch of the wanted columns whenever memory is full. A sample gets one batch. */
export async function* rawBatches(
  split: Split,
  feed: RowFeed,
  request: ReadRequest,
  report: SplitReport,
  sampleRows?: number,
): AsyncGenerator<{ batch: RawBatch; reading: Reading }> {
  const { memoryBytes, maxBadRows = 0, signal, onProgress } = request;
  const wanted = request.columns.map((column) => column.name);
  const witnesses = (split.witnesses ?? []).filter((name) => canResolve(split, [name]));
  const assembler = new ColumnAssembler(split, [...wanted, ...witnesses]);
  const { names } = assembler;
  const relisted = new Set(request.columns.filter(({ mayRelist }) => mayRelist).map(({ name }) => columnKey(name)));
  const builder = new BatchBuilder(
    names.length,
    undefined,
    names.flatMap((name, index) => (relisted.has(columnKey(name)) ? [index] : [])),
  );
  if (sampleRows === undefined) reserveMemory(builder.kernel, RESERVED_SHARE * Math.min(split.bytes, memoryBytes));
  const reject: Reading["reject"] = (row) => report.badRows.push({ file: split.name, ...row }) <= maxBadRows;
  const reading: Reading = { split, names, builder, report, memoryBytes, sampleRows, reject };
  let counted = 0;
  const take = () => {
    counted = 0;
    const batch = assembler.assemble(reading, withoutTotals(reading, builder.take()));
    return { batch: { ...batch, columns: batch.columns.slice(0, wanted.length) }, reading };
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
  assembler.finish(reading);
  builder.recycle();
}

export function splitReader(split: Split, feed: RowFeed, request: ReadRequest): SplitReader {
  const report = emptyReport();
  const roles = new Map(split.roles);
  const columns = request.columns.map((column) => ({ ...column, role: column.role ?? roles.get(column.name) }));
  async function* batches(): AsyncGenerator<InputBatch> {
    for await (const { batch, reading } of rawBatches(split, feed, request, report)) {
      // Rows before a fault are typed too, as one of them may be the first bad row.
      const typed = typeBatch(reading, batch, { ...request, columns });
      report.rows += typed.rows;
      if (typed.rows && !report.failure && report.badRows.length <= (request.maxBadRows ?? 0)) yield typed;
    }
  }
  return { report, [Symbol.asyncIterator]: batches };
}
