// generate_series in FROM, which gives a report its days without rows.
import type { FuncCall, List, RangeFunction } from "libpg-query";
import { functionName, locationOf } from "../../expression/parse/syntax.ts";
import { constant, INTEGER, INTERVAL, keyOf, TIMESTAMP } from "../../expression/tree.ts";
import { addInterval, intervalLength } from "../../values/interval.ts";
import type { Interval, Value, Whole } from "../../values/types.ts";
import { add } from "../../values/whole.ts";
import { ONE_ROW } from "../rows/frame.ts";
import { FixedRows } from "../sources/basic.ts";
import type { Query } from "../sources/source.ts";
import { clauseBinder } from "./clause.ts";
import type { Environment } from "./environment.ts";

const MAX_SERIES_ROWS = 1_000_000;

function seriesCall({ planner }: Environment, { functions = [], ordinality }: RangeFunction): FuncCall {
  const [node] = (functions[0] as { List: List }).List.items ?? [];
  const isPlain = functions.length === 1 && !ordinality;
  if (isPlain && "FuncCall" in node && functionName(node.FuncCall) === "generate_series") return node.FuncCall;
  const message = "A function in FROM must be a plain generate_series. Use a cube, a lookup, a subquery or VALUES.";
  throw planner.error("UNSUPPORTED", message, locationOf(node));
}

export function planSeries(environment: Environment, item: RangeFunction): Query {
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
  const types = ofTimes ? [TIMESTAMP, TIMESTAMP, INTERVAL] : [INTEGER, INTEGER, INTEGER];
  const bounds = types.map((type, i) => binder.coerce(given[i] ?? constant(1, INTEGER), type));

  function valuesOf(start: Whole, end: Whole, step: Value): Whole[] {
    const length = ofTimes ? intervalLength(step as Interval) : (step as Whole);
    if (length === 0)
      throw planner.error("INVALID_SQL", "The step of generate_series is zero. Give another.", location);
    const values: Whole[] = [];
    for (
      let at = start;
      length > 0 ? at <= end : at >= end;
      at = ofTimes ? addInterval(at, step as Interval) : add(at, length)
    ) {
      if (values.push(at) <= MAX_SERIES_ROWS) continue;
      throw planner.error(
        "LIMIT",
        `generate_series can give at most ${MAX_SERIES_ROWS} rows. Use a longer step.`,
        location,
      );
    }
    return values;
  }

  const slot = planner.slot(types[0]);
  const source = new FixedRows(planner, [slot], async () => {
    const [[start], [end], [step]] = await planner.evaluator.all(ONE_ROW, bounds);
    const values = [start, end, step].includes(null) ? [] : valuesOf(start as Whole, end as Whole, step);
    return { length: values.length, columns: new Map([[keyOf(slot), values]]) };
  });
  return { source, outputs: [{ name: item.alias?.aliasname ?? "generate_series", expression: slot }] };
}
