// A SELECT goes through bind/, optimize/, physical/ and execute/, in that order.
import { TriecubeError } from "../errors.ts";
import { UNKNOWN } from "../expression/tree.ts";
import type { DataType, Value } from "../values/types.ts";
import { bindStatement } from "./bind/statement.ts";
import type { Catalog, TypedName } from "./catalog/catalog.ts";
import type { CubeRead } from "./execute/cube/context.ts";
import { prepare } from "./prepared.ts";
import { type QueryResult, type ResultRow, resultOf } from "./result.ts";

export { tablesOf } from "./catalog/catalog.ts";
export type { Catalog, CubeRead, QueryResult, ResultRow, TypedName };

/** How to run a query. */
export interface QueryOptions {
  /** Stops the query, which then rejects with the code `ABORTED`. */
  signal?: AbortSignal;
}

/** A result in the engine's own values. Names may repeat. Each batch has a list of values for each column. */
export interface ColumnarResult {
  columns: TypedName[];
  batches: AsyncIterable<Value[][]>;
}

/** The types of a statement. A parameter that nothing gives a type is `unknown`. */
export interface StatementTypes {
  parameters: DataType[];
  columns: TypedName[];
}

/** Small queries are too quick to wait for a library of rules. */
export function signalOf(options: QueryOptions | undefined): AbortSignal | undefined {
  const { signal, ...others } = options ?? {};
  const [unknown] = Object.keys(others);
  if (unknown === undefined && (signal === undefined || typeof signal?.aborted === "boolean")) return signal;
  const message =
    unknown === undefined
      ? "signal must be an AbortSignal."
      : `A query has no option ${JSON.stringify(unknown)}. It takes signal.`;
  throw new TriecubeError("INVALID_ARGUMENT", message);
}

/** Plans one SELECT, which runs as its batches are read. `parameters` are the values of `$1`, `$2` and so on. */
export async function streamQuery(
  catalog: Catalog,
  sql: string,
  parameters?: readonly unknown[],
  options?: QueryOptions,
): Promise<ColumnarResult> {
  const signal = signalOf(options);
  const prepared = await prepare(catalog, sql, parameters, signal);
  async function* batches(): AsyncGenerator<Value[][]> {
    for await (const { columns } of prepared.run({ signal })) yield columns;
  }
  return { columns: prepared.columns, batches: batches() };
}

/** Answers one SELECT. */
export async function runQuery<Row = ResultRow>(
  catalog: Catalog,
  sql: string,
  parameters?: readonly unknown[],
  options?: QueryOptions,
): Promise<QueryResult<Row>> {
  const signal = signalOf(options);
  const prepared = await prepare(catalog, sql, parameters, signal);
  const batches: Value[][][] = [];
  for await (const { columns } of prepared.run({ signal, onRestart: () => batches.splice(0) })) batches.push(columns);
  return resultOf(prepared.columns, batches, signal);
}

/** `declared` are the types of those parameters whose types the caller knows. */
export async function describeQuery(
  catalog: Catalog,
  sql: string,
  declared: (DataType | undefined)[] = [],
): Promise<StatementTypes> {
  const parameterTypes = [...declared];
  const { query } = await bindStatement(catalog.tables, sql, { parameterTypes });
  return {
    parameters: Array.from(parameterTypes, (type) => type ?? UNKNOWN),
    columns: query.outputs.map(({ name, expression }) => ({ name, type: expression.type })),
  };
}

/** Runs a SELECT, and tells what each of its requests read from cuboids. */
export async function explainQuery(
  catalog: Catalog,
  sql: string,
  parameters?: readonly unknown[],
): Promise<CubeRead[]> {
  const reads: CubeRead[] = [];
  const prepared = await prepare(catalog, sql, parameters);
  for await (const _ of prepared.run({ onRead: (_, read) => reads.push(read), onRestart: () => reads.splice(0) }));
  return reads;
}
