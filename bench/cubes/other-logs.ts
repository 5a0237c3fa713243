// Seeded logs that are unlike the reference log. DuckDB writes them on first use.
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { CACHE, REFERENCE_LOG, sampleLog } from "../harness.ts";
import { openDuckDb } from "./duckdb.ts";

async function written(name: string, select: () => string): Promise<string> {
  const path = `${CACHE}/${name}/events.csv`;
  if (existsSync(path)) return path;
  mkdirSync(`${CACHE}/${name}`, { recursive: true });
  const { connection, close } = await openDuckDb();
  await connection.run(`copy (${select()}) to '${path}.part' (format csv)`);
  close();
  renameSync(`${path}.part`, path);
  return path;
}

/** A number in [0, 1) that depends on `of` and the salt alone. Hashing them as a pair would correlate the salts. */
const unit = (of: string, salt: number): string => `((hash(${of} * 64 + ${salt}) >> 11) / 2 ** 53)`;
const skewed = (of: string, salt: number, values: number): string =>
  `floor(${values} * ${unit(of, salt)} ** 2)::bigint`;

/** `rows` rows over 30 days, numbered `i`, each of one of a million users `u`. */
const events = (rows: number, columns: string): string => `
  select date '2026-01-01' + (i * 30 // ${rows})::integer as dt, ${columns}
  from (select i, ${skewed("i", 0, 1_000_000)} as u from range(${rows}) numbers(i))`;

const CARDINALITIES = [2, 3, 5, 8, 12, 20, 50, 200, 1000];
export const WIDE_DIMENSIONS = Array.from({ length: 26 }, (_, i) => `d${i + 1}`);

/** Time and 26 more dimensions, half of them traits of the user. */
export function wideLog(): Promise<string> {
  const dimensions = WIDE_DIMENSIONS.map(
    (name, i) => `'v' || ${skewed(i % 2 ? "i" : "u", i + 1, CARDINALITIES[i % 9])} as ${name}`,
  );
  return written("wide", () => events(5_000_000, `md5(u::text)[:16] as user_id, ${dimensions}`));
}

const COUNTRY = `'c' || ${skewed("u", 1, 50)} as country`;

export const integerIdLog = (): Promise<string> =>
  written("integer-ids", () => events(5_000_000, `u * 7919 + 100000 as user_id, ${COUNTRY}`));

/** A million ids that are spread over all 32 bits. */
export const sparseIdLog = (): Promise<string> =>
  written("sparse-ids", () => events(5_000_000, `hash(u) % 4294967296 as user_id, ${COUNTRY}`));

export const urlIdLog = (): Promise<string> =>
  written("url-ids", () =>
    events(5_000_000, `'https://example.com/people/' || u % 97 || '/profile?id=' || u as user_id, ${COUNTRY}`),
  );

export const millionValueLog = (): Promise<string> =>
  written("million-values", () =>
    events(5_000_000, `md5(u::text)[:16] as user_id, ${COUNTRY}, 'page-' || hash(i) % 1000000 as page`),
  );

export const shuffledLog = (options = REFERENCE_LOG): Promise<string> =>
  written(
    `shuffled-${options.rows}`,
    () =>
      `select * exclude (n) from (select *, row_number() over () as n from read_csv('${sampleLog(options)}', all_varchar = true)) order by hash(n)`,
  );
