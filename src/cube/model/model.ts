import type { Source } from "../../input/index.ts";
import type { AggregationGroup, Grain, MergeSettings, Retention } from "./schema.ts";

/** The most dimensions that a cube can have, its time column included. */
export const MAX_DIMENSIONS = 63;

/** The time column, and how finely it is kept. */
export interface TimeModel {
  column: string;
  /** A day by default. */
  grain?: Grain;
  /** An IANA name such as `Europe/Madrid`. UTC by default. */
  zone?: string;
}

/** A column whose different values are counted. */
export interface DistinctModel {
  column: string;
  /** The global dictionary, which other columns and cubes may share. The column's name by default. */
  dictionary?: string;
  /** A `local` column has a dictionary for each day, and cannot be counted across days. */
  scope?: "global" | "local";
}

/** A small table that is joined to the rows while they are built. */
export interface LookupModel<Rows = Source> {
  name: string;
  /** For the command line: a path, relative to the model's file. */
  file?: string;
  /** For the API: anything that `build` reads. Without it, a later build uses the stored copy. */
  source?: Rows;
  /** From each column of the cube, or of an earlier lookup, to this lookup's key column. */
  on: Record<string, string>;
  /** The columns that queries reach through the keys. All of them by default. */
  derived?: string[];
}

/** What a cube holds. The first build infers the time column, dimensions, distinct columns and measures left out. */
export interface Model<Rows = Source> {
  /** Lets an editor find the JSON Schema. */
  $schema?: string;
  /** The table's name in SQL. */
  name: string;
  /** `null` for none. */
  time?: string | TimeModel | null;
  /** The columns to filter and group by. */
  dimensions?: string[];
  distinct?: (string | DistinctModel)[];
  /** The numeric columns whose sum, min, max, avg and count are kept. */
  measures?: string[];
  /** Further columns to keep in the row table only: any query may use them, and no cuboid holds them. */
  details?: string[];
  /** `false` keeps cuboids only, for logs whose rows are too large to keep. */
  rows?: boolean;
  /** A row whose key the cube already holds for that day is dropped. */
  key?: string | null;
  /** SQL expressions over a row, usable wherever a column is. */
  computed?: Record<string, string>;
  /** A SQL condition for the rows to keep. */
  where?: string | null;
  /** text, integer, decimal(p,s), double, boolean, date, timestamp, or uint32 for ready-made ids. */
  types?: Record<string, string>;
  lookups?: LookupModel<Rows>[];
  /** Rules that limit which cuboids may be built. */
  groups?: Partial<AggregationGroup>[];
  /** Cuboids that are always built. */
  cuboids?: string[][];
  retention?: Retention | null;
  merge?: MergeSettings;
}

/** The long form of an entry that may be a bare column name. */
export function expanded<Entry extends { column: string }>(entry: string | Entry): Entry {
  return typeof entry === "string" ? ({ column: entry } as Entry) : entry;
}
