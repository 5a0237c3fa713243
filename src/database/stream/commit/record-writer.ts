// Commits a stream's records. Those that cannot be counted are handed over first, so that none is lost.
import { TriecubeError } from "../../../errors.ts";
import { type CubeState, countRows, type DatabaseContext } from "../../state/cube-state.ts";
import type { StreamOptions, StreamReport } from "../options.ts";
import {
  type BadMessage,
  describeRejected,
  fileOfRecords,
  findRecords,
  type RecordBatch,
  type RecordChunk,
  type RecordFormat,
  type Rejected,
  singleRecords,
} from "../records/records.ts";
import { Appender, type AppendRequest, type ReadBatch } from "./appender.ts";
import type { Compactor } from "./compactor.ts";
import { closeBatches, isInputFault, readApart } from "./isolate.ts";

/** How often a batch is read again because another writer changed the model. */
const MOST_READS = 5;

/** What a commit does beside adding rows. */
export interface WriteRequest extends Partial<AppendRequest> {
  /** Whether the records have been seen before, so that the bad ones were handed over then. */
  isReplay?: boolean;
  /** The messages that are still to be read afterwards. */
  lag?: number;
}

export class RecordWriter {
  readonly report: StreamReport = { cube: null, rows: 0, commits: 0, badRowCount: 0, badRows: [], version: 0 };
  readonly appender: Appender;
  readonly #context: DatabaseContext;
  readonly #options: StreamOptions;
  readonly #source: string;
  readonly #compactor: Compactor;

  /** `source` is what to call the pipe or the topic. */
  constructor(context: DatabaseContext, source: string, options: StreamOptions, compactor: Compactor) {
    const { every, untilCaughtUp, from, skipExpired, format, columns, memory, signal, host, ...rest } = options;
    const { onModel, onBadRows, onCommit, onNotice, ...modelOptions } = rest;
    this.appender = new Appender(context, modelOptions);
    this.#context = context;
    this.#options = options;
    this.#source = source;
    this.#compactor = compactor;
  }

  /** Gives `false` if `amend` refused the commit. */
  async write(batch: RecordBatch, request: WriteRequest = {}): Promise<boolean> {
    await this.#compactor.keepUp();
    const handed = new Set<string>();
    for (let reads = 0; reads < MOST_READS; reads++) {
      const { batches, rejected, close } = await this.#context.snapshots.read((snapshot) =>
        this.#read(batch, this.appender.cubeIn(snapshot)),
      );
      const bad = request.isReplay
        ? []
        : [...batch.rejected, ...rejected].map((entry) => describeRejected(this.#source, entry));
      const amend: AppendRequest["amend"] = async (cube) => {
        const amendment = request.amend ? await request.amend(cube) : {};
        if (amendment) await this.#handOver(bad.splice(0), handed);
        return batches.length > 0 || request.amend ? amendment : undefined;
      };
      const outcome = await this.appender
        .commit(batches, { amend, filter: request.filter })
        .finally(() => Promise.all([closeBatches(batches), close()]));
      if (outcome === "refused") return !request.amend;
      if (outcome === "stale") continue;
      const rows = countRows(outcome.loaded);
      const { report } = this;
      Object.assign(report, { cube: batches[0]?.schema.name ?? report.cube, version: outcome.version });
      report.rows += rows;
      report.commits++;
      if (report.cube !== null) this.#compactor.wake(report.cube, outcome.loaded);
      const { version, rows: totalRows, badRowCount } = report;
      this.#options.onCommit?.({ version, rows, totalRows, badRowCount, lag: request.lag });
      return true;
    }
    throw new TriecubeError("CONFLICT", "Other writers keep changing the cube's model. Start the stream again.");
  }

  /** `handed` holds those that an earlier reading of the same batch found. */
  async #handOver(found: BadMessage[], handed: Set<string>): Promise<void> {
    const keyOf = ({ line, partition, offset, row }: BadMessage): string => `${line} ${partition} ${offset} ${row}`;
    const rows = found.filter((row) => !handed.has(keyOf(row)));
    if (rows.length === 0) return;
    rows.sort(
      (a, b) => (a.partition ?? 0) - (b.partition ?? 0) || (a.offset ?? a.line ?? 0) - (b.offset ?? b.line ?? 0),
    );
    if (this.#options.onBadRows) await this.#options.onBadRows(rows);
    else for (const row of rows) this.report.badRows.push(row);
    for (const row of rows) handed.add(keyOf(row));
    this.report.badRowCount += rows.length;
  }

  async #read({ format, chunks }: RecordBatch, cube: CubeState | undefined) {
    const nothing = {
      batches: [] as ReadBatch[],
      rejected: [] as Rejected[],
      close: async (): Promise<unknown> => undefined,
    };
    if (!format || chunks.length === 0) return nothing;
    const { appender } = this;
    const sample = () => appender.open([fileOfRecords(format, chunks)]);
    const model = await appender.model(cube, sample).catch(async (error) => {
      // With no row to look at, the model waits for the next batch.
      if (!isInputFault(error) || (await sample().then((input) => input.sample())).rows > 0) throw error;
      return error;
    });
    if (model instanceof TriecubeError) {
      const records = singleRecords(chunks).filter(({ bytes }) => bytes.some((byte) => byte > 32));
      return { ...nothing, rejected: records.map((record) => ({ record, reason: reasonOf(model) })) };
    }
    try {
      if (model.choice) this.#options.onModel?.(model.choice);
      // A message that lacks a key has NULL there, whatever the others of its batch have.
      const tolerance = {
        maxBadRows: Number.MAX_SAFE_INTEGER,
        knownColumns: model.schema.columns.map(({ name }) => name),
      };
      const read = (units: RecordChunk[]) => appender.read([fileOfRecords(format, units)], cube, model, tolerance);
      return { ...(await this.#readAll(format, chunks, read)), close: model.close };
    } catch (error) {
      await model.close();
      throw error;
    }
  }

  async #readAll(format: RecordFormat, chunks: RecordChunk[], read: (units: RecordChunk[]) => Promise<ReadBatch>) {
    const { batches, faults } = await read(chunks).then(
      (batch) => ({ batches: [{ ...batch, units: chunks }], faults: [] }),
      async (error) => {
        if (!isInputFault(error)) throw error;
        // A header that lacks a column is no fault of the rows below it.
        if (format.kind === "csv") await closeBatches([await read([])]);
        return readApart(singleRecords(chunks), read);
      },
    );
    const rejected = [
      ...Array.from(faults, ([record, error]) => ({ record, reason: reasonOf(error) })),
      ...batches.flatMap(({ units, build }) => findRecords(format, units, build.badRows)),
    ];
    const isEmpty = ({ build }: ReadBatch): boolean => build.coverage().rows === 0;
    await closeBatches(batches.filter(isEmpty));
    return { batches: batches.filter((batch) => !isEmpty(batch)), rejected };
  }
}

/** An error's message without its place, which is one in a batch that nobody else has seen. */
const reasonOf = ({ message }: Error): string => message.replace(/^input(, line \d+)?[:,] /, "");
