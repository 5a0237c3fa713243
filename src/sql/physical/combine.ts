// Nodes whose columns go by position: unions, alternatives, and rows that several nodes read.
import { type Column, type Expression, INTEGER, keyOf } from "../../expression/tree.ts";
import type { PhysicalPlan } from "../execute/plan.ts";
import { isNullConstant } from "../logical/compose.ts";
import type { Lowering } from "./lowering.ts";
import { Relation } from "./relation.ts";
import { idsOf, resolve } from "./resolve.ts";

/** Rows, and an expression over them for each column of a result. */
export interface ResultBranch {
  relation: Relation;
  expressions: Expression[];
}

/** A plan that gives only these physical expressions. */
export function projected(lowering: Lowering, { plan, columns }: Relation, expressions: Expression[]): PhysicalPlan {
  if (
    expressions.length === columns.length &&
    expressions.every((one, i) => one === columns[i]) &&
    plan.kind !== "join"
  )
    return plan;
  const outputs = expressions.map((expression) => ({ name: lowering.planner.slotFor(expression).name, expression }));
  return { kind: "project", input: plan, outputs };
}

/** Brings branches to the same columns, which hold `logical`: as ids where all branches have ids of one dictionary. */
export function alignBranches(
  lowering: Lowering,
  branches: ResultBranch[],
  logical: Expression[],
  make: (inputs: PhysicalPlan[], columns: Column[]) => PhysicalPlan,
): Relation {
  const resolved = branches.map((): Expression[] => []);
  const shapes = logical.map((expression, i) => {
    const ids = branches.map(({ relation, expressions }) => idsOf(lowering, relation, expressions[i]));
    const first = ids.find(Boolean);
    const fits = branches.every(
      ({ expressions }, b) => isNullConstant(expressions[i]) || (ids[b] && ids[b].dictionary === first?.dictionary),
    );
    const like = fits ? first : undefined;
    for (const [b, { relation, expressions }] of branches.entries()) {
      resolved[b].push(
        like
          ? (ids[b]?.expression ?? { ...expressions[i], type: INTEGER })
          : resolve(lowering, relation, expressions[i]),
      );
    }
    return { like, column: like ? lowering.planner.slotFor(like.expression) : lowering.planner.slotFor(expression) };
  });
  const columns = shapes.map(({ column }) => column);
  const inputs = branches.map(({ relation }, b) => projected(lowering, relation, resolved[b]));
  const result = new Relation(
    make(inputs, columns),
    columns,
    branches.reduce((sum, { relation }) => sum + relation.rows, 0),
  );
  for (const [i, { column, like }] of shapes.entries()) result.hold(logical[i], column, like);
  return result;
}

/** Two ways to the same `logical` columns: one that is quick if it works, and a sure one. See `AdaptiveNode`. */
export function adaptive(
  lowering: Lowering,
  quick: Relation,
  sure: Relation,
  logical: Expression[],
  rows?: number,
): Relation {
  const branches = [quick, sure].map((relation) => ({ relation, expressions: logical }));
  const relation = alignBranches(lowering, branches, logical, (inputs, columns) => ({
    kind: "adaptive",
    inputs,
    columns,
    rows,
  }));
  relation.rows = sure.rows;
  return relation;
}

/** Another reader of a relation whose plan is a `shared` node, with columns of its own. */
export function sharedCopy(lowering: Lowering, shared: Relation): Relation {
  const renamed = new Map(shared.columns.map((column) => [column.name, lowering.planner.slotFor(column)]));
  const own = ({ name }: Column): Column => renamed.get(name) as Column;
  const columns = [...renamed.values()];
  const copy = new Relation({ ...shared.plan, columns } as PhysicalPlan, columns, shared.rows);
  for (const [key, column] of shared.values) copy.values.set(key, own(column));
  for (const [key, ids] of shared.ids) copy.ids.set(key, { ...ids, expression: own(ids.expression) });
  return copy;
}

/** The relation with each of `logical` held under the name of a slot, and nothing else. */
export function underSlots(relation: Relation, logical: Expression[], slots: Expression[]): Relation {
  const result = new Relation(relation.plan, relation.columns, relation.rows);
  for (const [i, expression] of logical.entries()) {
    const ids = relation.ids.get(keyOf(expression));
    result.hold(slots[i], ids?.expression ?? (relation.values.get(keyOf(expression)) as Column), ids);
  }
  return result;
}
