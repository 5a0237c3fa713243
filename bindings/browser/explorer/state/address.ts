// The whole view is in the address's fragment. Controls change the address, and the page is drawn from it.
import { computed, signal } from "@preact/signals";
import * as v from "valibot";
import { parseDate } from "../../../../src/values/calendar.ts";

const text = v.optional(v.string());
const day = v.optional(
  v.pipe(
    v.string(),
    v.isoDate(),
    v.check((date) => parseDate(date) !== undefined),
  ),
);
const choice = <const Options extends string[]>(...options: Options) => v.optional(v.picklist(options));
const json = <Schema extends v.GenericSchema>(schema: Schema) => v.optional(v.pipe(v.string(), v.parseJson(), schema));

const CONDITION = v.object({
  column: v.string(),
  values: v.array(v.nullable(v.string())),
  not: v.optional(v.boolean()),
});

const VIEW = v.object({
  /** `browser/NAME` or `served/NAME`. */
  cube: text,
  tab: v.optional(v.pipe(v.string(), v.toLowerCase())),
  from: day,
  to: day,
  count: text,
  filters: json(v.array(CONDITION)),
  /** The overview's bars. */
  breakdown: text,
  period: choice("day", "week", "month"),
  /** `rows`, `sum:COLUMN` or `avg:COLUMN`. A trend is of the counted column by default. */
  metric: text,
  split: text,
  start: json(CONDITION),
  activity: json(CONDITION),
  show: choice("share", "count"),
  /** The first cohort of the page of the triangle that is shown. */
  cohort: day,
  steps: json(v.array(CONDITION)),
  /** `any`, `ordered`, or a window such as `1h`. */
  order: text,
  by: text,
  times: choice("days", "rows"),
  sql: text,
});

/** That a column has one of some values or, with `not`, none of them. With no values, every row meets it. */
export type FilterCondition = v.InferOutput<typeof CONDITION>;
export type View = v.InferOutput<typeof VIEW>;

const fragment = signal(location.hash);
addEventListener("hashchange", () => {
  fragment.value = location.hash;
});

const parsed = computed(() => v.safeParse(VIEW, Object.fromEntries(new URLSearchParams(fragment.value.slice(1)))));

export const view = computed((): View => (parsed.value.success ? parsed.value.output : {}));

/** The part of the address that cannot be read. Passing over a filter would show figures that the link did not mean. */
export const unreadablePart = computed(() => parsed.value.issues?.[0].path?.[0].key as string | undefined);

export function addressOf(shown: View): string {
  const parts = Object.entries(shown)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
  return `#${new URLSearchParams(parts)}`;
}

/** With `replace`, Back passes over the view that is left. */
export function goTo(shown: View, { replace = false } = {}): void {
  const address = addressOf(shown);
  if (address !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", address);
  fragment.value = address;
}

export const change = (parts: View): void => goTo({ ...view.peek(), ...parts });
