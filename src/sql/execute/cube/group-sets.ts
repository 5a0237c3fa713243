// GROUP BY an id, with `min` and `max`, as differences of sets: an id's first day is the first whose set has it.
import { Bitmap } from "../../../bitmap/bitmap.ts";
import type { Checkpoint } from "../../../runtime/checkpoint.ts";
import { comparator } from "../../../values/compare.ts";
import type { Value } from "../../../values/types.ts";
import type { Execution, Operator } from "../operator.ts";
import type { PlanColumn } from "../plan.ts";
import { planColumns } from "../streaming.ts";
import { collectSets, requireWorthwhile } from "./adaptive.ts";
import { batchesOf, evaluateOver, rowIdentity } from "./batches.ts";
import type { NodeOf } from "./context.ts";

type RowOrder = (a: number, b: number) => number;

/** Ids for which the same rows come first: one row for each order. With no set, it stands for the NULL id. */
interface IdGroup<Ids = Bitmap | null> {
  ids: Ids;
  firsts: number[];
}

function orderOf({ expression, greatest }: NodeOf<"groupSets">["extremes"][0], values: Value[]): RowOrder {
  const compare = comparator(expression.type);
  return (a, b) => {
    if (values[a] === null || values[b] === null) return Number(values[a] === null) - Number(values[b] === null);
    return greatest ? compare(values[b], values[a]) : compare(values[a], values[b]);
  };
}

/** Gives each id of some rows to the row that comes first of those that have it. */
async function byFirstRow(
  rows: number[],
  sets: Bitmap[],
  order: RowOrder,
  checkpoint: Checkpoint,
): Promise<IdGroup<Bitmap>[]> {
  const sorted = rows.toSorted(order);
  const groups: IdGroup<Bitmap>[] = [];
  let seen: Bitmap | undefined;
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    if (checkpoint.due) await checkpoint.pause();
    while (end < sorted.length && order(sorted[start], sorted[end]) === 0) end++;
    const tied =
      end - start === 1 ? sets[sorted[start]] : Bitmap.union(sorted.slice(start, end).map((row) => sets[row]));
    const ids = seen ? tied.difference(seen) : tied;
    if (ids.size === 0) continue;
    groups.push({ ids, firsts: [sorted[start]] });
    if (end < sorted.length) seen = seen ? seen.union(ids) : ids;
  }
  return groups;
}

/** The pieces into which two ways of dividing the same ids cut them. */
async function overlaid(
  groups: IdGroup<Bitmap>[],
  others: IdGroup<Bitmap>[],
  total: number,
  checkpoint: Checkpoint,
): Promise<IdGroup<Bitmap>[]> {
  requireWorthwhile(groups.length * others.length, total);
  const pieces: IdGroup<Bitmap>[] = [];
  for (const { ids, firsts } of groups) {
    for (const other of others) {
      const shared = ids.intersection(other.ids);
      if (shared.size > 0) pieces.push({ ids: shared, firsts: [...firsts, ...other.firsts] });
      if (checkpoint.due) await checkpoint.pause();
    }
  }
  return pieces;
}

export function groupSetsOperator(node: NodeOf<"groupSets">, input: Operator, execution: Execution): Operator {
  const { checkpoint } = execution;
  const passed = [node.sets, node.present].map(
    (name) => input.columns.find((column) => column.name === name) as PlanColumn,
  );
  const columns = [...planColumns([...node.keys, ...node.extremes]), ...passed];
  return {
    columns,
    async *batches() {
      const table = await collectSets(input, node, execution);
      requireWorthwhile(table.length * node.extremes.length, table.total);
      const [keys, compared] = [node.keys, node.extremes].map((list) =>
        list.map(({ expression }) => evaluateOver(expression, input.columns, table)),
      );
      const orders =
        node.extremes.length > 0 ? node.extremes.map((extreme, i) => orderOf(extreme, compared[i])) : [() => 0];
      const members = new Map<string, number[]>();
      for (let row = 0; row < table.length; row++) {
        const key = `${table.ids[row] === null}${rowIdentity(keys, row)}`;
        if (!members.get(key)?.push(row)) members.set(key, [row]);
      }
      const groups: IdGroup[] = [];
      for (const rows of members.values()) {
        if (table.ids[rows[0]] === null) {
          groups.push({ ids: null, firsts: orders.map((order) => rows.toSorted(order)[0]) });
          continue;
        }
        let pieces: IdGroup<Bitmap>[] | undefined;
        for (const order of orders) {
          const next = await byFirstRow(rows, table.ids as Bitmap[], order, checkpoint);
          pieces = pieces ? await overlaid(pieces, next, table.total, checkpoint) : next;
        }
        for (const piece of pieces ?? []) groups.push(piece);
      }
      const values = [
        ...keys.map((key) => groups.map(({ firsts }) => key[firsts[0]])),
        ...compared.map((extreme, i) => groups.map(({ firsts }) => extreme[firsts[i]])),
        groups.map(({ ids }) => ids),
        groups.map(({ ids }) => (ids ? true : null)),
      ];
      yield* batchesOf(columns, { length: groups.length, columns: values }, execution);
    },
  };
}
