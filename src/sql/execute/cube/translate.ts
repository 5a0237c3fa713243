// Gives the ids of one dictionary in the terms of another, so that columns of the two are compared with no text.
import type { Operator } from "../operator.ts";
import { type CubeExecution, type NodeOf, tableOf } from "./context.ts";
import { withColumn } from "./dictionary.ts";
import { type IdMapping, idMapper, numberOfTable } from "./id-blocks.ts";

export function translateIdsOperator(node: NodeOf<"translateIds">, input: Operator, context: CubeExecution): Operator {
  const { checkpoint } = context.execution;
  const { source, target, column } = node;
  const [from, to] = [source, target].map((one) => tableOf(context, one));
  const [count, past] = [from.idCount(source.column), to.idCount(target.column)];
  const mapping: IdMapping = {
    name: JSON.stringify([numberOfTable(from), source.column, numberOfTable(to), target.column]),
    count,
    ofNull: 0,
    async codesFor(ids) {
      const values = await checkpoint.race(from.decode(source.column, ids));
      const found = await checkpoint.race(to.encode(target.column, values));
      return ids.map((id, i) => (found[i] ?? past + id) + 1);
    },
  };
  return withColumn(node, node.ids, input, context, () => {
    const map = idMapper(mapping, context.execution);
    return async (ids, scratch) => {
      const data = await map(ids, scratch);
      return { kind: "id", type: column.type, length: ids.length, data, bound: count + past };
    };
  });
}
