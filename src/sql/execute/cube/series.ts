// generate_series, which gives a report its days without rows.
import { compile } from "../../../expression/compile.ts";
import { ExpressionError } from "../../../expression/sql-text.ts";
import { column, constant, INTERVAL } from "../../../expression/tree.ts";
import { intervalLength } from "../../../values/interval.ts";
import type { Interval, Value, Whole } from "../../../values/types.ts";
import { addWholes } from "../../../values/whole.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { BATCH_ROWS } from "../../../vector/vector.ts";
import { evaluateAll } from "../evaluate.ts";
import type { Execution, Operator } from "../operator.ts";
import type { NodeOf } from "./context.ts";
import { expandingOperator } from "./expand.ts";

const MAX_SERIES_ROWS = 100_000_000;

function* piecesOfSeries(
  { column: { type }, location }: NodeOf<"series">,
  start: Whole,
  end: Whole,
  step: Value,
): Generator<Whole[]> {
  const length = type.kind === "timestamp" ? intervalLength(step as Interval) : (step as Whole);
  if (length === 0)
    throw new ExpressionError("The step of generate_series is zero. Give another.", "INVALID_SQL", location);
  if ((Number(end) - Number(start)) / Number(length) > MAX_SERIES_ROWS) {
    throw new ExpressionError(
      `generate_series can give at most ${MAX_SERIES_ROWS} rows. Use a longer step.`,
      "LIMIT",
      location,
    );
  }
  const later =
    type.kind === "timestamp" &&
    compile({ kind: "call", name: "+", type, args: [column("at", type), constant(step, INTERVAL)] });
  const isSteady = !later || ((step as Interval).months === 0 && ((step as Interval).days === 0 || !("zone" in type)));
  const next = (at: Whole): Whole => (isSteady ? addWholes(at, length) : (later.evaluate([[at]], 1)[0] as Whole));
  let values: Whole[] = [];
  for (let at = start; length > 0 ? at <= end : at >= end; at = next(at)) {
    if (values.push(at) < BATCH_ROWS) continue;
    yield values;
    values = [];
  }
  if (values.length > 0) yield values;
}

export function seriesOperator(node: NodeOf<"series">, input: Operator, execution: Execution): Operator {
  return expandingOperator<Whole[]>(input, input.columns, [node.column], execution, {
    piecesOf(batch, scratch) {
      const bounds = evaluateAll(node.bounds, batch, scratch).map((vector) => valuesOf(vector, scratch));
      return (row) => {
        const [start, end, step] = bounds.map((values) => values[row]);
        return [start, end, step].includes(null) ? [] : piecesOfSeries(node, start as Whole, end as Whole, step);
      };
    },
    join: (pieces, _, scratch) => vectorOf(pieces.flat(), node.column.type, scratch),
  });
}
