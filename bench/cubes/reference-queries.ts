// Seven questions about the reference log. A peer gets every spelling listed for it, and its fastest one counts.
export interface ReferenceQuery {
  name: string;
  ours: string;
  /** Where DuckDB needs other SQL than ours. */
  duckdb?: string[];
  /** DuckDB's bit tricks, which need integer ids. */
  bits: string[];
  chdb: string[];
}

const bitCount = (column: string): string => `bit_count(bitstring_agg(${column}))`;
export const withBitstrings = (sql: string): string =>
  sql.replace(/count\(distinct (\w+)\)/g, (_, column) => bitCount(column));

function counting(name: string, ours: string, ...chdb: string[]): ReferenceQuery {
  const spellings = chdb.flatMap((sql) => [sql, sql.replaceAll("groupBitmapMerge", "groupBitmapOr")]);
  return { name, ours, bits: [withBitstrings(ours)], chdb: [...new Set(spellings)] };
}

const WEEK = "dt between '2026-01-15' and '2026-01-21'";
const CARTS = "event = 'add_to_cart' and country = 'US'";
const NEXT_WEEK = "dt between '2026-01-11' and '2026-01-17'";
const RETURNED = `select dt, count(distinct user_id) from events
  where ${NEXT_WEEK} and user_id in (select user_id from events where dt = '2026-01-10') group by 1`;

export const REFERENCE_QUERIES: ReferenceQuery[] = [
  counting("Q1 all users", "select count(distinct user_id) from events", "select groupBitmapMerge(users) from by_day"),
  counting(
    "Q2 by day",
    "select dt, count(distinct user_id) from events group by 1",
    "select dt, bitmapCardinality(users) from by_day",
  ),
  counting(
    "Q3 by country",
    "select country, count(distinct user_id) from events group by 1",
    "select country, groupBitmapMerge(users) from by_country group by 1",
  ),
  counting(
    "Q4 by platform and channel, one week",
    `select platform, channel, count(distinct user_id) from events where ${WEEK} group by 1, 2`,
    `select platform, channel, groupBitmapMerge(users) from by_source where ${WEEK} group by 1, 2`,
  ),
  counting(
    "Q5 users and devices, two filters",
    `select count(distinct user_id), count(distinct device_id) from events where ${CARTS}`,
    `select groupBitmapMerge(users), groupBitmapMerge(devices) from by_event where ${CARTS}`,
  ),
  counting(
    "Q6 one day's users over the next 7",
    RETURNED,
    `with (select groupBitmapMergeState(users) from by_day where dt = '2026-01-10') as cohort
      select dt, bitmapAndCardinality(users, cohort) from by_day where ${NEXT_WEEK}`,
  ),
  {
    ...counting(
      "Q7 rolling 7 days",
      `select dt, bitmap_count(bitmap_union(bitmap_agg(user_id))
        over (order by dt range between interval '6 days' preceding and current row)) from events group by dt`,
      "select dt, groupBitmapMerge(users) over (order by dt rows between 6 preceding and current row) from by_day",
    ),
    duckdb: [
      `select days.dt, count(distinct user_id) from (select distinct dt from events) days
        join (select distinct dt, user_id from events) seen on seen.dt between days.dt - 6 and days.dt group by 1`,
    ],
    bits: [
      `select dt, bit_count(bit_or(users) over (order by dt range between interval '6 days' preceding and current row))
        from (select dt, bitstring_agg(user_id) as users from events group by 1)`,
    ],
  },
];

/** The users of each day who came back on each day from then on. */
export const DUCKDB_TRIANGLES = [
  `
  with seen as (select distinct dt, user_id from events), first as (select user_id, min(dt) as cohort from seen group by 1)
  select cohort, dt - cohort, count(*) from seen join first using (user_id) group by 1, 2`,
  `with days as (select dt, bitstring_agg(user_id) as users from events group by 1),
    seen as (select dt, users, bit_or(users) over (order by dt rows between unbounded preceding and 1 preceding) as earlier from days),
    cohorts as materialized (select dt as cohort, coalesce(users & ~earlier, users) as starters from seen)
  select cohort, dt - cohort, bit_count(starters & users) as users from cohorts join days on dt >= cohort where bit_count(starters & users) > 0`,
  `with masks as (select bit_or(1::bigint << (dt - date '2026-01-01')) as mask from events group by user_id),
    kinds as (select mask, bit_count((mask & -mask) - 1)::integer as first, count(*) as users from masks group by mask)
  select date '2026-01-01' + first, day - first, sum(users) from kinds, range(30) days(day) where (mask >> day) & 1 = 1 group by 1, 2`,
];

/** Rows as sorted lines of text, which compare across engines. */
export function comparable(rows: readonly (object | unknown[])[]): string[] {
  return rows.map((row) => Object.values(row).map(String).join("|")).sort();
}
