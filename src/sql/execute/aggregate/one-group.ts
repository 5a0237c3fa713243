// Aggregates of a group that alone outgrows the pool. Partitioning by the keys cannot split it, but grouping by the
// argument can: DISTINCT is then a plain aggregate of the groups, and a percentile or mode is a sort of their counts.
import { column, type Expression, INTEGER } from "../../../expression/tree.ts";
import type { Value } from "../../../values/types.ts";
import { valuesOf } from "../../../vector/convert.ts";
import type { Batch } from "../../../vector/vector.ts";
import { evaluateAll, evaluated } from "../evaluate.ts";
import type { Needed } from "../needed-columns.ts";
import type { Execution, Operator } from "../operator.ts";
import type { AggregateCall, AggregateNode } from "../plan.ts";
import { sharedOperator } from "../shared.ts";
import { sortOperator } from "../sort/sort.ts";
import { filterOperator, planColumns, valuesOperator } from "../streaming.ts";
import { isDistinct } from "./states.ts";
import { interpolate, type Percentile, percentileRows } from "./value-counts.ts";

export type AggregateSpec = Pick<AggregateNode, "keys" | "calls" | "weight"> & { needed?: Needed };
type OpenAggregate = (node: AggregateSpec, input: Operator) => Operator;

const countsValues = ({ function: { kind } }: AggregateCall): boolean => kind === "percentile" || kind === "mode";
const canSpill = (call: AggregateCall): boolean => (isDistinct(call) && !call.order?.length) || countsValues(call);

export function canSpillOneGroup({ calls }: AggregateSpec): boolean {
  return calls.some(canSpill);
}

/** The values of each column, a batch at a time. */
async function* valueBatches(input: Operator, execution: Execution): AsyncGenerator<Value[][]> {
  const columns = input.columns.map(({ name, type }) => column(name, type));
  const read = evaluated(input.batches(), execution, (batch, scratch) =>
    evaluateAll(columns, batch, scratch).map((vector) => valuesOf(vector, scratch)),
  );
  for await (const { result } of read) yield result;
}

/** From rows of a value and its count, in order. */
async function fromCounts(
  { function: wanted }: AggregateCall,
  counted: Operator,
  execution: Execution,
): Promise<Value> {
  let [rows, most, mode]: [number, number, Value] = [0, 0, null];
  for await (const [values, counts] of valueBatches(counted, execution)) {
    for (const [i, count] of (counts as number[]).entries()) {
      if (values[i] === null) continue;
      rows += count;
      if (count > most) [most, mode] = [count, values[i]];
    }
  }
  if (wanted.kind === "mode" || rows === 0) return mode;
  const [low, high, share] = percentileRows(wanted as Percentile, rows);
  let [passed, below]: [number, Value] = [0, null];
  for await (const [values, counts] of valueBatches(counted, execution)) {
    for (const [i, count] of (counts as number[]).entries()) {
      passed += count;
      if (passed > low) below ??= values[i];
      if (passed > high) return high === low ? below : interpolate(below as number, values[i] as number, share);
    }
  }
  return null;
}

async function resultOf(
  call: AggregateCall,
  weight: Expression | undefined,
  all: Operator,
  execution: Execution,
  open: OpenAggregate,
): Promise<Value> {
  const input = call.filter ? filterOperator({ condition: call.filter }, all, execution) : all;
  const keys = call.args.map((expression, i) => ({ name: `value ${i}`, expression }));
  const args = keys.map(({ name, expression }) => column(name, expression.type));
  if (isDistinct(call)) {
    const plain = { ...call, args, distinct: false, filter: undefined };
    const [[[result]]] = await collect(open({ keys: [], calls: [plain] }, open({ keys, calls: [] }, input)), execution);
    return result;
  }
  const count: AggregateCall = { name: "count", type: INTEGER, function: { kind: "count" }, args: [] };
  const order = [{ expression: args[0], descending: (call.function as Percentile).descending, nullsFirst: false }];
  const sorted = sortOperator({ keys: order }, open({ keys, calls: [count], weight }, input), execution);
  return fromCounts(call, sharedOperator(sorted, execution), execution);
}

async function collect(input: Operator, execution: Execution): Promise<Value[][][]> {
  const batches: Value[][][] = [];
  for await (const batch of valueBatches(input, execution)) batches.push(batch);
  return batches;
}

/** Gives the one row of an input that has one group, or `undefined` if it proves to have more. */
export async function spillOneGroup(
  node: AggregateSpec,
  input: Operator,
  execution: Execution,
  open: OpenAggregate,
): Promise<AsyncIterable<Batch> | undefined> {
  const plain = open({ ...node, needed: undefined, calls: node.calls.filter((call) => !canSpill(call)) }, input);
  const results = new Map<string, Value>();
  let groups = 0;
  for await (const columns of valueBatches(plain, execution)) {
    groups += columns[0]?.length ?? 1;
    if (groups > 1) return undefined;
    for (const [i, { name }] of plain.columns.entries()) results.set(name, columns[i][0]);
  }
  for (const call of node.calls.filter(canSpill))
    results.set(call.name, await resultOf(call, node.weight, input, execution, open));
  const columns = [...planColumns(node.keys), ...node.calls];
  return valuesOperator(
    { columns, rows: [columns.map(({ name }) => results.get(name) as Value)] },
    execution,
  ).batches();
}
