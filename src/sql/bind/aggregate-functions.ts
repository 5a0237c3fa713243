// SQL's aggregate functions, in terms of those that the engine computes.
import type { FuncCall, Node } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { cast } from "../../expression/bind/coercion.ts";
import { expectCount } from "../../expression/bind/functions/signature.ts";
import { functionName, type ParsedCall } from "../../expression/parse/syntax.ts";
import {
  BOOLEAN,
  columnsOf,
  constant,
  DOUBLE,
  type Expression,
  INTEGER,
  QUOTIENT,
  TEXT,
} from "../../expression/tree.ts";
import { isNumeric, isQuotient, MAX_STORED_DIGITS } from "../../values/type-names.ts";
import type { AggregateFunction } from "../execute/plan.ts";
import { sumType } from "../logical/build.ts";
import { isPresent } from "../logical/compose.ts";
import type { Planner } from "../logical/planner.ts";
import {
  type AggregateSink,
  type AggregateUse,
  argumentOf,
  type Definition,
  orderedArgument,
} from "./aggregate-use.ts";
import { sortKeyOf } from "./order.ts";
import { SET_AGGREGATES } from "./set-aggregates.ts";
import { STATISTICS } from "./statistics.ts";

const addable = (use: AggregateUse): Expression =>
  argumentOf(use, (type) => isNumeric(type) || type.kind === "interval", "a number");
const truth = (use: AggregateUse): Expression =>
  cast(
    argumentOf(use, ({ kind }) => kind === "boolean", "a condition"),
    BOOLEAN,
    use.planner.context,
  );

function count(use: AggregateUse): Expression {
  if (use.args.length > 1 && !use.call.agg_distinct) {
    const message = "count takes several arguments only after DISTINCT, as in count(distinct a, b).";
    throw use.planner.error("INVALID_SQL", message, use.call.location);
  }
  return use.add({ kind: "count" }, INTEGER, use.args);
}

/** `count(distinct (a, b))` counts rows of values, which are never NULL. */
function countOfRows(use: AggregateUse): Expression {
  if (!use.call.agg_distinct) return use.add({ kind: "count" }, INTEGER, []);
  // A single argument would be taken for a plain distinct count, which a cube stores and which skips NULL.
  return use.add(
    { kind: "count", withNulls: true },
    INTEGER,
    use.args.length === 1 ? [...use.args, ...use.args] : use.args,
  );
}

const countIf = (use: AggregateUse): Expression =>
  use.add({ kind: "count" }, INTEGER, [], { filters: [truth(use)], distinct: false });

const extreme =
  (kind: "min" | "max", take: (use: AggregateUse) => Expression) =>
  (use: AggregateUse): Expression =>
    use.add({ kind }, take(use).type, [take(use)], { distinct: false });

const sum = (use: AggregateUse): Expression => use.add({ kind: "sum" }, sumType(addable(use).type), use.args);

const isLongDecimal = ({ type }: Expression): boolean => type.kind === "decimal" && type.precision > MAX_STORED_DIGITS;

function average(use: AggregateUse): Expression {
  const { type } = addable(use);
  // As a division it can be rounded to more digits than a double has.
  if (isQuotient(type) || (type.kind === "decimal" && columnsOf(use.args[0]).some(isLongDecimal))) {
    return use.planner.operate("average", sum(use), use.add({ kind: "count" }, INTEGER, use.args));
  }
  return use.add(
    { kind: "avg" },
    type.kind === "interval" ? type : type.kind === "double" ? DOUBLE : QUOTIENT,
    use.args,
  );
}

function stringAgg(use: AggregateUse): Expression {
  const texts = [orderedArgument(use), use.args[1] ?? constant(",", TEXT)].map((one) =>
    cast(one, TEXT, use.planner.context),
  );
  return use.add({ kind: "string_agg" }, TEXT, texts, { order: use.order });
}

function arrayAgg(use: AggregateUse): Expression {
  const item = argumentOf(use, ({ kind }) => kind !== "array" && kind !== "bitmap", "single values");
  return use.add({ kind: "array_agg" }, { kind: "array", element: item.type }, [item], { order: use.order });
}

/** With `skipsNull`, it is the first value that is not NULL. */
const first =
  (skipsNull: boolean, reversed = false) =>
  (use: AggregateUse): Expression => {
    const [value] = use.args;
    if (reversed && use.order.length === 0) {
      throw use.planner.error("INVALID_SQL", "last needs an order, as in last(x ORDER BY ts).", use.call.location);
    }
    const order = use.order.map((key) =>
      reversed ? { ...key, descending: !key.descending, nullsFirst: !key.nullsFirst } : key,
    );
    return use.add({ kind: "first" }, value.type, [value], {
      order,
      filters: skipsNull ? [isPresent(value)] : [],
      distinct: false,
    });
  };

/** The value at the least or the greatest of another, among the rows that have both. */
const valueAt =
  (descending: boolean) =>
  (use: AggregateUse): Expression => {
    const order = [{ expression: orderedArgument(use, 1), descending, nullsFirst: false }];
    const [value] = use.args;
    return use.add({ kind: "first" }, value.type, [value], {
      order,
      filters: use.args.map(isPresent),
      distinct: false,
    });
  };

const FUNCTIONS = new Map<string, Definition>([
  ["count", { bind: count, least: 0, most: Number.POSITIVE_INFINITY }],
  ["count_if", { bind: countIf }],
  ["countif", { bind: countIf }],
  ["approx_count_distinct", { bind: (use) => use.add({ kind: "count" }, INTEGER, use.args, { distinct: true }) }],
  ["sum", { bind: sum }],
  ["avg", { bind: average }],
  ["min", { bind: extreme("min", orderedArgument) }],
  ["max", { bind: extreme("max", orderedArgument) }],
  ["bool_and", { bind: extreme("min", truth) }],
  ["every", { bind: extreme("min", truth) }],
  ["bool_or", { bind: extreme("max", truth) }],
  ["string_agg", { bind: stringAgg, most: 2, order: "inside" }],
  ["group_concat", { bind: stringAgg, most: 2, order: "inside" }],
  ["array_agg", { bind: arrayAgg, order: "inside" }],
  ["list", { bind: arrayAgg, order: "inside" }],
  ["any_value", { bind: first(true), order: "inside" }],
  ["first", { bind: first(false), order: "inside" }],
  ["last", { bind: first(false, true), order: "inside" }],
  ["arg_min", { bind: valueAt(false), least: 2 }],
  ["min_by", { bind: valueAt(false), least: 2 }],
  ["arg_max", { bind: valueAt(true), least: 2 }],
  ["max_by", { bind: valueAt(true), least: 2 }],
  ...STATISTICS,
  ...SET_AGGREGATES,
]);

/** Aggregates of PostgreSQL and DuckDB that are refused by name. */
const NOT_SUPPORTED = new Set("histogram json_agg jsonb_agg json_object_agg jsonb_object_agg".split(" "));

export const AGGREGATE_FUNCTIONS = [...FUNCTIONS.keys()];

export function isAggregate(name: string): boolean {
  return FUNCTIONS.has(name) || NOT_SUPPORTED.has(name);
}

/** `counted` asks for the size of the bitmap that the call gives. */
export function bindAggregate(
  planner: Planner,
  call: FuncCall,
  { sink, binder }: { sink: AggregateSink; binder: Binder },
  counted: boolean,
): Expression {
  const { location, agg_within_group: withinGroup } = call;
  const name = functionName(call);
  const definition = FUNCTIONS.get(name);
  if (!definition) {
    const message = `The aggregate ${name} is not supported. The manual's page on SQL lists those that are.`;
    throw planner.error("UNSUPPORTED", message, location, { fault: "undefined function" });
  }
  const { least = 1, most = least } = definition;
  const order = (call.agg_order ?? []).map((node) => sortKeyOf(planner, node, (key) => binder.bind(key)));
  if (order.length > 0 && definition.order !== (withinGroup ? "within group" : "inside")) {
    throw planner.error("UNSUPPORTED", `This ORDER BY inside ${name} is not supported. Remove it.`, location);
  }
  const nodes = call.args ?? [];
  const row: Node[] | undefined =
    name === "count" && nodes.length === 1 && "RowExpr" in nodes[0] ? nodes[0].RowExpr.args : undefined;
  const args = [
    ...(withinGroup ? order.map((key) => key.expression) : []),
    ...(row ?? nodes).map((node) => binder.bind(node)),
  ];
  expectCount(name, args, least, most);
  const filters = call.agg_filter ? [binder.condition(call.agg_filter, "FILTER")] : [];
  if ((call as ParsedCall).ignoresNulls && args[0]) filters.push(isPresent(args[0]));
  const add: AggregateUse["add"] = (computed: AggregateFunction, type, values, extra = {}) =>
    sink.add({
      function: computed,
      type,
      args: values,
      distinct: extra.distinct ?? call.agg_distinct === true,
      filters: [...filters, ...(extra.filters ?? [])],
      order: extra.order ?? [],
      location,
    });
  const descending = order[0]?.descending === true;
  return (row ? countOfRows : definition.bind)({ planner, call, args, order, descending, counted, add });
}
