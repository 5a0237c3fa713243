// Who starts in each period, and who is active in it: what retention counts, and what its cells' members come from.
import * as v from "valibot";
import type { Inquiry } from "./inquiry.ts";
import { NOBODY } from "./member-ids.ts";
import { conditionRule, flagRule, type Period, periodRule } from "./options.ts";
import { periodLabel } from "./periods.ts";
import { type Breakdown, readSets, type TimeSlice } from "./sets.ts";
import { readStarters } from "./starters.ts";

/** Who makes a cohort, and what counts as coming back. */
export interface CohortDefinition {
  /** `day` by default. */
  period?: Period;
  /** The SQL condition for a row that puts a user in a cohort. By default any row does. */
  start?: string;
  /** The SQL condition for a row that counts as coming back. By default any row does. */
  activity?: string;
  /** Whether users join only the cohort of their `first` starting row, the default, or of `every` one. */
  cohorts?: "first" | "every";
  /** Analyses each group of `by` on its own rows. By default a user belongs to the group of their starting row. */
  byRows?: boolean;
}

export const COHORT_RULES = {
  period: periodRule,
  start: conditionRule,
  activity: conditionRule,
  cohorts: v.optional(v.picklist(["first", "every"], "first or every")),
  byRows: flagRule,
};

/** In each slice the first set has those with a starting row, and the last set those who were active. */
export async function readCohorts(inquiry: Inquiry, definition: CohortDefinition): Promise<Breakdown> {
  const { period = "day", start, activity, cohorts = "first", byRows } = definition;
  const request = { unit: period, history: true };
  if (inquiry.by.length === 0 || byRows) {
    return readSets(inquiry, { ...request, sets: start === activity ? [[start]] : [[start], [activity]] });
  }
  const starters = await readStarters(inquiry, { condition: start, period, once: cohorts === "first", history: true });
  const [everyone] = (await readSets(inquiry, { ...request, whole: true, sets: [[activity]] })).groups;
  const groups = starters.groups.map(({ key, slices }) => {
    const started = new Map(slices.map((slice) => [periodLabel(slice.start, period), slice.sets[0]]));
    const withStarters = ({ start: time, sets: [active] }: TimeSlice): TimeSlice => ({
      start: time,
      sets: [started.get(periodLabel(time, period)) ?? NOBODY, active],
    });
    return { key, slices: everyone.slices.map(withStarters) };
  });
  return { columns: starters.columns, groups };
}
