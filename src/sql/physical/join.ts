import { type Column, type Expression, rewrite } from "../../expression/tree.ts";
import type { Pairing } from "../execute/cube/nodes.ts";
import type { JoinNode, PhysicalPlan } from "../execute/plan.ts";
import { allOf, equalityOf, TRUE } from "../logical/compose.ts";
import type { Join } from "../logical/plan.ts";
import { givesRight, isDetailed, readsOnly } from "../logical/properties.ts";
import { expressionsOf, mentions } from "../logical/traverse.ts";
import { projected, sharedCopy } from "./combine.ts";
import { commonIds } from "./common-ids.ts";
import { type Demand, widened } from "./demand.ts";
import type { Lowering } from "./lowering.ts";
import { type Ids, type Relation, sideBySide } from "./relation.ts";
import { idsOf, lowerExpression, resolve } from "./resolve.ts";

const MIRRORED: Partial<Record<Join["type"], JoinNode["type"]>> = {
  inner: "inner",
  left: "right",
  right: "left",
  full: "full",
};

/** The left and the right operand of a condition that equates the two sides. */
function equated(
  { left, right }: Join,
  condition: Expression,
): { sides: Expression[]; nullsEqual: boolean } | undefined {
  const equality = equalityOf(condition);
  const sides = [equality?.sides, equality?.sides.toReversed()].find(
    (pair) => pair && readsOnly(left, pair[0]) && readsOnly(right, pair[1]),
  );
  return equality && sides && { ...equality, sides };
}

/** Two expressions that are compared, each over its own side: as ids if both have some. */
export function comparable(
  lowering: Lowering,
  sides: Relation[],
  pair: Expression[],
): { left: Expression; right: Expression } {
  const [a, b] = pair.map((expression, i) => idsOf(lowering, sides[i], expression, true));
  const common = a && b && commonIds(lowering.planner, sides, [a, b], true);
  if (common) return { left: common[0].expression, right: common[1].expression };
  return { left: resolve(lowering, sides[0], pair[0]), right: resolve(lowering, sides[1], pair[1]) };
}

function pairingOf(lowering: Lowering, join: Join, sides: Relation[], conditions: Expression[]): Pairing {
  const keys: Pairing["keys"] = [];
  const others: Expression[] = [];
  const overBoth = (condition: Expression): Expression =>
    rewrite(condition, (node) => {
      const side = [join.left, join.right].findIndex((plan) => readsOnly(plan, node));
      if (side >= 0) return resolve(lowering, sides[side], node);
      return node.kind === "call" ? lowerExpression(lowering, { ...node, args: node.args.map(overBoth) }) : undefined;
    });
  for (const condition of conditions) {
    const equality = equated(join, condition);
    if (equality) keys.push({ ...comparable(lowering, sides, equality.sides), nullsEqual: equality.nullsEqual });
    else others.push(overBoth(condition));
  }
  return { keys, condition: others.length > 0 ? allOf(others) : undefined };
}

/** Plans one side by `plan`, keeps only what the join and its readers need, and marks its rows if they are padded. */
function planSide<Planned extends Relation | undefined>(
  lowering: Lowering,
  join: Join,
  index: number,
  wider: Demand,
  plan: (demand: Demand) => Planned,
): Planned {
  const present = index === 0 ? join.leftPresent : join.rightPresent;
  let demand = index === 1 && !givesRight(join) ? { ...wider, copies: 1, cells: undefined } : wider;
  if (present) demand = { ...demand, pushdown: "columns" };
  const relation = plan(demand);
  relation?.narrow(demand);
  if (present && wider.expressions.some((expression) => mentions(expression, [present]))) {
    relation?.hold(present, relation.compute(lowering.planner.slotFor(present), TRUE));
  }
  return relation;
}

/** A scan that gives `key` as an id, without the rows that have none. Any other plan stays as it is. */
function withoutNullIds({ planner }: Lowering, plan: PhysicalPlan, key: Expression): PhysicalPlan {
  if (plan.kind !== "rowScan" || key.kind !== "column") return plan;
  const column = plan.columns.find(({ name }) => name === key.name)?.stored as string;
  const { distinct } = planner.references[plan.reference].schema;
  if (!distinct.some((id) => id.column === column && id.scope === "global")) return plan;
  return { ...plan, filters: [...plan.filters, { kind: "idRange", column, from: 0, to: 2 ** 32 }] };
}

function joinRelations(lowering: Lowering, join: Join, sides: Relation[]): Relation {
  const { keys, condition } = pairingOf(lowering, join, sides, join.conditions);
  const membership = join.membership && comparable(lowering, sides, join.membership);
  const [left, right] = sides;
  // A NULL matches nothing, and a scan drops it for less than a join does.
  for (const key of keys.filter(({ nullsEqual }) => !nullsEqual)) {
    if (["inner", "semi", "right"].includes(join.type)) left.plan = withoutNullIds(lowering, left.plan, key.left);
    if (!["right", "full"].includes(join.type)) right.plan = withoutNullIds(lowering, right.plan, key.right);
  }
  const mirrored = left.rows < right.rows ? MIRRORED[join.type] : undefined;
  const mark = join.mark && lowering.planner.slotFor(join.mark);
  const plan: JoinNode = mirrored
    ? {
        kind: "join",
        type: mirrored,
        left: right.plan,
        right: left.plan,
        condition,
        keys: keys.map((key) => ({ ...key, left: key.right, right: key.left })),
      }
    : {
        kind: "join",
        type: join.type,
        left: left.plan,
        right: right.plan,
        condition,
        keys,
        mark: mark?.name,
        membership,
      };
  if (givesRight(join))
    return sideBySide(
      plan,
      mirrored ? [right, left] : sides,
      keys.length > 0 ? Math.max(left.rows, right.rows) : left.rows * right.rows,
    );
  return mark ? left.extend(plan, mark).hold(join.mark as Column, mark) : left.extend(plan);
}

export function planJoin(lowering: Lowering, join: Join, demand: Demand): Relation {
  const wider = widened(demand, expressionsOf(join));
  const left = planSide(lowering, join, 0, wider, (own) => lowering.rows(join.left, own));
  if (join.domain) {
    left.plan = {
      kind: "shared",
      id: lowering.planner.nextNumber(),
      input: projected(lowering, left, left.columns),
      columns: left.columns,
    };
    lowering.domains.set(join.domain.id, {
      relation: sharedCopy(lowering, left),
      expressions: join.domain.expressions,
    });
  }
  return joinRelations(lowering, join, [
    left,
    planSide(lowering, join, 1, wider, (own) => lowering.rows(join.right, own)),
  ]);
}

/** Intersects the sets of the two sides, whose ids `link` equates. */
function joinOnSets(lowering: Lowering, join: Join, link: Expression, demand: Demand): Relation | undefined {
  const ids = equated(join, link)?.sides as Column[];
  const conditions = join.conditions.filter((condition) => condition !== link);
  const wider = widened(demand, conditions);
  const left = planSide(lowering, join, 0, wider, (own) => lowering.sets(join.left, own, ids[0]));
  const right = left && planSide(lowering, join, 1, wider, (own) => lowering.sets(join.right, own, ids[1]));
  if (!left?.sets || !right?.sets || join.type === "mark") return undefined;
  const pairing = pairingOf(lowering, join, [left, right], conditions);
  const column = lowering.planner.slotFor(left.sets.column);
  const inputSets = [left.sets.column, right.sets.column];
  const sides = [left, right].map((side, i) => ({
    sets: inputSets[i].name,
    present: (idsOf(lowering, side, ids[i]) as Ids<Column>).expression.name,
  }));
  const given = givesRight(join) ? [left, right] : [left];
  const relation = sideBySide(
    { kind: "joinSets", type: join.type, left: left.plan, right: right.plan, ...pairing, sides, column },
    given,
    left.rows * right.rows,
  );
  relation.columns = [...relation.columns.filter((one) => !inputSets.includes(one)), column];
  relation.sets = { column, members: given.flatMap((side) => side.sets?.members ?? []) };
  return relation;
}

/** A join as sets: on the id itself, or of one side's sets with few rows of the other. */
export function planJoinOfSets(lowering: Lowering, join: Join, demand: Demand, id?: Column): Relation | undefined {
  const { planner } = lowering;
  if (join.domain) return undefined;
  const link = join.conditions.find((condition) => {
    const equality = equated(join, condition);
    return equality && !equality.nullsEqual && planner.sharesIds(equality.sides);
  });
  if (link) return joinOnSets(lowering, join, link, demand);
  const plans = [join.left, join.right];
  const [isLeft, isRight] = plans.map((plan) => isDetailed(planner, plan));
  if (isLeft === isRight || (isRight && !givesRight(join))) return undefined;
  const wider = widened(demand, expressionsOf(join));
  const [at, other] = isLeft ? [0, 1] : [1, 0];
  const sets = planSide(lowering, join, at, wider, (own) => lowering.sets(plans[at], own, id));
  if (!sets) return undefined;
  const rows = planSide(lowering, join, other, wider, (own) => lowering.rows(plans[other], own));
  return joinRelations(lowering, join, isLeft ? [sets, rows] : [rows, sets]);
}
