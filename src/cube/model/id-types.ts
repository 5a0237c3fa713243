// Which columns of text hold ids, and so are read in one spelling.
import { ID_TYPE, isIdType } from "../../values/id-spellings.ts";
import { foldName } from "../../values/names.ts";
import type { ColumnType } from "../../values/types.ts";
import type { KnownColumn } from "./column-catalog.ts";
import { qualified } from "./lookups.ts";
import { expanded, type Model } from "./model.ts";
import { type CubeSchema, type SchemaColumn, typeOf } from "./schema.ts";

/** Whether a column is counted, and its model does not ask for its values as they are written. */
export function isCountedId({ distinct, computed }: CubeSchema, { name, verbatim }: SchemaColumn): boolean {
  const isNamed = ({ column }: { column: string }): boolean => column === name;
  return !verbatim && distinct.some(isNamed) && !computed.some(isNamed);
}

/** The schema with its distinct columns of text typed as ids, which format 1 does not record. */
export function withIdTypes(schema: CubeSchema): CubeSchema {
  const lacksType = (column: SchemaColumn): boolean =>
    column.type.kind === "text" && !isIdType(column.type) && isCountedId(schema, column);
  if (!schema.columns.some(lacksType)) return schema;
  return {
    ...schema,
    columns: schema.columns.map((column) => (lacksType(column) ? { ...column, type: ID_TYPE } : column)),
  };
}

const COALESCE = /^\s*coalesce\s*\(([^()']*)\)\s*$/i;

/** The schema with digits read as ids where a counted `coalesce` has them beside text, as an account's beside a visitor's. */
export function withCoalescedIds(schema: CubeSchema): CubeSchema {
  const find = (argument: string): SchemaColumn | undefined => {
    const name = foldName(argument.trim().replaceAll('"', ""));
    const isOwn = (column: SchemaColumn): boolean => foldName(column.name) === name;
    return schema.columns.find(isOwn) ?? schema.columns.find((column) => foldName(column.name).endsWith(`.${name}`));
  };
  const digits = schema.computed.flatMap(({ column, sql }) => {
    const sources = COALESCE.exec(sql)?.[1].split(",").map(find) ?? [];
    const isCounted = schema.distinct.some((ids) => ids.column === column);
    if (!isCounted || !sources.some((source) => source?.type.kind === "text")) return [];
    return sources.filter(
      (one) => one?.type.kind === "integer" && !one.declared && !schema.measures.includes(one.name),
    );
  });
  const columns = schema.columns.map((column) => (digits.includes(column) ? { ...column, type: ID_TYPE } : column));
  return { ...schema, columns };
}

const isRespelled = (type: ColumnType): boolean => isIdType(type) || type.kind === "decimal" || type.kind === "double";

/** The schema with each lookup's keys read as the text that they must match is: as ids, or as written. */
export function withMatchingKeys(schema: CubeSchema): CubeSchema {
  const hostTypes = new Map(
    schema.lookups.flatMap((lookup) => lookup.on.map(([host, key]) => [qualified(lookup, key), typeOf(schema, host)])),
  );
  const match = (column: SchemaColumn): SchemaColumn => {
    const type = hostTypes.get(column.name);
    const follows =
      type?.kind === "text" && (isIdType(type) ? column.type.kind !== "integer" : isRespelled(column.type));
    return follows && !column.declared ? { ...column, type } : column;
  };
  return { ...schema, columns: schema.columns.map(match) };
}

/** The model of a query on a file, where counting a column makes no ids of it: `None` is a plan like any other. */
export function withSampledSpellings(model: Model, sampled: KnownColumn[]): Model {
  const types = new Map(Object.entries(model.types ?? {}));
  for (const { column } of (model.distinct ?? []).map(expanded)) {
    const type = sampled.find(({ name }) => name === column)?.type;
    if (type && isIdType(type)) types.delete(column);
    else if (type?.kind === "text" && !model.measures?.includes(column)) types.set(column, "text");
  }
  return { ...model, types: Object.fromEntries(types) };
}
