import type { ColumnCatalog } from "./column-catalog.ts";
import { modelError, quotedName } from "./errors.ts";
import type { Model } from "./model.ts";
import type { AggregationGroup, CubeSchema } from "./schema.ts";

/** A group's rules must be about its own dimensions, and each dimension can follow only one of them. */
function checkGroup({ includes, mandatory, hierarchies, joints }: AggregationGroup, group: string): void {
  const rules = [
    ["mandatory", mandatory] as const,
    ...hierarchies.map((names, index) => [`hierarchies[${index}]`, names] as const),
    ...joints.map((names, index) => [`joints[${index}]`, names] as const),
  ];
  const ruleOf = new Map<string, string>();
  for (const [rule, names] of rules) {
    for (const name of names) {
      const problem = !includes.includes(name)
        ? `which the group's "includes" lacks. Add it there, or remove it.`
        : ruleOf.has(name) &&
          `which is also in ${ruleOf.get(name)}. A dimension follows one rule in a group: remove one, or use two groups.`;
      if (problem) throw modelError(`${group}.${rule}`, `names ${quotedName(name)}, ${problem}`);
      ruleOf.set(name, rule);
    }
  }
}

/** Spells the dimensions of a model's aggregation groups and always-built cuboids as the schema does. */
export function resolveCuboidRules(
  model: Model,
  dimensions: string[],
  catalog: ColumnCatalog,
): Pick<CubeSchema, "groups" | "cuboids"> {
  const find = (names: string[], place: string): string[] => {
    const found = catalog.findAll(names, place);
    const other = found.find((name) => !dimensions.includes(name));
    if (other === undefined) return found;
    throw modelError(
      place,
      `names ${quotedName(other)}, which is not a dimension. Add it to "dimensions", or remove it.`,
    );
  };
  const findEach = (lists: string[][] = [], place: string): string[][] =>
    lists.map((names, index) => find(names, `${place}[${index}]`)).filter((names) => names.length > 0);

  const groups = (model.groups ?? []).map((group, index) => ({
    includes: group.includes?.length ? find(group.includes, `groups[${index}].includes`) : dimensions,
    mandatory: find(group.mandatory ?? [], `groups[${index}].mandatory`),
    hierarchies: findEach(group.hierarchies, `groups[${index}].hierarchies`),
    joints: findEach(group.joints, `groups[${index}].joints`),
    maxDimensions: group.maxDimensions,
  }));
  for (const [index, group] of groups.entries()) checkGroup(group, `groups[${index}]`);
  return { groups, cuboids: (model.cuboids ?? []).map((names, index) => find(names, `cuboids[${index}]`)) };
}
