// Seeded parts of a query over the table of tables.ts: its sources, filters, keys and aggregates.
import { either, literal } from "./dialects.ts";
import { KINDS, scalars } from "./scalars.ts";
import { EVENTS } from "./tables.ts";

/** DuckDB has no bitmaps, so its side of each function works on lists. */
const SET_OPERATIONS = {
  bitmap_and: (a, b) => `list_intersect(${a}, ${b})`,
  bitmap_or: (a, b) => `list_distinct(${a} || ${b})`,
  bitmap_andnot: (a, b) => `without(${a}, ${b})`,
  bitmap_xor: (a, b) => `(without(${a}, ${b}) || without(${b}, ${a}))`,
};

export function clauses(random, { grain, days, users }) {
  const { below, chance, pick } = random;
  const dimensions = {
    text: ["country", '"Country"', "e.city", "event", "渠道", "shop"],
    integer: ["level", "E.Level"],
    exact: ["price", "code", "level"],
    boolean: ["paid"],
    date: grain ? ["dt", "ts::date"] : ["dt"],
    timestamp: [grain ? `date_trunc('${grain}', ts)::timestamp` : "ts"],
  };
  const plain = scalars(random, dimensions, days);
  const withLookup = scalars(
    random,
    { ...dimensions, text: ["c.region", "c.name", "city"], integer: ["c.size"] },
    days,
  );

  function source() {
    if (chance(0.15)) return { from: `events e ${pick(["", "left "])}join cities c on c.name = e.city`, ...withLookup };
    const table = pick(["events", "events", "events", "main.events", `(select * from events e where ${condition()})`]);
    return { from: `${table} e`, ...plain };
  }

  function condition({ expression } = plain) {
    const [early, late] = [pick(days), pick(days)].sort();
    return pick([
      () => `event ${pick(["=", "<>"])} '${pick(EVENTS)}'`,
      () => pick([`dt = '${early}'`, `dt between '${early}' and '${late}'`, `ts >= '${early}' and ts < '${late}'`]),
      () => expression("boolean", 1),
      () => expression("boolean", 1),
      () => expression("boolean", 1 + below(3)),
    ])();
  }

  const where = (from) => (chance(0.6) ? ` where ${condition(from)}` : "");
  const filter = (from) => (chance(0.3) ? ` filter (where ${condition(from)})` : "");
  const user = () => pick(["user_id", "user_id", "payer"]);

  function key({ expression }) {
    const kind = pick([...KINDS, "text", "date"]);
    const sql = expression(kind, pick([0, 0, 1, 1, 2]));
    // A bare constant in GROUP BY would be read as a position.
    return /^\(?-?[\d']|^true|^false/.test(sql) ? { kind: "text", sql: "event" } : { kind, sql };
  }

  /** A count of users is an `integer`; an average is `inexact`, and nothing is computed from it. */
  function aggregate(from) {
    const { expression } = from;
    const counted = pick([user(), user(), "device", "shop"]);
    const measure = pick(["amount", "quantity", "bytes", "revenue", "quantity * price"]);
    const extreme = pick(["min", "max"]);
    const kind = pick(KINDS);
    const [result, sql] = pick([
      () => ["integer", `count(distinct ${counted})`],
      () => ["integer", `count(distinct ${counted})`],
      () => ["integer", `count(distinct case when ${condition(from)} then ${counted} end)`],
      () => ["integer", `count(${pick(["*", "*", "1", measure, "weight", expression(kind, 1)])})`],
      () => ["integer", `count(distinct ${expression(kind, below(2))})`],
      () => ["exact", `${pick(["sum", "sum", extreme])}(${measure})`],
      () => ["exact", `sum(case when ${condition(from)} then ${pick([measure, "1"])} ${pick(["", "else 0 "])}end)`],
      () => ["exact", `sum(${pick(["", "distinct "])}${expression("exact", below(2))})`],
      () => ["double", `${pick(["sum", extreme])}(weight)`],
      () => ["inexact", `avg(${pick([measure, "weight", expression("integer", 1)])})`],
      () => [kind, `${extreme}(${expression(kind, below(2))})`],
    ])();
    return { kind: result, sql: sql + filter(from) };
  }

  const idsWhere = (column, test) => `coalesce(list_distinct(list(${column}) filter (where ${test})), [])`;

  function bitmap(from, depth) {
    if (depth === 0) {
      const [column, test] = [user(), condition(from)];
      return either(`bitmap_agg(${column}) filter (where ${test})`, idsWhere(column, test));
    }
    const [name, onLists] = pick(Object.entries(SET_OPERATIONS));
    const [a, b] = [bitmap(from, below(depth)), bitmap(from, below(depth))];
    return either(`${name}(${a}, ${b})`, onLists(a, b));
  }

  function bitmapAggregate(from) {
    const set = bitmap(from, below(3));
    const [column, values] = pick([
      ["event", EVENTS],
      ["dt", days],
    ]);
    const wanted = Array.from({ length: 1 + below(3) }, () => literal(pick(values)));
    const shared = wanted.map((value) => idsWhere("user_id", `${column} = ${value}`)).reduce(SET_OPERATIONS.bitmap_and);
    const member = literal(pick(users));
    const [kind, ours, duckdb] = pick([
      ["integer", `bitmap_count(${set})`, `len(${set})`],
      ["integer", `bitmap_count(${set})`, `len(${set})`],
      ["integer", `intersect_count(user_id, ${column}, array[${wanted}])`, `len(${shared})`],
      ["list", `bitmap_to_array(${set})`, set],
      ["list", `intersect_value(user_id, ${column}, array[${wanted}])`, shared],
      ["boolean", `bitmap_contains(${set}, ${member})`, `list_contains(${set}::text[], ${member})`],
    ]);
    return { kind, sql: either(ours, duckdb) };
  }

  /** A condition on `user_id`, which the cube answers with bitmap algebra. */
  function userTest(depth = 2) {
    const not = pick(["", "not "]);
    const column = user();
    const subquery = (test) =>
      `user_id ${not}in (select ${pick(["", "distinct "])}${column} from events e where ${test})`;
    const forms = [
      () => subquery(condition()),
      () => subquery(`${column} is not null and (${condition()})`),
      () => `user_id ${not}in (${literal(pick(users))}, ${literal(pick([null, ...users]))})`,
      () => `user_id is ${not}null`,
    ];
    const nested = [
      () => `(${userTest(depth - 1)} ${pick(["and", "or"])} ${chance(0.5) ? userTest(depth - 1) : condition()})`,
      () => `not (${userTest(depth - 1)})`,
      () => `user_id ${not}in (select user_id from events e where ${userTest(depth - 1)})`,
    ];
    return pick(depth === 0 ? forms : [...forms, ...nested])();
  }

  return { source, condition, where, key, aggregate, bitmapAggregate, userTest, plain };
}
