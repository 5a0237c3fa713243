import type { CubeSchema } from "../../cube/model/schema.ts";
import type { CubeTable } from "../../cube/scan/request.ts";
import { type AccessPath, accessPathsOf } from "./access-paths.ts";
import { Definitions } from "./definitions.ts";

/** A cube that a statement can name, with what planning needs to know of its model. */
export interface Cube {
  table: CubeTable;
  definitions: Definitions;
  paths: AccessPath[];
}

const known = new WeakMap<CubeSchema, Omit<Cube, "table">>();

export async function cubeOf(table: CubeTable): Promise<Cube> {
  const { schema } = table;
  const model = known.get(schema) ?? { definitions: await Definitions.of(schema), paths: accessPathsOf(schema) };
  known.set(schema, model);
  return { table, ...model };
}

/** A cube to plan against, and never to read. */
export function unbuilt(schema: CubeSchema): CubeTable {
  return { schema, idCount: () => 0, rows: { count: 0, source: { schema, segments: [] } } } as unknown as CubeTable;
}
