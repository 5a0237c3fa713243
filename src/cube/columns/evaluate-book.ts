// Evaluates an expression of one column once for each of the column's values, a batch at a time and with no strings made.

import { inPieces } from "../../expression/compile.ts";
import { evaluate } from "../../expression/evaluate/evaluate.ts";
import { columnsOf, type Expression } from "../../expression/tree.ts";
import { sliceColumn } from "../../kernel/utf8-column.ts";
import { Checkpoint } from "../../runtime/checkpoint.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import type { CodeBook } from "../../vector/code-book.ts";
import { vectorOf, vectorOfStored } from "../../vector/convert.ts";
import { trueRows } from "../../vector/gather.ts";
import { BATCH_ROWS, type Vector } from "../../vector/vector.ts";
import type { Arena } from "../../vector/workspace.ts";

/** Hands `take` the results for consecutive codes from `firstCode` on, NULL's first. The book must be packed. */
export async function evaluateBook(
  expression: Expression,
  book: CodeBook,
  checkpoint: Checkpoint,
  take: (results: Vector, firstCode: number, arena: Arena) => void,
): Promise<void> {
  const [{ name, type }] = columnsOf(expression);
  const values = book.packed as PackedValues;
  const over = (input: Vector, firstCode: number, arena: Arena): void =>
    take(evaluate(expression, { length: input.length, columns: new Map([[name, input]]) }, arena), firstCode, arena);
  for (let first = 0; first === 0 || first < book.size; first += BATCH_ROWS) {
    if (checkpoint.due) await checkpoint.pause();
    const count = Math.min(BATCH_ROWS, book.size - first);
    inPieces(Math.max(1, count), (from, to, arena) => {
      if (first + from === 0) over(vectorOf([null], type, arena), 0, arena);
      if (count === 0) return;
      const [start, end] = [first + from, first + to];
      const some = "offsets" in values ? sliceColumn(values, start, end) : values.subarray(start, end);
      over(vectorOfStored(some, type, arena), start + 1, arena);
    });
  }
}

/** For each of a book's codes, 1 if a condition holds and else 0. */
export async function testValues(
  condition: Expression,
  book: CodeBook,
  checkpoint = new Checkpoint(),
): Promise<Uint8Array> {
  const passes = new Uint8Array(book.size + 1);
  await evaluateBook(condition, book, checkpoint, (results, firstCode, arena) => {
    const { rows, length } = trueRows(results, arena);
    for (const row of arena.kernel.u32(rows, length)) passes[firstCode + row] = 1;
  });
  return passes;
}
