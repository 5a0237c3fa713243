import type { CubeSchema } from "../../cube/model/schema.ts";
import { columnsOf } from "../../expression/tree.ts";
import { bindStatement } from "../bind/statement.ts";
import { unbuilt } from "../catalog/cube.ts";
import type { PhysicalPlan } from "../execute/plan.ts";
import { planPhysical } from "../physical/index.ts";
import { inputsOfNode } from "./describe-node.ts";

/** The dimensions that a statement reads through one mention of a cube. */
export interface DimensionsNeeded {
  cube: string;
  dimensions: string[];
}

/** What a cuboid must hold for each mention of a cube that cuboids answer. It reads no data, and needs no parameters. */
export async function dimensionsNeeded(
  schemas: CubeSchema[],
  sql: string,
  parameters?: readonly unknown[],
): Promise<DimensionsNeeded[]> {
  const { planner, query } = await bindStatement(
    schemas.map(unbuilt),
    sql,
    parameters ? { parameters } : { parameterTypes: [] },
  );
  const read = new Map<number, Set<string>>();
  const seen = new Set<PhysicalPlan>();
  const visit = (node: PhysicalPlan): void => {
    if (seen.has(node)) return;
    seen.add(node);
    inputsOfNode(node).forEach(visit);
    if (node.kind !== "cuboidScan") return;
    const expressions = [
      ...node.filters,
      ...node.keys.map(({ expression }) => expression),
      ...node.aggregates.flatMap(({ filters }) => filters),
    ];
    read.set(
      node.reference,
      new Set([...(read.get(node.reference) ?? []), ...expressions.flatMap(columnsOf).map(({ name }) => name)]),
    );
  };
  visit(planPhysical(planner, query));
  return planner.references.flatMap(({ index, schema }) => {
    const names = read.get(index);
    if (!names) return [];
    const hosts = schema.derived.flatMap(({ column, hosts }) => (names.has(column) ? hosts : []));
    return {
      cube: schema.name,
      dimensions: schema.dimensions.filter((name) => names.has(name) || hosts.includes(name)),
    };
  });
}
