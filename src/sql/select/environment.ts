import type { SelectStmt } from "libpg-query";
import type { Planner } from "../planner.ts";
import type { Query } from "../sources/source.ts";
import type { Field } from "./fields.ts";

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
  /** The fields of enclosing queries, known only to say why they cannot be used. */
  outer: Field[];
  planSelect(statement: SelectStmt, environment: Environment): Query;
}
