import type { ExplainOptions, QueryPlan } from "../sql/explain/plan.ts";
import {
  type Catalog,
  type ColumnarResult,
  type CubeRead,
  describeQuery,
  explainQuery,
  type QueryOptions,
  type QueryResult,
  type ResultRow,
  runQuery,
  type StatementTypes,
  streamQuery,
  type TypedName,
  tablesOf,
} from "../sql/index.ts";
import { presentColumns, resultOf } from "../sql/result.ts";
import { typeName } from "../values/type-names.ts";
import type { DataType } from "../values/types.ts";

/** What a statement takes and gives. */
export interface QueryDescription {
  /** The type of `$1`, `$2` and so on: `unknown` where the statement leaves it open. */
  parameters: { name: string; type: string }[];
  columns: QueryResult["columns"];
}

/** One version of a database. It answers alike whatever is committed later, until a vacuum removes the version. */
export class DatabaseSnapshot {
  /** The number of the commit that made it. */
  readonly version: number;
  readonly #catalog: Catalog;

  /** Use `Database.snapshot`. */
  constructor(version: number, catalog: Catalog) {
    this.version = version;
    this.#catalog = catalog;
  }

  /** As `Database.query`. */
  query<Row = ResultRow>(sql: string, params?: unknown[], options?: QueryOptions): Promise<QueryResult<Row>> {
    return runQuery<Row>(this.#catalog, sql, params, options);
  }

  /** As `Database.batches`. An empty result is one batch with no rows, which tells the columns. */
  async *batches<Row = ResultRow>(
    sql: string,
    params?: unknown[],
    options?: QueryOptions,
  ): AsyncGenerator<QueryResult<Row>, void> {
    const { columns, batches } = await this.columnar(sql, params, options);
    let isEmpty = true;
    for await (const values of batches) {
      isEmpty = false;
      yield await resultOf<Row>(columns, [values], options?.signal);
    }
    if (isEmpty) yield { columns: presentColumns(columns), rows: [] };
  }

  /** As `Database.describe`. */
  async describe(sql: string): Promise<QueryDescription> {
    const { parameters, columns } = await this.types(sql);
    return {
      parameters: parameters.map((type, i) => ({ name: `$${i + 1}`, type: typeName(type) })),
      columns: presentColumns(columns),
    };
  }

  /** As `Database.explain`. */
  explain(sql: string, params?: unknown[]): Promise<CubeRead[]> {
    return explainQuery(this.#catalog, sql, params);
  }

  /** As `Database.plan`. */
  async plan(sql: string, params?: unknown[], options?: ExplainOptions): Promise<QueryPlan> {
    return (await import("../sql/explain/plan.ts")).planQuery(this.#catalog, sql, params, options);
  }

  /** For writers of other formats: a result by columns, in the engine's own types and values. */
  columnar(sql: string, params?: unknown[], options?: QueryOptions): Promise<ColumnarResult> {
    return streamQuery(this.#catalog, sql, params, options);
  }

  /** As `describe`, in the engine's own types. `declared` are the parameters' types, where the caller knows them. */
  types(sql: string, declared?: (DataType | undefined)[]): Promise<StatementTypes> {
    return describeQuery(this.#catalog, sql, declared);
  }

  /** Every cube and lookup that SQL can name, with its columns in the engine's own types. */
  tables(): { name: string; columns: TypedName[] }[] {
    return tablesOf(this.#catalog);
  }
}
