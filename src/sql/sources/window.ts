import { type Column, type Expression, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { Evaluator } from "../evaluator.ts";
import type { Planner } from "../planner.ts";
import { type Frame, pick, rowNumbers } from "../rows/frame.ts";
import { groupRows } from "../rows/groups.ts";
import { rowOrder, type SortKey, valueOrder } from "../rows/sort.ts";
import { type Edge, positionsOf, type SortedWindow, sortWindow } from "../rows/window-frames.ts";
import type { WindowFunction } from "../rows/window-functions.ts";
import { filtered } from "./basic.ts";
import { ALL_COPIES, type Source, widened } from "./source.ts";

/** An `Edge` before its values are known. A range's key and limit have one type. */
export type PlannedEdge = Exclude<Edge, { unit: "range" }> | { unit: "range"; key: SortKey; limit: Expression };

/** What OVER says. */
export interface Window {
  partition: Expression[];
  order: SortKey[];
  edges: [start: PlannedEdge, end: PlannedEdge];
}

/** A window function in a query. Its result is the column `slot`. */
export interface WindowCall {
  slot: Column;
  run: WindowFunction;
  args: Expression[];
  window: Window;
}

/** The same call with each of its expressions replaced. */
export function mapWindowCall(call: WindowCall, replace: (expression: Expression) => Expression): WindowCall {
  const { partition, order, edges } = call.window;
  const replaceKey = (key: SortKey): SortKey => ({ ...key, expression: replace(key.expression) });
  const replaceEdge = (edge: PlannedEdge): PlannedEdge =>
    edge.unit === "range" ? { unit: "range", key: replaceKey(edge.key), limit: replace(edge.limit) } : edge;
  const window: Window = {
    partition: partition.map(replace),
    order: order.map(replaceKey),
    edges: [replaceEdge(edges[0]), replaceEdge(edges[1])],
  };
  return { ...call, args: call.args.map(replace), window };
}

function inputsOf({ args, window: { partition, order, edges } }: WindowCall): Expression[] {
  const limits = edges.flatMap((edge) => (edge.unit === "range" ? [edge.key.expression, edge.limit] : []));
  return [...args, ...partition, ...order.map((key) => key.expression), ...limits];
}

async function sorted(evaluator: Evaluator, frame: Frame, { partition, order }: Window): Promise<SortedWindow> {
  const { groupOf } = groupRows(await evaluator.all(frame, partition), frame.length);
  const keys = order.map((key) => key.expression);
  return sortWindow(rowNumbers(frame.length), groupOf, rowOrder(order, await evaluator.all(frame, keys)));
}

async function runCall(evaluator: Evaluator, frame: Frame, call: WindowCall): Promise<Value[]> {
  const window = await sorted(evaluator, frame, call.window);
  const inOrder = async (expression: Expression): Promise<Value[]> =>
    pick(await evaluator.values(frame, expression), window.rows);
  const edgeOf = async (edge: PlannedEdge): Promise<Edge> => {
    if (edge.unit !== "range") return edge;
    const [keys, limits] = [await inOrder(edge.key.expression), await inOrder(edge.limit)];
    return { unit: "range", keys, limits, compare: valueOrder(edge.key) };
  };
  const [start, end] = await Promise.all(call.window.edges.map(edgeOf));
  const results = call.run(window, await Promise.all(call.args.map(inOrder)), () => ({
    starts: positionsOf(window, start, 0),
    ends: positionsOf(window, end, 1),
  }));
  const values = new Array<Value>(frame.length);
  for (let at = 0; at < frame.length; at++) values[window.rows[at]] = results[at];
  return values;
}

/** The rows of `input`, with a column for each window function. */
export function windowed(planner: Planner, input: Source, calls: WindowCall[]): Source {
  if (calls.length === 0) return input;
  const source: Source = {
    raw: input.raw,
    owns: (column) => calls.some(({ slot }) => slot.name === column.name) || input.owns(column),
    cubes: () => [],
    where: (conditions) => filtered(planner, source, conditions),
    plan(demand) {
      const step = input.plan({ ...widened(demand, calls.flatMap(inputsOf)), copies: ALL_COPIES });
      return async () => {
        const frame = await step();
        const columns = new Map(frame.columns);
        for (const call of calls) columns.set(keyOf(call.slot), await runCall(planner.evaluator, frame, call));
        return { length: frame.length, columns };
      };
    },
  };
  return source;
}
