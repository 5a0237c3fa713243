import * as Plot from "@observablehq/plot";
import { quoteName } from "../../../../src/values/names.ts";
import { formatCount } from "../../../../src/values/units.ts";
import { bar, type Child, card, field, h, hint, region, select, table } from "../dom.ts";
import { labelOf, type Selection, type View } from "../selection.ts";
import { chart } from "./chart.ts";

const SERIES = [
  { name: "Monthly", unit: "month" },
  { name: "Weekly", unit: "week" },
  { name: "Daily", unit: "day" },
];
const BARS = 12;
const SHORT_NUMBER = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

interface Series {
  name: string;
  points: { start: string; count: number }[];
}

function readSeries(selection: Selection, time: string): Promise<Series[]> {
  return Promise.all(
    SERIES.map(async ({ name, unit }) => {
      const rows = await selection.rows(
        `date_trunc('${unit}', ${quoteName(time)})::date, ${selection.count}`,
        "group by 1 order by 1",
      );
      return {
        name,
        points: rows
          .filter(([start]) => start !== null)
          .map(([start, count]) => ({ start: String(start), count: Number(count) })),
      };
    }),
  );
}

function lines(all: Series[], width: number): Element {
  const days = all[2].points;
  const [first, last] = [days[0], days[days.length - 1]].map(({ start }) => new Date(start));
  const marks = all.flatMap(({ name, points }, i) => {
    // A week or a month is a step that spans its days, within the days shown.
    const steps = points.map(({ start, count }) => ({
      start,
      count,
      date: new Date(Math.max(+new Date(start), +first)),
    }));
    const data = name === "Daily" ? steps : [...steps, { ...steps[steps.length - 1], date: last }];
    const stroke = `var(--series-${i})`;
    return [
      Plot.lineY(data, {
        x: "date",
        y: "count",
        stroke,
        strokeWidth: 2,
        curve: name === "Daily" ? "linear" : "step-after",
      }),
      days.length === 1 ? Plot.dot(steps, { x: "date", y: "count", fill: stroke }) : null,
    ];
  });
  const summary = ({ start }: Series["points"][number]): string =>
    [
      start,
      ...all.map(
        ({ name, points }) => `${name}: ${formatCount(points.findLast((point) => point.start <= start)?.count ?? 0)}`,
      ),
    ].join("\n");
  const pointer = { x: ({ start }: Series["points"][number]) => new Date(start) };
  return Plot.plot({
    width,
    height: 330,
    marginLeft: 48,
    marginBottom: 38,
    x: { type: "utc", label: null, ticks: Math.max(2, width / 110) },
    y: { grid: true, zero: true, nice: true, label: null, ticks: 6, tickFormat: SHORT_NUMBER.format, tickSize: 0 },
    marks: [
      ...marks,
      Plot.ruleX(days, Plot.pointerX({ ...pointer, strokeOpacity: 0.3 })),
      Plot.tip(days, Plot.pointerX({ ...pointer, y: "count", title: summary, lineHeight: 1.35 })),
    ],
  });
}

function trend(selection: Selection, all: Series[]): Child[] {
  if (all[2].points.length === 0) return [hint("No dated rows match.")];
  const rows = all.flatMap(({ name, points }) => points.map(({ start, count }) => [name, start, formatCount(count)]));
  const details = h("details", {}, h("summary", {}, "Show the figures"));
  details.addEventListener(
    "toggle",
    () => details.append(table(["Series", "From", selection.unit], [false, false, true], rows)),
    { once: true },
  );
  return [
    h(
      "div",
      { className: "legend" },
      ...all.map(({ name }, i) => h("span", { style: `--swatch: var(--series-${i})` }, name)),
      hint("The first and last week or month may be partial."),
    ),
    chart(`${selection.unit} by day, week and month`, (width) => lines(all, width)),
    details,
  ];
}

async function tiles(selection: Selection, series: Promise<Series[]> | undefined): Promise<Child[]> {
  const [[total, rows]] = await selection.rows(`${selection.count}, count(*)`);
  const days = (await series)?.[2].points ?? [];
  const summed = days.reduce((sum, { count }) => sum + count, 0);
  const tile = (label: string, figure: number, detail: string): HTMLElement =>
    h(
      "div",
      { className: "card tile" },
      h("span", {}, label),
      h("strong", {}, formatCount(figure)),
      h("small", {}, detail),
    );
  return [
    selection.column !== undefined &&
      tile(
        selection.unit,
        Number(total),
        days.length > 1 ? `Exact. Daily counts add up to ${formatCount(summed)}.` : "Exact.",
      ),
    days.length > 0 && tile("Daily average", summed / days.length, `Over ${formatCount(days.length)} days with rows.`),
    tile("Rows", Number(rows), `Of ${formatCount(selection.cube.rows)} in the cube.`),
  ];
}

async function bars(selection: Selection, dimension: string): Promise<Child[]> {
  const top = await selection.topValues(dimension, BARS + 1);
  const chosen = selection.filters.get(dimension);
  return [
    ...top.slice(0, BARS).map(([value, count], i) =>
      h(
        "button",
        {
          type: "button",
          id: `bar-${i}`,
          className: chosen?.includes(value) === false ? "bar muted" : "bar",
          ariaPressed: String(chosen?.includes(value) ?? false),
          onclick: () => selection.toggle(dimension, value),
        },
        ...bar(labelOf(value), Number(count) / (Number(top[0][1]) || 1), formatCount(Number(count))),
      ),
    ),
    hint(
      top.length === 0
        ? "No rows match."
        : `${top.length > BARS ? `The top ${BARS}. ` : ""}Choose a bar to filter by it.`,
    ),
  ];
}

/** Totals, the counts over time, and a breakdown that filters. */
export function overviewView(selection: Selection): View {
  const { time, dimensions } = selection;
  const [totals, overTime, breakdown] = [region("tiles"), region(), region()];
  let dimension = dimensions.find((name) => /country/i.test(name)) ?? dimensions[0];
  const showBars = (): unknown => dimension !== undefined && breakdown.show(() => bars(selection, dimension));
  const chooser = select("breakdown", dimensions, dimensions.indexOf(dimension), (index) => {
    dimension = dimensions[index];
    showBars();
  });
  const element = h(
    "div",
    { className: "stack" },
    totals.element,
    h(
      "div",
      { className: "split" },
      time !== undefined && card("Over time", [], overTime.element),
      dimension !== undefined && card("Breakdown", [field("By", chooser)], breakdown.element),
    ),
  );
  const refresh = (): void => {
    const series = time === undefined ? undefined : readSeries(selection, time);
    totals.show(() => tiles(selection, series));
    if (series) overTime.show(async () => trend(selection, await series));
    showBars();
  };
  return { element, refresh };
}
