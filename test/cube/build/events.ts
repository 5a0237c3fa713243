// Seeded rows, and the answers that a cube of them must give.
import { seeded } from "../../support/random.ts";

export const MODEL = {
  name: "events",
  time: "dt",
  dimensions: ["country"],
  distinct: ["user_id", { column: "payer", dictionary: "user_id" }, { column: "visit", scope: "local" }, "ready"],
  measures: ["amount"],
  types: { ready: "uint32" },
};

const COLUMNS = ["dt", "country", "user_id", "payer", "visit", "ready", "amount"];

export function makeEvents(seed, count, { days = 40, shuffled = false } = {}) {
  const random = seeded(seed);
  const orNull = (value) => (random.chance(0.05) ? null : value);
  return Array.from({ length: count }, (_, row) => {
    const day = shuffled ? random.below(days) : Math.floor((row * days) / count);
    return {
      dt: random.chance(0.002) ? null : new Date(Date.UTC(2026, 0, 1 + day)).toISOString().slice(0, 10),
      country: orNull(random.pick(["US", "NA", "中国", 'a "quoted",\nline'])),
      user_id: orNull(random.chance(0.3) ? "hot" : `user-${random.below(count / 3)}`),
      payer: random.chance(0.1) ? `user-${random.below(count)}` : null,
      visit: orNull(`v${random.below(count / days)}`),
      ready: orNull(random.chance(0.01) ? 4294967295 : random.below(500)),
      amount: orNull(random.below(1000) - 100),
    };
  });
}

export function toCsv(events) {
  const field = (value) => (/[",\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : (value ?? ""));
  const lines = events.map((event) => COLUMNS.map((column) => field(event[column])).join(","));
  return `${[COLUMNS.join(","), ...lines].join("\n")}\n`;
}

const GROUPINGS = [[], ["dt"], ["country"], ["dt", "country"]];
const countedBy = (keys) => ["user_id", "payer", "ready", ...(keys.includes("dt") ? ["visit"] : [])];
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

export function expectedAnswers(events) {
  return GROUPINGS.map((keys) => {
    const groups = new Map();
    for (const event of events) {
      const key = JSON.stringify(keys.map((column) => event[column]));
      if (!groups.get(key)?.push(event)) groups.set(key, [event]);
    }
    const rows = Array.from(groups, ([key, members]) => {
      const present = (column) => members.map((event) => event[column]).filter((value) => value !== null);
      const sum = present("amount").reduce((total, amount) => total + amount, null);
      return [...JSON.parse(key), members.length, sum, ...countedBy(keys).map((name) => new Set(present(name)).size)];
    });
    return sorted(rows);
  });
}

export async function rowsOf(db, sql) {
  return (await db.query(sql)).rows.map(Object.values);
}

export async function answersOf(db) {
  const answers = [];
  for (const keys of GROUPINGS) {
    const list = [
      ...keys,
      "count(*) n",
      "sum(amount)",
      ...countedBy(keys).map((name) => `count(distinct ${name}) ${name}s`),
    ];
    answers.push(sorted(await rowsOf(db, `select ${list} from events ${keys.length ? `group by ${keys}` : ""}`)));
  }
  return answers;
}
