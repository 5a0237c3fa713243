// The operators that make several rows of one.
import type { Bitmap } from "../../../bitmap/bitmap.ts";
import type { Value } from "../../../values/types.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { BATCH_ROWS, type Batch, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf, evaluateAll, evaluated } from "../evaluate.ts";
import type { Execution, Operator } from "../operator.ts";
import type { PlanColumn } from "../plan.ts";
import { batchOf } from "../streaming.ts";
import { booksOf } from "./batches.ts";
import type { NodeOf } from "./context.ts";

/** How one batch is expanded. `Piece` is what a row gives, or some of that. */
interface Expansion<Piece extends { length: number }> {
  /** The pieces of each row, none longer than a batch. */
  piecesOf(batch: Batch, scratch: Arena): (row: number) => Iterable<Piece>;
  /** The new column, if there is one, from the pieces that make a batch. */
  join?(pieces: Piece[], length: number, scratch: Arena): Vector;
}

/** Repeats the `kept` columns of each row for each item of its pieces. */
export function expandingOperator<Piece extends { length: number }>(
  input: Operator,
  kept: PlanColumn[],
  added: PlanColumn[],
  execution: Execution,
  { piecesOf, join }: Expansion<Piece>,
): Operator {
  const columns = [...kept, ...added];
  return {
    columns,
    async *batches() {
      const output = execution.workspace.arena();
      const prepared = evaluated(input.batches(), execution, (batch, scratch) => ({
        books: booksOf(batch, kept, scratch),
        piecesAt: piecesOf(batch, scratch),
      }));
      try {
        for await (const { batch, result } of prepared) {
          let [pieces, rows, length]: [Piece[], number[], number] = [[], [], 0];
          const flush = (): Batch => {
            output.reset();
            const data = output.allocate(4 * length);
            const codes = output.kernel.u32(data, length);
            for (let i = 0, at = 0; i < pieces.length; at += pieces[i++].length)
              codes.fill(rows[i] + 1, at, at + pieces[i].length);
            const vectors = result.books.map(
              (book): Vector => ({ kind: "coded", type: book.type, length, data, book }),
            );
            const made = batchOf(columns, join ? [...vectors, join(pieces, length, output)] : vectors, length);
            [pieces, rows, length] = [[], [], 0];
            return made;
          };
          for (let row = 0; row < batch.length; row++) {
            for (const piece of result.piecesAt(row)) {
              if (length > 0 && length + piece.length > BATCH_ROWS) yield flush();
              pieces.push(piece);
              rows.push(row);
              length += piece.length;
            }
          }
          if (length > 0) yield flush();
        }
      } finally {
        output.close();
      }
    },
  };
}

export function repeatOperator({ count }: NodeOf<"repeat">, input: Operator, execution: Execution): Operator {
  return expandingOperator(input, input.columns, [], execution, {
    piecesOf(batch, scratch) {
      const counts = valuesOf(evaluateAll([count], batch, scratch)[0], scratch) as number[];
      return function* (row) {
        for (let left = counts[row]; left > 0; left -= BATCH_ROWS) yield { length: Math.min(left, BATCH_ROWS) };
      };
    },
  });
}

const NULL_ID = [null];
const LARGEST_ID = 2 ** 32 - 1;

function idVector(pieces: (Uint32Array | null[])[], length: number, { type }: PlanColumn, scratch: Arena): Vector {
  const largest = pieces.reduce((most, ids) => Math.max(most, ids[ids.length - 1] ?? 0), 0);
  if (largest === LARGEST_ID)
    return vectorOf(
      pieces.flatMap((ids) => Array.from<Value>(ids)),
      type,
      scratch,
    );
  const data = scratch.allocate(4 * length);
  const codes = scratch.kernel.u32(data, length);
  let at = 0;
  for (const ids of pieces) {
    // One less than the code of NULL.
    if (ids instanceof Uint32Array) codes.set(ids, at);
    else codes[at] = LARGEST_ID;
    at += ids.length;
  }
  scratch.exports.addToEach(data, 1, length, data);
  return { kind: "id", type, length, data, bound: largest + 1 };
}

export function unnestIdsOperator(
  { sets, column }: NodeOf<"unnestIds">,
  input: Operator,
  execution: Execution,
): Operator {
  return expandingOperator<Uint32Array | null[]>(
    input,
    input.columns.filter(({ name }) => name !== sets),
    [column],
    execution,
    {
      piecesOf(batch, scratch) {
        const bitmaps = valuesOf(columnOf(batch, sets), scratch) as (Bitmap | null)[];
        return function* (row) {
          const ids = bitmaps[row]?.toArray();
          if (!ids) return yield NULL_ID;
          for (let start = 0; start < ids.length; start += BATCH_ROWS) yield ids.subarray(start, start + BATCH_ROWS);
        };
      },
      join: (pieces, length, scratch) => idVector(pieces, length, column, scratch),
    },
  );
}
