import { appendFile } from "node:fs/promises";
import type { LoggedQuery } from "../../../../src/database/index.ts";
import { TriecubeError } from "../../../../src/errors.ts";
import { toJson } from "../../../../src/output/json.ts";
import type { QueryPool } from "../threads/pool.ts";

const MAX_QUERIES = 10_000;
const MAX_CHARACTERS = 16 * 2 ** 20;
/** Few enough that other queries hardly wait. */
const STRIPPED_AT_ONCE = 20;
const SAVE_EVERY_MS = 10_000;

/** The newest queries, within both limits. */
function newest(queries: LoggedQuery[]): LoggedQuery[] {
  let [first, characters] = [queries.length, 0];
  while (first > 0 && queries.length - first < MAX_QUERIES && characters < MAX_CHARACTERS)
    characters += queries[--first].sql.length;
  return queries.slice(first);
}

export const historyLines = (queries: LoggedQuery[]): string => queries.map((query) => `${toJson(query)}\n`).join("");

/** The latest answered queries. Their literals are taken out before anyone sees them, and not while a client waits. */
export class QueryHistory {
  readonly #pool: QueryPool;
  readonly #file: string | undefined;
  readonly #timer: NodeJS.Timeout | undefined;
  #fresh: LoggedQuery[] = [];
  #freshCharacters = 0;
  #stripped: LoggedQuery[] = [];
  #lastUpdate: Promise<unknown> = Promise.resolve();

  /** With a `file`, queries are also appended to it. */
  constructor(pool: QueryPool, file: string | undefined, onError: (error: unknown) => void) {
    this.#pool = pool;
    this.#file = file;
    if (file !== undefined) this.#timer = setInterval(() => this.read().catch(onError), SAVE_EVERY_MS).unref();
  }

  add(sql: string, milliseconds: number): void {
    this.#fresh.push({ sql, milliseconds: Math.round(milliseconds * 100) / 100 });
    this.#freshCharacters += sql.length;
    if (this.#fresh.length < 2 * MAX_QUERIES && this.#freshCharacters < MAX_CHARACTERS) return;
    this.#fresh = newest(this.#fresh);
    this.#freshCharacters = 0;
  }

  /** Oldest first. It also brings the file up to date. */
  async read(): Promise<LoggedQuery[]> {
    const update = this.#lastUpdate.then(() => this.#update());
    this.#lastUpdate = update.catch(() => {});
    await update;
    return structuredClone(this.#stripped);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    if (this.#file !== undefined) await this.read();
  }

  async #update(): Promise<void> {
    const fresh = newest(this.#fresh.splice(0));
    for (let first = 0; first < fresh.length; first += STRIPPED_AT_ONCE) {
      const some = fresh.slice(first, first + STRIPPED_AT_ONCE);
      const texts = await this.#pool.leastBusy().call(
        "withoutLiterals",
        some.map(({ sql }) => sql),
      );
      for (const [i, query] of some.entries()) query.sql = texts[i];
    }
    this.#stripped = newest([...this.#stripped, ...fresh]);
    if (this.#file === undefined) return;
    await appendFile(this.#file, historyLines(fresh), { mode: 0o600 }).catch((cause) => {
      throw new TriecubeError("IO", `Cannot write the history to ${this.#file}: ${cause.message}`, { cause });
    });
  }
}
