// How time and memory grow with ten times the rows, and over a year of daily loads.
import { rmSync } from "node:fs";
import { fileStore } from "../bindings/node/index.ts";
import { open } from "../src/database/index.ts";
import { sampleEvents } from "../src/sample/events.ts";
import { shuffledLog } from "./cubes/other-logs.ts";
import { buildStore, type Finished, triecube } from "./cubes/processes.ts";
import { CACHE, figure, median, publish, REFERENCE_LOG, sameAnswer, sampleLog, timeOnce, verdict } from "./harness.ts";

const store = `${CACHE}/growth-store`;
const rows: string[][] = [];
const seconds = (...runs: { ms: number }[]): string => `${runs.map(({ ms }) => figure(ms / 1000)).join(" and ")} s`;

const LARGE_LOG = { ...REFERENCE_LOG, rows: 10 * REFERENCE_LOG.rows, users: 10 * REFERENCE_LOG.users };

function buildAndQuery(log: string, users: number): Record<"build" | "query", Finished> {
  const build = buildStore(store, log);
  const sql =
    "select city, channel, event, count(distinct user_id), count(distinct device_id) from events group by 1, 2, 3";
  const query = triecube(["query", store, sql], { memory: true });
  const total = triecube(["query", store, "select count(distinct user_id) as n from events", "--format", "json"]);
  sameAnswer("users", JSON.parse(total.output), [{ n: users }]);
  return { build, query };
}

async function tenTimesTheRows(): Promise<void> {
  const [small, large] = [REFERENCE_LOG, LARGE_LOG].map((options) => buildAndQuery(sampleLog(options), options.users));
  const shuffled = buildAndQuery(await shuffledLog(LARGE_LOG), LARGE_LOG.users);
  for (const [what, base, run] of [
    ["Build", small.build, large.build],
    ["Build, with the large log shuffled", small.build, shuffled.build],
    ["A cold query of the base cuboid", small.query, large.query],
  ] as const) {
    rows.push(
      [`${what}: 100M rows over 10M`, seconds(run, base), verdict(run.ms / base.ms, 15, true)],
      [
        `${what}: peak memory at 100M rows over 1 GB`,
        `${figure(run.megabytes)} MB`,
        verdict(run.megabytes / 1024, 1, true),
      ],
    );
  }
}

/** Each day has the same loyal users, and as many new ones. */
function dayFile(day: number): File {
  const date = new Date(Date.UTC(2025, 0, 1 + day)).toISOString().slice(0, 10);
  const [loyal, fresh] = [1, day + 2].map((seed) =>
    Buffer.concat([...sampleEvents({ rows: 20_000, users: 5000, days: 1, seed })])
      .toString()
      .replaceAll("2026-01-01", date),
  );
  return new File([loyal, fresh.slice(fresh.indexOf("\n") + 1)], "events.csv");
}

async function yearOfLoads(): Promise<void> {
  rmSync(store, { recursive: true, force: true });
  const times: number[] = [];
  for (let day = 0; day < 372; day++) {
    const file = dayFile(day);
    times.push((await timeOnce(async () => (await open(fileStore(store))).build(file))).ms);
  }
  const [early, late] = [30, 365].map((day) => median(times.slice(day - 7, day + 7)));
  rows.push([
    "A daily load of 40,000 rows: day 365 over day 30",
    `${figure(late)} and ${figure(early)} ms`,
    verdict(late / early, 1.5, true),
  ]);
}

await tenTimesTheRows();
await yearOfLoads();
publish({
  title: "Growth",
  method:
    "`npm run bench -- growth`, which needs 40 GB of disk. The large log is the reference log with 100 million rows and 20 million " +
    "users, run as whole processes. A day's load is the median of the two weeks around it, and adds 5,000 users to a store on disk.",
  columns: ["", "Measured", "Ratio"],
  rows,
});
