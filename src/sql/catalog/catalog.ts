import { type CubeSchema, type DistinctColumn, typeOf } from "../../cube/model/schema.ts";
import type { CubeTable } from "../../cube/scan/request.ts";
import type { ThreadExecutor } from "../../runtime/executor.ts";
import type { MemoryPool } from "../../runtime/memory-pool.ts";
import type { QueryHost } from "../../store/store.ts";
import type { DataType } from "../../values/types.ts";

/** The cubes that a statement can name, all of one version of a store, and the memory that its queries share. */
export interface Catalog {
  tables: CubeTable[];
  pool?: MemoryPool;
  /** Makes room for the files of a query that outgrows the pool. */
  scratch?: QueryHost["scratchSpace"];
  /** Gives the threads that share large scans, if there are any. */
  threads?(): Promise<ThreadExecutor | undefined>;
}

/** A column of a result or a table, with the type that the engine gives it. */
export interface TypedName {
  name: string;
  type: DataType;
}

/** The schema that holds every cube and lookup, as PostgreSQL and as DuckDB call it. */
export const SCHEMA_NAMES = ["public", "main"];

/** The type that a stored column has in a query. */
export function queryType(schema: CubeSchema, name: string): DataType {
  const type = typeOf(schema, name);
  if (type.kind === "decimal") return { kind: "decimal", precision: type.precision, scale: type.scale };
  return type.kind === "uint32" ? { kind: "integer" } : type;
}

export function bitmapType({ column, dictionary }: DistinctColumn): DataType {
  return { kind: "bitmap", column, dictionary: dictionary ?? "" };
}

/** The lookup that gave a cube one of its columns, which is named `lookup.column`, and the lookup's name for it. */
export function lookupColumn({ lookups }: CubeSchema, name: string): { lookup: string; column: string } | undefined {
  for (const { name: lookup, columns } of lookups) {
    const column = name.slice(lookup.length + 1);
    if (name.startsWith(`${lookup}.`) && columns.includes(column)) return { lookup, column };
  }
  return undefined;
}

/** Every cube and lookup that SQL can name, with the columns that `*` gives. */
export function tablesOf({ tables }: Catalog): { name: string; columns: TypedName[] }[] {
  return tables.flatMap(({ schema }) => {
    const typed = (name: string, stored = name): TypedName => ({ name, type: queryType(schema, stored) });
    const own = schema.columns.flatMap(({ name }) => (lookupColumn(schema, name) ? [] : typed(name)));
    const lookups = schema.lookups.map(({ name, columns }) => ({
      name,
      columns: columns.map((column) => typed(column, `${name}.${column}`)),
    }));
    return [{ name: schema.name, columns: own }, ...lookups];
  });
}
