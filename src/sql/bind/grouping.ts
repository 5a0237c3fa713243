import type { GroupingSet, Node } from "libpg-query";
import { type Column, columnsOf, type Expression, INTEGER, keyOf, rewrite } from "../../expression/tree.ts";
import { aggregateKey } from "../logical/build.ts";
import type { Assignment, LogicalAggregate, LogicalPlan } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { provides } from "../logical/properties.ts";
import type { ExpressionRewrite } from "../logical/traverse.ts";
import type { AggregateSink, BoundAggregate } from "./aggregate-use.ts";

/** As in PostgreSQL. */
const MAX_GROUPING_SETS = 4096;

/** The GROUP BY of one SELECT, and the aggregates that its clauses ask for. */
export class Grouping implements AggregateSink {
  readonly #planner: Planner;
  readonly #input: LogicalPlan;
  readonly #keys = new Map<string, Assignment>();
  readonly #calls = new Map<string, LogicalAggregate>();
  readonly #groupings = new Map<string, { slot: Column; args: Expression[] }>();
  #sets: Assignment[][] = [[]];
  #used = false;

  constructor(planner: Planner, input: LogicalPlan) {
    this.#planner = planner;
    this.#input = input;
  }

  /** Whether the SELECT makes groups. */
  get used(): boolean {
    return this.#used;
  }

  /** The columns that hold the results of aggregates. */
  get slots(): Column[] {
    return [...this.#calls.values(), ...this.#groupings.values()].map(({ slot }) => slot);
  }

  /** Takes the items of GROUP BY. With `distinct`, a set that they give twice counts once. */
  groupBy(items: Node[], distinct: boolean, bindKey: (node: Node) => Expression): void {
    this.#used = true;
    const keysOf = (node: Node): Assignment[] =>
      "RowExpr" in node ? (node.RowExpr.args ?? []).flatMap(keysOf) : [this.#keyFor(bindKey(node))];
    const setsOf = (node: Node): Assignment[][] =>
      "GroupingSet" in node ? this.#expand(node.GroupingSet, keysOf, setsOf) : [keysOf(node)];
    const all = this.#product(items.map(setsOf));
    const keys = [...this.#keys.values()];
    const sets = all.map((set) => keys.filter((key) => set.includes(key)));
    const nameOf = (set: Assignment[]): string => set.map(({ slot }) => slot.name).join();
    this.#sets = distinct ? [...new Map(sets.map((set) => [nameOf(set), set])).values()] : sets;
  }

  /** Makes one group of all rows, unless there is a GROUP BY. */
  require(): void {
    this.#used = true;
  }

  add({ type, location, ...rest }: BoundAggregate): Expression {
    this.#used = true;
    const key = aggregateKey(rest);
    const call = this.#calls.get(key) ?? { ...rest, slot: this.#planner.slot(rest.function.kind, type, location) };
    this.#calls.set(key, call);
    return call.slot;
  }

  /** `grouping(...)`: a bit for each argument, set where a row's grouping set leaves it out. */
  bindGrouping(args: Expression[]): Expression {
    this.#used = true;
    const key = args.map(keyOf).join();
    const grouping = this.#groupings.get(key) ?? { slot: this.#planner.slot("grouping", INTEGER), args };
    this.#groupings.set(key, grouping);
    return grouping.slot;
  }

  /** A column of the input that an expression reads outside of keys and aggregates. */
  ungrouped(expression: Expression): Column | undefined {
    return columnsOf(this.#withSlots(expression)).find((column) => provides(this.#input, column));
  }

  /** The rows after grouping, once all clauses are bound, and how to read an expression of the input from them. */
  result(): { plan: LogicalPlan; lift: ExpressionRewrite } {
    const [input, keys, calls] = [this.#input, [...this.#keys.values()], [...this.#calls.values()]];
    if (!this.#used) return { plan: input, lift: (expression) => expression };
    const lift: ExpressionRewrite = (expression) => this.#withSlots(this.#checked(expression));
    if (this.#sets.length > 1 || this.#groupings.size > 0) {
      const indexOf = (argument: Expression): number => {
        const key = this.#keys.get(keyOf(argument));
        if (key) return keys.indexOf(key);
        throw this.#planner.error("INVALID_SQL", "grouping() takes expressions of GROUP BY.", argument.location);
      };
      const sets = this.#sets.map((set) => set.map((key) => keys.indexOf(key)));
      const groupings = [...this.#groupings.values()].map(({ slot, args }) => ({ slot, keys: args.map(indexOf) }));
      return { plan: { kind: "groupingSets", input, keys, calls, sets, groupings }, lift };
    }
    if (calls.length > 0 || keys.length === 0) return { plan: { kind: "aggregate", input, keys, calls }, lift };
    const plan: LogicalPlan = { kind: "distinct", input, keys: keys.map((key) => key.expression) };
    return { plan, lift: (expression) => this.#checked(expression) };
  }

  #checked(expression: Expression): Expression {
    const loose = this.ungrouped(expression);
    if (!loose) return expression;
    const name = this.#planner.referenceOf(loose) ? this.#planner.describe(loose) : "This column";
    const message = `${name} is neither in GROUP BY nor inside an aggregate. Add it to GROUP BY, or aggregate it.`;
    throw this.#planner.error("INVALID_SQL", message, loose.location, { fault: "grouping" });
  }

  #withSlots(expression: Expression): Expression {
    return rewrite(expression, (node) => (node.kind === "constant" ? node : this.#keys.get(keyOf(node))?.slot));
  }

  #keyFor(expression: Expression): Assignment {
    const key = this.#keys.get(keyOf(expression)) ?? this.#planner.groupKey(expression);
    this.#keys.set(keyOf(expression), key);
    return key;
  }

  #expand(
    { kind, content = [] }: GroupingSet,
    keysOf: (node: Node) => Assignment[],
    setsOf: (node: Node) => Assignment[][],
  ): Assignment[][] {
    if (kind === "GROUPING_SET_SETS") return content.flatMap(setsOf);
    const parts = content.map(keysOf);
    if (kind === "GROUPING_SET_CUBE") return this.#product(parts.map((part) => [part, []]));
    return [...parts.map((_, dropped) => parts.slice(0, parts.length - dropped).flat()), []];
  }

  /** Every way to take one set from each list. */
  #product(lists: Assignment[][][]): Assignment[][] {
    if (lists.reduce((count, sets) => count * sets.length, 1) > MAX_GROUPING_SETS) {
      throw this.#planner.error("LIMIT", `GROUP BY makes more than ${MAX_GROUPING_SETS} grouping sets. Use fewer.`);
    }
    return lists.reduce((sets, more) => sets.flatMap((set) => more.map((other) => [...set, ...other])), [[]]);
  }
}
