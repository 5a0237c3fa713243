// Expressions over an operator's batches.
import { evaluate } from "../../expression/evaluate/evaluate.ts";
import { column, columnsOf, type Expression, keyOf } from "../../expression/tree.ts";
import { gather, type RowList } from "../../vector/gather.ts";
import { BATCH_ROWS, type Batch, BatchTooLarge, sliceBatch, type Vector } from "../../vector/vector.ts";
import type { Arena } from "../../vector/workspace.ts";
import type { Execution, Operator } from "./operator.ts";

/** Work on one batch that takes longer than this is given fewer rows the next time. */
const SLOW_MS = 8;
/** The rows of text to try first, while nothing is known of an expression's cost. */
const FIRST_ROWS = 1024;

const isCostly = ({ kind, type }: Vector): boolean => kind === "boxed" || type.kind === "text";

export interface Evaluated<Result> {
  batch: Batch;
  result: Result;
  /** Holds the result, and is reset for the next batch. */
  scratch: Arena;
}

/**
 * Applies `work`, which changes nothing, to each batch. Batches are cut where they would make too much text or hold the
 * event loop too long.
 */
export async function* evaluated<Result>(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  { workspace, checkpoint }: Execution,
  work: (batch: Batch, scratch: Arena) => Result,
): AsyncGenerator<Evaluated<Result>> {
  const scratch = workspace.arena();
  let [size, ceiling] = [0, 4 * BATCH_ROWS];
  try {
    for await (const whole of batches) {
      size ||= [...whole.columns.values()].some(isCostly) ? FIRST_ROWS : BATCH_ROWS;
      for (let start = 0; start < whole.length; ) {
        scratch.reset();
        const batch = sliceBatch(whole, start, Math.min(whole.length, start + size));
        const began = performance.now();
        let result: Result;
        try {
          result = work(batch, scratch);
        } catch (error) {
          if (!(error instanceof BatchTooLarge) || batch.length === 1) throw error;
          size = ceiling = Math.ceil(batch.length / 2);
          continue;
        }
        const took = performance.now() - began;
        if (took > SLOW_MS) size = Math.ceil(batch.length / 2);
        else if (took < SLOW_MS / 4 && batch.length === size) size = Math.min(4 * size, ceiling);
        ceiling += Math.ceil(ceiling / 16) * Number(ceiling < 4 * BATCH_ROWS);
        start += batch.length;
        yield { batch, result, scratch };
        if (checkpoint.due) await checkpoint.pause();
      }
    }
  } finally {
    scratch.close();
  }
}

export function evaluateAll(expressions: Expression[], batch: Batch, scratch: Arena): Vector[] {
  return expressions.map((expression) => evaluate(expression, batch, scratch));
}

/** Evaluates at the listed rows only. */
export function evaluateAt(expressions: Expression[], batch: Batch, rows: RowList, scratch: Arena): Vector[] {
  const names = new Set(expressions.flatMap((expression) => columnsOf(expression).map(({ name }) => name)));
  const picked = Array.from(names, (name) => [name, gather(columnOf(batch, name), rows, scratch)] as const);
  return evaluateAll(expressions, { length: rows.length, columns: new Map(picked) }, scratch);
}

export function columnOf(batch: Batch, name: string): Vector {
  return batch.columns.get(name) as Vector;
}

/** Only the named columns. */
export function keepColumns(batch: Batch, columns: { name: string }[]): Batch {
  return { length: batch.length, columns: new Map(columns.map(({ name }) => [name, columnOf(batch, name)])) };
}

/** The column in which `withExpressions` puts an expression. */
export const nameOfExpression = (expression: Expression): string =>
  expression.kind === "column" ? expression.name : `\0${keyOf(expression)}`;

export function withExpressions(batch: Batch, expressions: Expression[], scratch: Arena): Batch {
  const columns = new Map(batch.columns);
  for (const expression of expressions) {
    const name = nameOfExpression(expression);
    if (!columns.has(name)) columns.set(name, evaluate(expression, batch, scratch));
  }
  return { length: batch.length, columns };
}

/** An operator with a column for each of some expressions. */
export function extended(input: Operator, expressions: Expression[], execution: Execution): Operator {
  const added = new Map(expressions.filter(({ kind }) => kind !== "column").map((one) => [nameOfExpression(one), one]));
  return {
    columns: [...input.columns, ...Array.from(added, ([name, { type }]) => column(name, type))],
    async *batches() {
      if (added.size === 0) return yield* input.batches();
      const extend = (batch: Batch, scratch: Arena): Batch => withExpressions(batch, expressions, scratch);
      for await (const { result } of evaluated(input.batches(), execution, extend)) yield result;
    },
  };
}
