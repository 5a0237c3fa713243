// Between batches and lists of values, for the operators that work on cells and sets, which are few.
import { compile } from "../../../expression/compile.ts";
import type { Expression } from "../../../expression/tree.ts";
import { identityOf } from "../../../values/compare.ts";
import type { Value } from "../../../values/types.ts";
import { CodeBook } from "../../../vector/code-book.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import type { Batch, Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf } from "../evaluate.ts";
import type { Execution, Operator } from "../operator.ts";
import type { PlanColumn } from "../plan.ts";
import { batchOf, inBatches } from "../streaming.ts";

/** Rows as a list of values for each column. */
export interface ValueTable {
  length: number;
  columns: Value[][];
}

/** Reads an operator's rows, and stops once it has more than `most`. `onValues` may stop it sooner, by throwing. */
export async function collectValues(
  input: Operator,
  { workspace }: Execution,
  most: number,
  onValues?: (values: Value[]) => void,
): Promise<ValueTable> {
  const table: ValueTable = { length: 0, columns: input.columns.map(() => []) };
  const scratch = workspace.arena();
  try {
    for await (const batch of input.batches()) {
      scratch.reset();
      for (const [i, { name }] of input.columns.entries()) {
        const values = valuesOf(columnOf(batch, name), scratch);
        onValues?.(values);
        for (const value of values) table.columns[i].push(value);
      }
      table.length += batch.length;
      if (table.length > most) break;
    }
    return table;
  } finally {
    scratch.close();
  }
}

export function boxed(values: Value[], { type }: Pick<PlanColumn, "type">): Vector {
  return { kind: "boxed", type, length: values.length, values };
}

export function batchesOf(columns: PlanColumn[], table: ValueTable, execution: Execution): AsyncGenerator<Batch> {
  return inBatches(table.length, execution, (start, end, scratch) =>
    batchOf(
      columns,
      columns.map(({ type }, i) => vectorOf(table.columns[i].slice(start, end), type, scratch)),
      end - start,
    ),
  );
}

/** An expression's value at each row of a table whose columns are `columns`. */
export function evaluateOver(expression: Expression, columns: PlanColumn[], table: ValueTable): Value[] {
  const compiled = compile(expression);
  return compiled.evaluate(
    compiled.columns.map((name) => table.columns[columns.findIndex((one) => one.name === name)]),
    table.length,
  );
}

/** The value of an expression that reads no column. */
export function valueOfConstant(expression: Expression): Value {
  return compile(expression).evaluate([], 1)[0];
}

/** Equal for the rows that are equal in some columns. */
export function rowIdentity(columns: Value[][], row: number): string {
  return JSON.stringify(columns.map((values) => (values[row] === null ? null : String(identityOf(values[row])))));
}

/** A batch's columns as books, so that repeating its rows takes one list of codes for them all. */
export function booksOf(batch: Batch, columns: PlanColumn[], scratch: Arena): CodeBook[] {
  return columns.map(({ name, type }) => new CodeBook(type, [...valuesOf(columnOf(batch, name), scratch)]));
}
