// Statements that mean the same to triecube and to DuckDB, by feature.
const statements = (text) =>
  text
    .split(";\n")
    .map((sql) => sql.trim().replace(/\s+/g, " "))
    .filter(Boolean);

export const ON_EVENTS = {
  "aggregates and groups": statements(`
    select count(distinct user_id), count(distinct device), count(*), count(amount) from events;
    select country, sum(amount), min(amount), max(weight), avg(quantity), avg(weight), sum(weight) from events group by 1 order by 1;
    select date_trunc('month', ts)::date as month, count(distinct user_id) from events group by month order by month;
    select upper(event) || '-' || coalesce(country, '?'), count(*) from events group by 1;
    select level + quantity_sum from (select level, sum(quantity) as quantity_sum from events group by level) t;
    select level > 0, event, count(distinct payer) from events where dt between '2026-01-26' and '2026-02-02' group by 1, 2;
    select count(*), count(distinct user_id), sum(amount), max(level), min(city) from events where country = 'nowhere';
    select country, count(*) from events where false group by 1;
    select count(*), sum(amount), count(distinct user_id) from events where 1 = 0;
    select 'all' as scope, count(distinct user_id), sum(amount) from events group by 1;
    select 'all' as scope, count(*) from events where event = 'none' group by 1;
    select sum(quantity) * 1.0 / count(*), count(*) / count(distinct user_id) from events;
    select 10 / level, count(*) from events where level <> 0 group by 1;
    select count(*) from events where level <> 0 and 10 / level > 3;
    select count(*) from events where ts >= '2026-01-27' and ts < '2026-02-01';
    select extract(dow from ts), count(ts), count(distinct ts::date) from events group by 1;
    select event, min(ts)::date, date_trunc('week', max(ts) filter (where level > 1)) from events group by 1;
    select 1 from events having count(*) > 5;
    select 1 + 1, 'a';
  `),
  names: statements(`
    select COUNTRY, "Country", e.country, count(*) from EVENTS e group by country;
    select 渠道, count(distinct user_id) as 用户 from events group by 渠道 order by 用户, 1;
    select main.events.event, count(*) from main.events group by 1;
    select event as kind, count(*) as n from events group by kind having n > 380 order by n desc, kind;
    select event, sum(amount) as amount from events group by 1 having amount > 0 order by amount;
    select event, count(*) as n from events group by 1 order by -n, 1;
    select x, y from (select event, count(*) from events group by 1) as t (x, y);
    select t.*, 1 from (select event, count(*) from events group by 1) t;
  `),
  "filtered aggregates": statements(`
    select dt, count(distinct user_id) filter (where event = 'buy'), count(*) filter (where level > 1), sum(amount) filter (where country = 'FR') from events group by 1;
    select count(distinct case when event = 'buy' then user_id end), count(distinct case event when 'cart' then user_id when 'view' then null else user_id end) from events;
    select country, sum(case when event = 'buy' then amount else 0 end), sum(case when level > 0 then 1 else 0 end) from events group by 1;
    select dt, sum(case when event = 'buy' then amount when event = 'cart' then -amount else quantity end) from events group by 1;
    select avg(case when level > 0 then amount else 0 end), min(case when level > 0 then amount else 7 end), count(case when level > 0 then 1 end) from events;
    select sum(case when level = 0 then 0 else 10 / level end), count(*) from events;
    select sum(10 / level) from events where level <> 0;
    select event, sum(amount * 2), sum(0.5 * quantity), avg(amount / 4), sum(quantity::double), max(quantity::decimal(9, 2)), count(-weight) from events group by 1;
    select event, sum(coalesce(amount, 0)), avg(coalesce(quantity, 0)), sum(2), max(3), count(1), count(null) from events group by 1;
    select event, avg(amount), count(*) from events where amount is not null group by 1;
    select count(distinct case when level > 0 then user_id end) filter (where dt between '2026-01-26' and '2026-02-01') from events group by event, date '2024-02-02';
    select count(*) filter (where false), sum(amount) filter (where true), count_if(level > 1)::int, bool_or(level > 3), bool_and(level > -3) from events;
  `),
  "aggregates of dimensions": statements(`
    select event, count(distinct country), min(city), max(country), min(dt), count(city), count(distinct user_id) from events group by 1;
    select country, sum(level * level), avg(length(city)), sum(distinct level), avg(distinct level), sum(level), sum(amount) from events group by 1;
    select shop, count(distinct shop), count(distinct user_id) from events group by 1;
    select count(distinct shop), count(shop), sum(amount) from events where shop > 's3';
    select level, sum(level), count(distinct level) filter (where event = 'buy') from events group by 1;
  `),
  "grouping sets": statements(`
    select country, event, count(distinct user_id), sum(amount), grouping(country, event) from events group by rollup (country, event);
    select country, event, count(distinct user_id), max(city), grouping(event) from events group by cube (1, 2);
    select country, event, level, count(*) from events group by grouping sets ((country, event), level, (), ());
    select dt, event, city, count(*) from events group by dt, rollup ((event, city)) having grouping(event) = 1 or count(*) > 9;
    select case when grouping(event) = 1 then 'total' else event end, count(*) from events group by rollup (event) order by 1;
    select event from events where false group by rollup (event);
    select k, count(*) from (select 'x' as k from events) t group by rollup (k);
    select a, b, count(*) from (select event as a, event as b from events) t group by rollup (a, b);
  `),
  "order, limits and distinct": statements(`
    select country, count(distinct user_id) from events group by 1 order by country desc;
    select dt, city, level, count(*) as n from events group by 1, 2, 3 order by n desc, 1, 2 nulls first, 3 limit 7 offset 2;
    select event from events group by 1 order by sum(quantity) limit 2;
    select event from events group by 1 order by 1 limit all offset 1;
    select event from events limit 0;
    select distinct country, level > 0 from events;
    select distinct date_trunc('week', ts) from events order by 1;
    select distinct count(*) / 50 from events group by dt;
    select distinct on (event) event, dt, count(*) as n from events group by 1, 2 order by event, n desc, dt;
    select event, level from events where city = 'Nice' and dt = '2026-01-26';
    select event, level from events order by 1, 2 limit 45;
    select count(*) from (select event from events limit 700) t;
  `),
  "subqueries and common tables": statements(`
    with buys as (select * from events where event = 'buy') select country, count(distinct user_id), sum(amount) from buys where level > 0 group by 1;
    select m, count(distinct u), sum(a) from (select date_trunc('month', ts) as m, user_id as u, amount * 2 as a, device from events) t group by 1;
    select avg(n), max(n), count(*), count(distinct n) from (select dt, count(distinct user_id) as n from events group by 1) t;
    with daily as (select dt, count(*) as n from events group by 1) select dt from daily where n > (select avg(n) from daily);
    with a as (select event, level from events), b (e) as (select event from a where level > 1) select e, count(*) from b group by 1;
    select country, count(distinct user_id) * 100.0 / (select count(distinct user_id) from events) from events group by 1;
    select count(distinct user_id) from events where dt = (select max(dt) from events);
    select count(*), sum(amount) from events where (select count(*) from events) > 5;
    select count(*) from events where country in (select country from events group by 1 order by count(*) desc, 1 limit 2);
    select count(*) from events where city not in (select city from events where level = 1);
    select exists (select 1 from events where event = 'buy'), not exists (select * from events where level > 99), (select event from events where false);
    select count(*), sum(level) from (select distinct event, level from events) t;
    select count(*), count(distinct event) from (select event, date_trunc('month', ts) from events group by 1, 2) t;
    select * from (values (1, 'a'), (2.5, null)) as v (n, t) order by n desc;
  `),
  "set operations": statements(`
    select 'day' as grain, dt, count(distinct user_id) from events group by 2 union all select 'all', null, count(distinct user_id) from events order by 1, 2;
    select event from events union select city from events union all select 'view';
    select sum(quantity) from events union all select sum(amount) from events union all (select level from events order by 1 limit 1);
    select city from events intersect select 'Nice' union all select null;
    select level from events where event = 'buy' except select level + 3 from events;
    select level from events where event = 'view' except all select level from events where event = 'buy';
    select level from events where event = 'view' intersect all select level from events where event = 'buy';
    select count(distinct id) from (select user_id as id from events union all select device from events) t where id <> 'u1';
    select date_trunc('month', ts), count(*) from (select ts from events union all select ts from events where level > 0) t group by 1;
  `),
  joins: statements(`
    select h, count(ts), count(distinct user_id) from generate_series(timestamp '2026-01-25', timestamp '2026-02-03', interval '1 hour') g (h) left join events on ts >= h and ts < h + interval '90 minutes' group by 1;
    select count(*), count(a.ts), count(b.ts) from events a full join events b on a.amount between b.amount and b.amount + b.level;
    select a.event, count(*) from events a join events b on a.event = b.event and a.weight > b.weight and b.quantity >= a.level group by 1;
    select count(*) from events a where not exists (select 1 from events b where b.city = a.city and b.amount > a.amount + 100);
    select count(*) from events a join events b on a.level <> 0 and b.level <> 0 and 60 / a.level < 20 / b.level and a.amount > b.amount;
    select count(*) from events a join events b on (a.user_id = b.payer and a.level > 1) or (a.user_id = b.payer and b.city = 'Nice');
    select count(*) from events where not ((level > 0 and city = 'Nice') or level > 0) or (level <> 0 and 10 / level > 3 and event = 'buy');
    select pattern, count(*) from events join (values ('u1%'), ('%2_'), (null)) p (pattern) on user_id like pattern group by 1;
    with d as (select dt, count(distinct user_id) as n from events group by 1) select a.dt, a.n - b.n from d a left join d b on b.dt = a.dt - 1;
    select * from (select city, count(*) as a from events where level = 4 and dt < '2026-01-27' group by 1) x full join (select city, count(*) as b from events where level = 3 and dt = '2026-02-01' group by 1) y using (city);
    select * from (select event, count(*) as a from events group by 1) x natural join (select event, sum(amount) as b from events group by 1) y;
    select event, n * 1.0 / total from (select event, count(*) as n from events group by 1) x, (select count(*) as total from events) y;
    select v.n, x.flag, x.c from (select level, 'seen' as flag, coalesce(count(*), 0) as c from events group by 1) x right join (values (1), (9)) v (n) on x.level = v.n and x.c > 1;
    select d.dt, count(distinct e.user_id), sum(e.amount), count(*), max(e.city) from (select distinct dt from events) d join events e on e.dt between d.dt - 2 and d.dt group by 1;
    select v.e, count(*), count(e.event), count(distinct e.user_id), sum(e.amount), sum(v.w) from (values ('buy', 2), ('none', 3)) v (e, w) left join events e on e.event = v.e group by 1;
    select v.e, sum(t.a), count(t.one) from (values ('buy'), ('none')) v (e) left join (select event, coalesce(amount, 0) as a, 1 as one from events) t on t.event = v.e group by 1;
    with p as (select date '2026-02-01' as start) select count(distinct user_id), sum(quantity) from events, p where ts >= p.start;
    select count(*), sum(a.quantity), sum(b.quantity) from events a join events b on a.city = b.city and a.level = b.level where a.dt = '2026-01-25' and b.dt = '2026-01-26';
  `),
  windows: statements(`
    select ts, round(stddev(weight) over (order by dt), 8), round(covar_samp(weight, quantity) over (partition by event order by ts, device rows 9 preceding), 8) from events;
    select ts, last_value(payer ignore nulls) over w, first_value(amount ignore nulls) over w, nth_value(city, 2 ignore nulls) over w, lag(amount ignore nulls) over w, lead(payer, 2, 'none' ignore nulls) over w, lag(city respect nulls) over w from events window w as (partition by user_id order by ts, device);
    select ts, count(distinct user_id) over (order by dt), count(distinct city) filter (where level > 0) over (partition by event order by ts, device rows between 6 preceding and 2 preceding), count(distinct payer) over (order by dt range interval '1 month' preceding) from events;
    select dt, sum(count(*)) over (order by dt), avg(count(distinct user_id)) over (order by dt rows between 2 preceding and current row) from events group by 1;
    select dt, event, rank() over w, dense_rank() over w, percent_rank() over w, cume_dist() over w from events group by 1, 2 window w as (partition by event order by count(*) / 5 desc);
    select dt, row_number() over (order by dt), ntile(5) over (order by dt), lag(count(*)) over (order by dt), lead(sum(amount), 2, 0) over (order by dt) from events group by 1;
    select dt, sum(sum(amount)) over (order by dt range between interval '2 days' preceding and interval '1 day' following) from events group by 1;
    select level, min(count(*)) over (order by level desc range between 1 preceding and 2 following), count(*) over (order by level range between 3 following and 4 following) from events group by 1;
    select level, event, sum(count(*)) over (order by level groups between 1 preceding and 1 following), sum(count(*)) over (order by level) from events group by 1, 2;
    select dt, first_value(dt) over (w rows 3 preceding), last_value(dt) over (w rows between current row and unbounded following), nth_value(dt, 3) over w from events group by 1 window w as (order by dt);
    select event, count(*) * 1.0 / sum(count(*)) over (), count(*) filter (where event > 'c') over (), max(sum(weight)) over (order by event rows between 2 preceding and 1 preceding) from events group by 1;
    select * from (select event, city, row_number() over (partition by event order by count(distinct user_id) desc, city) as place from events group by 1, 2) t where place <= 2;
    select distinct event, count(*) over (partition by event) from events;
  `),
  "tests of ids": statements(`
    select dt, count(distinct user_id) from events where user_id in (select user_id from events where dt = '2026-01-26') group by 1;
    select dt, count(distinct user_id) from events where user_id not in (select user_id from events where event = 'buy') group by 1;
    select dt, count(distinct user_id) from events where user_id not in (select user_id from events where event = 'view') group by 1;
    select dt, city, level, count(distinct user_id) from events where user_id not in (select user_id from events where event = 'none') group by 1, 2, 3;
    select count(distinct user_id), min(dt) from events where user_id in (select payer from events) and user_id not in (select user_id from events where event = 'cart' and level = 1);
    select count(distinct user_id) from events where user_id in (select user_id from events where event = 'buy' and user_id in (select user_id from events where level = 4));
    select event, count(distinct user_id) from events where city = 'Nice' or user_id in (select payer from events where level = 0) group by rollup (1);
    select user_id in (select payer from events where payer is not null) as pays, user_id is null, count(distinct user_id) from events group by 1, 2;
    select dt, count(distinct user_id), sum(amount), count(distinct case when user_id in (select user_id from events where dt = '2026-01-25') then user_id end) from events group by 1;
    with cohort as (select distinct user_id from events where dt = '2026-01-25') select count(distinct user_id) from events where event = 'buy' and user_id in (select user_id from cohort);
    select dt, city, count(distinct payer) from events where payer is not null group by 1, 2;
    select distinct event from events where user_id is null;
    select dt, count(distinct user_id) from events where user_id = 'u3' or user_id in ('u200', 'nobody') group by 1;
    select count(distinct user_id), count(distinct user_id) filter (where user_id not in ('u1', null)) from events where user_id <> 'u2';
    select count(distinct device) from events where device in (select replace(user_id, 'u', 'd') from events where level = 1);
    select count(distinct user_id) from events where user_id in (select user_id from events group by 1 having count(distinct dt) > 4);
    select sum(amount) from events where shop in (select shop from events where level = 4 and dt = '2026-01-25');
  `),
  "values of ids": statements(`
    select distinct user_id from events where event = 'buy' and level = 2 order by 1;
    select event, count(distinct user_id), min(user_id), count(distinct left(user_id, 2)) from events where user_id like 'u1%' group by 1;
    select count(*) from (select distinct user_id from events) t;
    select count(*) from (select user_id from events where event = 'buy' group by user_id) t;
    select first_day, count(*) from (select user_id, min(dt) as first_day from events group by 1) t group by 1;
    with firsts as (select user_id, min(dt) as cohort from events group by 1) select cohort, dt - cohort, count(distinct e.user_id) from events e join firsts f on f.user_id = e.user_id group by 1, 2;
    select a.dt, count(distinct a.user_id), count(distinct b.user_id) from events a left join events b on a.user_id = b.user_id and b.dt = a.dt + 1 group by 1;
  `),
  "joins and groups by id": statements(`
    with c as (select distinct user_id from events where dt = '2026-01-25') select dt, count(distinct e.user_id) from events e join c using (user_id) group by 1;
    with f as (select user_id, min(dt) as cohort from events group by 1), s as (select cohort, count(*) as n from f group by 1) select f.cohort, e.event, count(distinct f.user_id) * 1.0 / max(n) from f join events e on e.user_id = f.user_id join s on s.cohort = f.cohort group by 1, 2;
    with f as (select user_id, min(date_trunc('month', ts)) as cohort from events group by 1) select cohort, date_trunc('month', ts), count(distinct user_id) from events join f using (user_id) group by 1, 2;
    with m as (select distinct user_id, date_trunc('month', ts) as month from events) select a.month, count(*), count(b.user_id), count(a.user_id) from m a left join m b on a.user_id = b.user_id and b.month = a.month + interval '1 month' group by 1;
    with m as (select distinct user_id, dt, city from events) select a.dt, count(*), count(b.user_id), count(a.user_id) from m a full join m b on a.user_id = b.user_id and b.dt > a.dt group by 1;
    with m as (select distinct user_id, event from events) select a.event, b.event, count(*), count(distinct a.user_id), count(distinct b.user_id) from m a full join m b on a.user_id = b.user_id and b.event > a.event group by 1, 2;
    select a.event, count(distinct a.user_id), min(a.dt) from events a left join events b on b.payer = a.user_id where b.payer is null group by 1;
    select count(distinct v.user_id), count(distinct c.user_id), count(distinct b.user_id) from events v left join events c on c.user_id = v.user_id and c.event = 'cart' left join events b on b.user_id = c.user_id and b.event = 'buy' where v.event = 'view';
    select event, last, count(*), sum(last) from (select event, user_id, max(level) filter (where city <> 'Nice') as last, min(dt) from events group by 1, 2) t group by 1, 2;
    select first, last, count(*) from (select user_id, min(event) as first, max(event) as last from events group by 1) t group by 1, 2;
    select event, count(distinct user_id) from events where user_id in (select user_id from events group by 1 having min(dt) = '2026-01-26') group by 1;
    select count(*) from (select distinct b.user_id from events a left join events b on a.user_id = b.user_id and b.level = 4 where a.user_id like 'u1%') t;
    select count(*) from (select distinct a.user_id, b.user_id as other from events a left join events b on a.user_id = b.user_id and b.level = 4) t;
    select count(*), sum(amount) from events join (select user_id, min(dt) as first from events group by 1) f on dt = first;
    select dt, count(distinct user_id) from events a where exists (select 1 from events b where b.user_id = a.user_id and b.dt = '2026-01-25') group by 1;
    select event, count(distinct user_id) from events a where not exists (select * from events where event = 'view' and a.user_id = user_id) group by 1;
    select count(*) from events a where not exists (select 1 from events b where b.city = a.city and b.level = b.level);
    select cohort, count(*) from (select user_id, date_trunc('month', min(ts))::date as cohort from events group by 1) t group by 1;
    select sum(cart), sum(cart * buy), count(*) from (select user_id, max(case when event = 'cart' then 1 else 0 end) as cart, max(case when event = 'buy' then 1 else 0 end) as buy from events group by 1) t;
    select last - first, low, count(*) from (select user_id, min(dt) as first, max(dt) as last, min(level) as low from events group by 1) t group by 1, 2;
    select days, count(*) from (select user_id, count(distinct dt) as days from events group by 1) t group by 1;
    select event, cities, last, count(*), count(user_id) from (select event, user_id, count(distinct city) filter (where level > 1) as cities, max(dt) as last from events group by 1, 2) t group by 1, 2, 3;
    select n, levels, count(*) from (select user_id, count(*) as n, count(level) as levels from (select distinct user_id, dt, level from events) d group by 1) t group by 1, 2;
    select user_id, count(distinct date_trunc('week', dt)) from events group by 1 having count(distinct dt) > 2;
    select count(distinct a.device) from events a join events b on a.device = replace(b.user_id, 'u', 'd') and b.level = 4;
  `),
  "the first and last time": statements(`
    with f as (select user_id, min(ts) as first from events group by 1) select date_trunc('week', first), date_diff('day', first, ts), count(distinct e.user_id) from events e join f using (user_id) group by 1, 2;
    select first::date, count(*) from (select user_id, min(case when event = 'buy' then ts end) as first, max(ts) from events group by 1) t group by 1;
    select count(*) from (select user_id from events group by 1 having min(ts) >= '2026-01-27' and max(ts) < '2026-02-06') t;
    select city, date_diff('day', min(ts), max(ts)), strftime(max(ts) + interval '1 day', '%Y-%m-%d') from events group by rollup (city);
    with f as (select user_id, min(ts) as first from events where event = 'cart' group by 1) select count(distinct e.user_id), count(distinct f.user_id) from events e left join f on e.user_id = f.user_id and e.dt > f.first;
  `),
  "correlated subqueries": statements(`
    select dt, count(distinct user_id) from events a where exists (select 1 from events b where b.user_id = a.user_id and b.dt = a.dt + 1) group by 1;
    select dt, count(distinct user_id) from events a where not exists (select 1 from events b where b.user_id = a.user_id and b.ts < a.dt) and event <> 'view' group by 1;
    select count(distinct user_id) from events a where exists (select 1 from events b where b.payer = a.user_id and b.dt > a.dt and level > 0) and not exists (select * from events c where c.user_id = a.user_id and c.dt < a.dt and a.level > 1);
    select event, count(*), sum(amount), count(distinct device) from events a where exists (select 1 from events b where b.city = a.city and b.level > a.level + 2) group by 1;
    select event, count(*), sum(amount) from events a where not exists (select 1 from events b where b.dt > a.dt and b.level = a.level) group by 1;
    with m as (select distinct user_id, dt from events) select dt, count(*) from m a where exists (select 1 from m b where b.user_id = a.user_id and b.dt > a.dt) group by 1;
    with m as (select distinct user_id, dt from events) select dt, count(*) from m a where not exists (select 1 from events b where b.user_id = a.user_id and b.dt > a.dt) group by 1;
    select count(*), median(n) from generate_series(1, 9) t (n) where exists (select 1 from events where level >= n and user_id like 'u1%');
    select dt, (select count(distinct user_id) from events e where e.dt between d.dt - 6 and d.dt) from (select distinct dt from events) d;
    select city, event, count(*) * 1.0 / (select count(*) from events b where b.city is not distinct from a.city) from events a group by 1, 2;
    select city, (select max(level) from events b where b.city = a.city and b.event = 'none') from events a group by 1;
    select city, count(*), sum(amount), count(distinct user_id) from events a where dt = (select min(dt) from events b where b.city = a.city and b.level = 4) group by 1;
    select count(distinct user_id) from events a where event = 'buy' and dt = (select min(dt) from events b where b.user_id = a.user_id);
    select level, count(*) filter (where event in (select event from events b where b.level = a.level and b.dt = '2026-01-25' and city = 'Nice')) from events a group by 1;
    with m as (select distinct date_trunc('week', ts) as week from events) select week::date, (select count(distinct user_id) from events where ts < week) from m;
    select sum((select count(*) from events b where b.city = a.city)), count(distinct (select max(dt) from events b where b.level = a.level)) from events a;
    select level, exists (select 1 from events b where b.level > a.level), 'buy' not in (select event from events b where b.level < a.level) from events a group by 1;
    select n, (select count(*) from generate_series(1, 4) u (m) where m > (select count(distinct level) from events where level < n - m)) from generate_series(1, 5) t (n);
    select event, (select city from (select city, count(*) as n from events b where b.event = a.event group by 1) t order by n desc, city limit 1) from events a group by 1;
  `),
  statistics: statements(`
    select event, round(corr(weight / 1000, epoch(ts)::double * 1000), 8), round(covar_samp(weight / 1e9, epoch(ts)::double), 9) from events group by 1;
    select event, round(regr_r2(quantity, weight), 9), regr_count(quantity, weight), regr_avgx(quantity, weight), regr_avgy(quantity, weight) from events group by 1;
    select round(covar_pop(level, length(city)), 9), regr_slope(0.1, level), regr_r2(1, level), regr_r2(level, 1) from events;
    select event, median(level), stddev(level), var_pop(level), variance(distinct level), quantile_disc(level, 0.3) from events group by 1;
    select percentile_cont(0.9) within group (order by n), percentile_disc(0.25) within group (order by n desc), stddev_pop(n) from (select dt, count(distinct user_id) as n from events group by 1) t;
    select quantile_cont(days, 0.37), median(days) filter (where days > 2) from (select user_id, count(distinct dt) as days from events group by 1) t;
    select median(first), stddev(first) from (select user_id, min(level) as first from events group by 1) t;
    select median(case when event = 'buy' then level else 1 end), percentile_disc(0) within group (order by city), percentile_disc(1) within group (order by dt) from events;
    select median(level), stddev(level) from events where city = 'nowhere';
    select stddev(n), stddev_pop(n), median(n) from (select count(*) as n from events) t;
    select count(distinct (user_id, dt)), count(distinct (city, level)), countif(level > 1) from events;
  `),
  series: statements(`
    select * from range(5, 0, -2) a (x), range(3) b (y);
    select d::date, count(*) from range(date '2026-01-25', date '2026-01-28', interval 1 day) t (d) join events on dt = d group by 1;
    select d::date from (select unnest(generate_series(date '2026-01-25', date '2026-01-28', interval 1 day)) as d) t;
    select step, n, count(*) from unnest(array['cart', 'buy']) with ordinality s (step, n) join events on event = step group by 1, 2;
    select d::date, count(distinct user_id) from generate_series(date '2026-01-24', date '2026-02-05', interval '1 day') as g (d) left join events on dt = d group by 1;
    select * from generate_series(timestamp '2026-01-31', timestamp '2026-06-01', interval '1 month');
    select n, count(*) from generate_series(9, -3, -3) t (n) join events on level >= n group by 1;
    select count(*), max(n) from generate_series(1, (select max(level) from events)) t (n), generate_series(3, 2);
  `),
  "DuckDB's spellings": statements(`
    select distinct level * 2 as twice, twice + 1 as odd from events where odd > 2;
    select distinct level + 1 as level from events where level = 1;
    select a.* exclude (city, "level"), b.* EXCLUDE dt from (select distinct city, level, event from events) a join (select distinct dt, event from events) b on a.event = b.event;
    select event, list(dt order by dt desc)[1], string_split(event || '-x', '-')[-1], list_contains(list(level), 4), len(list(level) || array[1]) from events group by 1;
    select distinct md5(user_id), md5(repeat(city, level * 14 + 28)), md5(repeat('é', 600)), epoch_ms(ts), level & 3, level | 8, 1 << (level + 2) from events;
    select event, 1, upper(city), count(distinct user_id), sum(level) + 1, from events group by all order by all desc;
    select city, count(*), /* last */ from (select city, event from events GROUP BY ALL) t group by all having count(*) > 1;
    select dayname(ts), monthname(dt), last_day(ts), weekday(dt), weekofyear(dt), strftime(ts, '%a %-d %b %y %w'), len(event), count(*) from events group by all;
    select distinct dt, date_diff('week', date '2026-02-04', ts), date_diff('week', dt, date '2026-01-26') from events;
    select quantile_disc(n, 0.55) from generate_series(1, 100) t (n);
    select distinct date_add(dt, interval 1 month), to_timestamp(level * 40000.5)::timestamp, epoch_ms(level * 1001) from events;
    select distinct a.dt, b.dt, extract(month from age(a.dt + interval '5 hours', b.dt - 30)), extract(hour from age(b.dt, a.dt + interval '5 hours')), extract(day from age(a.dt, b.dt)) from events a, (select distinct dt from events) b;
  `),
  "computed columns": statements(`
    select sum(amount * quantity) from events;
    select event, sum(quantity * amount), avg(revenue), max(quantity * amount), sum(case when level > 0 then quantity * amount end) from events group by 1;
    select quantity > 5, large, count(distinct user_id) from events group by 1, 2;
    select doubled, sum(doubled), count(*) from events where not quantity > 5 and doubled > 0 group by 1;
  `),
};

export const WITH_LOOKUPS = statements(`
  select c.region, count(distinct user_id), sum(amount) from events e join cities c on e.city = c.name group by 1;
  select c.region, c.name, count(*), sum(c.size) from events e left join cities c on c.name = e.city group by 1, 2;
  select c.size, count(*) from events e left join cities c on c.name = e.city and c.region = 'south' and e.level > 0 group by 1;
  select count(*) from events e left join cities c on c.name = e.city where c.name is null;
  select region, count(*) from cities, events where city = name and size < 5 group by 1;
  select region, count(distinct device) from cities join events on city = name group by 1;
  select region, count(*) from cities right join events on city = name group by 1;
  select r.climate, count(*) from events join cities c on city = c.name left join regions r on r.id = c.region group by 1;
  select climate, sum(quantity) from regions, events, cities where id = region and name = city group by 1;
  select c.name, count(e.event), sum(e.amount) from cities c left join events e on e.city = c.name group by 1;
  select c.region, t.n from (select city, count(*) as n from events group by 1) t join cities c on c.name = t.city;
  select c.name, count(*) from events e join cities c on e.level = c.size group by 1;
  select * from cities order by name;
  select region, sum(size), count(*) from cities group by 1;
  select count(*) from events where city in (select name from cities where size = 1);
`);
