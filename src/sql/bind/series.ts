// The functions that give rows: generate_series, which gives a report its days without rows, and unnest.
import type { FuncCall } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { cast } from "../../expression/bind/coercion.ts";
import { functionName } from "../../expression/parse/syntax.ts";
import { type Expression, INTEGER, INTERVAL, timestampIn } from "../../expression/tree.ts";
import { ONE } from "../logical/compose.ts";
import type { Series } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";

export const ROW_FUNCTIONS = ["generate_series", "unnest"];

/** A series to repeat each row by, and the function's value at each of its steps. */
export interface BoundSeries extends Pick<Series, "slot" | "bounds"> {
  value: Expression;
}

export function bindSeries(planner: Planner, call: FuncCall, binder: Binder): BoundSeries {
  const { args = [], location } = call;
  const given = args.map((node) => binder.bind(node));
  if (functionName(call) === "unnest") {
    if (given.length !== 1 || given[0].type.kind !== "array")
      throw planner.error("INVALID_SQL", "unnest takes one array.", location);
    const slot = planner.slot("position", INTEGER, location);
    return {
      slot,
      bounds: [ONE, planner.operate("cardinality", given[0]), ONE],
      value: planner.operate("subscript", given[0], slot),
    };
  }
  const ofTimes = given.some(({ type }) => ["date", "timestamp", "interval", "text"].includes(type.kind));
  if (given.length !== 3 && (given.length !== 2 || ofTimes)) {
    const message =
      "generate_series takes a start, an end and a step, such as interval '1 day'. Integers need no step.";
    throw planner.error("INVALID_SQL", message, location);
  }
  const time = given.find(({ type }) => type.kind === "timestamp")?.type ?? timestampIn(planner.context);
  const types = ofTimes ? [time, time, INTERVAL] : [INTEGER, INTEGER, INTEGER];
  const bounds = types.map((type, i) => cast(binder.coerce(given[i] ?? ONE, type), type, planner.context));
  const slot = planner.slot("series", types[0], location);
  return { slot, bounds, value: slot };
}
