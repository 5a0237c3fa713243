import type { Aggregate } from "../../cube/scan/request.ts";
import type { Column, Expression } from "../../expression/tree.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";

/**
 * How much a cube may work out itself. It can take `whole` expressions only if all its rows reach them, or an error
 * could come from a row that a later filter drops. Of `parts`, it takes computed columns and tests of ids. Under an
 * outer join even those are wrong for the rows of NULLs, so it gives `columns` only.
 */
export type Pushdown = "whole" | "parts" | "columns";

/** An aggregate of one cell, to be merged over the cells of a group. */
export interface CellAggregate {
  slot: Column;
  aggregate: Aggregate;
}

/** What a node needs of its input's rows. It goes down the plan, so that a cube gives no more than is asked. */
export interface Demand {
  /** What will be evaluated. An input passes over the columns of others. */
  expressions: Expression[];
  /** How many equal rows can be told apart: 1 if duplicates do not matter. */
  copies: number;
  pushdown: Pushdown;
  /** Asks one cube for cells with these aggregates, in place of one row for each of its rows. */
  cells?: { reference: CubeReference; aggregates: CellAggregate[] };
}

export const ALL_COPIES = Number.POSITIVE_INFINITY;

/** The demand of a node that evaluates these expressions on every row. */
export function demandOf(expressions: Expression[], copies = ALL_COPIES): Demand {
  return { expressions, copies, pushdown: "whole" };
}

/** The demand to pass on, for a node that evaluates more expressions and then drops or reorders rows. */
export function widened(demand: Demand, expressions: Expression[]): Demand {
  const pushdown = demand.pushdown === "whole" ? "parts" : demand.pushdown;
  return { ...demand, expressions: [...demand.expressions, ...expressions], pushdown };
}

/** As `widened`, for a node that needs the rows themselves, and so many copies of each. */
export function ofRows(demand: Demand, expressions: Expression[], copies = ALL_COPIES): Demand {
  return { ...widened(demand, expressions), copies, cells: undefined };
}
