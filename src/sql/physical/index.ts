// Chooses operators for a logical plan, and for each cube between its cuboids and its rows.
import { type Column, columnsOf, type Expression, keyOf } from "../../expression/tree.ts";
import { placeholdersIn } from "../execute/cube/substitute.ts";
import type { PhysicalPlan } from "../execute/plan.ts";
import type { DomainScan, LogicalPlan, Query, Scan, SharedScan, Union } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { isDetailed } from "../logical/properties.ts";
import { mentions, replacementsOf, replacing } from "../logical/traverse.ts";
import { fitToAccessPaths, optimize } from "../optimize/index.ts";
import { withoutOrder } from "../optimize/remove-unused-steps.ts";
import { planAggregation, planGroupsOfSets } from "./aggregate.ts";
import { alignBranches, projected, sharedCopy, underSlots } from "./combine.ts";
import { type Demand, demandOf, ofRows, widened } from "./demand.ts";
import { groupRelation } from "./group.ts";
import { planJoin, planJoinOfSets } from "./join.ts";
import { type Lowering, PathRefusal } from "./lowering.ts";
import { planDistinctOn, planOrdering, planWindows } from "./order.ts";
import { Relation } from "./relation.ts";
import { applyFilters, resolve } from "./resolve.ts";
import { scanCuboids, scanSets } from "./scan-cuboids.ts";
import { scanRows } from "./scan-rows.ts";
import { SubqueryPlanner } from "./subqueries.ts";

/** A guess at the length of a series or a lookup. */
const FEW_ROWS = 100;

class StatementLowering implements Lowering {
  readonly planner: Planner;
  readonly subqueries: SubqueryPlanner = new SubqueryPlanner(this);
  readonly domains: Lowering["domains"] = new Map();
  readonly #shared = new Map<number, { relation: Relation; slots: Column[] }>();
  /** Groups that are planned for one alternative serve the other too, or nested ones would take exponential time. */
  #groups = new WeakMap<LogicalPlan, Map<string, Relation>>();

  constructor(planner: Planner) {
    this.planner = planner;
  }

  withFallback<Result>(plan: () => Result): Result {
    for (;;) {
      try {
        return plan();
      } catch (error) {
        if (!(error instanceof PathRefusal)) throw error;
        error.reference.abandonPath(error.refusal);
        this.#groups = new WeakMap();
      }
    }
  }

  query<Result>(query: Query, finish: (optimized: Query) => Result): Result {
    const optimized = optimize(this.planner, query);
    return this.withFallback(() => finish(fitToAccessPaths(this.planner, optimized)));
  }

  rows(plan: LogicalPlan, demand: Demand): Relation {
    switch (plan.kind) {
      case "scan":
        return this.#scan(plan, demand);
      case "values":
        return this.#leaf(plan.slots, plan.rows.length, (columns) => ({ kind: "values", columns, rows: plan.rows }));
      case "lookup":
        return this.#leaf(plan.slots, FEW_ROWS, (columns) => ({
          kind: "lookupScan",
          cube: plan.cube,
          lookup: plan.lookup,
          columns,
        }));
      case "shared":
        return this.#sharedRows(plan);
      case "domain":
        return this.#domain(plan);
      case "series": {
        const relation = this.rows(plan.input, ofRows(demand, plan.bounds));
        const [bounds, column] = [
          plan.bounds.map((bound) => resolve(this, relation, bound)),
          this.planner.slotFor(plan.slot),
        ];
        relation.extend({ kind: "series", input: relation.plan, bounds, column, location: plan.slot.location }, column);
        return Object.assign(relation.hold(plan.slot, column), { rows: relation.rows * FEW_ROWS, unique: undefined });
      }
      case "filter":
        return applyFilters(this, this.rows(plan.input, widened(demand, plan.conditions)), plan.conditions);
      case "join":
        return planJoin(this, plan, demand);
      case "aggregate":
        return this.#remembered(plan, demand, () => planAggregation(this, plan, demand));
      case "distinct":
        return planAggregation(this, plan, demand);
      case "distinctOn":
        return planDistinctOn(this, plan, demand);
      case "window":
        return planWindows(this, plan, demand);
      case "order":
        return planOrdering(this, plan, demand);
      case "union":
        return this.#union(plan, demand);
      case "groupingSets":
        throw new Error("Grouping sets are expanded before operators are chosen.");
    }
  }

  sets(plan: LogicalPlan, demand: Demand, id?: Column): Relation | undefined {
    let relation: Relation | undefined;
    if (plan.kind === "scan") relation = scanSets(this, plan, demand, id);
    else if (plan.kind === "join") relation = planJoinOfSets(this, plan, demand, id);
    else if (plan.kind === "aggregate" || plan.kind === "distinct") relation = planGroupsOfSets(this, plan, demand, id);
    else if (plan.kind === "filter") {
      relation = this.sets(plan.input, widened(demand, plan.conditions), id);
      if (relation) applyFilters(this, relation, plan.conditions);
    }
    return !id || relation?.sets?.members.some(({ name }) => name === id.name) ? relation : undefined;
  }

  #scan(scan: Scan, demand: Demand): Relation {
    const reference = this.planner.references[scan.reference];
    // Repeating cells gives the same rows, but reads all cells before the first row.
    const wantsEachRow = demand.copies > 1 && demand.cells?.reference !== reference && reference.mayReadRows;
    return (reference.readsRows || wantsEachRow ? scanRows : scanCuboids)(this, scan, demand);
  }

  #leaf(slots: Column[], rows: number, make: (columns: Column[]) => PhysicalPlan): Relation {
    const columns = slots.map((slot) => this.planner.slotFor(slot));
    return slots.reduce(
      (relation, slot, i) => relation.hold(slot, columns[i]),
      new Relation(make(columns), columns, rows),
    );
  }

  #remembered(
    plan: Extract<LogicalPlan, { kind: "aggregate" }>,
    { expressions, pushdown }: Demand,
    make: () => Relation,
  ): Relation {
    if (plan.input.kind === "scan" || !isDetailed(this.planner, plan.input) || this.domains.size > 0) return make();
    const slots = plan.calls.map(({ slot }) => slot);
    const key =
      pushdown +
      expressions
        .filter((expression) => mentions(expression, slots))
        .map(keyOf)
        .join();
    const known = this.#groups.get(plan) ?? new Map<string, Relation>();
    const relation = known.get(key) ?? make();
    this.#groups.set(plan, known.set(key, relation));
    return relation.copy();
  }

  #sharedRows({ table, slots, isUnordered }: SharedScan): Relation {
    const { query, mentions: uses } = this.planner.sharedQueries[table];
    const shared = this.#shared.get(table) ?? {
      slots,
      relation: this.query(isUnordered && uses === 1 ? withoutOrder(query) : query, ({ plan, outputs }) => {
        const expressions = outputs.map(({ expression }) => expression);
        const branch = { relation: this.rows(plan, demandOf(expressions)), expressions };
        const id = this.planner.nextNumber();
        return alignBranches(this, [branch], slots, ([input], columns) =>
          uses > 1 ? { kind: "shared", id, input, columns } : { kind: "union", inputs: [input], columns },
        );
      }),
    };
    this.#shared.set(table, shared);
    return underSlots(sharedCopy(this, shared.relation), shared.slots, slots);
  }

  #domain({ id, slots }: DomainScan): Relation {
    const { relation, expressions } = this.domains.get(id) as { relation: Relation; expressions: Expression[] };
    return groupRelation(
      this,
      sharedCopy(this, relation),
      slots.map((slot, i) => ({ slot, expression: expressions[i] })),
      [],
    );
  }

  #union({ slots, branches }: Union, { expressions, copies }: Demand): Relation {
    const named = new Set(expressions.flatMap(columnsOf).map(({ name }) => name));
    const asked = slots.filter(({ name }) => named.has(name));
    const uses = expressions.filter((expression) => mentions(expression, asked));
    const planned = branches.map(({ input, expressions: given }) => {
      const within = replacing(replacementsOf(slots, given));
      const [needed, own] = [uses.map(within), asked.map(within)];
      return {
        relation: this.withFallback(() => this.rows(input, { expressions: needed, copies, pushdown: "columns" })),
        expressions: own,
      };
    });
    return alignBranches(this, planned, asked, (inputs, columns) => ({ kind: "union", inputs, columns }));
  }
}

/** The plan of a whole statement. Its columns are the query's outputs, in order. */
export function planPhysical(planner: Planner, query: Query): PhysicalPlan {
  const lowering = new StatementLowering(planner);
  const { input, columns } = lowering.query(query, ({ plan, outputs }) => {
    const expressions = outputs.map(({ expression }) => expression);
    const relation = lowering.rows(plan, demandOf(expressions));
    const results = expressions.map((expression) => resolve(lowering, relation, expression));
    return { input: projected(lowering, relation, results), columns: results.map((result) => planner.slotFor(result)) };
  });
  if (lowering.subqueries.planned.length === 0) return input;
  // Attempts that were given up may have left subqueries that nothing reads.
  const needed = placeholdersIn(input);
  const subqueries = lowering.subqueries.planned.toReversed().filter((subquery) => {
    const isNeeded = subquery.names.some((name) => needed.has(name));
    if (isNeeded) placeholdersIn(subquery.input, needed);
    return isNeeded;
  });
  return { kind: "subqueries", subqueries: subqueries.reverse(), input, columns };
}
