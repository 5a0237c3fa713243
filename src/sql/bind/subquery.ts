// Subqueries in expressions.
import type { Node, SubLink } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { namesOf } from "../../expression/parse/syntax.ts";
import { BOOLEAN, type Expression } from "../../expression/tree.ts";
import type { DataType } from "../../values/types.ts";
import { not } from "../logical/compose.ts";
import type { Subquery } from "../logical/plan.ts";
import { selectOf } from "./common-tables.ts";
import { type Environment, type FindColumn, Parameters } from "./environment.ts";

/** `around` finds the columns of the query that the subquery stands in. */
export function bindSubquery(environment: Environment, around: FindColumn, link: SubLink, binder: Binder): Expression {
  const { planner } = environment;
  const { subLinkType, subselect, testexpr, operName, location } = link;
  const parameters = new Parameters(planner);
  const inner = { ...environment, outer: parameters.through(around), lateral: undefined };
  const { plan, outputs } = environment.bindSelect(selectOf(planner, subselect, location), inner);

  function callOf(
    form: Subquery["form"],
    type: DataType,
    results: Expression[],
    tested: Expression[] = [],
  ): Expression {
    const { all } = parameters;
    const query = { plan, outputs: results.map((expression) => ({ name: outputs[0].name, expression })) };
    const subquery = { form, query, parameters: all.map(({ slot }) => slot), location };
    return planner.addSubquery(subquery, type, [...tested, ...all.map(({ expression }) => expression)]);
  }

  if (subLinkType === "EXISTS_SUBLINK") return callOf("exists", BOOLEAN, []);
  const operator = operName ? namesOf(operName).at(-1) : "=";
  const negated = subLinkType === "ALL_SUBLINK" && operator === "<>";
  if (subLinkType !== "EXPR_SUBLINK" && !negated && !(subLinkType === "ANY_SUBLINK" && operator === "=")) {
    const message = "This kind of subquery is not supported. Use IN, NOT IN, or a comparison with its min or max.";
    throw planner.error("UNSUPPORTED", message, location);
  }
  if (outputs.length !== 1) {
    throw planner.error("INVALID_SQL", `The subquery gives ${outputs.length} columns. Select one.`, location);
  }
  const [{ expression }] = outputs;
  if (subLinkType === "EXPR_SUBLINK") return callOf("scalar", expression.type, [expression]);
  const [tested, member] = binder.unify([binder.bind(testexpr as Node), expression], "IN");
  const test = callOf("in", BOOLEAN, [member], [tested]);
  return negated ? not(test) : test;
}
