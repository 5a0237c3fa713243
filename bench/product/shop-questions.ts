// Questions about a shop's sales, for the public data sets.

export interface SalesColumns {
  customer: string;
  time: string;
  amount: string;
}

export function shopQuestions({ customer, time, amount }: SalesColumns): Record<string, string> {
  const known = `from events where ${customer} is not null`;
  const month = (of: string): string => `date_trunc('month', ${of})::date`;
  const firsts = `with firsts as (select ${customer}, ${month(`min(${time})`)} as cohort ${known} group by 1)`;
  const customers = `with customers as (select ${customer} as id, max(${time})::date as latest,
    count(distinct ${time}::date) as days, round(sum(${amount})::numeric, 2) as spent ${known} group by 1)`;
  return {
    "Monthly customers": `select ${month(time)}, count(distinct ${customer}) from events group by 1`,
    "Monthly revenue": `select ${month(time)}, sum(${amount}) from events group by 1`,
    "Customers by weekday": `select extract(isodow from ${time}), count(distinct ${customer}) from events group by 1`,
    "Large sales": `select count(*), count(distinct ${customer}) from events where ${amount} > 100`,
    "Median sale": `select ${month(time)}, median((${amount})::double precision) from events group by 1`,
    Retention: `${firsts} select cohort, ${month(time)}, count(distinct ${customer})
      from events join firsts using (${customer}) group by 1, 2`,
    "Cohort revenue": `${firsts} select cohort, ${month(time)}, sum(${amount})
      from events join firsts using (${customer}) group by 1, 2`,
    "Repeat rate": `${customers} select avg(case when days > 1 then 1.0 else 0 end) from customers`,
    "Days with a purchase": `${customers} select days, count(*) from customers group by 1`,
    "Top customers": `${customers} select spent, days from customers order by spent desc, id limit 20`,
    RFM: `${customers} select r, f, m, count(*) from (select ntile(4) over (order by latest, id) as r,
      ntile(4) over (order by days, id) as f, ntile(4) over (order by spent, id) as m from customers) s group by 1, 2, 3`,
    "Days between purchases": `select avg(gap) from (select day - lag(day) over (partition by id order by day) as gap
      from (select distinct ${customer} as id, ${time}::date as day ${known}) d) g`,
  };
}
