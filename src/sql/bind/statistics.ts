// The aggregates that tell how values are spread, and how two go together.
import { cast } from "../../expression/bind/coercion.ts";
import { constant, DOUBLE, type Expression, INTERVAL, TEXT } from "../../expression/tree.ts";
import { isNumeric } from "../../values/type-names.ts";
import { applied, isPresent } from "../logical/compose.ts";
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

/** What the rows that have both of `y` and `x` tell of them. */
interface Moments {
  covariance: Expression;
  variances: Expression[];
  meanOf(index: number): Expression;
}

/** The covariance is a quarter of the variance of the sum, less that of the difference. */
function ofPairs(sample: boolean, finish: (moments: Moments) => Expression): Definition {
  const bind = (use: AggregateUse): Expression => {
    const pair = [asDouble(use, 0), asDouble(use, 1)];
    const both = { filters: pair.map(isPresent), distinct: false };
    const spread = (value: Expression): Expression =>
      use.add({ kind: "variance", sample, root: false }, DOUBLE, [value], both);
    const [ofSum, ofDifference] = ["+", "-"].map((operator) => spread(applied(operator, ...pair)));
    return finish({
      covariance: applied("/", applied("-", ofSum, ofDifference), constant(4, DOUBLE)),
      variances: pair.map(spread),
      meanOf: (index) => use.add({ kind: "avg" }, DOUBLE, [pair[index]], both),
    });
  };
  return { bind, least: 2 };
}

const over = (value: Expression, divisor: Expression): Expression =>
  applied("/", value, applied("nullif", divisor, constant(0, DOUBLE)));
const slope = ({ covariance, variances }: Moments): Expression => over(covariance, variances[1]);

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
  ["covar_pop", ofPairs(false, ({ covariance }) => covariance)],
  ["covar_samp", ofPairs(true, ({ covariance }) => covariance)],
  [
    "corr",
    ofPairs(false, ({ covariance, variances }) => over(covariance, applied("sqrt", applied("*", ...variances)))),
  ],
  ["regr_slope", ofPairs(false, slope)],
  [
    "regr_intercept",
    ofPairs(false, (moments) => applied("-", moments.meanOf(0), applied("*", slope(moments), moments.meanOf(1)))),
  ],
];
