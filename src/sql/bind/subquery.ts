// Subqueries in expressions.
import type { Node, SubLink } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { idsAsNumbers } from "../../expression/bind/coercion.ts";
import { namesOf } from "../../expression/parse/syntax.ts";
import { BOOLEAN, constant, type Expression } from "../../expression/tree.ts";
import { aggregateOf, filtered } from "../logical/build.ts";
import { allOf, applied, FALSE, isNull, isPresent, not, TRUE } from "../logical/compose.ts";
import type { Assignment, LogicalPlan, Subquery } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { selectOf } from "./common-tables.ts";
import { type Environment, type FindColumn, Parameters } from "./environment.ts";

const UNKNOWN_TRUTH = constant(null, BOOLEAN);
const OPPOSITES: Record<string, string> = { "=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<" };

/** A bound subquery, before it has a form. */
interface Inner {
  planner: Planner;
  plan: LogicalPlan;
  parameters: Assignment[];
  location?: number;
}

function callOf(
  { planner, plan, parameters, location }: Inner,
  form: Subquery["form"],
  results: Expression[],
  tested: Expression[] = [],
): Expression {
  const query = { plan, outputs: results.map((expression) => ({ name: "", expression })) };
  const subquery = { form, query, parameters: parameters.map(({ slot }) => slot), location };
  const args = [...tested, ...parameters.map(({ expression }) => expression)];
  return planner.addSubquery(subquery, form === "scalar" ? results[0].type : BOOLEAN, args);
}

/** `tested <operator> ANY (...)` for an operator other than `=`. It holds for some value if it does for an extreme. */
function holdsForAny(inner: Inner, operator: string, tested: Expression, member: Expression): Expression {
  const extreme = (kind: "min" | "max", value: Expression): Expression => {
    const call = aggregateOf(inner.planner, kind, value.type, [value]);
    return callOf({ ...inner, plan: { kind: "aggregate", input: inner.plan, keys: [], calls: [call] } }, "scalar", [
      call.slot,
    ]);
  };
  const kinds = operator === "<>" ? (["min", "max"] as const) : ([operator.startsWith("<") ? "max" : "min"] as const);
  const holds = applied("or", ...kinds.map((kind) => applied(operator, tested, extreme(kind, member))));
  // It is NULL if there is no row at all.
  const hasNull = extreme("max", isNull(member));
  const isOpen = allOf([isPresent(hasNull), applied("or", hasNull, isNull(tested))]);
  return applied("case", holds, TRUE, isOpen, UNKNOWN_TRUTH, FALSE);
}

/** `(a, b) IN (...)`: true if a row equals it, and else NULL if a row could but for its NULLs. */
function hasRow(inner: Inner, pairs: Expression[][]): Expression {
  const own = pairs.map(([expression]) => ({ slot: inner.planner.slotFor(expression), expression }));
  const equalities = pairs.map(([, member], i) => applied("=", member, own[i].slot));
  const exists = (conditions: Expression[]): Expression =>
    callOf(
      { ...inner, plan: filtered(inner.plan, conditions), parameters: [...inner.parameters, ...own] },
      "exists",
      [],
    );
  const couldBe = equalities.map((equality) => applied("coalesce", equality, TRUE));
  return applied("case", exists(equalities), TRUE, exists(couldBe), UNKNOWN_TRUTH, FALSE);
}

/** `around` finds the columns of the query that the subquery stands in. */
export function bindSubquery(environment: Environment, around: FindColumn, link: SubLink, binder: Binder): Expression {
  const { planner } = environment;
  const { subLinkType, subselect, testexpr, operName, location } = link;
  const parameters = new Parameters(planner);
  const within = { ...environment, outer: parameters.through(around), lateral: undefined };
  const { plan, outputs } = environment.bindSelect(selectOf(planner, subselect, location), within);
  const inner: Inner = { planner, plan, parameters: parameters.all, location };
  if (subLinkType === "EXISTS_SUBLINK") return callOf(inner, "exists", []);

  const written = operName ? (namesOf(operName).at(-1) as string) : "=";
  // To hold for all values is to fail for none.
  const isAll = subLinkType === "ALL_SUBLINK";
  const operator = Object.hasOwn(OPPOSITES, written) ? (isAll ? OPPOSITES[written] : written) : undefined;
  const tested: Node[] = testexpr && "RowExpr" in testexpr ? (testexpr.RowExpr.args ?? []) : testexpr ? [testexpr] : [];
  const isKnown =
    subLinkType === "EXPR_SUBLINK" ||
    ((isAll || subLinkType === "ANY_SUBLINK") && (tested.length === 1 || operator === "="));
  if (!isKnown || !operator) {
    const message = "This kind of subquery is not supported. Use IN, EXISTS, or a comparison with ANY or ALL.";
    throw planner.error("UNSUPPORTED", message, location);
  }
  if (outputs.length !== Math.max(1, tested.length)) {
    const wanted = tested.length > 1 ? tested.length : "one";
    throw planner.error("INVALID_SQL", `The subquery gives ${outputs.length} columns. Select ${wanted}.`, location);
  }
  if (subLinkType === "EXPR_SUBLINK") return callOf(inner, "scalar", [outputs[0].expression]);
  const pairs = tested.map((node, i) => {
    const pair = [binder.bind(node), outputs[i].expression];
    return binder.unify(operator === "=" || operator === "<>" ? pair : idsAsNumbers(pair, planner.context), "IN");
  });
  const [[value, member]] = pairs;
  let test: Expression;
  if (pairs.length > 1) test = hasRow(inner, pairs);
  else test = operator === "=" ? callOf(inner, "in", [member], [value]) : holdsForAny(inner, operator, value, member);
  return isAll ? not(test) : test;
}
