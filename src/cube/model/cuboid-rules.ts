import type { ColumnCatalog } from "./column-catalog.ts";
import { modelError, quoted } from "./errors.ts";
import type { Model } from "./model.ts";
import type { CubeSchema } from "./schema.ts";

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
    throw modelError(place, `names ${quoted(other)}, which is not a dimension. Add it to "dimensions", or remove it.`);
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
  return { groups, cuboids: (model.cuboids ?? []).map((names, index) => find(names, `cuboids[${index}]`)) };
}
