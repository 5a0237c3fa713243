// The aggregates that tell about users: sets of ids, and funnels.
import { cast } from "../../expression/bind/coercion.ts";
import { functionName } from "../../expression/parse/syntax.ts";
import { BOOLEAN, DOUBLE, type Expression, INTEGER } from "../../expression/tree.ts";
import type { DataType } from "../../values/types.ts";
import { bareCall } from "../logical/compose.ts";
import { type AggregateUse, argumentOf, constantOf, type Definition, elementsOf } from "./aggregate-use.ts";
import { bitmapArgument, bitmapTypeOf, membersOf, setOperation } from "./bitmap-functions.ts";

const MAX_FUNNEL_STEPS = 32;
/** A funnel's window in the unit of its time: seconds for timestamps, as in StarRocks, and days for dates. */
const WINDOW_UNITS: Partial<Record<DataType["kind"], number>> = { timestamp: 1e6, date: 1, integer: 1 };

function bitmapOfIds(use: AggregateUse, filters: Expression[] = []): Expression {
  const ids = use.args.slice(0, 1);
  const type = bitmapTypeOf(use.planner, ids[0], functionName(use.call));
  if (use.counted) return use.add({ kind: "count" }, INTEGER, ids, { distinct: true, filters });
  return use.add({ kind: "bitmap_agg" }, type, ids, { distinct: false, filters });
}

function union(use: AggregateUse): Expression {
  const [{ type }] = use.args;
  // Doris and StarRocks keep a distinct column as bitmaps, so their queries give it straight to bitmap_union.
  if (type.kind !== "bitmap") return bitmapOfIds(use);
  const kind = use.counted ? "bitmap_union_count" : "bitmap_union";
  return use.add({ kind }, use.counted ? INTEGER : type, use.args, { distinct: false });
}

function intersection(use: AggregateUse): Expression {
  const argument = bitmapArgument(use.planner, use.call, use.args[0]);
  // A NULL bitmap is the empty set, which the aggregate must not skip.
  const set = bareCall("bitmap or empty", argument.type, [argument]);
  return use.add({ kind: "bitmap_intersect" }, argument.type, [set], { distinct: false });
}

/** The ids that occur with each of the values: of an array, as in Kylin, or listed one by one, as in Doris. */
function commonIds(use: AggregateUse, counted: boolean): Expression {
  const { planner, call, args } = use;
  const [, by, list] = args;
  const values = list.type.kind === "array" ? elementsOf(list) : args.slice(2);
  if (!values?.length) {
    const message = `${functionName(call)} takes a list of at least one value, as in array['a', 'b'].`;
    throw planner.error("INVALID_SQL", message, list.location ?? call.location);
  }
  const sets = values.map((value) => bitmapOfIds({ ...use, counted: false }, [planner.operate("=", by, value)]));
  return setOperation("bitmap_and", sets[0].type, sets, counted);
}

/** `window_funnel(window, time, mode, array[step, ...])`, as StarRocks spells it. A fifth argument asks for the time to a step. */
function windowFunnel(use: AggregateUse): Expression {
  const { planner, args, call } = use;
  const time = argumentOf(use, ({ kind }) => kind in WINDOW_UNITS, "a timestamp, a date or an integer as its time", 1);
  const length = constantOf(use, 0, INTEGER, (value) => value >= 0, "a constant window that is not negative");
  const modes = "the mode 0, or 4 if each step must be later than the one before";
  const mode = constantOf(use, 2, INTEGER, (value) => value === 0 || value === 4, modes);
  const steps = elementsOf(args[3]);
  if (!steps?.length || steps.length > MAX_FUNNEL_STEPS || steps.some(({ type }) => type.kind !== "boolean")) {
    const message = `window_funnel takes an array of 1 to ${MAX_FUNNEL_STEPS} conditions, as in array[event = 'view', event = 'buy'].`;
    throw planner.error("INVALID_SQL", message, args[3].location ?? call.location);
  }
  const window = length * (WINDOW_UNITS[time.type.kind] ?? 1);
  const conditions = steps.map((step) => cast(step, BOOLEAN, planner.context));
  const settings = { window, strictIncrease: mode === 4 };
  if (args.length === 4) return use.add({ kind: "window_funnel", ...settings }, INTEGER, [time, ...conditions]);
  const step = constantOf(
    use,
    4,
    INTEGER,
    (value) => value >= 1 && value <= steps.length,
    `a step from 1 to ${steps.length}`,
  );
  return use.add({ kind: "window_funnel_time", ...settings, step }, DOUBLE, [time, ...conditions]);
}

const LIST = { least: 3, most: Number.POSITIVE_INFINITY };

export const SET_AGGREGATES: [string, Definition][] = [
  ["bitmap_agg", { bind: bitmapOfIds }],
  ["bitmap_union", { bind: union }],
  ["bitmap_union_count", { bind: (use) => union({ ...use, counted: true }) }],
  ["bitmap_intersect", { bind: intersection }],
  ["intersect_count", { bind: (use) => commonIds(use, true), ...LIST }],
  ["intersect_value", { bind: (use) => membersOf(use.planner, commonIds(use, false)), ...LIST }],
  ["window_funnel", { bind: windowFunnel, least: 4 }],
  ["window_funnel_time", { bind: windowFunnel, least: 5 }],
];
