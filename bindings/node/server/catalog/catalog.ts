// Queries of `pg_catalog` and `information_schema` go to a real PostgreSQL, in WebAssembly, that has an empty table for
// each cube and lookup. It has one session, and nothing can interrupt it, so it takes them in turn in a thread of its own.
import { createRequire } from "node:module";
import { stoppedError, TriecubeError } from "../../../../src/errors.ts";
import { CATALOG_QUERY_MS } from "../limits.ts";
import type { Description, QueryRequest, QueryTarget, ResultSource } from "../postgres/backend.ts";
import { postgresError } from "../postgres/errors.ts";
import type { Format, Parameter } from "../postgres/values/types.ts";
import type { QueryPool } from "../threads/pool.ts";
import { Thread } from "../threads/thread.ts";
import type { CatalogMethods, CatalogQuery } from "./catalog-thread.ts";

const PACKAGE = "@electric-sql/pglite";
export const CATALOG_MISSING = `Listing tables and types needs ${PACKAGE}, and many clients do so as they connect. Run: npm install ${PACKAGE}`;
/** Then its memory is given back. */
const IDLE_MS = 300_000;

export function hasCatalog(): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve(PACKAGE));
  } catch {
    return false;
  }
}

export class SystemCatalog implements QueryTarget {
  readonly #pool: QueryPool;
  /** The files of an empty database, from which a thread starts in a third of the time and memory. */
  #image: Uint8Array | undefined;
  #thread: Thread<CatalogMethods> | undefined;
  #lastTurn: Promise<unknown> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(pool: QueryPool) {
    this.#pool = pool;
  }

  describe(request: QueryRequest, oids: number[], signal: AbortSignal): Promise<Description> {
    return this.#ask(request, { oids }, signal);
  }

  async open(
    request: QueryRequest,
    parameters: Parameter[],
    formats: Format[] | undefined,
    signal: AbortSignal,
  ): Promise<ResultSource> {
    const oids = parameters.map(({ oid }) => oid);
    const { fields, rows } = await this.#ask(request, { oids, run: formats && { parameters, formats } }, signal);
    const fetch: ResultSource["fetch"] = async (_, formats, signal) =>
      (await this.#ask(request, { oids, run: { parameters, formats } }, signal)).rows;
    return { fields, first: formats && rows, fetch, close() {} };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#idle);
    await this.#thread?.end();
  }

  async #ask(
    request: QueryRequest,
    how: Pick<CatalogQuery, "oids" | "run">,
    signal: AbortSignal,
  ): ReturnType<CatalogMethods["ask"]> {
    const tables = await this.#pool.leastBusy().call("tables", request.version, signal);
    const turn = this.#lastTurn.then(async () => {
      clearTimeout(this.#idle);
      try {
        signal.throwIfAborted();
        return await this.#run(await this.#started(), { ...request, ...how, tables });
      } finally {
        this.#idle = setTimeout(() => this.#thread?.end(), IDLE_MS).unref();
      }
    });
    this.#lastTurn = turn.catch(() => {});
    // An abort frees the client at once, and leaves the query to end or meet its deadline.
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(stoppedError(signal)));
      turn.then(resolve, reject);
    });
  }

  async #run(thread: Thread<CatalogMethods>, query: CatalogQuery): ReturnType<CatalogMethods["ask"]> {
    const deadline = AbortSignal.timeout(CATALOG_QUERY_MS);
    try {
      return await thread.call("ask", query, deadline);
    } catch (error) {
      // After anything but a plain refusal, its session cannot be trusted.
      if (error instanceof TriecubeError && error.details.sqlstate) throw error;
      await thread.end();
      const message = `A query of the catalog may take ${CATALOG_QUERY_MS / 1000} seconds. Ask for less.`;
      throw deadline.aborted ? postgresError("query_canceled", message) : error;
    }
  }

  async #started(): Promise<Thread<CatalogMethods>> {
    if (this.#thread && !this.#thread.isEnded) return this.#thread;
    if (!hasCatalog()) throw postgresError("feature_not_supported", CATALOG_MISSING);
    if (!this.#image) {
      const maker = this.#newThread();
      this.#image = await maker.call("makeImage", undefined).finally(() => maker.end());
    }
    const thread = this.#newThread();
    try {
      await thread.call("start", this.#image);
      return thread;
    } catch (error) {
      await thread.end();
      throw error;
    }
  }

  #newThread(): Thread<CatalogMethods> {
    if (this.#isClosed) throw postgresError("admin_shutdown", "The server is shutting down.");
    this.#thread = new Thread({ script: "triecube-catalog-thread.js", patience: 0 });
    return this.#thread;
  }
}
