// SQL's aggregate functions, in terms of the few that cubes and windows compute.
import type { FuncCall, Node } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { cast } from "../../expression/bind/coercion.ts";
import { expectCount } from "../../expression/bind/functions/signature.ts";
import { functionName } from "../../expression/parse/syntax.ts";
import { constant, DOUBLE, type Expression, INTEGER, rowwise, strict, TEXT } from "../../expression/tree.ts";
import { identityOf } from "../../values/compare.ts";
import { ratioToDouble, scaleOf } from "../../values/decimal.ts";
import { isNumeric, typeName } from "../../values/type-names.ts";
import type { DataType, Value, Whole } from "../../values/types.ts";
import { multiply, powerOfTen } from "../../values/whole.ts";
import { operate } from "../compose.ts";
import type { Planner } from "../planner.ts";
import type { AggregateCall } from "../rows/aggregates.ts";
import { asBitmap } from "../rows/id-cell.ts";
import { percentile, spread } from "../rows/statistics.ts";
import { bitmapArgument, bitmapTypeOf, intersectionOf, membersOf } from "./bitmap-functions.ts";
import { sortKeyOf } from "./order.ts";
import { sumType } from "./split-aggregate.ts";

/** An aggregate to compute, and the type of its result. */
export interface Aggregation extends Omit<AggregateCall, "slot"> {
  type: DataType;
  location?: number;
}

/** Computes aggregates: for each group, or over a window. */
export interface AggregateSink {
  add(aggregation: Aggregation): Expression;
}

/** A call being bound. */
interface Use {
  planner: Planner;
  call: FuncCall;
  args: Expression[];
  /** The direction of WITHIN GROUP, whose expression is the first argument. */
  descending: boolean;
  /** Whether only the size of a resulting bitmap is wanted. */
  counted: boolean;
  add(name: Aggregation["name"], type: DataType, argument?: Expression, extra?: Partial<Aggregation>): Expression;
}

function ofKind({ planner, call, args: [argument] }: Use, fits: boolean, wanted: string): Expression {
  if (fits || argument.type.kind === "unknown") return argument;
  const message = `${functionName(call)} takes ${wanted}, not ${typeName(argument.type)}. Cast the value, or use another column.`;
  throw planner.error("INVALID_SQL", message, argument.location ?? call.location);
}

function sum(use: Use): Expression {
  const [given] = use.args;
  // In a file, a column of numbers looks like text if one value is bad. As a measure, its reader names that row.
  if (given.kind === "column" && given.type.kind === "text")
    use.planner.useOf(given)?.want({ role: "measure", expression: given });
  const argument = ofKind(use, isNumeric(given.type), "a number");
  return use.add("sum", sumType(argument.type), argument);
}

function average(use: Use): Expression {
  const total = sum(use);
  const unit = powerOfTen(scaleOf(total.type));
  const divide =
    total.type.kind === "double"
      ? (a: Value, count: Value): Value => (a as number) / (count as number)
      : (a: Value, count: Value): Value => ratioToDouble(a as Whole, multiply(count as Whole, unit));
  return strict("average", DOUBLE, [total, use.add("count", INTEGER, use.args[0])], divide);
}

function extreme(use: Use, name: "min" | "max", argument: Expression): Expression {
  return use.add(name, argument.type, argument, { distinct: false });
}

const ordered = (use: Use): Expression => ofKind(use, use.args[0].type.kind !== "bitmap", "a value that has an order");
const truth = (use: Use): Expression => ofKind(use, use.args[0].type.kind === "boolean", "a condition");

const countIf = (use: Use): Expression =>
  use.add("count", INTEGER, undefined, { filters: [truth(use)], distinct: false });

const asDouble = (use: Use): Expression =>
  cast(ofKind(use, isNumeric(use.args[0].type), "a number"), DOUBLE, use.planner.context);

const percentileOf =
  (continuous: boolean) =>
  (use: Use): Expression => {
    const { planner, call, args, descending } = use;
    const fraction = args[1] ? cast(args[1], DOUBLE, planner.context) : constant(0.5, DOUBLE);
    if (
      fraction.kind !== "constant" ||
      typeof fraction.value !== "number" ||
      !(Math.abs(fraction.value - 0.5) <= 0.5)
    ) {
      throw planner.error("INVALID_SQL", `${functionName(call)} takes a constant from 0 to 1.`, args[1].location);
    }
    const argument = continuous ? asDouble(use) : ordered(use);
    const statistic = percentile(fraction.value, argument.type, continuous, descending);
    return use.add("statistic", argument.type, argument, { statistic });
  };

const spreadOf =
  (ofSample: boolean, root: boolean) =>
  (use: Use): Expression =>
    use.add("statistic", DOUBLE, asDouble(use), { statistic: spread(ofSample, root) });

function bitmapOfIds(use: Use, filters: Expression[] = []): Expression {
  const [argument] = use.args;
  const type = bitmapTypeOf(use.planner, argument, functionName(use.call));
  if (use.counted) return use.add("count", INTEGER, argument, { distinct: true, filters });
  return use.add("ids", type, argument, { distinct: false, filters });
}

function union(use: Use): Expression {
  // Doris and StarRocks keep a distinct column as bitmaps, so their queries give it straight to bitmap_union.
  if (use.args[0].type.kind !== "bitmap") return bitmapOfIds(use);
  const [argument] = use.args;
  return use.add(use.counted ? "unionSize" : "union", use.counted ? INTEGER : argument.type, argument, {
    distinct: false,
  });
}

function intersection(use: Use): Expression {
  const argument = bitmapArgument(use.planner, use.call, use.args[0]);
  const set = rowwise("or empty", argument.type, [argument], ([ids]) => asBitmap(ids));
  return use.add("intersection", argument.type, set, { distinct: false });
}

/** The ids that occur with each of the values: of an array, as in Kylin, or listed one by one, as in Doris. */
function commonIds(use: Use, counted: boolean): Expression {
  const { planner, call, args } = use;
  const [, by, list] = args;
  const { type } = list;
  const values = type.kind === "array" ? elementsOf(list, type.element) : args.slice(2);
  if (!values?.length) {
    const message = `${functionName(call)} takes a list of at least one value, as in array['a', 'b'].`;
    throw planner.error("INVALID_SQL", message, list.location ?? call.location);
  }
  const sets = values.map((value) => bitmapOfIds({ ...use, counted: false }, [operate(planner, "=", by, value)]));
  return intersectionOf(sets, counted);
}

function elementsOf(list: Expression, type: DataType): Expression[] | undefined {
  if (list.kind === "call" && list.name === "array") return list.args;
  if (list.kind !== "constant") return undefined;
  // Text in an array is read as the type of the column that it is compared with, as a bare literal would be.
  const untyped = type.kind === "text" ? { untyped: true as const } : {};
  return (list.value as Value[] | null)?.map((value) => ({
    ...constant(value, type),
    ...untyped,
    location: list.location,
  }));
}

const MANY = Number.POSITIVE_INFINITY;

/** Each function, and the least and the most arguments that it takes. */
const FUNCTIONS = new Map<string, [bind: (use: Use) => Expression, least?: number, most?: number]>([
  ["count", [(use) => use.add("count", INTEGER, use.args[0]), 0, 1]],
  ["count_if", [countIf]],
  ["countif", [countIf]],
  ["approx_count_distinct", [(use) => use.add("count", INTEGER, use.args[0], { distinct: true })]],
  ["sum", [sum]],
  ["avg", [average]],
  ["min", [(use) => extreme(use, "min", ordered(use))]],
  ["max", [(use) => extreme(use, "max", ordered(use))]],
  ["bool_and", [(use) => extreme(use, "min", truth(use))]],
  ["bool_or", [(use) => extreme(use, "max", truth(use))]],
  ["median", [percentileOf(true)]],
  ["percentile_cont", [percentileOf(true), 2, 2]],
  ["percentile_disc", [percentileOf(false), 2, 2]],
  ["quantile_cont", [percentileOf(true), 2, 2]],
  ["quantile_disc", [percentileOf(false), 2, 2]],
  ["stddev", [spreadOf(true, true)]],
  ["stddev_samp", [spreadOf(true, true)]],
  ["stddev_pop", [spreadOf(false, true)]],
  ["variance", [spreadOf(true, false)]],
  ["var_samp", [spreadOf(true, false)]],
  ["var_pop", [spreadOf(false, false)]],
  ["bitmap_agg", [bitmapOfIds]],
  ["bitmap_union", [union]],
  ["bitmap_union_count", [(use) => union({ ...use, counted: true })]],
  ["bitmap_intersect", [intersection]],
  ["intersect_count", [(use) => commonIds(use, true), 3, MANY]],
  ["intersect_value", [(use) => membersOf(use.planner, commonIds(use, false)), 3, MANY]],
]);

/** Aggregates of PostgreSQL and DuckDB that are refused by name. */
const NOT_SUPPORTED = new Set(
  "any_value arg_max arg_min array_agg corr covar_pop covar_samp first group_concat json_agg jsonb_agg last list max_by min_by mode quantile string_agg".split(
    " ",
  ),
);

export const AGGREGATE_FUNCTIONS = [...FUNCTIONS.keys()];

export function isAggregate(name: string): boolean {
  return FUNCTIONS.has(name) || NOT_SUPPORTED.has(name);
}

/** A value that differs where any of several do, for `count(distinct (a, b))`. It is never NULL. */
function combination(nodes: Node[], binder: Binder): Expression {
  const parts = nodes.map((node) => binder.bind(node));
  const textOf = (value: Value): string | null => (value === null ? null : String(identityOf(value)));
  return rowwise("combination", TEXT, parts, (row) => JSON.stringify(row.map(textOf)));
}

export function bindAggregate(
  planner: Planner,
  call: FuncCall,
  { sink, binder }: { sink: AggregateSink; binder: Binder },
  counted: boolean,
): Expression {
  const { location } = call;
  const name = functionName(call);
  const definition = FUNCTIONS.get(name);
  if (!definition) {
    const message = `The aggregate ${name} is not supported. Use count, count(distinct), sum, min, max or avg, or a window function such as row_number.`;
    throw planner.error("UNSUPPORTED", message, location);
  }
  const [bind, least = 1, most = 1] = definition;
  const order = (call.agg_order ?? []).map((node) => sortKeyOf(planner, node, (key) => binder.bind(key)));
  if (order.length > Number(call.agg_within_group === true && name.startsWith("percentile_"))) {
    throw planner.error("UNSUPPORTED", `This ORDER BY inside ${name} is not supported. Remove it.`, location);
  }
  const bindArgument = (node: Node): Expression =>
    name === "count" && "RowExpr" in node ? combination(node.RowExpr.args ?? [], binder) : binder.bind(node);
  const args = [...order.map((key) => key.expression), ...(call.args ?? []).map(bindArgument)];
  expectCount(name, args, least, most);
  const filters = call.agg_filter ? [binder.condition(call.agg_filter, "FILTER")] : [];
  const add: Use["add"] = (aggregate, type, argument, extra) =>
    sink.add({
      name: aggregate,
      type,
      argument,
      statistic: extra?.statistic,
      distinct: extra?.distinct ?? call.agg_distinct === true,
      filters: [...filters, ...(extra?.filters ?? [])],
      location,
    });
  return bind({ planner, call, args, descending: order[0]?.descending === true, counted, add });
}
