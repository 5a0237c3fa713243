// generate_series in FROM, which gives a report its days without rows.
import type { FuncCall, List, RangeFunction } from "libpg-query";
import { cast } from "../../expression/bind/coercion.ts";
import { functionName, locationOf } from "../../expression/parse/syntax.ts";
import { INTEGER, INTERVAL, timestampIn } from "../../expression/tree.ts";
import { ONE } from "../logical/compose.ts";
import { ONE_ROW, type Query } from "../logical/plan.ts";
import { clauseBinder } from "./clause.ts";
import type { Environment } from "./environment.ts";

function seriesCall({ planner }: Environment, { functions = [], ordinality }: RangeFunction): FuncCall {
  const [node] = (functions[0] as { List: List }).List.items ?? [];
  const isPlain = functions.length === 1 && !ordinality;
  if (isPlain && "FuncCall" in node && functionName(node.FuncCall) === "generate_series") return node.FuncCall;
  const message = "A function in FROM must be a plain generate_series. Use a cube, a lookup, a subquery or VALUES.";
  throw planner.error("UNSUPPORTED", message, locationOf(node));
}

export function bindSeries(environment: Environment, item: RangeFunction): Query {
  const { planner } = environment;
  const { args = [], location } = seriesCall(environment, item);
  const binder = clauseBinder(environment, [], "generate_series");
  const given = args.map((node) => binder.bind(node));
  const ofTimes = given.some(({ type }) => ["date", "timestamp", "interval", "text"].includes(type.kind));
  if (given.length !== 3 && (given.length !== 2 || ofTimes)) {
    const message =
      "generate_series takes a start, an end and a step, such as interval '1 day'. Integers need no step.";
    throw planner.error("INVALID_SQL", message, location);
  }
  const time = given.find(({ type }) => type.kind === "timestamp")?.type ?? timestampIn(planner.context);
  const types = ofTimes ? [time, time, INTERVAL] : [INTEGER, INTEGER, INTEGER];
  const bounds = types.map((type, i) => cast(binder.coerce(given[i] ?? ONE, type), type, planner.context));
  const name = item.alias?.aliasname ?? "generate_series";
  const slot = planner.slot(name, types[0], location);
  return { plan: { kind: "series", input: ONE_ROW, slot, bounds }, outputs: [{ name, expression: slot }] };
}
