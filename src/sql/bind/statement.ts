import type { Node, RangeVar, SelectStmt } from "libpg-query";
import type { CubeTable } from "../../cube/scan/request.ts";
import { TriecubeError } from "../../errors.ts";
import { parseSql } from "../../expression/parse/parser.ts";
import type { Context } from "../../expression/tree.ts";
import { Checkpoint } from "../../runtime/checkpoint.ts";
import { type Cube, cubeOf } from "../catalog/cube.ts";
import type { Query } from "../logical/plan.ts";
import { Planner } from "../logical/planner.ts";
import { selectOf } from "./common-tables.ts";
import type { Environment } from "./environment.ts";
import { sameName } from "./fields.ts";
import { bindSelect } from "./select.ts";

/** Common table expressions multiply when they use each other, so the count is of uses, not of mentions. */
const MAX_SELECTS = 5000;
const MAX_DEPTH = 100;

export interface BoundStatement {
  planner: Planner;
  query: Query;
}

/** The names of the tables in a parse tree, in order. */
export function tablesNamedIn(tree: unknown): string[] {
  if (typeof tree !== "object" || tree === null) return [];
  const { relname } = tree as RangeVar;
  return relname === undefined ? Object.values(tree).flatMap(tablesNamedIn) : [relname];
}

/** The zone of `now()` and of literals with an offset: that of the first cube that the statement names. */
function zoneOf(statement: Node, tables: CubeTable[]): string | undefined {
  const timed = tables.map((table) => table.schema).filter((schema) => schema.time);
  if (timed.every((schema) => schema.time?.zone === timed[0].time?.zone)) return timed[0]?.time?.zone;
  return tablesNamedIn(statement).flatMap((name) => timed.filter((cube) => sameName(cube.name, name)))[0]?.time?.zone;
}

/** `bindSelect`, within the limits on how many SELECTs a statement has and how deep they lie. */
function withinLimits(planner: Planner): Environment["bindSelect"] {
  let [selects, depth] = [0, 0];
  return (select: SelectStmt, environment) => {
    if (++selects > MAX_SELECTS) {
      throw planner.error(
        "LIMIT",
        `The statement unfolds into more than ${MAX_SELECTS} SELECTs. Split it into several.`,
      );
    }
    if (++depth > MAX_DEPTH) {
      throw planner.error("LIMIT", `Queries read each other more than ${MAX_DEPTH} levels deep. Merge some of them.`);
    }
    const query = bindSelect(select, environment);
    depth--;
    return query;
  };
}

/** Parses one SELECT, and resolves its names and types. It reads no data. */
export async function bindStatement(
  tables: CubeTable[],
  sql: string,
  given: Pick<Context, "parameters" | "parameterTypes" | "idsStayText">,
  checkpoint = new Checkpoint(),
): Promise<BoundStatement> {
  if (given.parameters !== undefined && !Array.isArray(given.parameters)) {
    throw new TriecubeError("INVALID_ARGUMENT", "Parameters must be an array: its first item is $1, its second $2.");
  }
  const { statements, text } = await parseSql(sql);
  if (statements.length !== 1) {
    throw text.error("INVALID_SQL", `The SQL holds ${statements.length} statements. Give one SELECT at a time.`);
  }
  if (checkpoint.due) await checkpoint.pause();
  const cubes: Cube[] = [];
  for (const table of tables) cubes.push(await cubeOf(table));
  const planner = new Planner({ text, ...given, zone: zoneOf(statements[0], tables) }, cubes);
  const environment: Environment = { planner, commonTables: [], bindSelect: withinLimits(planner) };
  return { planner, query: environment.bindSelect(selectOf(planner, statements[0], 0), environment) };
}
