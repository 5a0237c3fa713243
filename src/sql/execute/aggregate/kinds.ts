import type { AggregateFunction } from "../plan.ts";
import type { AggregateKind } from "./accumulator.ts";
import { BITMAP_AGG, BITMAP_INTERSECT, BITMAP_UNION, BITMAP_UNION_COUNT } from "./bitmaps.ts";
import { FIRST, MAX, MIN } from "./extremes.ts";
import { FUNNEL } from "./funnel.ts";
import { ARRAY_AGG, STRING_AGG } from "./lists.ts";
import { AVERAGE, COUNT, SUM, VARIANCE } from "./sums.ts";
import { VALUE_COUNTS } from "./value-counts.ts";

export const AGGREGATE_KINDS: Record<AggregateFunction["kind"], AggregateKind> = {
  count: COUNT,
  sum: SUM,
  avg: AVERAGE,
  variance: VARIANCE,
  min: MIN,
  max: MAX,
  first: FIRST,
  percentile: VALUE_COUNTS,
  mode: VALUE_COUNTS,
  string_agg: STRING_AGG,
  array_agg: ARRAY_AGG,
  window_funnel: FUNNEL,
  window_funnel_time: FUNNEL,
  bitmap_agg: BITMAP_AGG,
  bitmap_union: BITMAP_UNION,
  bitmap_union_count: BITMAP_UNION_COUNT,
  bitmap_intersect: BITMAP_INTERSECT,
};
