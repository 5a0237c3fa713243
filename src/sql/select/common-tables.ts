import type { CommonTableExpr, Node, SelectStmt, WithClause } from "libpg-query";
import { namesOf } from "../../expression/parse/syntax.ts";
import type { Planner } from "../planner.ts";
import { once, type Step } from "../rows/frame.ts";
import { fixedQuery, planOutputs } from "../sources/basic.ts";
import type { Query } from "../sources/source.ts";
import type { CommonTable, Environment } from "./environment.ts";

const MAX_COMMON_TABLES = 5000;

/** The SELECT in a node. Nothing else can be run. */
export function selectOf(planner: Planner, node: Node | undefined, location?: number): SelectStmt {
  if (node && "SelectStmt" in node) return node.SelectStmt;
  throw planner.error("UNSUPPORTED", "Only SELECT can be run. A cube changes through build, drop and merge.", location);
}

/** A query with its first columns renamed, as in `name (a, b)`. */
export function renamed(planner: Planner, query: Query, nameNodes: Node[] = [], location?: number): Query {
  const names = namesOf(nameNodes);
  if (names.length > query.outputs.length) {
    const message = `${names.length} column names are given for ${query.outputs.length} columns. Remove the extra ones.`;
    throw planner.error("INVALID_SQL", message, location);
  }
  return { ...query, outputs: query.outputs.map((output, i) => ({ ...output, name: names[i] ?? output.name })) };
}

/** Raw rows of a cube are planned again for each mention, which asks its own of them. Other results are shared. */
function commonTable(definition: CommonTableExpr, environment: Environment): CommonTable {
  const { planner } = environment;
  const { ctename, ctequery, aliascolnames, location } = definition;
  let shared: { query: Query; step: Step } | undefined;
  return {
    name: ctename as string,
    plan() {
      if (!shared) {
        const planned = environment.planSelect(selectOf(planner, ctequery, location), environment);
        const query = renamed(planner, planned, aliascolnames, location);
        if (query.source.raw) return query;
        shared = { query, step: once(planOutputs(query)) };
      }
      return fixedQuery(planner, shared.query.outputs, shared.step);
    },
  };
}

/** The environment after a WITH clause. Each of its queries sees those before it. */
export function withCommonTables(
  environment: Environment,
  { ctes = [], recursive, location }: WithClause,
): Environment {
  const { planner } = environment;
  if (recursive) {
    const message = "WITH RECURSIVE is not supported. List the rows with VALUES, or use a window function.";
    throw planner.error("UNSUPPORTED", message, location);
  }
  if (ctes.length > MAX_COMMON_TABLES) {
    throw planner.error("LIMIT", `WITH can define at most ${MAX_COMMON_TABLES} queries. Merge some of them.`, location);
  }
  const names = new Set<string | undefined>();
  let scope = environment;
  for (const node of ctes) {
    const definition = (node as { CommonTableExpr: CommonTableExpr }).CommonTableExpr;
    if (names.has(definition.ctename)) {
      const message = `WITH defines ${JSON.stringify(definition.ctename)} twice. Rename one.`;
      throw planner.error("INVALID_SQL", message, definition.location);
    }
    names.add(definition.ctename);
    scope = { ...scope, commonTables: [commonTable(definition, scope), ...scope.commonTables] };
  }
  return scope;
}
