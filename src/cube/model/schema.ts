import type { Style } from "../../input/batch/split.ts";
import type { ColumnType } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { inZone } from "../../values/zones.ts";
import { userColumn } from "./inference/user-column.ts";

/** How finely a cube keeps its times. */
export type Grain = "day" | "hour" | "minute";

/** The column that cuts a cube into segments. Its values are kept as the start of their grain. */
export interface TimeColumn {
  column: string;
  grain: Grain;
  zone: string;
}

export interface DistinctColumn {
  column: string;
  /** The dictionary's name; a local column has one under this name for each day. `null` for `uint32` columns. */
  dictionary: string | null;
  scope: "global" | "local";
  /** Whether most rows of the first load's sample had no value in it, or all. */
  sparse?: true | "empty";
}

/** A lookup's column, named `lookup.column`, that any cuboid with all its host dimensions can answer. */
export interface DerivedColumn {
  column: string;
  hosts: string[];
}

export interface LookupSchema {
  name: string;
  file?: string;
  /** Pairs of a column of the cube or of an earlier lookup, and this lookup's own key column. */
  on: [host: string, key: string][];
  /** All of the lookup's columns, unqualified. */
  columns: string[];
}

/** Limits which cuboids may be built. */
export interface AggregationGroup {
  includes: string[];
  mandatory: string[];
  hierarchies: string[][];
  joints: string[][];
  maxDimensions?: number;
}

export interface SchemaColumn {
  name: string;
  type: ColumnType;
  /** A declared type is enforced; an inferred one widens when later rows need it. */
  declared: boolean;
  /** Whether the model declares it `text`, so that even as a distinct column it keeps every value as written. */
  verbatim?: true;
}

/** Each build drops the days that are older than this. */
export interface Retention {
  /** How many days to keep, counted back from the newest day with rows that is not in the future. */
  days: number;
}

/** How builds merge small segments into larger ones. */
export interface MergeSettings {
  /** The lengths of the windows, in days, each a multiple of the one before. `[]` turns automatic merging off. */
  spans?: number[];
  /** How many of the newest days to leave alone. None by default. */
  recentDays?: number;
}

/** A model with nothing left to infer, as a store keeps it. Every name is spelled as in `columns`. */
export interface CubeSchema {
  name: string;
  /** Every column that the cube reads or holds: the input's, computed ones, and lookups' as `lookup.column`. */
  columns: SchemaColumn[];
  time: TimeColumn | null;
  /** The time column, if there is one, comes first. */
  dimensions: string[];
  /** Each lookup's first key is a derived column or a dimension: it is NULL where a row found no match. */
  derived: DerivedColumn[];
  distinct: DistinctColumn[];
  measures: string[];
  /** Columns that only the row table holds. */
  details?: string[];
  /** `false` if new segments get no row table. */
  rows?: false;
  /** The column that tells a repeated row from a new one within a day. */
  key?: string;
  computed: { column: string; sql: string }[];
  where: string | null;
  lookups: LookupSchema[];
  groups: AggregationGroup[];
  /** Cuboids that are always built. */
  cuboids: string[][];
  retention?: Retention;
  merge?: MergeSettings;
  /** The date orders and decimal marks that loads have shown. They settle what a later file leaves ambiguous. */
  styles?: Style[];
}

/** The dimensions and derived columns: all that a cuboid can filter and group by. */
export function dimensionNames({ dimensions, derived }: CubeSchema): string[] {
  return [...dimensions, ...derived.map(({ column }) => column)];
}

/** The measures that cuboids keep totals of. A wide one is only in the row table. */
export function summedMeasures({ measures, columns }: CubeSchema): string[] {
  const wide = columns.filter(({ type }) => isWide(type));
  return wide.length === 0 ? measures : measures.filter((measure) => !wide.some(({ name }) => name === measure));
}

/** The columns that have a role in cuboids. */
export function cuboidColumns(schema: CubeSchema): string[] {
  return [...new Set([...dimensionNames(schema), ...schema.measures, ...schema.distinct.map(({ column }) => column)])];
}

/**
 * The columns of the row table: those with a role, and all that the cube reads or computes, so that it can be built
 * again from its rows alone. A cube without rows has none.
 */
export function rowColumns(schema: CubeSchema): string[] {
  if (schema.rows === false) return [];
  const ofLookups = new Set(schema.lookups.flatMap(({ name, columns }) => columns.map((own) => `${name}.${own}`)));
  const withRole = new Set([...cuboidColumns(schema), ...(schema.details ?? []), schema.key]);
  return schema.columns.map(({ name }) => name).filter((name) => withRole.has(name) || !ofLookups.has(name));
}

/**
 * The columns whose values the row table holds apart from the codes, ids and measures that cuboids are made of: the
 * details, wide measures, what the cube only reads, the exact time, and local columns, whose ids have no meaning outside their day.
 */
export function detailNames(schema: CubeSchema): string[] {
  const asIds = schema.distinct.filter(({ scope }) => scope === "global").map(({ column }) => column);
  const isCut = (name: string): boolean => name === schema.time?.column && typeOf(schema, name).kind !== "date";
  const held = new Set([...dimensionNames(schema).filter((name) => !isCut(name)), ...summedMeasures(schema), ...asIds]);
  return rowColumns(schema).filter((name) => !held.has(name));
}

/** The column that orders a day's rows before their time does: the user, if those ids span days. */
export function mainId({ distinct }: CubeSchema): string | undefined {
  return userColumn({ distinct: distinct.filter(({ scope }) => scope === "global") });
}

/** The type of a column that the schema is known to hold. A timestamp's has the cube's zone. */
export function typeOf(schema: CubeSchema, name: string): ColumnType {
  return inZone((schema.columns.find((column) => column.name === name) as SchemaColumn).type, schema.time?.zone);
}
