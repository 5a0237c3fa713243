// npm run test:generated -- [queries] [first seed]: compares generated queries with DuckDB, 100 to a table.
import { compareOnTable } from "./compare.ts";

const QUERIES_A_TABLE = 100;
/** One table's queries run while another waits for DuckDB's thread. */
const TABLES_AT_ONCE = 4;
const SHOWN = 12;
const [queries = 20_000, firstSeed = 1000] = process.argv.slice(2).map(Number);

const tables = Math.ceil(queries / QUERIES_A_TABLE);
const failures = [];
let putAside = 0;
const seeds = Array.from({ length: tables }, (_, i) => firstSeed + i).values();
async function work() {
  for (const seed of seeds) {
    const outcome = await compareOnTable(seed, QUERIES_A_TABLE);
    failures.push(...outcome.failures);
    putAside += outcome.putAside.length;
  }
}
await Promise.all(Array.from({ length: TABLES_AT_ONCE }, work));
for (const { seed, sql, problem } of failures.sort((a, b) => a.sql.length - b.sql.length).slice(0, SHOWN)) {
  console.log(`Seed ${seed}: ${sql}\n  ${problem}\n`);
}
console.log(`${tables * QUERIES_A_TABLE} queries on ${tables} tables: ${failures.length} differ from DuckDB.`);
console.log(`DuckDB could not run ${putAside} more, which are not counted.`);
process.exitCode = failures.length === 0 ? 0 : 1;
