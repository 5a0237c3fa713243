// Subqueries that read nothing of the query around them run once, before it.
import { BOOLEAN, type Call, type Expression } from "../../expression/tree.ts";
import type { DataType } from "../../values/types.ts";
import { bitmapType } from "../catalog/catalog.ts";
import type { IdTest, Precomputed } from "../execute/cube/nodes.ts";
import type { PhysicalPlan } from "../execute/plan.ts";
import { aggregateOf } from "../logical/build.ts";
import { applied, bareCall, FALSE, TRUE } from "../logical/compose.ts";
import type { Query, Subquery } from "../logical/plan.ts";
import { projected } from "./combine.ts";
import { demandOf } from "./demand.ts";
import type { Lowering, Subqueries } from "./lowering.ts";
import type { Relation } from "./relation.ts";
import { resolve } from "./resolve.ts";

/** Past about so many values, `IN (SELECT ...)` is a join, which keeps to the memory budget, and no longer a list. */
const MAX_LISTED = 50_000;

export class SubqueryPlanner implements Subqueries {
  /** Each comes after those that it reads. */
  readonly planned: Precomputed<PhysicalPlan>[] = [];
  readonly #lowering: Lowering;
  readonly #results = new Map<string, Expression[]>();

  constructor(lowering: Lowering) {
    this.#lowering = lowering;
  }

  inline(call: Call): Expression {
    const { form, query } = this.#of(call);
    if (form === "in") return bareCall("in", BOOLEAN, [call.args[0], this.#list(call)], call.location);
    if (form === "scalar") return this.#precompute(call, "row", () => this.#plan(query, 2))[0];
    const [found] = this.#precompute(call, "row", () => {
      const { relation } = this.#plan(query, 1);
      relation.plan = { kind: "limit", input: relation.plan, offset: 0, count: 1 };
      return { relation, results: [TRUE] };
    });
    return applied("coalesce", found, FALSE);
  }

  idTest(call: Call, dictionary: string | null): IdTest {
    const { planner } = this.#lowering;
    const { plan, outputs } = this.#of(call).query;
    const args = outputs.map(({ expression }) => expression);
    const id = planner.idColumnOf(args[0]);
    if (id?.dictionary !== dictionary) return { kind: "values", values: this.#list(call) };
    const [ids, hasNull] = this.#precompute(call, "row", () => {
      const calls = [
        aggregateOf(planner, "bitmap_agg", bitmapType(id), args),
        aggregateOf(planner, "null_id", BOOLEAN, args),
      ];
      const results = calls.map(({ slot }) => ({ name: "", expression: slot }));
      return this.#plan({ plan: { kind: "aggregate", input: plan, keys: [], calls }, outputs: results }, 1);
    });
    return { kind: "set", ids, hasNull };
  }

  members(call: Call): { relation: Relation; member: Expression } | undefined {
    const isJoined = this.#lowering.planner.joinedSubqueries.has(call.name);
    if (!isJoined && this.#results.has(`list ${call.name}`)) return undefined;
    const planned = this.#planMembers(call);
    if (isJoined || planned.relation.rows > MAX_LISTED)
      return { relation: planned.relation, member: planned.results[0] };
    this.#precompute(call, "list", () => planned);
    return undefined;
  }

  #of(call: Call): Subquery {
    return this.#lowering.planner.subqueryOf(call) as Subquery;
  }

  #list(call: Call): Expression {
    return this.#precompute(call, "list", () => this.#planMembers(call))[0];
  }

  #planMembers(call: Call): { relation: Relation; results: Expression[] } {
    return this.#plan(this.#of(call).query, 1);
  }

  #plan(query: Query, copies: number): { relation: Relation; results: Expression[] } {
    const lowering = this.#lowering;
    return lowering.query(query, ({ plan, outputs }) => {
      const expressions = outputs.map(({ expression }) => expression);
      const relation = lowering.rows(plan, demandOf(expressions, copies));
      return { relation, results: expressions.map((expression) => resolve(lowering, relation, expression)) };
    });
  }

  /** Calls that stand for the columns of a subquery's result. */
  #precompute(
    call: Call,
    form: "row" | "list",
    plan: () => { relation: Relation; results: Expression[] },
  ): Expression[] {
    const known = this.#results.get(`${form} ${call.name}`);
    if (known) return known;
    const { relation, results } = plan();
    const typeOf = ({ type }: Expression): DataType => (form === "list" ? { kind: "array", element: type } : type);
    const calls = results.map((result) =>
      bareCall(this.#lowering.planner.slot("result", result.type).name, typeOf(result), [], call.location),
    );
    const input = projected(this.#lowering, relation, results);
    const joinable = this.#lowering.planner.joinedSubqueries.has(call.name) ? undefined : call.name;
    this.planned.push({ names: calls.map(({ name }) => name), form, joinable, input, location: call.location });
    this.#results.set(`${form} ${call.name}`, calls);
    return calls;
  }
}
