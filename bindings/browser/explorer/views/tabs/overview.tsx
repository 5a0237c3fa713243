// Totals, the counts over time, and a breakdown that filters.
import type { JSX } from "preact";
import { periodNumber } from "../../../../../src/analysis/periods.ts";
import { counted, formatCount } from "../../../../../src/values/units.ts";
import { Bar, Card, Hint, Select } from "../../components/controls.tsx";
import { Disclosure } from "../../components/disclosure.tsx";
import { FigureView } from "../../components/figure-view.tsx";
import { DataTable, shortened } from "../../components/table.tsx";
import { formatFigure, formatPoint, TimeChart } from "../../components/time-chart.tsx";
import { countLabel, countSql, toggled, valueLabel } from "../../figures/scope.ts";
import { overTime } from "../../figures/series.ts";
import { totals } from "../../figures/totals.ts";
import { topValues } from "../../figures/values.ts";
import { change, view } from "../../state/address.ts";
import { groupColumns } from "../../state/columns.ts";
import type { TabProps } from "./tab.ts";

const BARS = 12;

const Tile = ({ label, figure, detail }: { label: string; figure: string; detail: string }): JSX.Element => (
  <div class="card tile">
    <span class="bar-label">{label}</span>
    <strong>{figure}</strong>
    <small>{detail}</small>
  </div>
);

function Tiles({ cube, scope }: TabProps): JSX.Element {
  const days = scope.time ? periodNumber(scope.time.to, "day") - periodNumber(scope.time.from, "day") + 1 : 0;
  const formatAverage = (average: number): string => (average < 100 ? formatFigure : formatCount)(average);
  return (
    <FigureView cube={cube} figure={totals} input={scope}>
      {({ count, rows, dailySum }) => (
        <div class="tiles">
          {scope.counted !== undefined && (
            <Tile
              label={countLabel(scope)}
              figure={formatCount(count)}
              detail={days > 1 ? `Exact. Daily counts add up to ${formatCount(dailySum)}.` : "Exact."}
            />
          )}
          {days > 0 && (
            <Tile
              label="Daily average"
              figure={formatAverage(dailySum / days)}
              detail={`Over ${counted(days, "day")}.`}
            />
          )}
          <Tile label="Rows" figure={formatCount(rows)} detail={`Of ${formatCount(cube.rows)} in the cube.`} />
        </div>
      )}
    </FigureView>
  );
}

function OverTime({ cube, scope }: TabProps): JSX.Element | null {
  if (!scope.time) return null;
  return (
    <Card title="Over time">
      <FigureView cube={cube} figure={overTime} input={{ ...scope, time: scope.time }}>
        {(series) => (
          <>
            <TimeChart label={`${countLabel(scope)} by day, week and month`} series={series} asSteps />
            <Disclosure summary="Show the figures">
              {() => (
                <DataTable
                  headings={["Series", "From", countLabel(scope)]}
                  isNumeric={(column) => column === 2}
                  rows={series.flatMap(({ name, points }) =>
                    points.map((point) => [name, point.from, formatPoint(point)]),
                  )}
                />
              )}
            </Disclosure>
          </>
        )}
      </FigureView>
    </Card>
  );
}

function Breakdown({ cube, scope }: TabProps): JSX.Element | null {
  const columns = groupColumns(cube);
  const column = view.value.breakdown ?? columns.find((name) => /country/i.test(name)) ?? columns.at(0);
  if (column === undefined) return null;
  const own = scope.filters.find((filter) => filter.column === column && !filter.not);
  const others = scope.filters.filter((filter) => filter !== own);
  const toggle = (value: string | null): void => {
    const filters = [...others, toggled(own ?? { column, values: [] }, value)].filter(
      ({ values }) => values.length > 0,
    );
    change({ filters: filters.length > 0 ? filters : undefined });
  };
  const input = { scope: { ...scope, filters: others }, column, rank: countSql(scope), limit: BARS + 1 };
  return (
    <Card
      title="Breakdown"
      controls={<Select label="By" options={columns} value={column} onChange={(breakdown) => change({ breakdown })} />}
    >
      <FigureView cube={cube} figure={topValues} input={input}>
        {(top) => (
          <div>
            {top.slice(0, BARS).map(({ value, figure }) => (
              <button
                key={JSON.stringify(value)}
                type="button"
                class={own?.values.includes(value) === false ? "bar muted" : "bar"}
                aria-pressed={own?.values.includes(value) ?? false}
                onClick={() => toggle(value)}
              >
                <Bar label={shortened(valueLabel(value))} share={figure / (top[0].figure || 1)}>
                  {formatCount(figure)}
                </Bar>
              </button>
            ))}
            <Hint>
              {top.length === 0
                ? "No rows match."
                : `${top.length > BARS ? `The top ${BARS}. ` : ""}Choose a bar to filter by it.`}
            </Hint>
          </div>
        )}
      </FigureView>
    </Card>
  );
}

export const Overview = (props: TabProps): JSX.Element => (
  <>
    <Tiles {...props} />
    <div class="split">
      <OverTime {...props} />
      <Breakdown {...props} />
    </div>
  </>
);
