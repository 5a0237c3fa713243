// A statement that is bound and planned, and runs as often as it is asked to.
import { DEFAULT_MEMORY } from "../cube/build/options.ts";
import { Checkpoint } from "../runtime/checkpoint.ts";
import { LruCache } from "../runtime/lru-cache.ts";
import { MemoryPool } from "../runtime/memory-pool.ts";
import { type BoundStatement, bindStatement } from "./bind/statement.ts";
import type { Catalog, TypedName } from "./catalog/catalog.ts";
import { type CubeContext, ReadRefusal, tableOf } from "./execute/cube/context.ts";
import { openCubeNode } from "./execute/cube/open.ts";
import { rowRequestOf } from "./execute/cube/scans.ts";
import { ListTooLong } from "./execute/cube/subqueries.ts";
import { type ExecuteOptions, execute, type ResultBatch } from "./execute/execute.ts";
import type { CubeNode, PhysicalPlan } from "./execute/plan.ts";
import { planPhysical } from "./physical/index.ts";

export interface RunOptions extends Pick<ExecuteOptions, "signal" | "stats">, Pick<CubeContext, "onRead" | "onCopy"> {
  /** If given, the query may start again after it has given rows, which the caller then forgets. */
  onRestart?(): void;
}

export class PreparedQuery {
  readonly columns: TypedName[];
  plan: PhysicalPlan;
  readonly #catalog: Catalog;
  readonly #statement: BoundStatement;

  constructor(catalog: Catalog, statement: BoundStatement) {
    this.columns = statement.query.outputs.map(({ name, expression }) => ({ name, type: expression.type }));
    this.plan = planPhysical(statement.planner, statement.query);
    this.#catalog = catalog;
    this.#statement = statement;
  }

  /**
   * Which days hold which columns shows only when they are read. If an access path fails then, the next is tried.
   * So does a subquery's length, and one that is too long for a list is joined.
   */
  async *run({ signal, stats, onRestart, onRead, onCopy }: RunOptions): AsyncGenerator<ResultBatch> {
    const { planner, query } = this.#statement;
    const { tables, pool = new MemoryPool(DEFAULT_MEMORY), scratch, threads } = this.#catalog;
    const { text } = planner.context;
    const context = { tables, text, onRead, onCopy };
    const openSource: ExecuteOptions["openSource"] = (node, execution) =>
      openCubeNode(node as CubeNode, { ...context, execution });
    const scans: ExecuteOptions["scans"] = {
      tableOf: (node) => tableOf(context, node).rows,
      requestOf: (node, execution) => rowRequestOf(node, { ...context, execution }),
    };
    for (let hasGiven = false; ; onRestart?.()) {
      const { plan } = this;
      try {
        for await (const batch of execute(plan, { pool, signal, stats, scratch, threads, scans, openSource })) {
          hasGiven = true;
          yield batch;
        }
        return;
      } catch (error) {
        if (!(error instanceof ReadRefusal || error instanceof ListTooLong)) throw text.place(error, undefined);
        if (error instanceof ReadRefusal && hasGiven && !onRestart) throw error.refusal;
        // Another run of this statement may have moved on already.
        if (plan !== this.plan) continue;
        if (error instanceof ListTooLong) planner.joinSubquery(error.subquery);
        else planner.references[error.reference].noteRefusal(error.refusal, error.ofRows);
        this.plan = planPhysical(planner, query);
      }
    }
  }
}

const CACHED_BYTES = 4 * 2 ** 20;
/** About what a plan takes for each character of its SQL. */
const BYTES_A_CHARACTER = 200;

/** A dashboard asks the same few questions of one version again and again. */
const caches = new WeakMap<Catalog, LruCache<string, PreparedQuery>>();

const isPlain = (value: unknown): boolean =>
  typeof value === "string" || typeof value === "boolean" || value === null || Number.isFinite(value);

export async function prepare(
  catalog: Catalog,
  sql: string,
  parameters: readonly unknown[] = [],
  signal?: AbortSignal,
): Promise<PreparedQuery> {
  const cache = caches.get(catalog) ?? new LruCache({ capacity: CACHED_BYTES });
  caches.set(catalog, cache);
  const hasKey = typeof sql === "string" && Array.isArray(parameters) && parameters.every(isPlain);
  const key = hasKey ? `${JSON.stringify(parameters)}${sql}` : undefined;
  const known = key === undefined ? undefined : cache.get(key);
  if (known) return known;
  // A very long statement lets the event loop turn between its stages.
  const checkpoint = new Checkpoint(signal);
  const statement = await bindStatement(catalog.tables, sql, { parameters }, checkpoint);
  if (checkpoint.due) await checkpoint.pause();
  const prepared = new PreparedQuery(catalog, statement);
  if (key !== undefined && !statement.planner.context.readsClock)
    cache.set(key, prepared, key.length * BYTES_A_CHARACTER);
  if (checkpoint.due) await checkpoint.pause();
  return prepared;
}
