// The functions that give rows: generate_series, which gives a report its days without rows, and unnest.
import type { FuncCall } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { cast } from "../../expression/bind/coercion.ts";
import { functionName } from "../../expression/parse/syntax.ts";
import {
  constant,
  type Expression,
  INTEGER,
  INTERVAL,
  isCall,
  keyOf,
  TEXT,
  timestampIn,
} from "../../expression/tree.ts";
import type { Interval } from "../../values/types.ts";
import { applied, ONE } from "../logical/compose.ts";
import type { Series } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";

export const ROW_FUNCTIONS = ["generate_series", "unnest"];

/** A series to repeat each row by, and the function's value at each of its steps. */
export interface BoundSeries extends Pick<Series, "slot" | "bounds"> {
  value: Expression;
}

const DAY = constant("day", TEXT);

function isOfMidnights([start, , step]: Expression[]): boolean {
  const isOfDays = step.kind === "constant" && (step.value as Interval | null)?.microseconds === 0;
  const isFromDate = isCall(start, "cast") && start.args[0].type.kind === "date";
  return (
    isOfDays && (isFromDate || (start.kind === "constant" && keyOf(applied("date_trunc", DAY, start)) === keyOf(start)))
  );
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
  // Truncating changes no midnight, but shows that cuboids can answer a comparison with it.
  const value = ofTimes && isOfMidnights(bounds) ? planner.operate("date_trunc", DAY, slot) : slot;
  return { slot, bounds, value };
}
