// The evaluator for callers that hold arrays of values, such as those of a dimension.
import type { DataType, RowExpression, Value } from "../values/types.ts";
import { vectorOf } from "../vector/convert.ts";
import { BATCH_ROWS, BatchTooLarge } from "../vector/vector.ts";
import type { Arena } from "../vector/workspace.ts";
import { evaluateValues, withScratchArena } from "./evaluate/evaluate.ts";
import type { SqlText } from "./sql-text.ts";
import { column, columnsOf, type Expression } from "./tree.ts";

/** Does work on some rows in pieces, each as large as the evaluator allows. */
export function inPieces(length: number, work: (start: number, end: number, arena: Arena) => void): void {
  withScratchArena((arena) => {
    for (let start = 0, most = BATCH_ROWS; start < length; arena.reset()) {
      const end = Math.min(length, start + most);
      try {
        work(start, end, arena);
        start = end;
      } catch (error) {
        if (!(error instanceof BatchTooLarge)) throw error;
        most = Math.ceil((end - start) / 2);
      }
    }
  });
}

/** A failure on a value points at its place in `text`. */
export function compile(expression: Expression, text?: SqlText): RowExpression {
  const read = columnsOf(expression);
  const evaluate = (inputs: Value[][], length: number): Value[] => {
    if (expression.kind !== "call")
      return expression.kind === "column" ? inputs[0] : new Array(length).fill(expression.value);
    const pieces: Value[][] = [];
    try {
      inPieces(length, (start, end, arena) => {
        const columns = new Map(
          read.map(({ name, type }, i) => [name, vectorOf(inputs[i].slice(start, end), type, arena)]),
        );
        pieces.push(evaluateValues(expression, { length: end - start, columns }, arena));
      });
    } catch (error) {
      throw text ? text.place(error, undefined) : error;
    }
    return pieces.length === 1 ? pieces[0] : pieces.flat();
  };
  return { type: expression.type, columns: read.map(({ name }) => name), evaluate };
}

/** There must be a cast between the types. */
export function castValues(values: Value[], from: DataType, to: DataType): Value[] {
  const cast: Expression = { kind: "call", name: "cast", type: to, args: [column("", from)] };
  return compile(cast).evaluate([values], values.length);
}
