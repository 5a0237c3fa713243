// Tries a condition on the value of each id once, however many rows have it.
import { evaluateBook } from "../../../cube/columns/evaluate-book.ts";
import { BOOLEAN, columnsOf, keyOf } from "../../../expression/tree.ts";
import type { PackedValues } from "../../../values/coded-column.ts";
import { pack } from "../../../values/packed.ts";
import type { ColumnType } from "../../../values/types.ts";
import { CodeBook } from "../../../vector/code-book.ts";
import { valuesOf } from "../../../vector/convert.ts";
import type { Operator } from "../operator.ts";
import { type CubeExecution, type NodeOf, tableOf } from "./context.ts";
import { withColumn } from "./dictionary.ts";
import { type IdMapping, idMapper, numberOfTable } from "./id-blocks.ts";

const OUTCOMES = new CodeBook(BOOLEAN, [false, true]);

export function matchValuesOperator(node: NodeOf<"matchValues">, input: Operator, context: CubeExecution): Operator {
  const { source, condition } = node;
  const { checkpoint } = context.execution;
  const [table, [{ type }]] = [tableOf(context, source), columnsOf(condition)];
  /** NULL's outcome comes first. */
  const outcomesOf = async (values: PackedValues): Promise<Uint32Array> => {
    const book = new CodeBook(type, values);
    const codes = new Uint32Array(book.size + 1);
    await evaluateBook(condition, book, checkpoint, (results, first, arena) => {
      const outcomes = valuesOf(results, arena);
      for (let i = 0; i < outcomes.length; i++) codes[first + i] = outcomes[i] === null ? 0 : 1 + Number(outcomes[i]);
    });
    return codes;
  };
  return withColumn(node, node.ids, input, context, async () => {
    const mapping: IdMapping = {
      name: JSON.stringify([numberOfTable(table), source.column, keyOf(condition)]),
      count: table.idCount(source.column),
      ofNull: (await outcomesOf(pack([], type as ColumnType)))[0],
      codesFor: async (ids) =>
        (await outcomesOf(await checkpoint.race(table.decodePacked(source.column, ids)))).slice(1),
    };
    const map = idMapper(mapping, context.execution);
    return async (ids, scratch) => ({
      kind: "coded",
      type: BOOLEAN,
      length: ids.length,
      data: await map(ids, scratch),
      book: OUTCOMES,
    });
  });
}
