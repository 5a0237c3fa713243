// From the reference log to a queryable store, beside DuckDB's load.
import { statSync } from "node:fs";
import { ENCODE_SQL, loadSql } from "./cubes/duckdb.ts";
import { buildStore, duckdbProcess, folderMegabytes, queryRows, typical } from "./cubes/processes.ts";
import { comparable } from "./cubes/reference-queries.ts";
import { CACHE, publish, sameAnswer, sampleLog, verdict, versionOf } from "./harness.ts";

const CHECK = "select dt, count(distinct user_id), count(distinct device_id), count(*) from events group by 1";
const log = sampleLog();
const store = `${CACHE}/reference-store`;
const database = `${CACHE}/load.duckdb`;

const single = typical(3, () => buildStore(store, log, "--workers", "1"));
const ours = typical(3, () => buildStore(store, log));
const stored = folderMegabytes(store);
const loaded = typical(3, () => duckdbProcess(database, loadSql(log), { memory: true }));
const duckStored = statSync(database).size / 2 ** 20;
const inMemory = duckdbProcess(":memory:", loadSql(log), { memory: true });
const encoded = duckdbProcess(database, `${loadSql(log)}; ${ENCODE_SQL}`, { memory: true });
const expected = duckdbProcess(":memory:", CHECK.replace("events", `read_csv('${log}')`));
sameAnswer("daily counts", comparable(queryRows(store, CHECK).rows), comparable(JSON.parse(expected.output)));

publish({
  title: "Build",
  method:
    "`npm run bench -- build`. The reference log from CSV to a store on disk, with the inferred model, as whole " +
    `processes, beside DuckDB ${versionOf("@duckdb/node-api")}. The first three rows are medians of three runs. ` +
    `The default build's memory is ${verdict(ours.megabytes / 1024, 1, true)} of 1 GB, and its store is ` +
    `${verdict(stored / duckStored, 0.8, true)} DuckDB's file.`,
  columns: ["", "Seconds", "Peak MB", "Stored MB", "The default build's lead"],
  rows: [
    ["triecube, default", ours.ms / 1000, ours.megabytes, stored, ""],
    ["triecube, one thread", single.ms / 1000, single.megabytes, "", verdict(single.ms / ours.ms, 1.5)],
    ["DuckDB, load to a file", loaded.ms / 1000, loaded.megabytes, duckStored, verdict(loaded.ms / ours.ms, 2)],
    ["DuckDB, load to memory only", inMemory.ms / 1000, inMemory.megabytes, "", verdict(inMemory.ms / ours.ms)],
    ["DuckDB, load and number both ids", encoded.ms / 1000, encoded.megabytes, "", verdict(encoded.ms / ours.ms, 1)],
  ],
});
