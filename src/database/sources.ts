// Calls that need no store. Their code loads on first use.
import type { BadRow, Source } from "../input/index.ts";
import type { ExportOptions } from "../output/export.ts";
import type { ExplainOptions, QueryPlan } from "../sql/explain/plan.ts";
import type { ColumnarResult, QueryResult } from "../sql/index.ts";
import type { SourceQueryOptions } from "./ad-hoc/query-source.ts";
import type { Plan, PlanOptions } from "./advise/plan.ts";
import type { ModelChoice, ModelOptions } from "./load/options.ts";

/** Answers one query on a source, with a cube that is made for it on the fly. */
export async function querySource(
  source: Source,
  sql: string,
  options: SourceQueryOptions = {},
): Promise<QueryResult & { badRows: BadRow[] }> {
  const { cubeForQuery } = await import("./ad-hoc/query-source.ts");
  const catalog = await cubeForQuery(source, sql, options);
  const { runQuery } = await import("../sql/index.ts");
  return { ...(await runQuery(catalog, sql, options.params, { signal: options.signal })), badRows: catalog.badRows };
}

/** As `querySource`, by columns and a batch at a time. */
export async function streamSource(
  source: Source,
  sql: string,
  options: SourceQueryOptions,
): Promise<ColumnarResult & { badRows: BadRow[] }> {
  const { cubeForQuery } = await import("./ad-hoc/query-source.ts");
  const catalog = await cubeForQuery(source, sql, options);
  const { streamQuery } = await import("../sql/index.ts");
  return { ...(await streamQuery(catalog, sql, options.params, { signal: options.signal })), badRows: catalog.badRows };
}

/** As `Database.plan`, for a query on a source. The source is read only with `analyze`. */
export async function planSourceQuery(
  source: Source,
  sql: string,
  { analyze, ...options }: SourceQueryOptions & ExplainOptions = {},
): Promise<QueryPlan> {
  const { cubeForQuery } = await import("./ad-hoc/query-source.ts");
  const { planQuery } = await import("../sql/explain/plan.ts");
  const catalog = await cubeForQuery(source, sql, options, analyze === true);
  return planQuery(catalog, sql, options.params, { analyze, signal: options.signal });
}

/** As `querySource`, with the result as the bytes of a file, which `Database.export` describes. */
export async function exportSource(
  source: Source,
  sql: string,
  options: SourceQueryOptions & ExportOptions,
): Promise<{ bytes: AsyncIterable<Uint8Array>; badRows: BadRow[] }> {
  const { format, raw, ...reading } = { ...options };
  const write = (await import("../output/export.ts")).exporter({ format, raw });
  const result = await streamSource(source, sql, reading);
  return { bytes: write(result), badRows: result.badRows };
}

/** The model that a first build of a source would use. It reads only a sample. */
export async function inferModel(source: Source, options: ModelOptions = {}): Promise<ModelChoice> {
  return (await import("./load/infer-model.ts")).inferFromSample(source, options);
}

/** The cuboids that a model allows and, given a source, their estimated sizes and which a first build would make. */
export async function planCube(source: Source | undefined, options: PlanOptions = {}): Promise<Plan> {
  return (await import("./advise/plan.ts")).plan(source, options);
}
