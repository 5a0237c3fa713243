import type { SelectStmt } from "libpg-query";
import { type Expression, isCall, keyOf } from "../../expression/tree.ts";
import type { Assignment, Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { type Field, findField, sameName, unknownField } from "./fields.ts";

export type FindColumn = (names: string[], location: number) => Expression | undefined;

/** A query of a WITH clause. */
export interface CommonTable {
  name: string;
  /** Gives the query anew for each mention, so that it can be joined with itself. */
  bind(): Query;
}

/** What surrounds a SELECT. */
export interface Environment {
  planner: Planner;
  /** The innermost come first. */
  commonTables: CommonTable[];
  /** Finds a column of the queries around a subquery. */
  outer?: FindColumn;
  /** Takes the place of `outer` in a LATERAL item of FROM. */
  lateral?: FindColumn;
  bindSelect(statement: SelectStmt, environment: Environment): Query;
}

/** Finds a column among some fields, and failing that where `outer` does. */
export function among(planner: Planner, fields: Field[], outer: FindColumn | undefined): FindColumn {
  return (names, location) => {
    const found = findField(planner, fields, names, location)?.expression;
    if (found) return found.kind === "column" ? { ...found, location } : found;
    const table = names.at(-2);
    if (!table || !fields.some((field) => sameName(field.table, table))) return outer?.(names, location);
    throw unknownField(planner, fields, names, [], location);
  };
}

/** Gives a subquery a column of its own for each expression that it reads of the query around it. */
export class Parameters {
  readonly #planner: Planner;
  readonly #byKey = new Map<string, Assignment>();

  constructor(planner: Planner) {
    this.#planner = planner;
  }

  get all(): Assignment[] {
    return [...this.#byKey.values()];
  }

  /** Finds what `find` does, as a parameter. */
  through(find: FindColumn): FindColumn {
    return (names, location) => {
      const expression = find(names, location);
      if (!expression) return undefined;
      const parameter = this.#byKey.get(keyOf(expression)) ?? { slot: this.#planner.slotFor(expression), expression };
      this.#byKey.set(keyOf(expression), parameter);
      const slot = { ...parameter.slot, location };
      // Truncating again changes nothing, but shows that a comparison with it cuts no grain.
      const isTruncated = isCall(expression, "date_trunc") && expression.args[1].type.kind === slot.type.kind;
      return isTruncated ? { ...expression, args: expression.args.with(1, slot) } : slot;
    };
  }
}
