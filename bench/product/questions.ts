// What a product team asks of the product log, in the SQL that an analyst would write. Both engines get the same text.

const PURCHASES = "from events where event = 'purchase'";
const SESSIONS = `with sessions as (
  select session_id, min(ts) as started, max(ts) as ended, count(*) as events from events group by 1)`;

export const PRODUCT_QUESTIONS: Record<string, string> = {
  "Daily users": "select ts::date as day, count(distinct user_id) from events group by 1",
  "Monthly users by platform":
    "select date_trunc('month', ts)::date as month, platform, count(distinct user_id) from events group by 1, 2",
  "Weekly visitors, signed in or not":
    "select date_trunc('week', ts)::date as week, count(distinct coalesce(user_id, anonymous_id)) from events group by 1",
  "Sessions by channel":
    "select channel, count(distinct session_id), count(distinct anonymous_id) from events where ts >= '2026-03-01' group by 1",
  "Anonymous events": "select event, count(*) from events where user_id is null group by 1",
  "Users of the last 30 days": `select count(distinct user_id) from events
    where ts >= timestamp '2026-03-31 14:30:00' - interval '30 days'`,
  "Users during an outage": `select country, count(distinct user_id) from events
    where ts between '2026-02-10 09:15:00' and '2026-02-10 11:40:00' group by 1`,
  "Hour by weekday":
    "select extract(isodow from ts) as weekday, extract(hour from ts) as hour, count(*) from events group by 1, 2",
  "Users by hour on one day": `select date_trunc('hour', ts) as hour, count(distinct user_id) from events
    where ts >= '2026-03-14' and ts < '2026-03-15' group by 1`,
  "Daily users in New York": `select (ts at time zone 'UTC' at time zone 'America/New_York')::date as day, count(distinct user_id)
    from events where country = 'US' group by 1`,
  Stickiness: `with daily as (select ts::date as day, count(distinct user_id) as users from events
      where ts >= '2026-03-01' group by 1)
    select avg(users) / (select count(distinct user_id) from events where ts >= '2026-03-01') from daily`,
  "New users a day": `with firsts as (select user_id, min(ts)::date as day from events where user_id is not null group by 1)
    select day, count(*) from firsts group by 1`,
  "Weekly retention": `with firsts as (select user_id, date_trunc('week', min(ts))::date as cohort from events group by 1)
    select cohort, date_trunc('week', ts)::date - cohort as age, count(distinct user_id)
    from events join firsts using (user_id) group by 1, 2`,
  "Churned in March": `select count(distinct user_id) from events where ts >= '2026-02-01' and ts < '2026-03-01'
    and user_id not in (select user_id from events where ts >= '2026-03-01' and user_id is not null)`,
  "Active days for each user": `select days, count(*) from
    (select user_id, count(distinct ts::date) as days from events where user_id is not null group by 1) u group by 1`,
  Lifecycle: `with weeks as (select distinct user_id, date_trunc('week', ts)::date as week from events where user_id is not null),
    gaps as (select week, week - lag(week) over (partition by user_id order by week) as gap from weeks)
    select week, case when gap is null then 'new' when gap = 7 then 'retained' else 'resurrected' end as state, count(*)
    from gaps group by 1, 2`,
  "Events for each user": `select avg(n), max(n), median(n) from
    (select user_id, count(*) as n from events where user_id is not null group by 1) u`,
  "Power users": `select count(*) from (select user_id from events where user_id is not null and ts >= '2026-03-01'
    group by 1 having count(*) >= 50) u`,
  "Days between first and last visit": `select last::date - first::date as days, count(*) from
    (select anonymous_id, min(ts) as first, max(ts) as last from events group by 1) v group by 1`,
  "Users on several platforms or channels": `select count(*) from (select user_id from events where user_id is not null
    group by 1 having count(distinct platform) > 1 or count(distinct channel) > 2) u`,
  "One user's history": "select ts, event, page, revenue from events where user_id = 'u1234' order by ts",
  "The latest events": `select ts, anonymous_id, event, page from events order by ts desc, anonymous_id limit 100`,
  "Daily revenue and orders": `select ts::date as day, sum(revenue), count(distinct order_id), count(distinct user_id) ${PURCHASES} group by 1`,
  "Revenue for each buyer by country": `select country, sum(revenue) / count(distinct user_id) ${PURCHASES} group by 1`,
  "Price of a unit by category": `select category, avg(revenue / quantity), sum(quantity * 2 + 1) ${PURCHASES} group by 1`,
  "Large orders": "select channel, count(*), count(distinct user_id) from events where revenue > 200 group by 1",
  "Median order": `select platform, median(revenue::double precision) ${PURCHASES} group by 1`,
  "Orders by size": `select floor(revenue / 25) * 25 as bucket, count(*) ${PURCHASES} group by 1`,
  "Three or more purchases": `select count(*) from (select user_id ${PURCHASES} group by 1 having count(*) >= 3) b`,
  "Repeat rate": `select avg(case when orders > 1 then 1.0 else 0 end) from
    (select user_id, count(distinct order_id) as orders ${PURCHASES} group by 1) b`,
  "Top customers": `select user_id, sum(revenue) as spent, count(*) ${PURCHASES} group by 1 order by spent desc, user_id limit 20`,
  "Cohort revenue": `with firsts as (select user_id, date_trunc('month', min(ts))::date as cohort from events group by 1)
    select cohort, date_trunc('month', ts)::date as month, sum(revenue) from events join firsts using (user_id) group by 1, 2`,
  "Value in the first 30 days": `with firsts as (select user_id, min(ts) as first from events where user_id is not null group by 1)
    select date_trunc('week', first)::date as cohort, sum(revenue) / count(distinct f.user_id)
    from firsts f left join events e on e.user_id = f.user_id and e.event = 'purchase' and e.ts < first + interval '30 days'
    group by 1`,
  RFM: `with buyers as (select user_id, max(ts) as latest, count(*) as orders, sum(revenue) as spent ${PURCHASES} group by 1),
    scores as (select ntile(4) over (order by latest, user_id) as r, ntile(4) over (order by orders, user_id) as f,
      ntile(4) over (order by spent, user_id) as m from buyers)
    select r, f, m, count(*) from scores group by 1, 2, 3`,
  "Days to the second order": `with orders as (select ts, lag(ts) over (partition by user_id order by ts) as previous,
      row_number() over (partition by user_id order by ts) as nth ${PURCHASES})
    select avg(ts::date - previous::date) from orders where nth = 2`,
  "Share of the top tenth": `with buyers as (select sum(revenue) as spent, ntile(10) over (order by sum(revenue) desc) as tenth
      ${PURCHASES} group by user_id)
    select tenth, sum(spent) from buyers group by 1`,
  "Hours from sign-up to purchase": `with times as (select user_id, min(ts) filter (where event = 'sign_up') as joined,
      min(ts) filter (where event = 'purchase') as bought from events where event in ('sign_up', 'purchase') group by 1)
    select median(extract(epoch from bought - joined) / 3600.0) from times where bought is not null`,
  "Carts left behind": `select count(distinct session_id) from events where event = 'add_to_cart'
    and session_id not in (select session_id ${PURCHASES})`,
  "Conversion by campaign": `select campaign, count(distinct session_id) filter (where event = 'purchase') * 1.0
    / count(distinct session_id) from events where campaign is not null group by 1`,
  "Steps within a session": `with steps as (select session_id, min(ts) filter (where event = 'view_item') as viewed,
      min(ts) filter (where event = 'add_to_cart') as added, min(ts) filter (where event = 'purchase') as bought
      from events group by 1)
    select count(viewed), count(*) filter (where added > viewed), count(*) filter (where added > viewed and bought > added) from steps`,
  "Session length": `${SESSIONS} select started::date as day, avg(extract(epoch from ended - started)) from sessions group by 1`,
  "Bounce rate": `${SESSIONS} select avg(case when events = 1 then 1.0 else 0 end) from sessions`,
  "Sessions for each user": `select sessions, count(*) from
    (select user_id, count(distinct session_id) as sessions from events where user_id is not null group by 1) u group by 1`,
  "Sessions cut by 30 idle minutes": `with gaps as (select ts - lag(ts) over (partition by anonymous_id order by ts) as gap
      from events where ts >= '2026-03-01')
    select count(*) from gaps where gap is null or gap > interval '30 minutes'`,
  "The next event": `select event, next, count(*) from
    (select event, lead(event) over (partition by session_id order by ts) as next from events) e group by 1, 2`,
  "Landing pages": `select page, count(*) as sessions from
    (select page, row_number() over (partition by session_id order by ts) as nth from events) e
    where nth = 1 group by 1 order by sessions desc, page limit 10`,
  "Revenue by first channel": `with firsts as (select distinct on (user_id) user_id, channel from events
      where user_id is not null order by user_id, ts)
    select f.channel, sum(e.revenue) from events e join firsts f using (user_id) where e.event = 'purchase' group by 1`,
  "Visitors who signed up, by week": `with visitors as (select anonymous_id, min(ts) as first, count(user_id) > 0 as joined from events group by 1)
    select date_trunc('week', first)::date as week, count(*), count(*) filter (where joined) from visitors group by 1`,
  "Load time percentiles": `select app_version, percentile_cont(0.5) within group (order by load_ms),
    percentile_cont(0.95) within group (order by load_ms) from events group by 1`,
  "Slow pages": `select page, avg(load_ms), count(*) filter (where load_ms > 2000) from events
    where page like '/page/1%' group by 1`,
  "Revenue without test accounts": `select date_trunc('month', ts)::date as month, sum(revenue) from events
    where user_id not in (select user_id from users where is_test) group by 1`,
  "Weekly users by plan": `select date_trunc('week', ts)::date as week, plan, count(distinct e.user_id)
    from events e join users u on u.user_id = e.user_id group by 1, 2`,
  "Revenue by company size": `select company_size, sum(revenue), count(distinct order_id)
    from events join users using (user_id) where event = 'purchase' group by 1`,
  "Back a week after signing up": `select signed_up, count(distinct e.user_id) from users u
    join events e on e.user_id = u.user_id and e.ts::date = u.signed_up + 7 group by 1`,
  "Accounts that never bought": `select plan, count(*) from users u
    where not exists (select 1 from events e where e.user_id = u.user_id and e.event = 'purchase') group by 1`,
};
