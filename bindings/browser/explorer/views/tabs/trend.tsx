// Users, rows or a measure over time, with a line for each value of a column.
import type { JSX } from "preact";
import { quoteName } from "../../../../../src/values/names.ts";
import { Card, Hint, Problem, Select } from "../../components/controls.tsx";
import { Disclosure } from "../../components/disclosure.tsx";
import { FigureView } from "../../components/figure-view.tsx";
import { DataTable } from "../../components/table.tsx";
import { formatPoint, TimeChart } from "../../components/time-chart.tsx";
import { fittingPeriod, PERIODS } from "../../figures/periods.ts";
import { countLabel, countSql } from "../../figures/scope.ts";
import { type ChartSeries, type DatedScope, type Metric, MOST_LINES, trend } from "../../figures/series.ts";
import { change, view } from "../../state/address.ts";
import { groupColumns } from "../../state/columns.ts";
import { NOTHING, type TabProps } from "./tab.ts";

/** By their names in the address. */
function metricsOf({ cube, scope }: TabProps): Map<string | undefined, Metric> {
  const metrics = new Map<string | undefined, Metric>();
  metrics.set(undefined, { label: countLabel(scope), sql: countSql(scope), empty: 0 });
  if (scope.counted !== undefined) metrics.set("rows", { label: "Rows", sql: "count(*)", empty: 0 });
  for (const name of cube.model.measures ?? []) {
    metrics.set(`sum:${name}`, { label: `Sum of ${name}`, sql: `sum(${quoteName(name)})`, empty: 0 });
    metrics.set(`avg:${name}`, { label: `Average ${name}`, sql: `avg(${quoteName(name)})`, empty: null });
  }
  return metrics;
}

const Figures = ({ series }: { series: ChartSeries[] }): JSX.Element => (
  <DataTable
    class="pinned"
    headings={["From", ...series.map(({ name }) => name)]}
    isNumeric={(column) => column > 0}
    rows={series[0].points.map(({ from }, i) => [from, ...series.map(({ points }) => formatPoint(points[i]))])}
  />
);

export function Trend(props: TabProps): JSX.Element {
  const { cube } = props;
  const scope = props.scope as DatedScope;
  const { period = fittingPeriod(scope.time), metric: chosen, split } = view.value;
  const metrics = metricsOf(props);
  const metric = metrics.get(chosen);
  const controls = (
    <>
      <Select
        label="Show"
        options={[...metrics].map(([name, { label }]) => [name, label] as const)}
        value={chosen}
        onChange={(metric) => change({ metric })}
      />
      <Select label="Period" options={PERIODS} value={period} onChange={(period) => change({ period })} />
      <Select
        label="Split by"
        options={[NOTHING, ...groupColumns(cube)]}
        value={split}
        onChange={(split) => change({ split })}
      />
    </>
  );
  return (
    <Card title="Trend" controls={controls}>
      {metric ? (
        <FigureView cube={cube} figure={trend} input={{ scope, period, metric, split }}>
          {({ series, hasMore }) =>
            series.length === 0 ? (
              <Hint>No rows match.</Hint>
            ) : (
              <>
                <TimeChart label={`${metric.label} by ${period}`} series={series} />
                {hasMore && (
                  <Hint>{`These are the top ${MOST_LINES} values of ${split}. Add a filter to see others.`}</Hint>
                )}
                <Disclosure summary="Show the figures">{() => <Figures series={series} />}</Disclosure>
              </>
            )
          }
        </FigureView>
      ) : (
        <Problem>This cube has no such measure. Choose another under Show.</Problem>
      )}
    </Card>
  );
}
