// Splits a plan into pieces whose rows, end to end, are its own. Threads take a piece each, and passes take them in turn.

import type { Expression } from "../../../expression/tree.ts";
import type { RowScanNode, UnnestIdsNode } from "../cube/nodes.ts";
import type { IdSlice } from "../indexes/samples.ts";
import type { JoinNode, PhysicalPlan } from "../plan.ts";

/** One of `count` consecutive parts of the rows, or a range of their ids. */
export type Slice = { index: number; count: number } | IdSlice;

export type Unnesting = UnnestIdsNode<PhysicalPlan>;

/** Replaces each node that is split, and each input that every piece needs whole. */
export interface PieceMaker {
  part(node: RowScanNode | Unnesting, idColumn: string | undefined): PhysicalPlan;
  whole(plan: PhysicalPlan): PhysicalPlan;
}

export interface PlanSplit {
  /** The node whose rows decide where to cut. All that are split are of its kind. */
  source: RowScanNode | Unnesting;
  /** A scan's stored column of ids, unless any parts of the rows will do. */
  idColumn: string | undefined;
  piece(maker: PieceMaker): PhysicalPlan;
}

/** Tells whether a scan's stored column comes as dense ids. */
export type IsId = (scan: RowScanNode, stored: string) => boolean;

export function sliced(node: RowScanNode, column: string | undefined, slice: Slice): RowScanNode {
  if ("index" in slice) return { ...node, share: slice };
  return { ...node, filters: [{ kind: "idRange", column: column as string, ...slice }, ...node.filters] };
}

/** The nodes that a split cuts, and the inputs that it needs whole. */
export function leavesOf(split: PlanSplit): { parts: PlanSplit["source"][]; wholes: PhysicalPlan[] } {
  const [parts, wholes] = [new Set<PlanSplit["source"]>(), new Set<PhysicalPlan>()];
  split.piece({ part: (node) => parts.add(node) && node, whole: (plan) => wholes.add(plan) && plan });
  return { parts: [...parts], wholes: [...wholes] };
}

/** The split with `plan` on top of each piece. */
export function under(
  plan: Extract<PhysicalPlan, { input: unknown }>,
  split: PlanSplit | undefined,
): PlanSplit | undefined {
  return split && { ...split, piece: (maker) => ({ ...plan, input: split.piece(maker) }) };
}

/** The first split that keeps together the rows that are equal in one of some expressions. */
export function splitByAny(plan: PhysicalPlan, keys: Expression[], isId: IsId): PlanSplit | undefined {
  for (const key of keys) {
    const split = key.kind === "column" ? splitPlan(plan, key.name, isId) : undefined;
    if (split) return split;
  }
  return undefined;
}

function splitJoin(join: JoinNode, name: string | undefined, isId: IsId): PlanSplit | undefined {
  const isNamed = (key: Expression): boolean => key.kind === "column" && key.name === name;
  for (const key of join.keys) {
    // The padded side of an outer join has NULLs that its ids do not account for.
    const keepsLeft = join.type !== "right" && join.type !== "full";
    const keepsRight = join.type === "inner" || join.type === "right";
    if (name !== undefined && !((keepsLeft && isNamed(key.left)) || (keepsRight && isNamed(key.right)))) continue;
    const [left, right] = [splitByAny(join.left, [key.left], isId), splitByAny(join.right, [key.right], isId)];
    if (left && right?.source.kind === left.source.kind)
      return { ...left, piece: (maker) => ({ ...join, left: left.piece(maker), right: right.piece(maker) }) };
  }
  if (join.type === "right" || join.type === "full") return undefined;
  const left = splitPlan(join.left, name, isId);
  return left && { ...left, piece: (maker) => ({ ...join, left: left.piece(maker), right: maker.whole(join.right) }) };
}

/** A join tries its left side in two ways, which would take exponential time in a chain of joins. */
const known = new WeakMap<PhysicalPlan, Map<string | undefined, PlanSplit | undefined>>();

/** With `name`, the pieces are ranges of that column's ids. */
export function splitPlan(plan: PhysicalPlan, name: string | undefined, isId: IsId): PlanSplit | undefined {
  const splits = known.get(plan) ?? new Map<string | undefined, PlanSplit | undefined>();
  if (!splits.has(name)) known.set(plan, splits.set(name, findSplit(plan, name, isId)));
  return splits.get(name);
}

function findSplit(plan: PhysicalPlan, name: string | undefined, isId: IsId): PlanSplit | undefined {
  const named = (list: { name: string; expression: Expression }[]): Expression[] =>
    list.filter((one) => name === undefined || one.name === name).map(({ expression }) => expression);
  switch (plan.kind) {
    case "rowScan": {
      const idColumn = plan.columns.find((column) => column.name === name)?.stored;
      if (name === undefined ? plan.share : idColumn === undefined || !isId(plan, idColumn)) return undefined;
      return { source: plan, idColumn, piece: (maker) => maker.part(plan, idColumn) };
    }
    case "unnestIds":
      if (plan.input.kind === "batches" || (name !== undefined && name !== plan.column.name)) return undefined;
      return { source: plan, idColumn: undefined, piece: (maker) => maker.part(plan, undefined) };
    case "filter":
      return under(plan, splitPlan(plan.input, name, isId));
    case "project":
      return under(
        plan,
        name === undefined ? splitPlan(plan.input, name, isId) : splitByAny(plan.input, named(plan.outputs), isId),
      );
    case "aggregate":
      return under(plan, splitByAny(plan.input, named(plan.keys), isId));
    case "window": {
      const keys = plan.partition.filter((key) => name === undefined || (key.kind === "column" && key.name === name));
      return under(plan, splitByAny(plan.input, keys, isId));
    }
    case "join":
      return splitJoin(plan, name, isId);
    default:
      return undefined;
  }
}
