import type { ColumnarResult } from "../../../../src/sql/index.ts";
import type { DataType, Value } from "../../../../src/values/types.ts";
import { MAX_RESULT_COLUMNS } from "../limits.ts";
import type { RowChunk } from "../postgres/backend.ts";
import { postgresError } from "../postgres/errors.ts";
import { rowEncoder } from "../postgres/values/encode.ts";
import { type Format, fieldOf, type PgField } from "../postgres/values/types.ts";
import { MessageWriter } from "../postgres/wire/writer.ts";
import { type ChunkReader, RESULT_CHUNK_BYTES } from "./kept-results.ts";

export interface RowsWanted {
  count: number;
  formats: Format[];
}

export function fieldsOf(columns: ColumnarResult["columns"]): PgField[] {
  if (columns.length <= MAX_RESULT_COLUMNS) return columns.map(fieldOf);
  throw postgresError("program_limit_exceeded", `A result may have ${MAX_RESULT_COLUMNS} columns. Ask for fewer.`);
}

/** Reads a result as PostgreSQL's DataRow messages. */
export class RowReader implements ChunkReader<RowsWanted, RowChunk> {
  readonly columns: ColumnarResult["columns"];
  readonly #types: DataType[];
  readonly #batches: AsyncIterator<Value[][]>;
  #batch: Value[][] = [];
  #row = 0;

  constructor({ columns, batches }: ColumnarResult) {
    this.columns = columns;
    this.#types = columns.map(({ type }) => type);
    this.#batches = batches[Symbol.asyncIterator]();
  }

  async read({ count: wanted, formats }: RowsWanted): Promise<RowChunk> {
    const [out, writeRow] = [new MessageWriter(), rowEncoder(this.#types, formats)];
    let count = 0;
    while (count < wanted && out.length < RESULT_CHUNK_BYTES) {
      if (this.#row < (this.#batch[0]?.length ?? 0)) {
        writeRow(out, this.#batch, this.#row++);
        count++;
        continue;
      }
      const { done, value } = await this.#batches.next();
      if (done) return { bytes: out.take(), count, isLast: true };
      this.#batch = value;
      this.#row = 0;
    }
    return { bytes: out.take(), count, isLast: false };
  }

  close(): Promise<unknown> | undefined {
    return this.#batches.return?.();
  }
}
