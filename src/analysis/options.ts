// What all analyses take, and the checks of it.
import * as v from "valibot";
import { TriecubeError } from "../errors.ts";
import { parseDate } from "../values/calendar.ts";
import { requireOptions } from "../values/options.ts";

/** A stretch of the calendar. Weeks start on Monday. */
export type Period = "day" | "week" | "month";

/** The options that every analysis takes. */
export interface AnalysisOptions {
  /** Needed only if the store holds several cubes. */
  cube?: string;
  /** The column or SQL expression to count. By default the id that stands for the user. */
  column?: string;
  /** A SQL condition that every row must meet. */
  where?: string;
  /** Columns or SQL expressions to break the result down by. */
  by?: string | string[];
  /** The first day, as `YYYY-MM-DD`. */
  from?: string;
  /** The last day, as `YYYY-MM-DD`. */
  to?: string;
  /** The values of `$1`, `$2` and so on, in any of the conditions. */
  params?: unknown[];
  /** Stops the analysis, which then rejects with the code `ABORTED`. */
  signal?: AbortSignal;
}

export const dayRule = v.optional(
  v.custom<string>((text) => typeof text === "string" && parseDate(text) !== undefined, "a date such as 2026-01-31"),
);

export const conditionRule = v.optional(v.string("a SQL condition"));
export const conditionsRule = v.optional(v.array(v.string("a SQL condition"), "an array of SQL conditions"));
export const flagRule = v.optional(v.boolean("true or false"));
export const periodRule = v.optional(v.picklist(["day", "week", "month"], "day, week or month"));

export function countRule(least: number): v.GenericSchema<number | undefined> {
  const valid = (count: unknown): boolean => Number.isSafeInteger(count) && (count as number) >= least;
  return v.optional(v.custom<number>(valid, `a whole number of at least ${least}`));
}

const COMMON_RULES = {
  cube: v.optional(v.string("a cube's name")),
  column: v.optional(v.string("a column's name or a SQL expression")),
  where: conditionRule,
  by: v.optional(v.union([v.string(), v.array(v.string())], "a column's name, or an array of them")),
  from: dayRule,
  to: dayRule,
  params: v.optional(v.array(v.unknown(), "an array")),
  signal: v.optional(v.instance(AbortSignal, "an AbortSignal")),
};

export function invalid(message: string): TriecubeError {
  return new TriecubeError("INVALID_ARGUMENT", message);
}

/** Refuses unknown options too, since a misspelt filter would otherwise count everyone. */
export function checkOptions(analysis: string, options: AnalysisOptions, ownRules: v.ObjectEntries): void {
  requireOptions(analysis, options, { ...COMMON_RULES, ...ownRules });
  const { from, to } = options;
  if (from && to && (parseDate(from) as number) > (parseDate(to) as number)) {
    throw invalid(`from is ${from}, which is after to, ${to}. Swap them.`);
  }
}
