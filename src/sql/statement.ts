import type { Node, RangeVar } from "libpg-query";
import type { CubeSchema } from "../cube/model/schema.ts";
import type { CubeTable } from "../cube/scan/request.ts";
import { TriecubeError } from "../errors.ts";
import { parseSql } from "../expression/parse/parser.ts";
import { Definitions } from "./cube/definitions.ts";
import { type Cube, Planner } from "./planner.ts";
import type { Step } from "./rows/frame.ts";
import { selectOf } from "./select/common-tables.ts";
import { sameName } from "./select/fields.ts";
import { planSelect } from "./select/select.ts";
import { planOutputs } from "./sources/basic.ts";
import type { Output } from "./sources/source.ts";

/** A parsed statement, which can be planned against any cubes. */
export interface Statement {
  /** Its planner tells what the statement reads or, if `plan` throws, what a cube lacked. */
  against(tables: CubeTable[]): Promise<{ planner: Planner; plan(): Plan }>;
}

export interface Plan {
  outputs: Output[];
  step: Step;
}

/** A cube to plan against, and never to read. */
export function unbuilt(schema: CubeSchema): CubeTable {
  return { schema } as CubeTable;
}

/** The zone of `now()` and of literals with an offset: that of the first cube that the statement names. */
function zoneOf(statement: Node, tables: CubeTable[]): string | undefined {
  const timed = tables.map((table) => table.schema).filter((schema) => schema.time);
  if (timed.every((schema) => schema.time?.zone === timed[0].time?.zone)) return timed[0]?.time?.zone;
  const named = (tree: unknown): CubeSchema[] => {
    if (typeof tree !== "object" || tree === null) return [];
    const name = (tree as RangeVar).relname;
    return name === undefined ? Object.values(tree).flatMap(named) : timed.filter((cube) => sameName(cube.name, name));
  };
  return named(statement)[0]?.time?.zone;
}

export async function parseStatement(sql: string, parameters: readonly unknown[] = []): Promise<Statement> {
  if (!Array.isArray(parameters)) {
    throw new TriecubeError("INVALID_ARGUMENT", "Parameters must be an array: its first item is $1, its second $2.");
  }
  const { statements, text } = await parseSql(sql);
  if (statements.length !== 1) {
    throw text.error("INVALID_SQL", `The SQL holds ${statements.length} statements. Give one SELECT at a time.`);
  }
  return {
    async against(tables) {
      const cubes: Cube[] = [];
      for (const table of tables) cubes.push({ table, definitions: await Definitions.of(table.schema) });
      const planner = new Planner({ text, parameters, zone: zoneOf(statements[0], tables) }, cubes);
      const plan = (): Plan => {
        const environment = { planner, commonTables: [], planSelect };
        const query = planSelect(selectOf(planner, statements[0], 0), environment);
        return { outputs: query.outputs, step: planOutputs(query) };
      };
      return { planner, plan };
    },
  };
}
