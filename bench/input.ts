// Reading each format, beside udsv, hyparquet and DuckDB.
import { createReadStream, existsSync } from "node:fs";
import { asyncBufferFromFile, parquetMetadataAsync, parquetRead } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { inferSchema, initParser, type Parser } from "udsv";
import { fileSource } from "../bindings/node/file-source.ts";
import { nativeDecoder } from "../bindings/node/native-parquet.ts";
import { openInput } from "../src/input/index.ts";
import { openDuckDb } from "./cubes/duckdb.ts";
import { buildStore, duckdbProcess, queryRows, typical } from "./cubes/processes.ts";
import { comparable } from "./cubes/reference-queries.ts";
import { segmentLog } from "./cubes/segment-log.ts";
import { CACHE, figure, publish, sameAnswer, sampleLog, timeWarm, verdict, versionOf } from "./harness.ts";

const LOG = { rows: 3_000_000, users: 600_000, days: 30, seed: 1 };
const NESTED_ROWS = 2_000_000;
const NESTED_CHECK =
  'select "context.os.name", count(distinct "userId"), count(distinct "anonymousId"), count(*) from events group by 1';
const SPLIT_BYTES = 100 << 20;
const CHECK = "select dt, count(distinct user_id), count(distinct device_id), count(*) from events group by 1";
/** A column with NULLs, whose other cells every reader counts as its answer. */
const COUNTED = "pay_user_id";

interface Timed {
  ms: number;
  result: unknown;
}

/** Bytes to typed and interned columns, in one thread. */
async function readColumns(path: string): Promise<number> {
  const table = await openInput(fileSource(path));
  const request = { columns: table.columns.map((name) => ({ name })), memoryBytes: 2 * SPLIT_BYTES };
  let filled = 0;
  for (const split of table.splits(SPLIT_BYTES)) {
    for await (const { columns } of table.read(split, request)) {
      for (const code of columns[table.columns.indexOf(COUNTED)].codes) if (code) filled++;
    }
  }
  return filled;
}

/** Arrays of strings, which is udsv's fastest output, thrown away row by row. */
async function parseWithUdsv(path: string): Promise<number> {
  let parser: Parser | undefined;
  let column = 0;
  let filled = 0;
  for await (const chunk of createReadStream(path, { encoding: "utf8", highWaterMark: 1 << 18 })) {
    if (!parser) {
      parser = initParser(inferSchema(chunk));
      column = parser.schema.cols.findIndex(({ name }) => name === COUNTED);
    }
    parser.chunk(chunk, parser.stringArrs, (row) => {
      if (row[column]) filled++;
    });
  }
  parser?.end();
  return filled;
}

/** Column chunks, a row group at a time, with no rows put together. */
async function decodeWithHyparquet(path: string): Promise<number> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  let filled = 0;
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    await parquetRead({
      file,
      metadata,
      compressors,
      rowStart,
      rowEnd,
      onChunk({ columnName, columnData }) {
        if (columnName === COUNTED) for (const value of columnData) if (value) filled++;
      },
    });
    rowStart = rowEnd;
  }
  return filled;
}

function compare(what: string, ours: Timed, theirs: Timed, target?: number) {
  sameAnswer(what, ours.result, theirs.result);
  return [what, ours.ms, theirs.ms, verdict(theirs.ms / ours.ms, target)];
}

const store = `${CACHE}/input-store`;

function timeBuild(path: string): Timed {
  const { ms } = typical(3, () => buildStore(store, path, "--distinct", "user_id,device_id"));
  return { ms, result: comparable(queryRows(store, CHECK).rows) };
}

/** A build with no options, and DuckDB's load of the same file. */
function timeNested(path: string): [Timed, Timed] {
  const built = typical(3, () => buildStore(store, path));
  const loaded = typical(3, () => duckdbProcess(":memory:", `create table events as from '${path}'`));
  const check = NESTED_CHECK.replace('"context.os.name"', "context.os.name").replace("events", `'${path}'`);
  return [
    { ms: built.ms, result: comparable(queryRows(store, NESTED_CHECK).rows) },
    { ms: loaded.ms, result: comparable(JSON.parse(duckdbProcess(":memory:", check).output)) },
  ];
}

const nested = timeNested(segmentLog(NESTED_ROWS));
const csv = sampleLog(LOG);
const [json, parquet] = ["jsonl", "parquet"].map((extension) => csv.replace(/csv$/, extension));
const duck = await openDuckDb();
for (const path of [json, parquet])
  if (!existsSync(path)) await duck.connection.run(`copy (from '${csv}') to '${path}'`);
duck.close();
if (!nativeDecoder(parquet, () => {})) throw new Error("Build the native reader first, with `npm run build:native`.");

const [fromCsv, fromJson, fromParquet] = [csv, json, parquet].map(timeBuild);
const loaded = {
  ms: typical(3, () => duckdbProcess(":memory:", `create table events as from '${json}'`)).ms,
  result: comparable(JSON.parse(duckdbProcess(":memory:", CHECK.replace("events", `'${parquet}'`)).output)),
};
const scanned = await timeWarm(() => readColumns(csv));
const udsv = await timeWarm(() => parseWithUdsv(csv));
const native = await timeWarm(() => readColumns(parquet));
const hyparquet = await timeWarm(() => decodeWithHyparquet(parquet), { runs: 1 });
process.env.TRIECUBE_NATIVE = "0";
const portable = await timeWarm(() => readColumns(parquet), { runs: 1 });
const withoutAddon = timeBuild(parquet);

const rows = [
  compare("CSV to columns, beside udsv", scanned, udsv, 2),
  compare("Parquet to columns with the addon, beside hyparquet", native, hyparquet, 3),
  compare("Parquet to columns without it, beside hyparquet", portable, hyparquet),
  compare("Build from JSON Lines, beside DuckDB's load to memory", fromJson, loaded, 0.33),
  compare("Build from Parquet with the addon, beside ours from CSV", fromParquet, fromCsv, 1),
  compare("Build from Parquet without it, beside ours from CSV", withoutAddon, fromCsv, 1),
  compare("Build from nested JSON Lines, beside DuckDB's load to memory", ...nested, 1.5),
];

publish({
  title: "Input",
  method:
    `\`npm run bench -- input\`, after \`npm run build:native\`. A log of ${figure(LOG.rows)} rows and ten columns, as ` +
    `CSV and as DuckDB ${versionOf("@duckdb/node-api")} writes JSON Lines and Parquet. Reading gives typed, interned ` +
    `columns, where udsv ${versionOf("udsv")} and hyparquet ${versionOf("hyparquet")} only parse. Builds and the ` +
    `loads are whole processes on two threads. The nested log has ${figure(NESTED_ROWS)} rows in the shape of Segment's, ` +
    "and is built with no options.",
  columns: ["", "triecube, ms", "Peer, ms", "Our speed"],
  rows,
});
