// Reads a log into a cube. Each commit checks that the cube's offsets are still those that its messages follow, and
// moves them on. A stream that fails that check, because of a second stream or a restore, starts again from the cube's.
import type { Staged } from "../../../cube/build/build.ts";
import type { CubeSchema } from "../../../cube/model/schema.ts";
import { rewriteSegments } from "../../../cube/write/rewrite.ts";
import { TriecubeError } from "../../../errors.ts";
import type { Store } from "../../../store/store.ts";
import type { CubeState, DatabaseContext } from "../../state/cube-state.ts";
import type { Dated } from "../../state/days.ts";
import { joinPositions, type LogState, type Offsets } from "../../state/offsets.ts";
import type { RecordWriter } from "../commit/record-writer.ts";
import type { StreamOptions } from "../options.ts";
import { type Inbox, type Pace, pump } from "../pump.ts";
import { addMessages } from "../records/message-records.ts";
import { csvFormat } from "../records/record-format.ts";
import type { RecordBatch, RecordFormat } from "../records/records.ts";
import type { Fetched, LogConnection, MessageLog } from "./message-log.ts";
import { newLog, type Pass, planPass } from "./plan-pass.ts";

function formatOf({ format, columns, delimiter = ",", quoting }: StreamOptions): RecordFormat {
  if (format === "jsonl" || (!format && !columns)) return { kind: "jsonl" };
  if (columns) return csvFormat(new Uint8Array(), { columns, delimiter, quoting });
  throw new TriecubeError("INVALID_ARGUMENT", "Messages of CSV have no header. Name their fields with --columns.");
}

/** The messages since the last commit, and the offsets that follow them. */
class LogInbox implements Inbox<Fetched | "out of range"> {
  bytes = 0;
  isOutOfRange = false;
  readonly #format: RecordFormat;
  readonly #next: Offsets;
  readonly #end: Offsets;
  #batch: RecordBatch;

  constructor(format: RecordFormat, from: Offsets, end: Offsets) {
    this.#format = format;
    this.#next = { ...from };
    this.#end = { ...end };
    this.#batch = { format, chunks: [], rejected: [] };
  }

  push(fetched: Fetched | "out of range"): void {
    if (fetched === "out of range") this.isOutOfRange = true;
    else {
      const { messages, areLines, next, end } = fetched;
      if (messages.ends.length > 0) addMessages(this.#batch, messages, this.#format, areLines);
      this.#next[messages.partition] = next;
      this.#end[messages.partition] = end;
      this.bytes += messages.bytes.length + 1;
    }
  }

  take(): { batch: RecordBatch; next: Offsets; lag: number } {
    const [batch, next] = [this.#batch, { ...this.#next }];
    this.#batch = { format: this.#format, chunks: [], rejected: [] };
    this.bytes = 0;
    const lag = Object.entries(this.#end).reduce((sum, [at, end]) => sum + Math.max(0, end - (next[at] ?? 0)), 0);
    return { batch, next, lag };
  }
}

/** Keeps only the rows of some days. */
async function onlyDays(store: Store, staged: Staged, schema: CubeSchema, { days, undated }: Dated): Promise<Staged> {
  const keepDay = (day: number | null): boolean =>
    day === null ? undated : days.some(([first, last]) => first <= day && day <= last);
  const segments: Staged["segments"] = [];
  for (const whole of staged.segments) {
    const part = await rewriteSegments(store, schema, [whole], { cuboids: [], keepDay });
    if (part) segments.push(part);
    await store.delete(whole.file);
  }
  return { ...staged, segments, files: [...staged.files, ...segments.map(({ file }) => file)] };
}

class LogFollower {
  readonly #context: DatabaseContext;
  readonly #connection: LogConnection;
  readonly #writer: RecordWriter;
  readonly #format: RecordFormat;
  /** The log as the cube has it, if it does. */
  #stored: LogState | undefined;

  constructor(context: DatabaseContext, connection: LogConnection, writer: RecordWriter, format: RecordFormat) {
    this.#context = context;
    this.#connection = connection;
    this.#writer = writer;
    this.#format = format;
  }

  #logIn(cube: CubeState | undefined): LogState | undefined {
    return cube?.logs?.find(({ id }) => id === this.#connection.id);
  }

  #hasMoved(cube: CubeState | undefined): boolean {
    return JSON.stringify(this.#logIn(cube)) !== JSON.stringify(this.#stored);
  }

  async follow(name: string, pace: Pace, options: StreamOptions): Promise<void> {
    const { id } = this.#connection;
    let goal: Offsets | undefined;
    for (let outcome = "", refusals = 0; !pace.signal?.aborted; ) {
      const bounds = await this.#connection.bounds();
      if (options.untilCaughtUp) goal ??= bounds.end;
      const cube = this.#writer.appender.cubeIn(await this.#context.snapshots.newest());
      this.#stored = this.#logIn(cube);
      const log = this.#stored ?? newLog(cube, { name, id }, bounds, options);
      const pass = planPass(log, bounds, options.skipExpired, outcome === "out of range");
      outcome = await this.#read(log, { ...pass, until: pass.until ?? goal }, bounds.end, pace);
      if (outcome === "done" && !pass.isReplay) return;
      if (outcome === "overtaken" && refusals++ === 0) {
        options.onNotice?.(
          `Another stream, a restore or a drop has moved the cube's offsets in ${name}. Going on from there, so each message still counts once.`,
        );
      }
    }
  }

  async #read(log: LogState, pass: Pass, end: Offsets, pace: Pace): Promise<"done" | "overtaken" | "out of range"> {
    const inbox = new LogInbox(this.#format, pass.from, end);
    const { isReplay } = pass;
    const { store } = this.#context.snapshots;
    const days = log.positions[pass.position];
    let isOvertaken = false;
    const commit = async (): Promise<boolean> => {
      const { batch, next, lag } = inbox.take();
      const moved = { ...log, positions: log.positions.with(pass.position, { ...days, next }) };
      const after = joinPositions(moved);
      if (JSON.stringify(after) === JSON.stringify(this.#stored)) return true;
      let hadCube = false;
      const amend = async (cube: CubeState | undefined) => {
        hadCube = cube !== undefined;
        if (this.#hasMoved(cube)) return undefined;
        return { logs: [...(cube?.logs ?? []).filter(({ id }) => id !== log.id), after] };
      };
      const filter = isReplay
        ? (staged: Staged, schema: CubeSchema) => onlyDays(store, staged, schema, days)
        : undefined;
      const { rows } = this.#writer.report;
      isOvertaken = !(await this.#writer.write(batch, { amend, filter, isReplay, lag }));
      for (const { bytes } of batch.chunks) this.#connection.recycle?.(bytes);
      // Until a row has made the cube, there is nowhere to keep offsets.
      if (!isOvertaken && (hadCube || this.#writer.report.rows > rows)) this.#stored = after;
      return !isOvertaken;
    };
    const whileIdle = async (): Promise<boolean> => {
      isOvertaken = this.#hasMoved(this.#writer.appender.cubeIn(await this.#context.snapshots.newest()));
      return !isOvertaken;
    };
    const stop = new AbortController();
    try {
      // Where it begins is kept at once, so that a restart before the first message does not begin later.
      if (await commit()) await pump(this.#connection.read(pass, stop.signal), inbox, { ...pace, whileIdle }, commit);
    } finally {
      stop.abort();
    }
    return isOvertaken ? "overtaken" : inbox.isOutOfRange ? "out of range" : "done";
  }
}

export async function followLog(
  context: DatabaseContext,
  log: MessageLog,
  writer: RecordWriter,
  pace: Pace,
  options: StreamOptions,
): Promise<void> {
  const format = formatOf(options);
  let connection: LogConnection | undefined;
  try {
    connection = await log.connect(options);
    await new LogFollower(context, connection, writer, format).follow(log.name, pace, options);
  } catch (error) {
    // Stopping while the log is out of reach is no failure.
    if ((error as TriecubeError).code !== "ABORTED") throw error;
  } finally {
    await connection?.close();
  }
}
