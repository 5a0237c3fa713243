// npm run test:generated -- [queries] [first seed]: compares generated queries with DuckDB, 100 to a table.
import { compareOnTable } from "./compare.ts";

const QUERIES_A_TABLE = 100;
const SHOWN = 12;
const [queries = 20_000, firstSeed = 1000] = process.argv.slice(2).map(Number);

const tables = Math.ceil(queries / QUERIES_A_TABLE);
const failures = [];
let putAside = 0;
for (let seed = firstSeed; seed < firstSeed + tables; seed++) {
  const outcome = await compareOnTable(seed, QUERIES_A_TABLE);
  failures.push(...outcome.failures);
  putAside += outcome.putAside.length;
}
for (const { seed, sql, problem } of failures.sort((a, b) => a.sql.length - b.sql.length).slice(0, SHOWN)) {
  console.log(`Seed ${seed}: ${sql}\n  ${problem}\n`);
}
console.log(`${tables * QUERIES_A_TABLE} queries on ${tables} tables: ${failures.length} differ from DuckDB.`);
console.log(`DuckDB could not run ${putAside} more, which are not counted.`);
process.exitCode = failures.length === 0 ? 0 : 1;
