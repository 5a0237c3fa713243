import type { CommonTableExpr, Node, SelectStmt, WithClause } from "libpg-query";
import { namesOf } from "../../expression/parse/syntax.ts";
import type { Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { isDetailed } from "../logical/properties.ts";
import type { CommonTable, Environment, FindColumn } from "./environment.ts";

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

/** Detailed rows are bound again for each mention, which asks its own of them. Other results are shared. */
function commonTable(definition: CommonTableExpr, environment: Environment): CommonTable {
  const { planner, outer } = environment;
  const { ctename, ctequery, aliascolnames, location } = definition;
  let isCorrelated = false;
  const watched: FindColumn = (names, at) => {
    const found = outer?.(names, at);
    isCorrelated ||= found !== undefined;
    return found;
  };
  let table: number | undefined;
  return {
    name: ctename as string,
    bind() {
      if (table === undefined) {
        const bound = environment.bindSelect(selectOf(planner, ctequery, location), {
          ...environment,
          outer: outer && watched,
        });
        const query = renamed(planner, bound, aliascolnames, location);
        if (isCorrelated || isDetailed(planner, query.plan)) return query;
        table = planner.sharedQueries.push({ query, mentions: 0 }) - 1;
      }
      planner.sharedQueries[table].mentions++;
      const outputs = planner.sharedQueries[table].query.outputs.map(({ name, expression }) => ({
        name,
        expression: planner.slot(name, expression.type),
      }));
      return { plan: { kind: "shared", table, slots: outputs.map((output) => output.expression) }, outputs };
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
