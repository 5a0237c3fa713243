// The aggregates that tell how values are spread, and how two go together.
import { cast } from "../../expression/bind/coercion.ts";
import { constant, DOUBLE, type Expression, INTEGER, INTERVAL, TEXT } from "../../expression/tree.ts";
import { isNumeric } from "../../values/type-names.ts";
import { applied, isPresent, ONE, ZERO } from "../logical/compose.ts";
import {
  type AggregateUse,
  argumentOf,
  constantOf,
  type Definition,
  elementsOf,
  orderedArgument,
} from "./aggregate-use.ts";

const SECOND = constant({ months: 0, days: 0, microseconds: 1e6 }, INTERVAL);

function asDouble(use: AggregateUse, index = 0): Expression {
  return cast(argumentOf(use, isNumeric, "a number", index), DOUBLE, use.planner.context);
}

function percentile(use: AggregateUse, continuous: boolean): Expression {
  const { planner, args, descending } = use;
  const fractions = args[1] && elementsOf(args[1]);
  if (fractions?.length)
    return planner.operate(
      "array",
      ...fractions.map((one) => percentile({ ...use, args: [args[0], one] }, continuous)),
    );
  const fraction = args[1]
    ? constantOf(use, 1, DOUBLE, (value) => value >= 0 && value <= 1, "a constant from 0 to 1")
    : 0.5;
  const of = (argument: Expression): Expression =>
    use.add({ kind: "percentile", fraction, continuous, descending }, argument.type, [argument]);
  if (!continuous) return of(orderedArgument(use));
  if (args[0].type.kind !== "interval") return of(asDouble(use));
  const seconds = cast(planner.operate("date_part", constant("epoch", TEXT), args[0]), DOUBLE, planner.context);
  return planner.operate("justify_hours", planner.operate("*", SECOND, of(seconds)));
}

const variance = (sample: boolean, root: boolean): Definition => ({
  bind: (use) => use.add({ kind: "variance", sample, root }, DOUBLE, [asDouble(use)]),
});

/** What the rows that have both of `y` and `x` tell of them. Each is computed only if it is asked for. */
interface Moments {
  count(): Expression;
  covariance(): Expression;
  varianceOf(index: number): Expression;
  meanOf(index: number): Expression;
}

const [Y, X] = [0, 1];

function ofPairs(sample: boolean, finish: (moments: Moments) => Expression): Definition {
  const bind = (use: AggregateUse): Expression => {
    const pair = [asDouble(use, Y), asDouble(use, X)];
    const both = { filters: pair.map(isPresent), distinct: false };
    const spread = (values: Expression[]): Expression =>
      use.add({ kind: "variance", sample, root: false }, DOUBLE, values, both);
    return finish({
      count: () => use.add({ kind: "count" }, INTEGER, [], both),
      covariance: () => spread(pair),
      varianceOf: (index) => spread([pair[index]]),
      meanOf: (index) => use.add({ kind: "avg" }, DOUBLE, [pair[index]], both),
    });
  };
  return { bind, least: 2 };
}

const over = (value: Expression, divisor: Expression): Expression =>
  applied("/", value, applied("nullif", divisor, ZERO));
const slope = ({ covariance, varianceOf }: Moments): Expression => over(covariance(), varianceOf(X));
const correlation = ({ covariance, varianceOf }: Moments): Expression =>
  over(covariance(), applied("sqrt", applied("*", varianceOf(Y), varianceOf(X))));

/** A level line fits a constant `y` perfectly. */
function determination(moments: Moments): Expression {
  const isLevel = applied("and", applied("=", moments.varianceOf(Y), ZERO), applied(">", moments.varianceOf(X), ZERO));
  return applied("case", isLevel, ONE, applied("power", correlation(moments), constant(2, INTEGER)));
}

const continuous: Definition = { bind: (use) => percentile(use, true), least: 2 };
const discrete: Definition = { bind: (use) => percentile(use, false), least: 2 };

export const STATISTICS: [string, Definition][] = [
  ["median", { ...continuous, least: 1 }],
  ["percentile_cont", { ...continuous, order: "within group" }],
  ["percentile_disc", { ...discrete, order: "within group" }],
  ["quantile_cont", continuous],
  ["quantile_disc", discrete],
  ["quantile", discrete],
  ["approx_quantile", discrete],
  [
    "mode",
    {
      bind: (use) => use.add({ kind: "mode", descending: use.descending }, use.args[0].type, [orderedArgument(use)]),
      order: "within group",
    },
  ],
  ["stddev", variance(true, true)],
  ["stddev_samp", variance(true, true)],
  ["stddev_pop", variance(false, true)],
  ["variance", variance(true, false)],
  ["var_samp", variance(true, false)],
  ["var_pop", variance(false, false)],
  ["covar_pop", ofPairs(false, ({ covariance }) => covariance())],
  ["covar_samp", ofPairs(true, ({ covariance }) => covariance())],
  ["corr", ofPairs(false, correlation)],
  ["regr_r2", ofPairs(false, determination)],
  ["regr_count", ofPairs(false, ({ count }) => count())],
  ["regr_avgx", ofPairs(false, ({ meanOf }) => meanOf(X))],
  ["regr_avgy", ofPairs(false, ({ meanOf }) => meanOf(Y))],
  ["regr_slope", ofPairs(false, slope)],
  [
    "regr_intercept",
    ofPairs(false, (moments) => applied("-", moments.meanOf(Y), applied("*", slope(moments), moments.meanOf(X)))),
  ],
];
