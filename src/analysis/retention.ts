import * as v from "valibot";
import type { Bitmap } from "../bitmap/bitmap.ts";
import { type AnalysisOptions, checkOptions, conditionRule, countRule, type Period, periodRule } from "./options.ts";
import { periodNumber, periodRange, periodStart } from "./periods.ts";
import { checkRowCount, type Report, report } from "./report.ts";
import { type Group, NOBODY, readSets, type Subject } from "./sets.ts";

/** What to count in a retention triangle. */
export interface RetentionOptions extends AnalysisOptions {
  /** `day` by default. */
  period?: Period;
  /** The SQL condition for a row that puts a user in a cohort. By default any row does. */
  start?: string;
  /** The SQL condition for a row that counts as coming back. By default any row does. */
  activity?: string;
  /** Whether users join only the cohort of their `first` starting row, the default, or of `every` one. */
  cohorts?: "first" | "every";
  /** The greatest offset to report. By default each cohort runs to the last period with rows. */
  periods?: number;
}

/** One cell of a retention triangle. */
export interface RetentionRow {
  /** The first day of the period in which the cohort started. */
  cohort: string;
  /** The users in the cohort. */
  size: number;
  /** How many periods later this is; 0 is the cohort's own. */
  offset: number;
  /** Those of the cohort who were active then. */
  users: number;
  /** `users / size`. */
  rate: number;
}

const RULES = {
  period: periodRule,
  start: conditionRule,
  activity: conditionRule,
  cohorts: v.optional(v.picklist(["first", "every"], "first or every")),
  periods: countRule(0),
};
const TYPES = { cohort: "date", size: "integer", offset: "integer", users: "integer", rate: "double" };

export async function retention(subject: Subject, options: RetentionOptions): Promise<Report<RetentionRow>> {
  checkOptions("retention", options, RULES);
  const { period = "day", start, activity, cohorts = "first", periods = Infinity } = options;
  const sets = start === activity ? [[start]] : [[start], [activity]];
  const breakdown = await readSets(subject, options, { unit: period, history: true, sets });
  const [first, last] = periodRange(breakdown.groups, period, options);
  const widthAt = (number: number): number => (number < first ? 0 : Math.min(last - number, periods) + 1);

  const starts = breakdown.groups.flatMap(({ slices }) => slices.filter((slice) => slice.sets[0].size > 0));
  const cells = starts.reduce((total, slice) => total + widthAt(periodNumber(slice.start, period)), 0);
  checkRowCount(cells, "Use a longer period, set periods, or narrow from and to.");

  return report(breakdown, TYPES, ({ slices }: Group) => {
    const numbers = slices.map((slice) => periodNumber(slice.start, period));
    const active = new Map(slices.map((slice, i) => [numbers[i], slice.sets.at(-1) as Bitmap]));
    let seen = NOBODY;
    return slices.flatMap(({ sets: [started] }, i): RetentionRow[] => {
      const members = started.difference(seen);
      if (cohorts === "first") seen = seen.union(members);
      const [cohort, size] = [periodStart(numbers[i], period), members.size];
      return Array.from({ length: size === 0 ? 0 : widthAt(numbers[i]) }, (_, offset) => {
        const users = active.get(numbers[i] + offset)?.intersectionSize(members) ?? 0;
        return { cohort, size, offset, users, rate: users / size };
      });
    });
  });
}
