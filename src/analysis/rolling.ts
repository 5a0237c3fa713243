import { Bitmap } from "../bitmap/bitmap.ts";
import { windowUnionSizes } from "../bitmap/window.ts";
import { Inquiry, type Subject } from "./inquiry.ts";
import { NOBODY } from "./member-ids.ts";
import { type AnalysisOptions, checkOptions, countRule, type Period, periodRule } from "./options.ts";
import { periodNumber, periodRange, periodStart } from "./periods.ts";
import { checkRowCount, type Report, report } from "./report.ts";
import { readSets } from "./sets.ts";

/** What to count period by period. */
export interface RollingOptions extends AnalysisOptions {
  /** `day` by default. */
  period?: Period;
  /** How many periods the trailing window holds, the row's own included. By default 7 days, or 1 week or month. */
  window?: number;
}

/** The users of one period. */
export interface RollingRow {
  /** The period's first day. */
  period: string;
  /** Those with a row in the period. */
  active: number;
  /** Those with a row in the window that ends with the period. */
  rolling: number;
  /** Those with a row in the period or any before it. */
  cumulative: number;
  /** The active users who were never seen before. */
  new: number;
  /** The active users who were. */
  returning: number;
  /** Those who were in the previous period's window, and are not in this one's. */
  lapsed: number;
}

const RULES = { period: periodRule, window: countRule(1) };
const COUNTS = ["active", "rolling", "cumulative", "new", "returning", "lapsed"];
const TYPES = { period: "date", ...Object.fromEntries(COUNTS.map((name) => [name, "integer"])) };

/** For each set, the size of its union with those before it, `width` sets in all. */
function trailingSizes(sets: Bitmap[], width: number): number[] {
  const ends = sets.map((_, i) => i + 1);
  const starts = ends.map((end) => Math.max(0, end - width));
  return windowUnionSizes(sets, starts, ends);
}

export async function rolling(subject: Subject, options: RollingOptions): Promise<Report<RollingRow>> {
  checkOptions("rolling", options, RULES);
  const { period = "day", window = period === "day" ? 7 : 1 } = options;
  const inquiry = await Inquiry.start(subject, options);
  const breakdown = await readSets(inquiry, { unit: period, history: true, sets: [[]] });
  const [earliest] = periodRange(breakdown.groups, period, {});
  const [first, last] = periodRange(breakdown.groups, period, options);
  const count = Math.max(0, last - first + 1);
  checkRowCount(count * breakdown.groups.length, "Use a longer period, or narrow from and to.");
  const labels = Array.from({ length: count }, (_, i) => periodStart(first + i, period));
  // The list starts with one set for all the periods that no window reaches, then those that only windows do.
  const lead = 1 + Math.min(window, first - earliest);

  return report(inquiry, breakdown, TYPES, (slices): RollingRow[] => {
    if (count === 0) return [];
    const sets = new Array<Bitmap>(lead + count).fill(NOBODY);
    const older: Bitmap[] = [];
    for (const slice of slices) {
      const place = lead + periodNumber(slice.start, period) - first;
      if (place < 1) older.push(slice.sets[0]);
      else sets[place] = slice.sets[0];
    }
    sets[0] = Bitmap.union(older);
    const [inWindow, inWider, ever] = [window, window + 1, Infinity].map((width) => trailingSizes(sets, width));
    return labels.map((label, row) => {
      const i = lead + row;
      const added = ever[i] - ever[i - 1];
      return {
        period: label,
        active: sets[i].size,
        rolling: inWindow[i],
        cumulative: ever[i],
        new: added,
        returning: sets[i].size - added,
        lapsed: inWider[i] - inWindow[i],
      };
    });
  });
}
