import { quoteName } from "../../../../src/values/names.ts";
import type { Figure } from "./figure.ts";
import { countSql, type FigureScope, rowsSql } from "./scope.ts";

/** `dailySum` adds up the counts of the single days. */
export const totals: Figure<FigureScope, { count: number; rows: number; dailySum: number }> = {
  label: "Totals",
  async load({ rows }, scope) {
    const day = scope.time && `${quoteName(scope.time.column)}::date as day`;
    const [[[count, rowCount]], days] = await Promise.all([
      rows(`select ${countSql(scope)} as total, count(*) as row_count\n${rowsSql(scope)}`),
      day ? rows(`select ${day}, ${countSql(scope)} as total\n${rowsSql(scope)}\ngroup by 1`) : [],
    ]);
    const dailySum = days.reduce((sum, [date, total]) => sum + (date === null ? 0 : Number(total)), 0);
    return { count: Number(count), rows: Number(rowCount), dailySum };
  },
};
