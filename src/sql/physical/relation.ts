import { type Column, type Expression, keyOf } from "../../expression/tree.ts";
import type { IdSource } from "../execute/cube/nodes.ts";
import type { PhysicalPlan } from "../execute/plan.ts";
import type { Demand } from "./demand.ts";

/** Dense ids, as an expression over a physical plan's columns. */
export interface Ids<Of extends Expression = Expression> {
  expression: Of;
  source: IdSource;
  /** Set if ids past those of `source` stand for the ids of this one, in order. */
  overflow?: IdSource;
  /** Ids of one dictionary can be compared. `null` for ready-made ids. */
  dictionary: string | null;
}

/** A physical plan, and which of its columns hold which logical expressions. It is built up by changing it. */
export class Relation {
  plan: PhysicalPlan;
  /** All that the plan gives. */
  columns: Column[];
  /** A rough number of rows. */
  rows: number;
  /** By the `keyOf` of the logical expression. */
  values = new Map<string, Column>();
  /** Likewise, for those held as ids. With `sets`, such a column only tells whether the id is NULL. */
  ids = new Map<string, Ids<Column>>();
  /** Set if each row stands for a row for each id of a set. `members` are the logical columns that hold that id. */
  sets?: { column: Column; members: Column[] };
  /** The names of columns in which no two rows are all equal, if some are known. */
  unique?: string[];

  constructor(plan: PhysicalPlan, columns: Column[], rows: number) {
    this.plan = plan;
    this.columns = columns;
    this.rows = rows;
  }

  copy(): Relation {
    return Object.assign(new Relation(this.plan, this.columns, this.rows), this, {
      values: new Map(this.values),
      ids: new Map(this.ids),
    });
  }

  holds(logical: Expression): boolean {
    return this.values.has(keyOf(logical)) || this.ids.has(keyOf(logical));
  }

  /** The largest parts of some logical expressions that it holds, each once, leaving out those that are `known`. */
  heldParts(expressions: Expression[], known?: (part: Expression) => boolean): Expression[] {
    const parts = new Map<string, Expression>();
    const visit = (part: Expression): void => {
      if (part.kind === "constant" || known?.(part)) return;
      if (this.holds(part)) parts.set(keyOf(part), part);
      else if (part.kind === "call") part.args.forEach(visit);
    };
    expressions.forEach(visit);
    return [...parts.values()];
  }

  /** Notes that a column holds a logical expression: as ids like `like`, or else as values. */
  hold(logical: Expression, column: Column, like?: Ids): this {
    if (like) this.ids.set(keyOf(logical), { ...like, expression: column });
    else this.values.set(keyOf(logical), column);
    return this;
  }

  /** Puts a node on top that adds columns. */
  extend(plan: PhysicalPlan, ...added: Column[]): this {
    this.plan = plan;
    this.columns = [...this.columns, ...added];
    return this;
  }

  /** Adds a column for a physical expression. */
  compute(column: Column, expression: Expression): Column {
    const outputs = [
      ...this.columns.map((one) => ({ name: one.name, expression: one })),
      { name: column.name, expression },
    ];
    this.extend({ kind: "project", input: this.plan, outputs }, column);
    return column;
  }

  /** Drops the columns that a demand does not need, and the values of what is also held as ids. */
  narrow({ expressions, pushdown }: Pick<Demand, "expressions" | "pushdown">): this {
    if (pushdown === "columns") this.forgetDerived(expressions);
    const [values, ids] = [new Map<string, Column>(), new Map<string, Ids<Column>>()];
    for (const key of this.heldParts([...expressions, ...(this.sets?.members ?? [])]).map(keyOf)) {
      const id = this.ids.get(key);
      if (id) ids.set(key, id);
      else values.set(key, this.values.get(key) as Column);
    }
    const needed = [...values.values(), ...[...ids.values()].map((id) => id.expression), this.sets?.column];
    const names = new Set(needed.map((column) => column?.name));
    const columns = this.columns.filter(({ name }) => names.has(name));
    const { plan } = this;
    if (plan.kind === "project") this.plan = { ...plan, outputs: plan.outputs.filter(({ name }) => names.has(name)) };
    else if (columns.length < this.columns.length) {
      this.plan = {
        kind: "project",
        input: plan,
        outputs: columns.map((one) => ({ name: one.name, expression: one })),
      };
    }
    if (!this.unique?.every((name) => names.has(name))) this.unique = undefined;
    return Object.assign(this, { values, ids, columns });
  }

  /**
   * Forgets the expressions that can be worked out from what else is held. After an outer join has padded the rows,
   * they need not be NULL.
   */
  forgetDerived(expressions: Expression[]): this {
    const isKnown = (node: Expression): boolean => node.kind === "constant" || this.holds(node) || isDerived(node);
    const isDerived = (node: Expression): boolean => node.kind === "call" && node.args.every(isKnown);
    const visit = (node: Expression): void => {
      if (node.kind !== "call") return;
      if (this.holds(node) && isDerived(node)) for (const held of [this.values, this.ids]) held.delete(keyOf(node));
      node.args.forEach(visit);
    };
    expressions.forEach(visit);
    return this;
  }

  /** Whether no two rows are equal in all of these physical expressions. */
  isUniqueIn(expressions: Expression[]): boolean {
    return this.unique?.every((name) => expressions.some((one) => one.kind === "column" && one.name === name)) ?? false;
  }
}

/** The relation of a node that gives the columns of two. */
export function sideBySide(plan: PhysicalPlan, sides: Relation[], rows: number): Relation {
  const relation = new Relation(
    plan,
    sides.flatMap((side) => side.columns),
    rows,
  );
  relation.values = new Map(sides.flatMap((side) => [...side.values]));
  relation.ids = new Map(sides.flatMap((side) => [...side.ids]));
  relation.sets = sides.find((side) => side.sets)?.sets;
  return relation;
}
