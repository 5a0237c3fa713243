// A query thread's work for HTTP's clients: each answer as bytes.
import type { Database } from "../../../../src/database/index.ts";
import { CsvWriter } from "../../../../src/output/csv.ts";
import { type ExportFormat, exportResult, presentBatches, utf8Bytes } from "../../../../src/output/export.ts";
import { toJson } from "../../../../src/output/json.ts";
import { type Columns, csvPieces, jsonPieces, type RowBatches } from "../../../../src/output/text-formats.ts";
import { type ChunkReader, RESULT_CHUNK_BYTES, type ResultChunk } from "./kept-results.ts";

export type AnalysisName = "retention" | "rolling" | "funnel" | "members";

export type Question = { format: ExportFormat } & (
  | { call: "query"; sql: string; params?: unknown[] }
  | { call: "info" }
  /** The analysis checks its own options. */
  | { call: AnalysisName; options: object }
);

/** CSV, or an object with `columns`, the keys of `more`, and `rows`. */
function tableBytes(format: ExportFormat, columns: Columns, batches: RowBatches, more = {}): AsyncIterable<Uint8Array> {
  if (format === "csv") return utf8Bytes(csvPieces(columns, batches, new CsvWriter(false)));
  return utf8Bytes(jsonPieces(columns, batches, `${toJson({ columns, ...more }).slice(0, -1)},"rows":`, "}"));
}

async function* answer(db: Database, question: Question, signal: AbortSignal): AsyncGenerator<Uint8Array, void> {
  const { format } = question;
  if (question.call === "info") yield new TextEncoder().encode(toJson(await db.info()));
  else if (question.call === "query") {
    const result = await db.columnar(question.sql, question.params, { signal });
    yield* format === "json" ? tableBytes(format, ...presentBatches(result)) : exportResult(result, format);
  } else if (question.call === "members") {
    const { columns, size, batches } = await db.members({ ...question.options, signal } as never);
    yield* tableBytes(format, columns, batches(), { size });
  } else {
    const { columns, rows, ...more } = await db[question.call]({ ...question.options, signal } as never);
    yield* tableBytes(format, columns, [rows], more);
  }
}

export class AnswerReader implements ChunkReader<void, ResultChunk> {
  readonly #pieces: AsyncGenerator<Uint8Array, void>;

  constructor(db: Database, question: Question, signal: AbortSignal) {
    this.#pieces = answer(db, question, signal);
  }

  async read(): Promise<ResultChunk> {
    const pieces: Uint8Array[] = [];
    for (let length = 0; length < RESULT_CHUNK_BYTES; ) {
      const { done, value } = await this.#pieces.next();
      if (done) return { bytes: Buffer.concat(pieces), isLast: true };
      pieces.push(value);
      length += value.length;
    }
    return { bytes: Buffer.concat(pieces), isLast: false };
  }

  close(): Promise<unknown> {
    return this.#pieces.return();
  }
}
