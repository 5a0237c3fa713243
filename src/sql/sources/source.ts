import type { Aggregate } from "../../cube/scan/request.ts";
import { type Column, columnsOf, type Expression, isCall, keyOf, rewrite } from "../../expression/tree.ts";
import { TRUE } from "../compose.ts";
import type { CubeUse } from "../cube/cube-use.ts";
import type { Step } from "../rows/frame.ts";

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

/** What a consumer needs of a source's rows. */
export interface Demand {
  /** What it will evaluate. A source passes over the columns of others. */
  expressions: Expression[];
  /** How many equal rows it can tell apart: 1 if duplicates do not matter. */
  copies: number;
  pushdown: Pushdown;
  /** Asks one cube for cells with these aggregates, in place of one row for each of its rows. */
  cells?: { cube: CubeUse; aggregates: CellAggregate[] };
}

/** Rows that a query reads. Nothing is settled until `plan`, so a cube under subqueries sees the whole question. */
export interface Source {
  /** Whether raw rows of a cube are in it, which cost the less the less is asked of them. */
  readonly raw: boolean;
  owns(column: Column): boolean;
  /** The cubes whose cells can stand for their rows, for a consumer that tells apart so many `copies`. */
  cubes(copies: number): CubeUse[];
  where(conditions: Expression[]): Source;
  plan(demand: Demand): Step;
  /** Plans the rows as bundles of `id`, or of an id that it joins or groups by, if the demand leaves room for that. */
  bundle?(demand: Demand, id?: Column): Bundles | undefined;
}

/** Rows that come in bundles. */
export interface Bundles {
  /** The columns that hold the id, or NULL. */
  members: Column[];
  step: Step;
}

/** An expression to group by, and the column that holds it in the result. */
export interface GroupKey {
  slot: Column;
  expression: Expression;
}

/** A column of a planned query. */
export interface Output {
  name: string;
  expression: Expression;
}

/** A planned query: expressions over the rows of a source. */
export interface Query {
  source: Source;
  outputs: Output[];
}

export const ALL_COPIES = Number.POSITIVE_INFINITY;

/** The demand of a consumer that evaluates these expressions on every row. */
export function demandOf(expressions: Expression[], copies = ALL_COPIES): Demand {
  return { expressions, copies, pushdown: "whole" };
}

/** The demand to pass on, for a source that evaluates more expressions and then drops or reorders rows. */
export function widened(demand: Demand, expressions: Expression[]): Demand {
  const pushdown = demand.pushdown === "whole" ? "parts" : demand.pushdown;
  return { ...demand, expressions: [...demand.expressions, ...expressions], pushdown };
}

/** The bundles, unless they are of another id than the one that is asked for. */
export function holding(bundles: Bundles | undefined, id: Column | undefined): Bundles | undefined {
  return !id || bundles?.members.some(({ name }) => name === id.name) ? bundles : undefined;
}

/** An expression without its tests of whether a column is NULL. */
export function withoutNullTests(expression: Expression, id: Column): Expression {
  return rewrite(expression, (node) =>
    isCall(node, "is null") && keyOf(node.args[0]) === keyOf(id) ? TRUE : undefined,
  );
}

/** Whether expressions need more of a column than to know if it is NULL. */
export function usesValueOf(expressions: Expression[], id: Column): boolean {
  return expressions.some((one) => columnsOf(withoutNullTests(one, id)).some(({ name }) => name === id.name));
}

export function readsOnly(source: Source, expression: Expression): boolean {
  return columnsOf(expression).every((column) => source.owns(column));
}
