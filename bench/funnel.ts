// An ordered funnel on the product log, beside chDB's windowFunnel on a table that is sorted for it.
import { Session } from "chdb";
import { fileStore, open } from "./cubes/package.ts";
import { buildStore } from "./cubes/processes.ts";
import { CACHE, publish, sameAnswer, timeFirstAndWarm, verdict, versionOf } from "./harness.ts";
import { productLog } from "./product/log.ts";

const ROWS = Number(process.env.ROWS ?? 5_000_000);
const STEPS = ["view_item", "add_to_cart", "purchase"].map((event) => `event = '${event}'`);
const REACHED = [1, 2, 3].map((step) => `count(*) filter (where reached >= ${step})`);

const [log, store] = [`${productLog(ROWS)}/events.csv`, `${CACHE}/funnel-store`];
buildStore(store, log);
const db = await open(fileStore(store));
const chdb = new Session();
chdb.query("set max_threads = 2, date_time_input_format = 'best_effort'");

const rows = [];
for (const column of ["anonymous_id", "user_id"]) {
  chdb.query(`
    create table ${column} engine = MergeTree order by (id, ts) as
    select toUInt32(dense_rank() over (order by ${column})) as id, ts, toLowCardinality(event) as event
    from file('${log}', CSVWithNames, 'ts DateTime, event String, ${column} String') where ${column} <> ''`);
  chdb.query(`optimize table ${column} final`);
  const theirs = [];
  for (const inOrder of [0, 1]) {
    const sql = `select ${REACHED} from (select windowFunnel(3600)(ts, ${STEPS}) as reached from ${column}
      where ${STEPS.join(" or ")} group by id) settings optimize_aggregation_in_order = ${inOrder}`;
    theirs.push(await timeFirstAndWarm(() => JSON.parse(chdb.query(sql, "JSONCompact")).data[0].map(Number)));
  }
  const [best] = theirs.sort((a, b) => a.warm - b.warm);
  const sql = `select ${REACHED} from (select window_funnel(3600, ts, 0, array[${STEPS}]) as reached from events
    where ${column} is not null and (${STEPS.join(" or ")}) group by ${column}) progress`;
  const calls = {
    "`window_funnel`": async () => Object.values((await db.query(sql)).rows[0]),
    "`funnel`, with median times": async () =>
      (await db.funnel({ steps: STEPS, within: "1h", column })).rows.map(({ users }) => users),
  };
  for (const [name, call] of Object.entries(calls)) {
    const ours = await timeFirstAndWarm(call);
    sameAnswer(name, ours.result, best.result);
    rows.push([
      `\`${column}\``,
      name,
      ours.warm,
      best.warm,
      verdict(best.warm / ours.warm, 4),
      verdict(best.first / ours.first),
    ]);
  }
}
chdb.close();

publish({
  title: "An ordered funnel",
  method:
    `\`npm run bench -- funnel\`. Three steps within an hour on the product log of ${ROWS / 1e6}M rows, with the default model. ` +
    `chDB ${versionOf("chdb")} runs \`windowFunnel\` on a table of just that id's rows, with integer ids, sorted by id and time.`,
  columns: ["Id", "Call", "triecube, ms", "chDB, ms", "Lead, warm", "Lead, first run"],
  rows,
});
