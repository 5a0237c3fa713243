import type { CubeSchema } from "../cube/model/schema.ts";
import type { CubeTable } from "../cube/scan/request.ts";
import type { CubeRead } from "./planner.ts";
import { type QueryResult, resultOf } from "./result.ts";
import { parseStatement, unbuilt } from "./statement.ts";

export type { CubeRead, QueryResult };

/** The cubes that a statement can name, all of one version of a store. */
export interface Catalog {
  tables: CubeTable[];
}

/** The dimensions that a statement reads through one mention of a cube. */
export interface DimensionsNeeded {
  cube: string;
  dimensions: string[];
}

/** Answers one SELECT. `parameters` are the values of `$1`, `$2` and so on. */
export async function runQuery(catalog: Catalog, sql: string, parameters?: readonly unknown[]): Promise<QueryResult> {
  const { planner, plan } = await (await parseStatement(sql, parameters)).against(catalog.tables);
  const { outputs, step } = plan();
  const frame = await step();
  const expressions = outputs.map((output) => output.expression);
  return resultOf(outputs, await planner.evaluator.all(frame, expressions), frame.length);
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
