import { countCohorts } from "../bitmap/cohorts.ts";
import { firstIndex } from "../kernel/utf8-column.ts";
import { COHORT_RULES, type CohortDefinition, readCohorts } from "./cohorts.ts";
import { Inquiry, type Subject } from "./inquiry.ts";
import { type AnalysisOptions, checkOptions, countRule } from "./options.ts";
import { periodNumber, periodRange, periodStart } from "./periods.ts";
import { checkRowCount, type Report, report } from "./report.ts";

/** What to count in a retention triangle. */
export interface RetentionOptions extends AnalysisOptions, CohortDefinition {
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

const RULES = { ...COHORT_RULES, periods: countRule(0) };
const TYPES = { cohort: "date", size: "integer", offset: "integer", users: "integer", rate: "double" };

export async function retention(subject: Subject, options: RetentionOptions): Promise<Report<RetentionRow>> {
  checkOptions("retention", options, RULES);
  const { period = "day", start, activity, cohorts = "first", periods = Infinity } = options;
  const inquiry = await Inquiry.start(subject, options, [start, activity]);
  const breakdown = await readCohorts(inquiry, options);
  const [first, last] = periodRange(breakdown.groups, period, options);
  const widthAt = (number: number): number => (number < first ? 0 : Math.min(last - number, periods) + 1);

  const starts = breakdown.groups.flatMap(({ slices }) => slices.filter((slice) => slice.sets[0].size > 0));
  const cells = starts.reduce((total, slice) => total + widthAt(periodNumber(slice.start, period)), 0);
  checkRowCount(cells, "Use a longer period, set periods, or narrow from and to.");

  return report(inquiry, breakdown, TYPES, (slices) => {
    const numbers = slices.map((slice) => periodNumber(slice.start, period));
    const followed = slices.map(({ sets }, i) => {
      const end = numbers[i] + (sets[0].size > 0 ? widthAt(numbers[i]) : 0);
      const width = Math.max(0, firstIndex(numbers.length, (later) => numbers[later] >= end) - i);
      return { started: sets[0], active: sets[sets.length - 1], width };
    });
    const rows: RetentionRow[] = [];
    for (const [i, [size, ...counts]] of countCohorts(followed, cohorts === "first").entries()) {
      const cohort = periodStart(numbers[i], period);
      // Periods with no rows have no slice, and no count.
      for (let offset = 0, next = 0; size > 0 && offset < widthAt(numbers[i]); offset++) {
        const users = numbers[i + next] === numbers[i] + offset ? counts[next++] : 0;
        rows.push({ cohort, size, offset, users, rate: users / size });
      }
    }
    return rows;
  });
}
