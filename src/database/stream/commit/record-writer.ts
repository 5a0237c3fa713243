// Commits a stream's records. Those that cannot be counted are handed over first, so that none is lost.
import { kernelsOfBuilds } from "../../../cube/build/schedule/warm-kernels.ts";
import { TriecubeError } from "../../../errors.ts";
import { countRows, type DatabaseContext } from "../../state/cube-state.ts";
import type { StreamOptions, StreamReport } from "../options.ts";
import { type BadMessage, describeRejected, type RecordBatch } from "../records/records.ts";
import { Appender, type AppendRequest } from "./appender.ts";
import type { Compactor } from "./compactor.ts";
import { readRecords } from "./read-records.ts";

/** How often a batch is read again because another writer changed the model. */
const MOST_READS = 5;
/** Keys may be made up without end, as where they are ids. */
const MOST_NAMED_KEYS = 200;
const LARGE_BATCH_BYTES = 2 ** 22;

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
  readonly #named = new Set<string>();
  /** Held from one large batch to the next. */
  readonly #kernels: unknown[] = [];

  /** `source` is what to call the pipe or the topic. */
  constructor(context: DatabaseContext, source: string, options: StreamOptions, compactor: Compactor) {
    const { every, untilCaughtUp, from, skipExpired, format, columns, memory, signal, ...rest } = options;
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
    const isLarge = batch.chunks.reduce((sum, { bytes }) => sum + bytes.length, 0) >= LARGE_BATCH_BYTES;
    const keepKernels = (): unknown => this.#kernels.splice(0, Infinity, ...(isLarge ? kernelsOfBuilds() : []));
    keepKernels();
    const handed = new Set<string>();
    const onModel: StreamOptions["onModel"] = (choice) => {
      if (this.#options.onModel) for (const name of choice.leftOut) this.#named.add(name);
      this.#options.onModel?.(choice);
    };
    for (let reads = 0; reads < MOST_READS; reads++) {
      const { batches, rejected, close } = await this.#context.snapshots.read((snapshot) =>
        readRecords(this.appender, batch, this.appender.cubeIn(snapshot), { ...this.#options, onModel }),
      );
      keepKernels();
      const bad = request.isReplay
        ? []
        : [...batch.rejected, ...rejected].map((entry) => describeRejected(this.#source, entry));
      const amend: AppendRequest["amend"] = async (cube) => {
        const amendment = request.amend ? await request.amend(cube) : {};
        if (amendment) await this.#handOver(bad.splice(0), handed);
        return batches.length > 0 || request.amend ? amendment : undefined;
      };
      const outcome = await this.appender.commit(batches, { amend, filter: request.filter }).finally(close);
      if (outcome === "refused") return !request.amend;
      if (outcome === "stale") continue;
      this.#nameLeftOut(batches.flatMap(({ leftOut }) => leftOut));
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

  /** Names each column that the model lacks when it first comes. */
  #nameLeftOut(columns: string[]): void {
    const unnamed = [...new Set(columns)].filter((name) => !this.#named.has(name));
    const names = unnamed.slice(0, Math.max(0, MOST_NAMED_KEYS - this.#named.size));
    for (const name of names) this.#named.add(name);
    if (names.length === 0) return;
    const more = names.length < unnamed.length ? ", and more that will not be named" : "";
    this.#options.onNotice?.(
      `Columns left out: ${names.join(", ")}${more}. To keep one from now on, start the stream again with it in the model.`,
    );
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
}
