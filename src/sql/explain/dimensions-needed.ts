import type { CubeSchema } from "../../cube/model/schema.ts";
import { columnsOf, type Expression } from "../../expression/tree.ts";
import { bindStatement } from "../bind/statement.ts";
import { unbuilt } from "../catalog/cube.ts";
import type { PhysicalPlan } from "../execute/plan.ts";
import { planPhysical } from "../physical/index.ts";
import { inputsOfNode } from "./describe-node.ts";

/** The dimensions that a statement reads through one mention of a cube. */
export interface DimensionsNeeded {
  cube: string;
  dimensions: string[];
  /** The filters on time alone, unless anything else reads the time. */
  timeFilters?: Expression[];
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
  const read = new Map<number, { filters: Expression[]; others: Expression[] }>();
  const seen = new Set<PhysicalPlan>();
  const visit = (node: PhysicalPlan): void => {
    if (seen.has(node)) return;
    seen.add(node);
    inputsOfNode(node).forEach(visit);
    if (node.kind !== "cuboidScan") return;
    const { filters, others } = read.get(node.reference) ?? { filters: [], others: [] };
    filters.push(...node.filters);
    others.push(...node.keys.map(({ expression }) => expression), ...node.aggregates.flatMap((one) => one.filters));
    read.set(node.reference, { filters, others });
  };
  visit(planPhysical(planner, query));
  return planner.references.flatMap(({ index, schema }) => {
    const uses = read.get(index);
    if (!uses) return [];
    const all = [...uses.filters, ...uses.others];
    const names = new Set(all.flatMap(columnsOf).map(({ name }) => name));
    const ofTime = all.filter((expression) => columnsOf(expression).some(({ name }) => name === schema.time?.column));
    const isOnlyFiltered = ofTime.every((one) => uses.filters.includes(one) && columnsOf(one).length === 1);
    const hosts = schema.derived.flatMap(({ column, hosts }) => (names.has(column) ? hosts : []));
    return {
      cube: schema.name,
      dimensions: schema.dimensions.filter((name) => names.has(name) || hosts.includes(name)),
      timeFilters: isOnlyFiltered ? ofTime : undefined,
    };
  });
}
