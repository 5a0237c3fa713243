select count(*), count(distinct user_id) as users from events
select date_trunc('month', ts) as month, count(distinct user_id) as users from events group by 1 order by 1
select city, paid, count(distinct user_id) as users, sum(price) as total, max(score) as best from events group by 1, 2 order by 1 nulls last, 2
select dt, min(price) as least, max(ts) - min(ts) as span from events where dt < '2026-01-08' group by 1 order by 1
select c.name, count(distinct e.user_id) as users from public.events e join countries c on e.country = c.code group by 1 order by 1
select ts, dt, user_id, country, city, paid, price, score from events order by ts limit 40
select country, array_agg(distinct city order by city) as cities from events where city is not null group by 1 order by 1
select array[1.50, null, -0.25] as numbers, array[date '1999-12-31'] as days, 123456789012345678901234567890.000001 as long
select country from events where country = 'none'
