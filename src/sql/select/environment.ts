import type { SelectStmt } from "libpg-query";
import type { Expression } from "../../expression/tree.ts";
import type { Planner } from "../planner.ts";
import type { Query } from "../sources/source.ts";
import { type Field, findField, sameName, unknownField } from "./fields.ts";

export type FindColumn = (names: string[], location: number) => Expression | undefined;

/** A query of a WITH clause. */
export interface CommonTable {
  name: string;
  /** Gives the query anew for each mention, so that it can be joined with itself. */
  plan(): Query;
}

/** What surrounds a SELECT. */
export interface Environment {
  planner: Planner;
  /** The innermost come first. */
  commonTables: CommonTable[];
  /** Finds a column of the queries around a subquery. */
  outer?: FindColumn;
  planSelect(statement: SelectStmt, environment: Environment): Query;
}

/** The environment of a subquery that stands among these fields. */
export function seeing(environment: Environment, fields: Field[]): Environment {
  const outer: FindColumn = (names, location) => {
    const found = findField(environment.planner, fields, names, location)?.expression;
    if (found) return found.kind === "column" ? { ...found, location } : found;
    const table = names.at(-2);
    if (!table || !fields.some((field) => sameName(field.table, table))) return environment.outer?.(names, location);
    throw unknownField(environment.planner, fields, names, [], location);
  };
  return { ...environment, outer };
}
