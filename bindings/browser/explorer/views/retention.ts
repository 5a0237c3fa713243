import type { Period, RetentionRow } from "../../../../src/database/index.ts";
import { formatCount } from "../../../../src/values/units.ts";
import { engine } from "../client.ts";
import { type Child, card, field, h, hint, percent, region, select, table } from "../dom.ts";
import type { Selection, View } from "../selection.ts";

const PERIODS: Period[] = ["day", "week", "month"];
const SHOWN = ["Share", "Count"];
const MOST_OFFSETS = 30;
const MOST_COHORTS = 60;

function heatMap(cells: RetentionRow[], period: Period, asShare: boolean): Child[] {
  if (cells.length === 0) return [hint("No rows match.")];
  const cohorts = cells.filter(({ offset }) => offset === 0);
  // A cohort's own period is always 100%, which would wash out the rest.
  const strongest = cells.reduce((most, { offset, rate }) => (offset > 0 ? Math.max(most, rate) : most), 0) || 1;
  const rows = cohorts.slice(0, MOST_COHORTS).map(({ cohort, size }) => [
    cohort,
    formatCount(size),
    ...cells
      .filter((cell) => cell.cohort === cohort)
      .map(({ users, rate, offset }) =>
        h(
          "span",
          {
            className: "heat",
            style: `--heat: ${offset ? rate / strongest : 0}`,
            title: `${formatCount(users)} of ${formatCount(size)}`,
          },
          asShare ? percent(rate) : formatCount(users),
        ),
      ),
  ]);
  const offsets = Array.from({ length: rows[0].length - 2 }, (_, offset) => `+${offset}`);
  const cut =
    cohorts.length > MOST_COHORTS
      ? ` These are the first ${MOST_COHORTS} cohorts: narrow the dates to see others.`
      : "";
  return [
    hint(`Each row is those first seen in a ${period}, and how many of them were active each ${period} after.${cut}`),
    table(["Cohort", "Size", ...offsets], [false, true, ...offsets.map(() => true)], rows),
  ];
}

/** The cohort triangle as a heat map. */
export function retentionView(selection: Selection): View {
  const [first, last] = (selection.cube.days ?? "..").split("..").map(Date.parse);
  const days = (last - first) / 86_400_000;
  let period: Period = days > 150 ? "month" : days > 31 ? "week" : "day";
  let asShare = true;
  const triangle = region("triangle");
  const refresh = (): Promise<void> =>
    triangle.show(async () => {
      const { rows } = await engine.retention(selection.cube.place, {
        ...selection.analysisOptions(),
        period,
        periods: MOST_OFFSETS,
      });
      return heatMap(rows, period, asShare);
    });
  const periods = select("period", PERIODS, PERIODS.indexOf(period), (index) => {
    period = PERIODS[index];
    refresh();
  });
  const shown = select("shown", SHOWN, 0, (index) => {
    asShare = index === 0;
    refresh();
  });
  return { element: card("Retention", [field("Period", periods), field("Show", shown)], triangle.element), refresh };
}
