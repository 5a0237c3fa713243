// A subquery that names columns of the query around it becomes a join, so that it runs once and not for each row.
import {
  BOOLEAN,
  type Call,
  columnsOf,
  type Expression,
  INTEGER,
  isCall,
  keyOf,
  rewrite,
} from "../../expression/tree.ts";
import { failure, TOO_MANY_ROWS } from "../execute/cube/subqueries.ts";
import { aggregateOf, filtered, joined } from "../logical/build.ts";
import { allOf, applied, bareCall, FALSE, isResult, ONE, onlyIf, TRUE } from "../logical/compose.ts";
import type { Join, LogicalPlan, Query, Subquery } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { provides, readsOnly } from "../logical/properties.ts";
import {
  type ExpressionRewrite,
  expressionsOf,
  mapEach,
  mapExpressions,
  type Replacements,
  type Rewritten,
  replacementsOf,
  replacing,
  rewriteUp,
} from "../logical/traverse.ts";
import { isOneRow, withoutParameters } from "./join-subquery.ts";
import { unnestByEqualities } from "./unnest.ts";

const MAX_JOINS = 64;

/** A plan without the steps at its top that cannot change whether it has a row. */
function forExistence(plan: LogicalPlan): LogicalPlan {
  const isIdle = plan.kind === "distinct" || (plan.kind === "order" && plan.offset === 0 && plan.count !== 0);
  return isIdle ? forExistence(plan.input) : plan;
}

/** A query that gives at most one row, and whose value fails where the given one has more. */
function singleRow(planner: Planner, { plan, outputs: [output] }: Query, location?: number): Query {
  if (isOneRow(plan) || (plan.kind === "order" && (plan.count ?? 2) <= 1)) return { plan, outputs: [output] };
  const { type } = output.expression;
  const [first, count] = [
    aggregateOf(planner, "first", type, [output.expression]),
    aggregateOf(planner, "count", INTEGER),
  ];
  const expression = bareCall("case", type, [
    applied(">", count.slot, ONE),
    failure(TOO_MANY_ROWS, type, location),
    first.slot,
  ]);
  return {
    plan: { kind: "aggregate", input: plan, keys: [], calls: [first, count] },
    outputs: [{ ...output, expression }],
  };
}

/** A condition that is true on the same rows. NULL drops a row as false does, so a CASE need not tell them apart. */
function whereTrue(condition: Expression): Expression {
  if (!isCall(condition, "case")) return condition;
  const truths = condition.args
    .filter((_, i) => isResult(i, condition))
    .map((one) => one.kind !== "constant" || one.value === true);
  return keyOf(condition.args[1]) === keyOf(TRUE) && truths.lastIndexOf(true) === 0 ? condition.args[0] : condition;
}

/** Joins subqueries to rows one after another, and notes what stands for each. */
class Joiner {
  plan: LogicalPlan;
  readonly replacements: Replacements = new Map();
  readonly #planner: Planner;
  /** One side of a join leaves alone the subqueries that read the other. */
  readonly #isSide: boolean;
  #joins = 0;

  constructor(planner: Planner, plan: LogicalPlan, isSide = false) {
    this.#planner = planner;
    this.#isSide = isSide;
    this.plan = plan;
  }

  /** An expression with no correlated subquery, of those whose arguments the rows have. */
  readonly change: ExpressionRewrite = (expression) =>
    rewrite(expression, (node) => {
      if (!correlated(this.#planner, node)) return undefined;
      const call = { ...node, args: node.args.map(this.change) };
      if (this.#isSide && !readsOnly(this.plan, call)) return call;
      const value = this.replacements.get(keyOf(call)) ?? this.#asMembership(call) ?? this.#join(call);
      this.replacements.set(keyOf(node), value).set(keyOf(call), value);
      return value;
    });

  /** Applies a condition of WHERE, as a join that drops rows if it can. */
  filter(given: Expression): void {
    const condition = whereTrue(given);
    const tested = isCall(condition, "not") ? condition.args[0] : condition;
    const form = correlated(this.#planner, tested) ? this.#planner.subqueryOf(tested)?.form : undefined;
    const isJoin = form === "exists" ? !this.#asMembership(tested as Call) : form === "in" && tested === condition;
    if (isJoin) {
      const call = { ...(tested as Call), args: (tested as Call).args.map(this.change) };
      this.#join(call, tested === condition ? "semi" : "anti");
    } else {
      const changed = this.change(condition);
      this.plan = filtered(this.plan, [changed]);
    }
  }

  #parts(call: Call): Subquery & { assignments: NonNullable<Join["parameters"]> } {
    const subquery = this.#planner.subqueryOf(call) as Subquery;
    const values = call.args.slice(-subquery.parameters.length);
    const assignments = subquery.parameters.map((slot, i) => ({ slot, expression: values[i] }));
    return { ...subquery, query: decorrelate(subquery.query, this.#planner), assignments };
  }

  /** `EXISTS (... WHERE own = outer)` tests whether `outer` is among the values of `own`, which a cube can do itself. */
  #asMembership(call: Call): Expression | undefined {
    const planner = this.#planner;
    const { form, query, parameters, location } = planner.subqueryOf(call) as Subquery;
    const plan = forExistence(query.plan);
    const keyed =
      form === "exists" && plan.kind === "filter" ? unnestByEqualities(planner, plan, parameters, false) : undefined;
    if (keyed?.keys.length !== 1) return undefined;
    const members = { plan: keyed.plan, outputs: [{ name: "", expression: keyed.keys[0] }] };
    const tested = replacing(new Map(parameters.map((slot, i) => [keyOf(slot), call.args[i]])))(keyed.outer[0]);
    return applied(
      "coalesce",
      planner.addSubquery({ form: "in", query: members, parameters: [], location }, BOOLEAN, [tested]),
      FALSE,
    );
  }

  #join(call: Call, type: "semi" | "anti" | "mark" = "mark"): Expression {
    const planner = this.#planner;
    const { form, query, assignments: parameters, location } = this.#parts(call);
    if (++this.#joins > MAX_JOINS) {
      throw planner.error(
        "LIMIT",
        `A clause can have at most ${MAX_JOINS} correlated subqueries. Merge some of them.`,
        location,
      );
    }
    const { plan: right, outputs } = form === "scalar" ? singleRow(planner, query, location) : query;
    const join = joined(planner, form === "scalar" ? "left" : type, [
      this.plan,
      form === "exists" ? forExistence(right) : right,
    ]);
    let value: Expression = planner.slot(form, BOOLEAN);
    if (form === "scalar")
      value = onlyIf(isOneRow(right) ? [] : [join.rightPresent as Expression], outputs[0].expression);
    else if (type === "mark") join.mark = value;
    if (form === "in" && type === "mark") join.membership = [call.args[0], outputs[0].expression];
    else if (form === "in") join.conditions = [applied("=", call.args[0], outputs[0].expression)];
    const { plan, replacements } = withoutParameters(planner, { ...join, parameters });
    this.plan = plan;
    return replacing(replacements)(value);
  }
}

function correlated(planner: Planner, expression: Expression): expression is Call & { correlated: true } {
  return (planner.subqueryOf(expression)?.parameters.length ?? 0) > 0;
}

function holdsCorrelated(planner: Planner, expression: Expression): boolean {
  return (
    correlated(planner, expression) ||
    (expression.kind === "call" && expression.args.some((one) => holdsCorrelated(planner, one)))
  );
}

function ofFilter(planner: Planner, input: LogicalPlan, conditions: Expression[]): Rewritten {
  const late = conditions.filter((condition) => holdsCorrelated(planner, condition));
  const joiner = new Joiner(
    planner,
    filtered(
      input,
      conditions.filter((condition) => !late.includes(condition)),
    ),
  );
  for (const condition of late) joiner.filter(condition);
  return { plan: joiner.plan, replacements: joiner.replacements };
}

/** An outer join whose ON has a subquery of both sides is a lateral one, whose padded side applies that ON itself. */
function ofOuterJoin(planner: Planner, join: Join): Rewritten {
  const { type, leftPresent, rightPresent = leftPresent, conditions } = join;
  const [left, padded] = type === "left" ? [join.left, join.right] : [join.right, join.left];
  const read = columnsOf(allOf(conditions)).filter((column) => provides(left, column));
  const own = read.map((expression) => ({ slot: planner.slotFor(expression), expression }));
  const within = replacing(
    replacementsOf(
      read,
      own.map(({ slot }) => slot),
    ),
  );
  const { plan: right } = ofFilter(planner, padded, conditions.map(within));
  const parameters = [...(join.parameters ?? []), ...own];
  return withoutParameters(planner, {
    kind: "join",
    type: "left",
    left,
    right,
    conditions: [],
    rightPresent,
    parameters,
  });
}

function ofJoin(planner: Planner, join: Join): Rewritten {
  const [left, right] = [join.left, join.right].map((side) => new Joiner(planner, side, true));
  const changed = mapExpressions(join, (expression) => right.change(left.change(expression))) as Join;
  const late = changed.conditions.filter((condition) => holdsCorrelated(planner, condition));
  if (late.length > 0 && (join.type === "left" || join.type === "right")) return ofOuterJoin(planner, join);
  if (late.length > 0 && join.type !== "inner") {
    const message = "A subquery in the ON of a full join can name the columns of only one side. Join it first.";
    throw planner.error("UNSUPPORTED", message, late[0].location);
  }
  const plan = {
    ...changed,
    left: left.plan,
    right: right.plan,
    conditions: changed.conditions.filter((one) => !late.includes(one)),
  };
  if (!plan.parameters) return ofFilter(planner, plan, late);
  const lateral = withoutParameters(planner, plan);
  return { ...lateral, plan: ofFilter(planner, lateral.plan, late.map(replacing(lateral.replacements))).plan };
}

export function decorrelate(query: Query, planner: Planner): Query {
  const { plan, outputs } = rewriteUp(query, (node) => {
    const isLateral = node.kind === "join" && node.parameters !== undefined;
    if (
      !isLateral &&
      (planner.subqueries.size === 0 || !expressionsOf(node).some((one) => holdsCorrelated(planner, one)))
    )
      return undefined;
    if (node.kind === "filter") return ofFilter(planner, node.input, node.conditions);
    if (node.kind === "join") return ofJoin(planner, node);
    if (node.kind === "union") {
      const branches = node.branches.map((branch) => {
        const joiner = new Joiner(planner, branch.input);
        return { expressions: branch.expressions.map(joiner.change), input: joiner.plan };
      });
      return { plan: { ...node, branches } };
    }
    if (!("input" in node)) return undefined;
    const joiner = new Joiner(planner, node.input);
    const changed = { ...(mapExpressions(node, joiner.change) as typeof node), input: joiner.plan };
    return { plan: changed, replacements: "calls" in node && node.kind !== "window" ? undefined : joiner.replacements };
  });
  if (planner.subqueries.size === 0) return { plan, outputs };
  // Under ORDER BY and LIMIT, the order is kept by sorting again after the joins.
  const joiner = new Joiner(planner, plan);
  const changed = mapEach(outputs, joiner.change);
  const isSorted = joiner.plan !== plan && plan.kind === "order" && plan.keys.length > 0;
  return { outputs: changed, plan: isSorted ? { ...plan, input: joiner.plan, offset: 0 } : joiner.plan };
}
