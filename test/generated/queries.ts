// Seeded statements. One that is `ordered` sorts its rows fully, so their order is compared too.
import { clauses } from "./clauses.ts";
import { cohortShapes } from "./cohorts.ts";
import { either } from "./dialects.ts";
import { rowShapes } from "./row-shapes.ts";
import { KINDS, scalars } from "./scalars.ts";

const ROW_FRAMES = [
  "2 preceding and current row",
  "1 preceding and 1 following",
  "unbounded preceding and 1 preceding",
  "1 following and unbounded following",
];

/** With `keepsRows`, half of them may need the row table. */
export function queries(random, table, keepsRows) {
  const { below, chance, pick } = random;
  const parts = clauses(random, table);
  const { source, condition, where, key, aggregate, bitmapAggregate, userTest, plain } = parts;
  const list = (count, make) => Array.from({ length: count }, make);
  const named = (items, prefix) => items.map((item, i) => ({ ...item, name: `${prefix}${i}` }));
  const select = (items) => items.map(({ sql, name }) => `${sql} as ${name}`).join(", ");
  const direction = () => pick(["", "", " desc", " nulls first", " desc nulls last"]);
  const sortable = ({ kind }) => KINDS.includes(kind);
  const groupBy = (keys) =>
    keys.length === 0 ? "" : ` group by ${keys.map(({ sql, name }, i) => pick([sql, name, i + 1])).join(", ")}`;

  /** Expressions over earlier results, which `spell` gives the SQL of. */
  function over(items, spell) {
    const ofKind = (kind) =>
      items.filter((item) => item.kind === kind || (kind === "exact" && item.kind === "integer"));
    return scalars(random, Object.fromEntries(KINDS.map((kind) => [kind, ofKind(kind).map(spell)])), table.days);
  }

  /** Sorts by every column that can be, in a random order, and perhaps keeps some rows. */
  function finish(sql, outputs) {
    const usable = outputs.map((item, i) => ({ ...item, position: i + 1 })).filter(sortable);
    if (usable.length === 0 || chance(0.5)) return { sql, ordered: false };
    const order = [pick(usable), ...usable].map(({ name, position }) => pick([name, position]) + direction());
    const limit = pick(["", ` limit ${below(8)}`, ` limit ${1 + below(5)} offset ${below(4)}`]);
    return { sql: `${sql} order by ${order.join(", ")}${limit}`, ordered: true };
  }

  function grouped(keyCount = below(4), makeAggregate = aggregate) {
    const from = source();
    const keys = named(
      list(keyCount, () => key(from)),
      "k",
    );
    const aggregates = named(
      list(1 + below(3), () => makeAggregate(from)),
      "m",
    );
    const rest = ` from ${from.from}${where(from)}${groupBy(keys)}`;
    const outputs = [...keys, ...aggregates];
    return { keys, aggregates, outputs, rest, sql: `select ${select(outputs)}${rest}` };
  }

  function groups(makeAggregate) {
    const { aggregates, outputs, rest } = grouped(below(4), makeAggregate);
    const computed = over(aggregates, ({ sql }) => sql);
    const kind = pick(KINDS);
    if (chance(0.3)) outputs.push({ kind, sql: computed.expression(kind, 2), name: "x" });
    if (chance(0.2)) outputs.push({ kind: "inexact", sql: computed.quotient(below(2)), name: "比率" });
    const counts = aggregates.filter((item) => item.kind === "integer");
    const byAlias = counts.length > 0 && chance(0.5) ? `${pick(counts).name} > ${below(5)}` : undefined;
    const having = chance(0.3) ? ` having ${byAlias ?? computed.expression("boolean", 1)}` : "";
    return finish(`select ${select(outputs)}${rest}${having}`, outputs);
  }

  function groupingSets() {
    const columns = ["country", "event", "level", "dt", "paid", "date_trunc('month', dt)::date", "upper(city)"];
    const names = [...new Set(list(1 + below(3), () => pick(columns)))];
    const subset = () => `(${names.filter(() => chance(0.5)).join(", ")})`;
    const sets = pick([
      `rollup (${names})`,
      `cube (${names})`,
      `grouping sets ((${names}), ${subset()}, ${subset()})`,
      `${names[0]}, rollup (${names})`,
    ]);
    const measures = named(
      list(1 + below(2), () => aggregate(plain)),
      "m",
    );
    const marks = `grouping(${names}), grouping(${pick(names)})`;
    return {
      sql: `select ${names}, ${marks}, ${select(measures)} from events e${where()} group by ${sets}`,
      ordered: false,
    };
  }

  function distinctRows() {
    const from = source();
    const keys = named(
      list(1 + below(3), () => key(from)),
      "k",
    );
    return finish(`select distinct ${select(keys)} from ${from.from}${where(from)}`, keys);
  }

  function lookupAlone() {
    const { expression } = scalars(random, { text: ["name", "region"], integer: ["size"] }, table.days);
    const rest = `from cities where ${expression("boolean", 1)}`;
    const sql = pick([
      `select ${expression(pick(KINDS), 2)}, name ${rest}`,
      `select region, count(*), sum(size), count(distinct ${expression("text", 1)}) ${rest} group by 1`,
    ]);
    return { sql, ordered: false };
  }

  function nested() {
    const inner = grouped(1 + below(3));
    const { expression } = over(inner.outputs, ({ name }) => name);
    const [prefix, from] = pick([
      ["", `(${inner.sql}) t`],
      [`with t as (${inner.sql}) `, "t"],
    ]);
    const rest = `from ${from}${chance(0.5) ? ` where ${expression("boolean", 1)}` : ""}`;
    if (chance(0.5)) {
      const outputs = named(
        list(1 + below(3), () => pick(KINDS)).map((kind) => ({ kind, sql: expression(kind, below(3)) })),
        "y",
      );
      return finish(`${prefix}select ${select(outputs)} ${rest}`, outputs);
    }
    const totals = `count(*), sum(${expression("exact", 1)}), max(${expression(pick(KINDS), 1)}), avg(${expression("integer", 0)})`;
    return {
      sql: `${prefix}select k0, ${totals}, count(distinct ${expression(pick(KINDS), 0)}) ${rest} group by 1`,
      ordered: false,
    };
  }

  function unionAll() {
    const kind = pick(KINDS);
    const branch = (_, i) => {
      const sql = pick([plain.expression(kind, below(2)), plain.expression(kind, 0)]);
      const measure = pick(["count(distinct user_id)", "sum(amount)", "count(*)", "sum(bytes)"]);
      return `select ${i} as branch, ${sql} as k, ${measure} as m from events e${where()} group by 2`;
    };
    const outputs = [
      { kind: "integer", name: "branch" },
      { kind, name: "k" },
      { kind: "exact", name: "m" },
    ];
    return finish(list(2 + below(2), branch).join(" union all "), outputs);
  }

  function windows() {
    const { keys, aggregates, outputs, rest, sql } = grouped(1 + below(2));
    // The same windows stand either beside the aggregates, or over a subquery of them.
    const direct = chance(0.5);
    const spell = (item) => (direct ? item.sql : item.name);
    const values = [...aggregates.filter(sortable), ...keys];
    const numbers = outputs.filter(({ kind }) => ["integer", "exact", "double"].includes(kind));
    const window = () => {
      const partition = chance(0.4) ? `partition by ${spell(pick(keys))} ` : "";
      const withTies = `${partition}order by ${spell(pick(values))}${direction()}`;
      const total = `${partition}order by ${[pick(values), ...keys].map((item) => spell(item) + direction()).join(", ")}`;
      const number = numbers.length > 0 ? spell(pick(numbers)) : "1";
      const summary = `${pick(["sum", "sum", "avg", "min", "max", "count"])}(${number})`;
      return pick([
        `${pick(["rank", "dense_rank"])}() over (${withTies})`,
        `row_number() over (${total})`,
        `${pick(["lag", "lead"])}(${pick([spell(pick(values)), `${number}, ${below(3)}`, `${number}, 1, 0`])}) over (${total})`,
        `${summary} over (${pick([partition, withTies])})`,
        `${summary} over (${total} rows between ${pick(ROW_FRAMES)})`,
      ]);
    };
    const calls = list(1 + below(2), window).join(", ");
    return {
      sql: direct ? `select ${select(outputs)}, ${calls}${rest}` : `select *, ${calls} from (${sql}) t`,
      ordered: false,
    };
  }

  function userSubqueries() {
    const keys = named(
      list(below(3), () => key(plain)),
      "k",
    );
    const counts = [
      { sql: "count(distinct user_id)", name: "users" },
      ...(chance(0.3) ? [{ sql: `count(distinct user_id) filter (where ${userTest(1)})`, name: "some_users" }] : []),
    ];
    const tests = chance(0.5) ? userTest() : `(${condition()}) and ${userTest()}`;
    return {
      sql: `select ${select([...keys, ...counts])} from events e where ${tests}${groupBy(keys)}`,
      ordered: false,
    };
  }

  function bitmapWindows() {
    const frame = pick([
      "",
      `range between interval '${below(8)} days' preceding and current row`,
      `rows between ${pick(ROW_FRAMES)}`,
    ]);
    const [keys, partition] = pick([
      ["dt", ""],
      ["dt, event", "partition by event "],
    ]);
    const window = `over (${partition}order by dt ${frame})`;
    const size = either(
      `bitmap_count(bitmap_union(bitmap_agg(user_id)) ${window})`,
      `coalesce(len(list_distinct(flatten(list(list(user_id)) ${window}))), 0)`,
    );
    return { sql: `select ${keys}, ${size} from events e${where()} group by ${keys}`, ordered: false };
  }

  function bitmapRollUp() {
    const [by, test] = [key(plain).sql, condition()];
    const ours = `select bitmap_count(bitmap_union(b)), bitmap_count(bitmap_intersect(b))
      from (select ${by} as k, bitmap_agg(user_id) as b from events e where ${test} group by 1) t`;
    const duckdb = `with t as (select distinct ${by} as k, user_id from events e where ${test})
      select count(*), count(*) filter (where n = (select count(*) from (select distinct k from t)))
      from (select count(*) as n from t where user_id is not null group by user_id)`;
    return { sql: either(ours, duckdb), ordered: false };
  }

  const shapes = [
    ...list(6, () => () => groups(aggregate)),
    ...list(2, () => () => groups(bitmapAggregate)),
    ...[groupingSets, nested, windows, userSubqueries].flatMap((shape) => [shape, shape]),
    ...[distinctRows, lookupAlone, unionAll, bitmapWindows, bitmapRollUp],
    ...cohortShapes(random, parts),
  ];
  const ofRows = rowShapes(random, table, parts);
  return () => pick(keepsRows && chance(0.5) ? ofRows : shapes)();
}
