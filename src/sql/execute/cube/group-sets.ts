// GROUP BY an id, with `min` and `max`, as differences of sets: an id's first day is the first whose set has it.
// Its counts are in count-sets.ts.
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
import { countSets, OPERATIONS_A_SET } from "./count-sets.ts";

/** Walking so many ids of two sets takes about as long as starting an operation on them does. */
const IDS_WALKED_AN_OPERATION = 2000;

type RowOrder = (a: number, b: number) => number;

type SetCall = NodeOf<"groupSets">["calls"][0];

/** Ids that have the same result in each call. With no set, it stands for the NULL id. */
interface IdGroup<Ids = Bitmap | null> {
  ids: Ids;
  results: Value[];
}

function orderOf({ expression, kind }: SetCall, values: Value[]): RowOrder {
  const compare = comparator(expression.type);
  return (a, b) => {
    if (values[a] === null || values[b] === null) return Number(values[a] === null) - Number(values[b] === null);
    return kind === "max" ? compare(values[b], values[a]) : compare(values[a], values[b]);
  };
}

/** Gives each id of some rows the value of the row that comes first of those that have it. */
async function byFirstRow(
  rows: number[],
  sets: Bitmap[],
  call: SetCall,
  values: Value[],
  checkpoint: Checkpoint,
): Promise<IdGroup<Bitmap>[]> {
  const order = orderOf(call, values);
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
    groups.push({ ids, results: [values[sorted[start]]] });
    if (end < sorted.length) seen = seen ? seen.union(ids) : ids;
  }
  return groups;
}

/** The rows that a count reads, in lists that each add one for their ids. */
function countedRows(rows: number[], { distinct }: SetCall, values: Value[]): number[][] {
  const counted = rows.filter((row) => values[row] !== null);
  return distinct ? sameRows(counted, (row) => rowIdentity([values], row)) : counted.map((row) => [row]);
}

function sameRows(rows: number[], identityOf: (row: number) => string): number[][] {
  const lists = new Map<string, number[]>();
  for (const row of rows) {
    const identity = identityOf(row);
    if (!lists.get(identity)?.push(row)) lists.set(identity, [row]);
  }
  return [...lists.values()];
}

/** The pieces into which two ways of dividing the same ids cut them. */
async function overlaid(
  groups: IdGroup<Bitmap>[],
  others: IdGroup<Bitmap>[],
  total: number,
  checkpoint: Checkpoint,
): Promise<IdGroup<Bitmap>[]> {
  // Each set is walked once for every set of the other kind.
  const walked = (groups.length + others.length) * groups.reduce((sum, { ids }) => sum + ids.size, 0);
  requireWorthwhile(groups.length * others.length + walked / IDS_WALKED_AN_OPERATION, total);
  const pieces: IdGroup<Bitmap>[] = [];
  for (const { ids, results } of groups) {
    for (const other of others) {
      const shared = ids.intersection(other.ids);
      if (shared.size > 0) pieces.push({ ids: shared, results: [...results, ...other.results] });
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
  const columns = [...planColumns(node.keys), ...node.calls.map(({ name, type }) => ({ name, type })), ...passed];
  return {
    columns,
    async *batches() {
      const table = await collectSets(input, node, execution);
      const operations = node.calls.reduce((sum, { kind }) => sum + (kind === "count" ? OPERATIONS_A_SET : 1), 0);
      requireWorthwhile(table.length * operations, table.total);
      const [keys, inputs] = [node.keys, node.calls].map((list) =>
        list.map(({ expression }) => evaluateOver(expression, input.columns, table)),
      );
      const sets = table.ids as Bitmap[];
      const united = (rows: number[]): Bitmap =>
        rows.length === 1 ? sets[rows[0]] : Bitmap.union(rows.map((row) => sets[row]));
      const divide = async (rows: number[], call: SetCall, values: Value[]): Promise<IdGroup<Bitmap>[]> => {
        if (call.kind !== "count") return byFirstRow(rows, sets, call, values, checkpoint);
        const counted = countedRows(rows, call, values);
        const others = rows.filter((row) => values[row] === null).map((row) => sets[row]);
        const counts = await countSets(counted.map(united), others, checkpoint);
        return counts.map(({ ids, count }) => ({ ids, results: [count] }));
      };
      const ofNullId = (rows: number[], call: SetCall, values: Value[]): Value =>
        call.kind === "count"
          ? countedRows(rows, call, values).length
          : values[rows.toSorted(orderOf(call, values))[0]];

      const groups: (IdGroup & { row: number })[] = [];
      const all = Array.from({ length: table.length }, (_, row) => row);
      for (const rows of sameRows(all, (row) => `${table.ids[row] === null}${rowIdentity(keys, row)}`)) {
        const [row] = rows;
        if (table.ids[row] === null) {
          groups.push({ row, ids: null, results: node.calls.map((call, i) => ofNullId(rows, call, inputs[i])) });
          continue;
        }
        let pieces: IdGroup<Bitmap>[] | undefined;
        for (const [i, call] of node.calls.entries()) {
          const next = await divide(rows, call, inputs[i]);
          pieces = pieces ? await overlaid(pieces, next, table.total, checkpoint) : next;
        }
        for (const piece of pieces ?? [{ ids: united(rows), results: [] }])
          if (piece.ids.size > 0) groups.push({ ...piece, row });
        if (checkpoint.due) await checkpoint.pause();
      }
      const values = [
        ...keys.map((key) => groups.map(({ row }) => key[row])),
        ...node.calls.map((_, i) => groups.map(({ results }) => results[i])),
        groups.map(({ ids }) => ids),
        groups.map(({ ids }) => (ids ? true : null)),
      ];
      yield* batchesOf(columns, { length: groups.length, columns: values }, execution);
    },
  };
}
