// `ts >= now() - interval '30 days'` starts within a day, which cuboids cannot cut. They still answer for the whole days,
// and the row table only for the days at the ends.
import { cast } from "../../expression/bind/coercion.ts";
import { junction } from "../../expression/bind/functions/junction.ts";
import { type Call, columnsOf, type Expression, keyOf } from "../../expression/tree.ts";
import { bitmapType } from "../catalog/catalog.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import { applied } from "../logical/compose.ts";
import type { Aggregation, LogicalAggregate, Query, Scan, Union } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { mapExpressions, type Rewritten, rewriteUp } from "../logical/traverse.ts";
import { startOfGrain } from "./time-grain.ts";

const STRICT: Record<string, string> = { "<": "<", "<=": "<", ">": ">", ">=": ">" };

/** A call as an aggregate of each part of the rows, and the function that merges those, if cuboids store it. */
function inParts(
  planner: Planner,
  cube: CubeReference,
  call: LogicalAggregate,
): { part: LogicalAggregate; merge: LogicalAggregate["function"] } | undefined {
  const {
    function: { kind },
    args,
    distinct,
    slot,
  } = call;
  if (args.length > 1 || !call.filters.every((filter) => cube.isExactOnCuboids(filter))) return undefined;
  if (kind === "bitmap_agg" || (kind === "count" && distinct)) {
    const id = cube.distinctOf(args[0]);
    if (id?.scope !== "global") return undefined;
    const part: LogicalAggregate = {
      ...call,
      slot: planner.slot("ids", bitmapType(id)),
      function: { kind: "bitmap_agg" },
      distinct: false,
    };
    return { part, merge: { kind: distinct ? "bitmap_union_count" : "bitmap_union" } };
  }
  if (distinct || !(kind === "count" || kind === "sum" || kind === "min" || kind === "max")) return undefined;
  if (args.length === 1 && !cube.measureOf(args[0])) return undefined;
  return { part: { ...call, slot: planner.slotFor(slot) }, merge: { kind: kind === "count" ? "sum" : kind } };
}

function split(planner: Planner, node: Aggregation, scan: Scan): Rewritten | undefined {
  const cube = planner.references[scan.reference];
  const { time, rows } = cube.schema;
  if (!time || rows === false || cube.readsRows || scan.filters.length === 0) return undefined;
  const column = cube.column(time.column);
  if (column.type.kind !== "timestamp") return undefined;
  const cuts = scan.filters.filter((filter) => !cube.isExactOnCuboids(filter));
  const isBound = (cut: Expression): cut is Call =>
    cut.kind === "call" &&
    Object.hasOwn(STRICT, cut.name) &&
    keyOf(cut.args[0]) === keyOf(column) &&
    columnsOf(cut.args[1]).length === 0;
  if (
    cuts.length === 0 ||
    !cuts.every(isBound) ||
    !node.keys.every(({ expression }) => cube.isExactOnCuboids(expression))
  )
    return undefined;
  const calls = node.calls.flatMap((call) => inParts(planner, cube, call) ?? []);
  if (calls.length < node.calls.length) return undefined;

  const grain = startOfGrain(planner, cube, column);
  const ends = cuts.map(({ args }) => startOfGrain(planner, cube, cast(args[1], column.type, planner.context)));
  if (ends.length > 1 && ends.every((end) => keyOf(end) === keyOf(ends[0]))) return undefined;
  const inside = [
    ...scan.filters.filter((filter) => !cuts.includes(filter as Call)),
    ...cuts.map(({ name }, i) => applied(STRICT[name], grain, ends[i])),
  ];
  const atEnds = [
    junction(
      "or",
      ends.map((end) => applied("=", grain, end)),
    ),
    ...scan.filters,
  ];
  const keys = node.keys.map(({ expression }) => planner.groupKey(expression));
  const whole: Aggregation = {
    kind: "aggregate",
    input: { ...scan, filters: inside },
    keys,
    calls: calls.map(({ part }) => part),
  };
  const twin = planner.twinOf(cube, "rows");
  const moved = (expression: Expression): Expression => cube.movedTo(twin, expression);
  const rest = mapExpressions(
    { ...whole, input: { kind: "scan", reference: twin.index, filters: atEnds.map(moved) } },
    moved,
  );

  const expressions = [...keys, ...whole.calls].map(({ slot }) => slot);
  const slots = expressions.map((slot) => planner.slotFor(slot));
  const input: Union = {
    kind: "union",
    slots,
    branches: [whole, rest].map((branch) => ({ input: branch, expressions })),
  };
  const merged = node.calls.map(
    ({ slot }, i): LogicalAggregate => ({
      slot,
      function: calls[i].merge,
      args: [slots[keys.length + i]],
      distinct: false,
      filters: [],
      order: [],
    }),
  );
  return {
    plan: {
      kind: "aggregate",
      input,
      keys: node.keys.map(({ slot }, i) => ({ slot, expression: slots[i] })),
      calls: merged,
    },
  };
}

export function splitTimeRanges(query: Query, planner: Planner): Query {
  return rewriteUp(query, (node) =>
    node.kind === "aggregate" && node.input.kind === "scan" ? split(planner, node, node.input) : undefined,
  );
}
