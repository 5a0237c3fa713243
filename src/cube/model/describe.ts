import { typeName } from "../../values/type-names.ts";
import type { DistinctModel, LookupModel, Model, TimeModel } from "./model.ts";
import type { CubeSchema, DistinctColumn, LookupSchema, SchemaColumn, TimeColumn } from "./schema.ts";

function describeTime({ column, grain, zone }: TimeColumn): string | TimeModel {
  if (grain === "day" && zone === "UTC") return column;
  return { column, ...(grain !== "day" && { grain }), ...(zone !== "UTC" && { zone }) };
}

function describeDistinct({ column, dictionary, scope }: DistinctColumn): string | DistinctModel {
  const shared = dictionary !== null && dictionary !== column;
  if (!shared && scope === "global") return column;
  return { column, ...(shared && { dictionary }), ...(scope === "local" && { scope }) };
}

function describeLookup({ name, file, on, columns }: LookupSchema, schema: CubeSchema): LookupModel<never> {
  const isDerived = (own: string): boolean => schema.derived.some(({ column }) => column === `${name}.${own}`);
  const derived = columns.filter((column) => column !== on[0][1] && isDerived(column));
  return { name, ...(file !== undefined && { file }), on: Object.fromEntries(on), derived };
}

/** The shortest model that infers nothing and resolves to this schema. */
export function describeSchema(schema: CubeSchema): Model<never> {
  const { name, time, measures, details, rows, key, computed, where, lookups, groups, cuboids, retention, merge } =
    schema;
  const isImplied = ({ name, type, verbatim }: SchemaColumn): boolean =>
    type.kind === "text" && !verbatim && schema.distinct.some(({ column }) => column === name);
  const declared = schema.columns.filter((column) => column.declared && !isImplied(column));
  return {
    name,
    time: time && describeTime(time),
    dimensions: schema.dimensions.filter((column) => column !== time?.column),
    distinct: schema.distinct.map(describeDistinct),
    measures,
    ...(details && { details }),
    ...(rows === false && { rows }),
    ...(key !== undefined && { key }),
    ...(computed.length > 0 && { computed: Object.fromEntries(computed.map(({ column, sql }) => [column, sql])) }),
    ...(where !== null && { where }),
    ...(declared.length > 0 && { types: Object.fromEntries(declared.map(({ name, type }) => [name, typeName(type)])) }),
    ...(lookups.length > 0 && { lookups: lookups.map((lookup) => describeLookup(lookup, schema)) }),
    ...(groups.length > 0 && { groups }),
    ...(cuboids.length > 0 && { cuboids }),
    ...(retention && { retention }),
    ...(merge && { merge }),
  };
}
