// Seeded statements that compare a row with others: correlated subqueries, first times and statistics.

export function cohortShapes({ pick, chance }, { condition, where, key, aggregate, plain }) {
  const not = () => pick(["", "not "]);
  const tie = () =>
    pick([
      `e.dt ${pick(["=", "<", ">="])} a.dt + ${pick([0, 1, 7])}`,
      `e.level ${pick(["=", "<>", ">"])} a.level`,
      `e.city ${pick(["=", "is not distinct from"])} a.city`,
      "(e.event = a.event or a.paid)",
    ]);

  function exists() {
    const byUser = chance(0.6);
    const test = () => {
      const link = byUser ? `e.${pick(["user_id", "payer"])} = a.user_id` : tie();
      return `${not()}exists (select 1 from events e where ${link} and ${tie()} and (${condition()}))`;
    };
    const [from, measures] = byUser
      ? pick([
          ["events", "count(distinct user_id)"],
          ["(select distinct user_id, dt, level, city, event, paid from events)", "count(*)"],
        ])
      : ["events", "count(*), sum(amount), count(distinct device)"];
    return `select event, ${measures} from ${from} a where ${test()}${chance(0.3) ? ` and ${test()}` : ""} group by 1`;
  }

  function correlated() {
    const column = pick(["dt", "level", "city"]);
    const link = `e.${column} ${pick(["=", "<=", "is distinct from"])} a.${column}`;
    const measure = pick(["count(distinct user_id)", "count(*)", "sum(amount)", "max(level)"]);
    const subquery = pick([
      `(select ${measure} from events e where ${link} and (${condition()}))`,
      `'buy' ${not()}in (select event from events e where ${link})`,
    ]);
    return `select ${column}, ${subquery} from (select distinct ${column} from events) a`;
  }

  function firstTimes() {
    const firsts = `select user_id, ${pick(["min", "max"])}(ts) as t from events e${where()} group by 1`;
    const cohort = pick(["t::date", "date_trunc('week', t)::date", "t is null", "date_diff('day', t, ts)", "dt > t"]);
    return `with f as (${firsts}) select ${cohort}, count(distinct e.user_id)
      from events e ${pick(["", "left "])}join f on f.user_id = e.user_id group by 1`;
  }

  function statistics() {
    const name = pick(["median", "stddev", "var_pop"]);
    const calls = `${name}(${pick(["", "distinct "])}level), quantile_disc(city, 0.25), ${aggregate(plain).sql}`;
    return `select ${key(plain).sql}, ${calls} from events e${where()} group by 1`;
  }

  return [exists, correlated, firstTimes, statistics].map((shape) => () => ({ sql: shape(), ordered: false }));
}
