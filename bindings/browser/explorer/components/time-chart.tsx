import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ChartSeries } from "../figures/series.ts";
import { Hint } from "./controls.tsx";
import { shortened } from "./table.tsx";

const HEIGHT = 330;
const TICK_WIDTH = 120;
/** With more points than this, dots would hide the line. */
const MOST_DOTS = 40;
const SHORT_NUMBER = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const LONG_NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const SMALL_NUMBER = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

type Point = ChartSeries["points"][number];

export const formatFigure = (value: number | null): string =>
  value === null ? "–" : (Math.abs(value) < 1 ? SMALL_NUMBER : LONG_NUMBER).format(value);

export const formatPoint = ({ value, isPartial }: Point): string =>
  formatFigure(value) + (isPartial ? " (partial)" : "");

/** With `asSteps`, a period spans its days. Otherwise it is one point, at its start. */
function marksOf({ points }: ChartSeries, color: string, asSteps: boolean): Plot.Markish[] {
  const vertices = points.flatMap(({ start, from, to, value, isPartial }) =>
    (asSteps ? [...new Set([from, to])] : [start]).map((day) => ({ x: new Date(day), y: value ?? NaN, isPartial })),
  );
  type Vertex = (typeof vertices)[number];
  const line = { x: "x", stroke: color, strokeWidth: 2 };
  const fill = ({ isPartial }: Vertex): string => (isPartial ? "var(--surface)" : color);
  const hasDots = asSteps ? vertices.length === 1 : vertices.length <= MOST_DOTS;
  const touchesPartial = (i: number): boolean => [i - 1, i, i + 1].some((near) => vertices[near]?.isPartial);
  return [
    Plot.line(vertices, {
      ...line,
      y: ({ y }: Vertex, i: number) => (touchesPartial(i) ? y : NaN),
      strokeDasharray: "2 4",
    }),
    Plot.line(vertices, { ...line, y: ({ y, isPartial }: Vertex) => (isPartial ? NaN : y) }),
    hasDots ? Plot.dot(vertices, { x: "x", y: "y", stroke: color, fill }) : null,
  ];
}

function draw(series: ChartSeries[], asSteps: boolean, width: number): Element {
  const finest = series[series.length - 1].points;
  const values = series.flatMap(({ points }) => points.map(({ value }) => value ?? 0));
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), 0));
  const yTicks = values.every(Number.isInteger) ? Math.min(6, most - least || 1) : 6;
  const every = Math.ceil(finest.length / Math.max(2, Math.floor(width / TICK_WIDTH)));
  const x = ({ start }: Point): Date => new Date(start);
  const title = ({ start }: Point): string => {
    const at = ({ points }: ChartSeries): Point => points.findLast((point) => point.start <= start) as Point;
    return [start, ...series.map((each) => `${each.name.slice(0, 30)}: ${formatPoint(at(each))}`)].join("\n");
  };
  return Plot.plot({
    width,
    height: HEIGHT,
    marginLeft: 48,
    marginRight: 36,
    color: { type: "identity" },
    x: { type: "utc", label: null, ticks: finest.filter((_, i) => i % every === 0).map(x), tickFormat: "%Y-%m-%d" },
    y: {
      domain: [least, most === least ? 1 : most],
      nice: yTicks,
      ticks: yTicks,
      grid: true,
      label: null,
      tickFormat: SHORT_NUMBER.format,
      tickSize: 0,
    },
    marks: [
      ...series.flatMap((each, i) => marksOf(each, `var(--series-${i})`, asSteps)),
      Plot.ruleX(finest, Plot.pointerX({ x, strokeOpacity: 0.3 })),
      Plot.tip(finest, Plot.pointerX({ x, title, frameAnchor: "middle", lineHeight: 1.35 })),
    ],
  });
}

/** Lines over time, at the width of their container. The last series has the shortest periods. */
export function TimeChart({
  label,
  series,
  asSteps = false,
}: {
  label: string;
  series: ChartSeries[];
  asSteps?: boolean;
}): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = container.current as HTMLElement;
    const observer = new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width > 0) element.replaceChildren(draw(series, asSteps, contentRect.width));
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [series, asSteps]);
  const hasPartial = series.some(({ points }) => points.some(({ isPartial }) => isPartial));
  return (
    <>
      <div class="legend">
        {series.map(({ name }, i) => (
          <span key={i} class="bar-label" style={{ "--swatch": `var(--series-${i})` }}>
            {shortened(name)}
          </span>
        ))}
        {hasPartial && <Hint>A dotted line marks a partial period.</Hint>}
      </div>
      <div class="chart" role="img" aria-label={label} ref={container} style={{ height: `${HEIGHT}px` }} />
    </>
  );
}
