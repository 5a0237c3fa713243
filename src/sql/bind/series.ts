// The functions that give rows: generate_series, which gives a report its days without rows, and those that list items.
import type { FuncCall } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { cast } from "../../expression/bind/coercion.ts";
import { functionName } from "../../expression/parse/syntax.ts";
import { ExpressionError } from "../../expression/sql-text.ts";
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
import { applied, ONE, ZERO } from "../logical/compose.ts";
import type { Series } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";

/** A series to repeat each row by, and the function's value at each of its steps. */
export interface BoundSeries extends Pick<Series, "slot" | "bounds"> {
  value: Expression;
  /** Whether the slot counts the rows from 1. */
  isOrdinal?: boolean;
}

const DAY = constant("day", TEXT);
const NO_TIME = constant({ months: 0, days: 0, microseconds: 0 }, INTERVAL);
const MICROSECOND = constant({ months: 0, days: 0, microseconds: 1 }, INTERVAL);

function isOfMidnights([start, , step]: Expression[]): boolean {
  const isOfDays = step.kind === "constant" && (step.value as Interval | null)?.microseconds === 0;
  const isFromDate = isCall(start, "cast") && start.args[0].type.kind === "date";
  return (
    isOfDays && (isFromDate || (start.kind === "constant" && keyOf(applied("date_trunc", DAY, start)) === keyOf(start)))
  );
}

/** How many items a value has, and the one at a position from 1. */
interface Listing {
  count: Expression;
  itemAt(position: Expression): Expression;
}

type ListingOf = (planner: Planner, args: Expression[]) => Listing;

function ofArray(planner: Planner, args: Expression[]): Listing {
  if (args.length !== 1 || args[0].type.kind !== "array") throw new ExpressionError("unnest takes one array.");
  return {
    count: planner.operate("cardinality", args[0]),
    itemAt: (position) => planner.operate("subscript", args[0], position),
  };
}

const ofResult =
  (name: string): ListingOf =>
  (planner, args) =>
    ofArray(planner, [planner.operate(name, ...args)]);

const ofJsonArray =
  (arrow: string): ListingOf =>
  (planner, args) => ({
    count: planner.operate("json_array_length", ...args),
    itemAt: (position) => planner.operate(arrow, args[0], applied("-", position, ONE)),
  });

const LISTINGS = new Map<string, ListingOf>([
  ["unnest", ofArray],
  ["string_to_table", ofResult("string_to_array")],
  ["regexp_split_to_table", ofResult("regexp_split_to_array")],
  ...["json", "jsonb"].flatMap((json): [string, ListingOf][] => [
    [`${json}_array_elements`, ofJsonArray("->")],
    [`${json}_array_elements_text`, ofJsonArray("->>")],
    [`${json}_object_keys`, ofResult("json_keys")],
  ]),
]);

const isSeries = (name: string): boolean => name === "generate_series" || name === "range";

export const isRowFunction = (name: string): boolean => isSeries(name) || LISTINGS.has(name);

export function bindSeries(planner: Planner, call: FuncCall, binder: Binder): BoundSeries {
  const { args = [], location } = call;
  const name = functionName(call);
  // In DuckDB a series is a list until it is unnested.
  const inner = name === "unnest" && args.length === 1 && "FuncCall" in args[0] ? args[0].FuncCall : undefined;
  if (inner && isSeries(functionName(inner))) return bindSeries(planner, inner, binder);
  const given = args.map((node) => binder.bind(node));
  if (isSeries(name))
    return bindSteps(planner, name === "range" && given.length === 1 ? [ZERO, ...given] : given, call, binder);
  try {
    const { count, itemAt } = (LISTINGS.get(name) as ListingOf)(planner, given);
    const slot = planner.slot("position", INTEGER, location);
    return { slot, bounds: [ONE, count, ONE], value: itemAt(slot), isOrdinal: true };
  } catch (error) {
    throw planner.context.text.place(error, location);
  }
}

/** The last value before the end, for `range`, which stops short of it. */
function justBefore(planner: Planner, end: Expression, step: Expression): Expression {
  const [zero, least] = step.type.kind === "interval" ? [NO_TIME, MICROSECOND] : [ZERO, ONE];
  const [below, above] = ["-", "+"].map((operator) => planner.operate(operator, end, least));
  return planner.operate("case", applied(">", step, zero), below, above);
}

function bindSteps(planner: Planner, given: Expression[], call: FuncCall, binder: Binder): BoundSeries {
  const [name, { location }] = [functionName(call), call];
  const ofTimes = given.some(({ type }) => ["date", "timestamp", "interval", "text"].includes(type.kind));
  if (given.length !== 3 && (given.length !== 2 || ofTimes)) {
    const message = `${name} takes a start, an end and a step, such as interval '1 day'. Integers need no step.`;
    throw planner.error("INVALID_SQL", message, location);
  }
  const time = given.find(({ type }) => type.kind === "timestamp")?.type ?? timestampIn(planner.context);
  const types = ofTimes ? [time, time, INTERVAL] : [INTEGER, INTEGER, INTEGER];
  const bounds = types.map((type, i) => cast(binder.coerce(given[i] ?? ONE, type), type, planner.context));
  if (name === "range") bounds[1] = justBefore(planner, bounds[1], bounds[2]);
  const slot = planner.slot("series", types[0], location);
  // Truncating changes no midnight, but shows that cuboids can answer a comparison with it.
  const value = ofTimes && isOfMidnights(bounds) ? planner.operate("date_trunc", DAY, slot) : slot;
  return { slot, bounds, value };
}
