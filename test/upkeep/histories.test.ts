// Seeded histories of loads and upkeep, each step of which DuckDB repeats on a plain table.
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { dayName } from "../support/daily-log.ts";
import { seeded } from "../support/random.ts";
import { storedTexts } from "../support/store-contents.ts";

const SEEDS = Number(process.env.HISTORIES ?? 4);
const STEPS = 14;
/** Zones with one offset all year, in hours. */
const ZONES = { UTC: 0, "Asia/Tokyo": 9, "Pacific/Honolulu": -10 };
const QUESTIONS = [
  "select DAY::text, count(*)::int, count(distinct user_id)::int, count(distinct session)::int, sum(amount)::int from events group by 1 order by 1",
  "select page, count(distinct user_id)::int, count(event_id)::int from events group by 1 order by 1",
  "select user_id, session, count(*)::int from events group by 1, 2 order by 1, 2",
];

class History {
  settings = { zone: "UTC", key: false, least: 0, roles: 0 };
  /** What a restore goes back to, straight after a drop or a rebuild. */
  undo = undefined;
  serial = 0;

  constructor(seed, store, db, oracle) {
    Object.assign(this, { random: seeded(seed), store, db, oracle });
  }

  get day() {
    return `(ts + interval (${ZONES[this.settings.zone]}) hour)::date`;
  }

  get model() {
    const { zone, key, least, roles } = this.settings;
    return {
      name: "events",
      time: { column: "ts", zone, grain: roles === 1 ? "hour" : "day" },
      dimensions: roles === 1 ? ["page"] : [],
      distinct: ["user_id", ...[["session"], [{ column: "session", scope: "local" }], ["session", "event_id"]][roles]],
      measures: ["amount"],
      details: ["page", "event_id"],
      key: key ? "event_id" : null,
      where: least > 0 ? `amount >= ${least}` : null,
    };
  }

  /** A repeat is the same row again, so it does not matter which copy stays. */
  event(number) {
    const random = seeded(number + 1);
    const user = `user-${random.below(12)}-`;
    const ts = `${dayName(random.below(4))} ${10 + random.below(14)}:${10 + random.below(50)}:00Z`;
    const page = random.pick(["/a", "/b", `/${user}`]);
    return {
      ts,
      user_id: user,
      session: `${user}${random.below(9)}`,
      page,
      amount: random.below(100),
      event_id: `e${number}`,
    };
  }

  /** Adds rows to the table as the model takes them. */
  async insert(rows) {
    const { key, least } = this.settings;
    const fresh = key ? `and event_id not in (select event_id from events)` : "";
    await this.oracle.run(`insert into events select ${key ? "distinct" : ""} * from (${rows})
      as t(ts, user_id, session, page, amount, event_id) where amount >= ${least} ${fresh}`);
  }

  async load(add = (rows) => this.db.build(rows, { model: this.model, append: true })) {
    const rows = Array.from({ length: 40 }, () =>
      this.event(this.random.below(3) ? this.serial++ : this.random.below(this.serial + 1)),
    );
    await add(rows);
    const literal = (value) => (typeof value === "string" ? `'${value}'` : value);
    await this.insert(`values ${rows.map((row) => `(${Object.values(row).map(literal)})`)}`);
  }

  post() {
    return this.load((rows) => this.db.post(rows.map((row) => JSON.stringify(row)).join("\n"), { cube: "events" }));
  }

  async remember() {
    await this.oracle.run("create or replace table earlier as from events");
    return this.settings;
  }

  async drop() {
    const [day, undo] = [dayName(this.random.below(4)), await this.remember()];
    await this.oracle.run(`delete from events where ${this.day} = '${day}'`);
    return (await this.db.drop(day)).rows > 0 ? undo : undefined;
  }

  async rebuild() {
    const { random } = this;
    const undo = await this.remember();
    this.settings = {
      zone: random.pick(Object.keys(ZONES)),
      key: random.below(2) === 0,
      least: random.pick([0, 0, 10]),
      roles: random.below(3),
    };
    await this.db.rebuild({ model: this.model });
    await this.oracle.run("delete from events");
    await this.insert("from earlier");
    return undo;
  }

  async restore() {
    if (!this.undo) return;
    await this.db.restore();
    await this.oracle.run("create or replace table events as from earlier");
    this.settings = this.undo;
  }

  async erase() {
    const user = `user-${this.random.below(12)}-`;
    await this.db.erase({ column: "user_id", values: [user] });
    await this.oracle.run(`delete from events where user_id = '${user}'`);
    expect(await storedTexts(this.store)).not.toContain(user);
  }

  async merge() {
    await this.db.merge();
    return this.undo;
  }

  async vacuum() {
    const keeps = this.random.below(2) === 0;
    await this.db.vacuum(keeps ? {} : { keep: 0 });
    return keeps ? this.undo : undefined;
  }
}

const ACTIONS = [
  "load",
  "load",
  "post",
  "drop",
  "rebuild",
  "rebuild",
  "restore",
  "restore",
  "erase",
  "merge",
  "vacuum",
];

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "history %i agrees with DuckDB after every step",
  async (seed) => {
    const oracle = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
    await oracle.run(
      "create table events (ts timestamp, user_id text, session text, page text, amount int, event_id text)",
    );
    const store = memoryStore();
    const history = new History(seed, store, await open(store), oracle);
    const done = [];
    while (done.length < STEPS) {
      done.push(done.length === 0 ? "load" : history.random.pick(ACTIONS));
      history.undo = await history[done.at(-1)]();
      for (const sql of QUESTIONS) {
        const { rows } = await history.db.query(sql.replace("DAY", "ts::date"));
        const expected = (await oracle.runAndReadAll(sql.replace("DAY", history.day))).getRows();
        expect(rows.map(Object.values), done.join()).toEqual(expected);
      }
    }
    await history.db.verify();
  },
  60_000,
);
