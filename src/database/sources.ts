// Calls that need no store. Their code loads on first use.
import type { BadRow, Source } from "../input/index.ts";
import { type QueryResult, runQuery } from "../sql/index.ts";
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
  return { ...(await runQuery(catalog, sql, options.params)), badRows: catalog.badRows };
}

/** The model that a first build of a source would use. It reads only a sample. */
export async function inferModel(source: Source, options: ModelOptions = {}): Promise<ModelChoice> {
  return (await import("./load/infer-model.ts")).inferModel(source, options);
}

/** The cuboids that a model allows and, given a source, their estimated sizes and which a first build would make. */
export async function planCube(source: Source | undefined, options: PlanOptions = {}): Promise<Plan> {
  return (await import("./advise/plan.ts")).plan(source, options);
}
