// duckdb-wasm's build for pages without cross-origin isolation. It starts with the page.
import { AsyncDuckDB, DuckDBDataProtocol, VoidLogger } from "@duckdb/duckdb-wasm";
import { DAILY_USERS, FROM_FILE, FROM_LOADED, type Rows, sincePageLoad, type Timings, timeQueries } from "./timing.ts";

const db = new AsyncDuckDB(new VoidLogger(), new Worker("duckdb-browser-eh.worker.js"));
const started = db.instantiate(new URL("duckdb-eh.wasm", location.href).href);

const plain = (value: unknown, column: string): unknown =>
  column === "dt" ? new Date(value as number).toISOString().slice(0, 10) : String(value);

async function connect(file: File, kind: "file" | "table"): Promise<(sql: string) => Promise<Rows>> {
  await started;
  await db.registerFileHandle(file.name, file, DuckDBDataProtocol.BROWSER_FILEREADER, true);
  const connection = await db.connect();
  await connection.query("set autoinstall_known_extensions = false; set autoload_known_extensions = false");
  const reader = `read_csv('${file.name}')`;
  if (kind === "table") await connection.query(`create table events as from ${reader}`);
  return async (sql) => {
    const result = await connection.query(kind === "table" ? sql : sql.replace("events", reader));
    return result.toArray().map((row) => Object.entries(row.toJSON()).map(([column, value]) => plain(value, column)));
  };
}

async function fromFile(file: File): Promise<Timings> {
  const query = await connect(file, "file");
  return { [FROM_FILE]: sincePageLoad(await query(DAILY_USERS)) };
}

async function fromLoaded(file: File): Promise<Timings> {
  const query = await connect(file, "table");
  return { [FROM_LOADED]: sincePageLoad(await query(DAILY_USERS)), ...(await timeQueries(query)) };
}

Object.assign(globalThis, { fromFile, fromLoaded });
