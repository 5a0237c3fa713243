// The operators that hold no rows.
import { evaluate } from "../../expression/evaluate/evaluate.ts";
import { vectorOf } from "../../vector/convert.ts";
import { gatherBatch, trueRows } from "../../vector/gather.ts";
import { BATCH_ROWS, type Batch, sliceBatch, type Vector } from "../../vector/vector.ts";
import type { Arena } from "../../vector/workspace.ts";
import { columnOf, evaluateAll, evaluated, keepColumns } from "./evaluate.ts";
import { type Needed, onlyNeeded } from "./needed-columns.ts";
import type { Execution, Operator } from "./operator.ts";
import type { FilterNode, LimitNode, NamedExpression, PlanColumn, ProjectNode, UnionNode, ValuesNode } from "./plan.ts";

export function planColumns(outputs: NamedExpression[]): PlanColumn[] {
  return outputs.map(({ name, expression }) => ({ name, type: expression.type }));
}

export function batchOf(columns: { name: string }[], vectors: Vector[], length: number): Batch {
  return { length, columns: new Map(columns.map(({ name }, i) => [name, vectors[i]])) };
}

/** Gives `length` rows, of which `make` makes each batch in an arena that is reset for the next. */
export async function* inBatches(
  length: number,
  { workspace }: Pick<Execution, "workspace">,
  make: (start: number, end: number, scratch: Arena) => Batch | Promise<Batch>,
): AsyncGenerator<Batch> {
  const scratch = workspace.arena();
  try {
    for (let start = 0; start < length; start += BATCH_ROWS) {
      scratch.reset();
      yield await make(start, Math.min(length, start + BATCH_ROWS), scratch);
      if (workspace.checkpoint.due) await workspace.checkpoint.pause();
    }
  } finally {
    scratch.close();
  }
}

export function valuesOperator({ columns, rows }: Omit<ValuesNode, "kind">, execution: Execution): Operator {
  const make = (start: number, end: number, scratch: Arena): Batch => {
    const part = rows.slice(start, end);
    const vectors = columns.map(({ type }, i) =>
      vectorOf(
        part.map((row) => row[i]),
        type,
        scratch,
      ),
    );
    return batchOf(columns, vectors, part.length);
  };
  return { columns, batches: () => inBatches(rows.length, execution, make) };
}

export function filterOperator(
  { condition }: Pick<FilterNode, "condition">,
  input: Operator,
  execution: Execution,
  needed?: Needed,
): Operator {
  const columns = onlyNeeded(input.columns, needed);
  const keep = (batch: Batch, scratch: Arena): Batch =>
    gatherBatch(keepColumns(batch, columns), trueRows(evaluate(condition, batch, scratch), scratch), scratch);
  return {
    columns,
    async *batches() {
      for await (const { result } of evaluated(input.batches(), execution, keep)) yield result;
    },
  };
}

export function projectOperator(
  { outputs }: Pick<ProjectNode, "outputs">,
  input: Operator,
  execution: Execution,
): Operator {
  const expressions = outputs.map((output) => output.expression);
  const project = (batch: Batch, scratch: Arena): Batch =>
    batchOf(outputs, evaluateAll(expressions, batch, scratch), batch.length);
  return {
    columns: planColumns(outputs),
    async *batches() {
      for await (const { result } of evaluated(input.batches(), execution, project)) yield result;
    },
  };
}

export function limitOperator(
  { offset, count = Number.POSITIVE_INFINITY }: Omit<LimitNode, "kind" | "input">,
  input: Operator,
): Operator {
  return {
    columns: input.columns,
    async *batches() {
      if (count === 0) return;
      let passed = 0;
      for await (const batch of input.batches()) {
        const [start, end] = [Math.max(0, offset - passed), Math.min(batch.length, offset + count - passed)];
        if (start < end) yield sliceBatch(batch, start, end);
        passed += batch.length;
        if (passed >= offset + count) return;
      }
    },
  };
}

/** The rows of each input in turn, with their columns taken by position. */
export function unionOperator({ columns }: Pick<UnionNode, "columns">, inputs: Operator[]): Operator {
  return {
    columns,
    async *batches() {
      for (const input of inputs) {
        for await (const batch of input.batches()) {
          yield batchOf(
            columns,
            input.columns.map(({ name }) => columnOf(batch, name)),
            batch.length,
          );
        }
      }
    },
  };
}
