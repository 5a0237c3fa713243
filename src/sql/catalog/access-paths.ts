// The ways to read a cube, best first. A query takes the first that can answer it. Days that were built before a
// column got a role lack it in that role, so the list also has the ways that do without what may have been added.
import { type CubeSchema, dimensionNames, summedMeasures } from "../../cube/model/schema.ts";

export interface AccessPath {
  source: "cuboids" | "rows";
  /** The columns that cuboids may filter and group by. */
  dimensions: ReadonlySet<string>;
  /** Whether stored computed columns stand for their expressions. */
  usesComputed: boolean;
}

export function accessPathsOf(schema: CubeSchema): AccessPath[] {
  const all = dimensionNames(schema);
  // A column's bitmaps and sums are in every cuboid, while as a dimension it needs one of the largest.
  const isAggregated = (name: string): boolean =>
    name !== schema.time?.column &&
    (summedMeasures(schema).includes(name) || schema.distinct.some(({ column }) => column === name));
  const plain = all.filter((name) => !isAggregated(name));
  const choices = (plain.length < all.length ? [plain, all] : [all]).map((names) => new Set(names));
  const computed = schema.computed.length > 0 ? [true, false] : [true];
  const ofCuboids = computed.flatMap((usesComputed) =>
    choices.map((dimensions): AccessPath => ({ source: "cuboids", dimensions, usesComputed })),
  );
  if (schema.rows === false) return ofCuboids;
  return [
    ...ofCuboids,
    ...computed.map((usesComputed): AccessPath => ({ source: "rows", dimensions: new Set(), usesComputed })),
  ];
}
