// Subqueries in expressions. Each plan of one runs at most once, and only if it is needed.
import type { Node, SubLink } from "libpg-query";
import type { Bitmap } from "../../bitmap/bitmap.ts";
import type { Binder } from "../../expression/bind/binder.ts";
import { namesOf } from "../../expression/parse/syntax.ts";
import { BOOLEAN, type Column, type Expression } from "../../expression/tree.ts";
import { identityOf } from "../../values/compare.ts";
import type { Value } from "../../values/types.ts";
import { FALSE, not, operate } from "../compose.ts";
import { type IdOutcomes, testOfIds, testOfValues } from "../cube/id-tests.ts";
import type { IdColumn, Planner } from "../planner.ts";
import type { AggregateCall } from "../rows/aggregates.ts";
import { once, repeated } from "../rows/frame.ts";
import { planOutputs } from "../sources/basic.ts";
import { planGroups } from "../sources/grouped.ts";
import { demandOf, type Query, type Source } from "../sources/source.ts";
import { selectOf } from "./common-tables.ts";
import { planCorrelated, type StandIn } from "./correlated.ts";
import type { Environment, FindColumn } from "./environment.ts";
import { existsAsMembership } from "./exists.ts";

function onlyColumn(planner: Planner, { outputs }: Query, location?: number): Expression {
  if (outputs.length === 1) return outputs[0].expression;
  throw planner.error("INVALID_SQL", `The subquery gives ${outputs.length} columns. Select one.`, location);
}

function scalar(planner: Planner, query: Query, location?: number): Expression {
  const expression = onlyColumn(planner, query, location);
  const step = planOutputs(query, 2);
  return planner.evaluator.afterLoading(expression.type, [], async () => {
    const values = await planner.evaluator.values(await step(), expression);
    if (values.length <= 1) return (_, length) => repeated(values[0] ?? null, length);
    const message = "The subquery gives more than one row where one value is wanted. Aggregate it, or add LIMIT 1.";
    throw planner.error("INVALID_SQL", message, location);
  });
}

function exists(planner: Planner, { source }: Query): Expression {
  const step = source.plan(demandOf([], 1));
  return planner.evaluator.afterLoading(BOOLEAN, [], async () => {
    const found = (await step()).length > 0;
    return (_, length) => repeated(found, length);
  });
}

/** The ids of a subquery's distinct column, as one bitmap. */
function planIds(planner: Planner, source: Source, argument: Expression): () => Promise<IdOutcomes> {
  const callOf = (name: "ids" | "nullId"): AggregateCall => {
    return { slot: planner.slot(BOOLEAN), name, argument, distinct: false, filters: [] };
  };
  const calls = [callOf("ids"), callOf("nullId")];
  const slots = calls.map((call) => call.slot);
  const step = planGroups(planner, source, [], calls);
  return once(async () => {
    const [[ids], [hasNull]] = (await planner.evaluator.all(await step(), slots)) as [Bitmap[], Value[]];
    return testOfIds(ids, hasNull === true, ids.size === 0 && !hasNull);
  });
}

function membership(planner: Planner, { source }: Query, tested: Expression, member: Expression): Expression {
  const [outer, inner] = [tested, member].map((side) => planner.idColumnOf(side));
  const hasBitmaps = ({ cube }: IdColumn): boolean =>
    cube.covers(member)
      ? source.cubes(1).includes(cube)
      : source.bundle?.(demandOf([], 1), member as Column) !== undefined;
  const isAlgebra = inner && planner.sharesIds([tested, member]) && hasBitmaps(inner);
  const readIds = isAlgebra ? planIds(planner, source, member) : undefined;
  const step = readIds ? undefined : source.plan(demandOf([member], 1));
  const readValues = once(async (): Promise<Value[]> => {
    if (step) return planner.evaluator.values(await step(), member);
    const { ids, outside } = await (readIds as () => Promise<IdOutcomes>)();
    const { cube, column } = inner as IdColumn;
    const values = await cube.table.decode(column, ids.toArray());
    return outside === null ? [...values, null] : values;
  });
  const call = planner.evaluator.afterLoading(BOOLEAN, [tested], async () => {
    const members = new Set((await readValues()).map(identityOf));
    const outside = members.has(null) ? null : false;
    const ofNull = members.size === 0 ? false : null;
    return ([values]) => values.map((value) => (value === null ? ofNull : members.has(identityOf(value)) || outside));
  });
  if (outer) {
    const test = readIds ?? once(async () => testOfValues(outer.cube, outer.column, await readValues()));
    planner.idTests.set(call.name, test);
  }
  return call;
}

/** `bindTested` binds the left side of IN. */
function planLink(
  environment: Environment,
  link: SubLink,
  binder: Binder,
  bindTested: (node: Node) => Expression,
): Expression {
  const { planner } = environment;
  const { subLinkType: type, subselect, testexpr, operName, location } = link;
  const select = selectOf(planner, subselect, location);
  const isIn = (tested: Node, query: Query): Expression => {
    const sides = binder.unify([bindTested(tested), onlyColumn(planner, query, location)], "IN");
    return membership(planner, query, sides[0], sides[1]);
  };
  const correlated = type === "EXISTS_SUBLINK" ? existsAsMembership(environment, select) : undefined;
  if (correlated) return operate(planner, "coalesce", isIn(correlated.outer, correlated.query), FALSE);
  const query = environment.planSelect(select, environment);
  if (type === "EXPR_SUBLINK") return scalar(planner, query, location);
  if (type === "EXISTS_SUBLINK") return exists(planner, query);
  const operator = operName ? namesOf(operName).at(-1) : "=";
  const negated = type === "ALL_SUBLINK" && operator === "<>";
  if (!negated && !(type === "ANY_SUBLINK" && operator === "=")) {
    const message = "This kind of subquery is not supported. Use IN, NOT IN, or a comparison with its min or max.";
    throw planner.error("UNSUPPORTED", message, location);
  }
  const test = isIn(testexpr as Node, query);
  return negated ? not(test) : test;
}

export function bindSubquery(environment: Environment, link: SubLink, binder: Binder): Expression {
  let tested: Expression | undefined;
  const plan = (standIn: StandIn): Expression => {
    let isCorrelated = false;
    const outer: FindColumn = (names, location) => {
      const found = environment.outer?.(names, location);
      isCorrelated ||= found !== undefined;
      return found && standIn(found);
    };
    return planLink({ ...environment, outer }, link, binder, (node) => {
      tested ??= binder.bind(node);
      return isCorrelated && tested.kind !== "constant" ? standIn(tested) : tested;
    });
  };
  return planCorrelated(environment.planner, plan, link.location);
}
