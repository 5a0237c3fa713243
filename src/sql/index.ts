import type { CubeSchema } from "../cube/model/schema.ts";
import type { CubeTable } from "../cube/scan/request.ts";
import { stoppedError } from "../errors.ts";
import type { DataType, Value } from "../values/types.ts";
import { queryType } from "./cube/cube-use.ts";
import type { CubeRead } from "./planner.ts";
import { type QueryResult, type ResultRow, resultOf, type TypedName } from "./result.ts";
import { parseStatement, unbuilt } from "./statement.ts";

export type { CubeRead, QueryResult, ResultRow, TypedName };

/** The cubes that a statement can name, all of one version of a store. */
export interface Catalog {
  tables: CubeTable[];
}

/** The dimensions that a statement reads through one mention of a cube. */
export interface DimensionsNeeded {
  cube: string;
  dimensions: string[];
}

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

/** Plans one SELECT, which runs as its batches are read. `parameters` are the values of `$1`, `$2` and so on. */
export async function streamQuery(
  catalog: Catalog,
  sql: string,
  parameters?: readonly unknown[],
  { signal }: QueryOptions = {},
): Promise<ColumnarResult> {
  const { planner, plan } = await (await parseStatement(sql, parameters)).against(catalog.tables);
  const { outputs, step } = plan();
  async function* batches(): AsyncGenerator<Value[][]> {
    if (signal?.aborted) throw stoppedError(signal);
    const expressions = outputs.map((output) => output.expression);
    yield await planner.evaluator.all(await step(), expressions);
  }
  return { columns: outputs.map(({ name, expression }) => ({ name, type: expression.type })), batches: batches() };
}

/** Answers one SELECT. */
export async function runQuery<Row = ResultRow>(
  catalog: Catalog,
  sql: string,
  parameters?: readonly unknown[],
  options?: QueryOptions,
): Promise<QueryResult<Row>> {
  const { columns, batches } = await streamQuery(catalog, sql, parameters, options);
  const all: Value[][][] = [];
  for await (const batch of batches) all.push(batch);
  return resultOf(columns, all.length === 1 ? all[0] : columns.map((_, i) => all.flatMap((batch) => batch[i])));
}

/** `declared` are the types of those parameters whose types the caller knows. */
export async function describeQuery(
  catalog: Catalog,
  sql: string,
  declared: (DataType | undefined)[] = [],
): Promise<StatementTypes> {
  const { columns } = await streamQuery(
    catalog,
    sql,
    declared.map(() => null),
  );
  return { parameters: declared.map((type) => type ?? { kind: "unknown" }), columns };
}

/** Every cube and lookup that SQL can name, with the columns that `*` gives. */
export function tablesOf({ tables }: Catalog): { name: string; columns: TypedName[] }[] {
  return tables.flatMap(({ schema }) => {
    const typed = (name: string, stored = name): TypedName => ({ name, type: queryType(schema, stored) });
    const isOwn = (name: string): boolean => !schema.lookups.some((lookup) => name.startsWith(`${lookup.name}.`));
    return [
      { name: schema.name, columns: schema.columns.flatMap(({ name }) => (isOwn(name) ? typed(name) : [])) },
      ...schema.lookups.map(({ name, columns }) => ({
        name,
        columns: columns.map((own) => typed(own, `${name}.${own}`)),
      })),
    ];
  });
}

/** Runs a SELECT, and tells what each of its requests read. */
export async function explainQuery(
  catalog: Catalog,
  sql: string,
  parameters?: readonly unknown[],
): Promise<CubeRead[]> {
  const { planner, plan } = await (await parseStatement(sql, parameters)).against(catalog.tables);
  await plan().step();
  return planner.reads;
}

/** What a cuboid must hold to answer each mention of a cube in a SELECT. It reads no data. */
export async function dimensionsNeeded(
  schemas: CubeSchema[],
  sql: string,
  parameters?: readonly unknown[],
): Promise<DimensionsNeeded[]> {
  const { planner, plan } = await (await parseStatement(sql, parameters)).against(schemas.map(unbuilt));
  plan();
  const uses = planner.uses.filter((use) => use.isRead);
  return uses.map(({ schema, dimensionsRead }) => {
    const hosts = schema.derived.flatMap(({ column, hosts }) => (dimensionsRead.has(column) ? hosts : []));
    const dimensions = schema.dimensions.filter((name) => dimensionsRead.has(name) || hosts.includes(name));
    return { cube: schema.name, dimensions };
  });
}
