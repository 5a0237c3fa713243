// Figures over time. Every period is there, whether or not it has rows.
import type { Period } from "../../../../src/database/index.ts";
import { quoteName } from "../../../../src/values/names.ts";
import type { Cell } from "../backend/protocol.ts";
import type { Asker, Figure } from "./figure.ts";
import { type Span, spansOf } from "./periods.ts";
import { conditionSql, countSql, type FigureScope, rowsSql, valueLabel, valueText } from "./scope.ts";
import { topValues } from "./values.ts";

export const MOST_LINES = 8;

export interface ChartSeries {
  name: string;
  points: (Span & { value: number | null })[];
}

export interface Metric {
  label: string;
  sql: string;
  /** Its value in a period with no rows. An average has none. */
  empty: 0 | null;
}

export type DatedScope = FigureScope & Required<Pick<FigureScope, "time">>;

const periodSql = ({ time }: DatedScope, period: Period): string =>
  `date_trunc('${period}', ${quoteName(time.column)})::date as period`;

function pointsOf(spans: Span[], rows: Cell[][], empty: Metric["empty"]): ChartSeries["points"] {
  const values = new Map(rows.map(([start, value]) => [start, value === null ? empty : Number(value)]));
  return spans.map((span) => ({ ...span, value: values.get(span.start) ?? empty }));
}

async function readPoints({ rows }: Asker, scope: DatedScope, period: Period, metric: Omit<Metric, "label">) {
  const spans = spansOf(scope.time, period);
  const sql = `select ${periodSql(scope, period)}, ${metric.sql} as figure\n${rowsSql(scope)}\ngroup by 1\norder by 1`;
  return pointsOf(spans, await rows(sql), metric.empty);
}

export const overTime: Figure<DatedScope, ChartSeries[]> = {
  label: "Over time",
  load: (asker, scope) =>
    Promise.all(
      Object.entries({ Monthly: "month", Weekly: "week", Daily: "day" } as const).map(async ([name, period]) => ({
        name,
        points: await readPoints(asker, scope, period, { sql: countSql(scope), empty: 0 }),
      })),
    ),
};

export interface TrendInput {
  scope: DatedScope;
  period: Period;
  metric: Metric;
  split?: string;
}

export const trend: Figure<TrendInput, { series: ChartSeries[]; hasMore: boolean }> = {
  label: "Trend",
  async load(asker, { scope, period, metric, split: column }) {
    if (column === undefined) {
      return {
        series: [{ name: metric.label, points: await readPoints(asker, scope, period, metric) }],
        hasMore: false,
      };
    }
    const spans = spansOf(scope.time, period);
    const top = await topValues.load(asker, { scope, column, rank: metric.sql, limit: MOST_LINES + 1 });
    const values = top.slice(0, MOST_LINES).map(({ value }) => value);
    const rows = await asker.rows(
      `select ${periodSql(scope, period)}, ${metric.sql} as figure, ${quoteName(column)} as line\n` +
        `${rowsSql(scope, conditionSql({ column, values }))}\ngroup by 1, 3\norder by 1, 3`,
    );
    const series = values.map((value) => {
      const own = rows.filter((row) => valueText(row[2]) === value);
      return { name: valueLabel(value), points: pointsOf(spans, own, metric.empty) };
    });
    return { series, hasMore: top.length > MOST_LINES };
  },
};
