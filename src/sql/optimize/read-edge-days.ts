// The latest rows, or the earliest, lie in a few days. Cuboids count each day's rows, and so tell which days to read.
import { constant, type Expression, INTEGER, keyOf } from "../../expression/tree.ts";
import { aggregateOf, rowNumber, sumType } from "../logical/build.ts";
import { applied } from "../logical/compose.ts";
import type { LogicalAggregate, LogicalPlan, LogicalWindow, Query, Scan } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { rewriteUp } from "../logical/traverse.ts";
import { startOfGrain } from "./time-grain.ts";

/** Fewer rows are read sooner than cuboids are asked. */
const LEAST_ROWS = 20_000;

/** A condition that a scan's first `count` rows by its time meet, if cuboids can count the rows that pass its filters. */
function edgeOf(
  planner: Planner,
  scan: Scan,
  time: Expression,
  count: number,
  latest: boolean,
): Expression | undefined {
  const cube = planner.references[scan.reference];
  const { schema, table } = cube;
  if (!schema.time || keyOf(time) !== keyOf(cube.column(schema.time.column)) || table.rows.count < LEAST_ROWS)
    return undefined;
  if (!(cube.readsRows || cube.mayReadRows) || table.rows.source.segments.some(({ undated }) => undated))
    return undefined;
  const twin = planner.twinOf(cube, "cuboids");
  const filters = scan.filters.map((filter) => cube.movedTo(twin, filter));
  if (twin.readsRows || !filters.every((filter) => twin.isExactOnCuboids(filter))) return undefined;

  const day = planner.groupKey(startOfGrain(planner, twin, cube.movedTo(twin, time)));
  const rows = aggregateOf(planner, "count", INTEGER);
  const days: LogicalPlan = {
    kind: "aggregate",
    input: { kind: "scan", reference: twin.index, filters },
    keys: [day],
    calls: [rows],
  };
  const running: LogicalWindow = {
    ...rowNumber(planner, [], [{ expression: day.slot, descending: latest, nullsFirst: false }]),
    slot: planner.slot("rows so far", sumType(INTEGER)),
    function: { kind: "sum" },
    args: [rows.slot],
  };
  const isNeeded = applied("<", applied("-", running.slot, rows.slot), constant(count, INTEGER));
  const last: LogicalAggregate = {
    ...aggregateOf(planner, latest ? "min" : "max", day.slot.type, [day.slot]),
    filters: [isNeeded],
  };
  const plan: LogicalPlan = {
    kind: "aggregate",
    input: { kind: "window", input: days, calls: [running] },
    keys: [],
    calls: [last],
  };
  const query = { plan, outputs: [{ name: "day", expression: last.slot }] };
  const edge = planner.addSubquery({ form: "scalar", query, parameters: [] }, day.slot.type, []);
  return applied(latest ? ">=" : "<=", startOfGrain(planner, cube, time), edge);
}

export function readEdgeDays(query: Query, planner: Planner): Query {
  return rewriteUp(query, (node) => {
    if ((node.kind !== "order" && node.kind !== "aggregate") || node.input.kind !== "scan") return undefined;
    const scan = node.input;
    let edges: (Expression | undefined)[] = [];
    if (node.kind === "order" && node.keys.length > 0 && node.count !== undefined) {
      edges = [edgeOf(planner, scan, node.keys[0].expression, node.offset + node.count, node.keys[0].descending)];
    } else if (node.kind === "aggregate" && node.keys.length === 0 && planner.references[scan.reference].readsRows) {
      edges = node.calls.map(({ function: { kind }, args, filters }) =>
        (kind === "min" || kind === "max") && filters.length === 0
          ? edgeOf(planner, scan, args[0], 1, kind === "max")
          : undefined,
      );
    }
    if (edges.length === 0 || edges.includes(undefined)) return undefined;
    return {
      plan: { ...node, input: { ...scan, filters: [...scan.filters, applied("or", ...(edges as Expression[]))] } },
    };
  });
}
