import { expect, test } from "vitest";
import { compile } from "../../src/expression/compile.ts";
import { cutOfGrain } from "../../src/expression/grain.ts";
import { bindRowExpression } from "../../src/expression/row-expression.ts";
import { SqlText } from "../../src/expression/sql-text.ts";
import { parseTimestamp } from "../../src/values/calendar.ts";
import { zoneNamed } from "../../src/values/zones.ts";

const COLUMNS = [{ name: "ts", type: { kind: "timestamp" } }];
const GRAINS = ["minute", "hour", "day"];
const CLOCKS = ["00:00:00", "00:00:00.5", "00:01:00", "09:59:59", "10:00:30", "10:30:00", "10:45:00", "23:59:59.5"];
const TIMES = ["2011-01-30", "2011-01-31", "2011-02-01"].flatMap((day) =>
  CLOCKS.map((clock) => parseTimestamp(`${day} ${clock}`).micros),
);

// Each expression comes with the coarsest grain that answers it.
test.each([
  ["ts < '2011-02-01'", "day"],
  ["'2011-02-01' <= ts", "day"],
  ["ts <= '2011-01-31 23:59:59.999999'", "day"],
  ["ts::date <= '2011-01-31' and ts is not null", "day"],
  ["date_trunc('week', ts + interval '1 month 2 days')", "day"],
  ["to_char(ts, 'YYYY-MM') || extract(dow from ts)", "day"],
  ["coalesce(ts, '2011-01-01')::date", "day"],
  ["date_trunc('month', ts) + interval '30 days' > ts", "day"],
  ["date_diff('day', '2011-01-01', ts)", "day"],
  ["ts >= '2011-01-31 10:00'", "hour"],
  ["hour(ts)", "hour"],
  ["(ts - interval '8 hours')::date", "hour"],
  ["strftime(ts, '%H')", "hour"],
  ["ts < '2011-01-31 10:30'", "minute"],
  ["(ts + interval '90 minutes')::date < '2011-02-01' or minute(ts) = 1", "minute"],
  ["ts", undefined],
  ["ts <= '2011-01-31'", undefined],
  ["ts > '2011-01-31'", undefined],
  ["ts = '2011-01-31'", undefined],
  ["ts between '2011-01-30' and '2011-01-31 23:59:59'", undefined],
  ["ts > date_trunc('day', ts)", undefined],
  ["ts::text", undefined],
  ["extract(epoch from ts)", undefined],
])("%s needs the grain %s", async (sql, coarsest) => {
  const expression = await bindRowExpression(sql, COLUMNS);
  const { evaluate } = compile(expression, new SqlText(sql));
  const on = (times) => evaluate([times], times.length).join();
  for (const [i, grain] of GRAINS.entries()) {
    const exact = i <= GRAINS.indexOf(coarsest);
    expect(cutOfGrain(expression, "ts", grain) === undefined).toBe(exact);
    expect(on(TIMES.map((time) => zoneNamed("UTC").startOf(time, grain))) === on(TIMES)).toBe(exact);
  }
});
