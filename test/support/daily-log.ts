// A small seeded log, and its answers worked out with sets.
import { seeded } from "./random.ts";

export const LOG_MODEL = {
  name: "events",
  time: "dt",
  dimensions: ["country"],
  distinct: ["user_id"],
  measures: ["amount"],
};

/** Day 0 is Monday 2023-12-18, which starts a window of 7 days and one of 28. */
export const dayName = (day) => new Date(Date.UTC(2023, 11, 18 + day)).toISOString().slice(0, 10);

export function rowsOfDay(day, { rows = 20, seed = 0 } = {}) {
  const random = seeded(day * 1000 + seed);
  return Array.from({ length: rows }, () => ({
    dt: dayName(day),
    user_id: `u${random.below(rows + 3 * Math.abs(day) + 10 * seed)}`,
    country: random.pick(["DE", "FR", "US"]),
    amount: random.below(100),
  }));
}

/** The rows of the days from `first` to `last`. */
export const rowsOfDays = (first, last, options) =>
  Array.from({ length: last - first + 1 }, (_, i) => rowsOfDay(first + i, options)).flat();

export function toCsv(rows) {
  const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row))];
  return lines.map((fields) => `${fields.join(",")}\n`).join("");
}

export const csvFile = (rows, name = "events.csv") => new File([toCsv(rows)], name);

export const SUMMARY_SQL = `
  select coalesce(dt::text, country, 'all') as key, count(*) as n, count(distinct user_id) as users, sum(amount) as total
  from events group by grouping sets ((dt), (country), ()) order by 1`;

/** What `SUMMARY_SQL` must give for these rows. */
export function summaryOf(rows) {
  const keys = [...new Set(["all", ...rows.flatMap(({ dt, country }) => [dt, country])])].sort();
  return keys.map((key) => {
    const group = rows.filter(({ dt, country }) => [dt, country, "all"].includes(key));
    const total = group.length > 0 ? group.reduce((sum, { amount }) => sum + amount, 0) : null;
    return { key, n: group.length, users: new Set(group.map((row) => row.user_id)).size, total };
  });
}

export const summary = async (db) => (await db.query(SUMMARY_SQL)).rows;

/** The cube's users by their original values, which shows that ids and dictionary agree. */
export async function members(db) {
  const { rows } = await db.query("select bitmap_to_array(bitmap_agg(user_id)) as users from events");
  return rows[0].users.sort();
}

export const membersOf = (rows) => [...new Set(rows.map((row) => row.user_id))].sort();

/** Matches a `TriecubeError`. */
export const refusal = (code, ...parts) => ({
  code,
  message: {
    asymmetricMatch: (message) => parts.every((part) => message.includes(part)),
    toString: () => parts.join(" … "),
  },
});
