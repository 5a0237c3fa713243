import type { GroupingSet, Node } from "libpg-query";
import { type Column, columnsOf, type Expression, INTEGER, keyOf, rewrite, strict } from "../../expression/tree.ts";
import type { IdColumn, Planner } from "../planner.ts";
import type { AggregateCall } from "../rows/aggregates.ts";
import { type Frame, repeated, type Step, stacked } from "../rows/frame.ts";
import { FixedRows, GroupsById } from "../sources/basic.ts";
import { planGroups } from "../sources/grouped.ts";
import { bundleGroups } from "../sources/per-id.ts";
import type { Demand, GroupKey, Source } from "../sources/source.ts";
import type { AggregateSink, Aggregation } from "./aggregate-functions.ts";
import { splitAggregate } from "./split-aggregate.ts";
import { TruncatedExtremes } from "./truncated-extreme.ts";

/** As in PostgreSQL. */
const MAX_GROUPING_SETS = 4096;

/** The GROUP BY of one SELECT, and the aggregates that its clauses ask for. */
export class Grouping implements AggregateSink {
  readonly #planner: Planner;
  readonly #input: Source;
  readonly #keys = new Map<string, GroupKey>();
  readonly #calls = new Map<string, AggregateCall>();
  /** Holds the number of each row's grouping set. */
  readonly #setSlot: Column;
  readonly #groupingArguments: Expression[] = [];
  #sets: GroupKey[][] = [[]];
  #used = false;

  constructor(planner: Planner, input: Source) {
    this.#planner = planner;
    this.#input = input;
    this.#setSlot = planner.slot(INTEGER);
  }

  /** Whether the SELECT makes groups. */
  get used(): boolean {
    return this.#used;
  }

  /** The keys of a plain GROUP BY with no aggregates, which is a DISTINCT. */
  get distinctKeys(): Expression[] | undefined {
    const isPlain =
      this.#calls.size + this.#groupingArguments.length === 0 && this.#sets.length === 1 && this.#keys.size > 0;
    return isPlain ? [...this.#keys.values()].map((key) => key.expression) : undefined;
  }

  /** Takes the items of GROUP BY. With `distinct`, a set that they give twice counts once. */
  groupBy(items: Node[], distinct: boolean, bindKey: (node: Node) => Expression): void {
    this.#used = true;
    const keysOf = (node: Node): GroupKey[] =>
      "RowExpr" in node ? (node.RowExpr.args ?? []).flatMap(keysOf) : [this.#keyFor(bindKey(node))];
    const setsOf = (node: Node): GroupKey[][] =>
      "GroupingSet" in node ? this.#expand(node.GroupingSet, keysOf, setsOf) : [keysOf(node)];
    const all = this.#product(items.map(setsOf));
    const keys = [...this.#keys.values()];
    const sets = all.map((set) => keys.filter((key) => set.includes(key)));
    const nameOf = (set: GroupKey[]): string => set.map(({ slot }) => slot.name).join();
    this.#sets = distinct ? [...new Map(sets.map((set) => [nameOf(set), set])).values()] : sets;
  }

  /** Makes one group of all rows, unless there is a GROUP BY. */
  require(): void {
    this.#used = true;
  }

  add(aggregation: Aggregation): Expression {
    this.#used = true;
    const slotFor = ({ type, location, ...rest }: Aggregation): Column => {
      const { name, distinct, argument, filters, statistic } = rest;
      const key = [name, statistic?.key, distinct, argument && keyOf(argument), ...filters.map(keyOf)].join("\n");
      const call = this.#calls.get(key) ?? { ...rest, slot: this.#planner.slot(type, location) };
      this.#calls.set(key, call);
      return call.slot;
    };
    return this.#input.raw ? splitAggregate(this.#planner, aggregation, slotFor) : slotFor(aggregation);
  }

  /** `grouping(...)`: a bit for each argument, set where a row's grouping set leaves it out. */
  bindGrouping(args: Expression[]): Expression {
    const keys = (): GroupKey[] => args.map((argument) => this.#keys.get(keyOf(argument)) as GroupKey);
    this.#groupingArguments.push(...args);
    this.#used = true;
    return strict(`grouping ${args.map(keyOf).join()}`, INTEGER, [this.#setSlot], (set) =>
      keys().reduce((bits, key) => bits * 2 + Number(!this.#sets[set as number].includes(key)), 0),
    );
  }

  /** A column of the input that an expression reads outside of keys and aggregates. */
  ungrouped(expression: Expression): Column | undefined {
    return columnsOf(this.#withSlots(expression)).find((column) => this.#input.owns(column));
  }

  /** An expression as one over the groups. */
  overGroups(expression: Expression): Expression {
    const result = this.#withSlots(expression);
    const loose = columnsOf(result).find((column) => this.#input.owns(column));
    if (!loose) return result;
    const name = this.#planner.useOf(loose) ? this.#planner.describe(loose) : "This column";
    const message = `${name} is neither in GROUP BY nor inside an aggregate. Add it to GROUP BY, or aggregate it.`;
    throw this.#planner.error("INVALID_SQL", message, loose.location);
  }

  /** The groups, once all clauses are bound. */
  plan(): Source {
    const stray = this.#groupingArguments.find((argument) => !this.#keys.has(keyOf(argument)));
    if (stray) throw this.#planner.error("INVALID_SQL", "grouping() takes expressions of GROUP BY.", stray.location);
    const extremes = new TruncatedExtremes(this.#planner);
    const keys = [...this.#keys.values()];
    const calls = [...this.#calls.values()].map((call) => extremes.truncate(call));
    const steps = this.#sets.map((set) => planGroups(this.#planner, this.#input, set, calls));
    const slots = [...keys, ...calls].map(({ slot }) => slot);
    const step: Step = async () => {
      const frames: Frame[] = [];
      for (const [set, ofSet] of steps.entries()) {
        const { length, columns } = await ofSet();
        const all = new Map(slots.map(keyOf).map((key) => [key, columns.get(key) ?? repeated(null, length)]));
        if (this.#groupingArguments.length > 0) all.set(keyOf(this.#setSlot), repeated(set, length));
        frames.push({ length, columns: all });
      }
      return stacked(frames);
    };
    const [planner, input, owned] = [this.#planner, this.#input, [...slots, this.#setSlot]];
    const id = keys.find(({ expression }) => planner.idColumnOf(expression));
    const check = (demand: Demand): void => extremes.check(demand.expressions);
    if (!id || steps.length > 1 || this.#groupingArguments.length > 0)
      return new FixedRows(planner, owned, step, check);
    planner.idSlots.set(id.slot.name, planner.idColumnOf(id.expression) as IdColumn);
    return new GroupsById(planner, owned, step, check, (demand) => bundleGroups(planner, input, keys, calls, demand));
  }

  #withSlots(expression: Expression): Expression {
    return rewrite(expression, (node) => (node.kind === "constant" ? node : this.#keys.get(keyOf(node))?.slot));
  }

  #keyFor(expression: Expression): GroupKey {
    const key = this.#keys.get(keyOf(expression)) ?? { slot: this.#planner.slot(expression.type), expression };
    this.#keys.set(keyOf(expression), key);
    return key;
  }

  #expand(
    { kind, content = [] }: GroupingSet,
    keysOf: (node: Node) => GroupKey[],
    setsOf: (node: Node) => GroupKey[][],
  ): GroupKey[][] {
    if (kind === "GROUPING_SET_SETS") return content.flatMap(setsOf);
    const parts = content.map(keysOf);
    if (kind === "GROUPING_SET_CUBE") return this.#product(parts.map((part) => [part, []]));
    return [...parts.map((_, dropped) => parts.slice(0, parts.length - dropped).flat()), []];
  }

  /** Every way to take one set from each list. */
  #product(lists: GroupKey[][][]): GroupKey[][] {
    if (lists.reduce((count, sets) => count * sets.length, 1) > MAX_GROUPING_SETS) {
      throw this.#planner.error("LIMIT", `GROUP BY makes more than ${MAX_GROUPING_SETS} grouping sets. Use fewer.`);
    }
    return lists.reduce((sets, more) => sets.flatMap((set) => more.map((other) => [...set, ...other])), [[]]);
  }
}
