import { type Column, columnsOf, type Expression, keyOf, rewrite } from "../../expression/tree.ts";
import type { CubeUse } from "../cube/cube-use.ts";
import type { Planner } from "../planner.ts";
import { type Frame, type Step, stacked } from "../rows/frame.ts";
import type { Demand, Source } from "./source.ts";

/** One part of a union: its rows, and its expression for each of the union's columns. */
export interface Branch {
  source: Source;
  expressions: Expression[];
}

/** UNION ALL. Filters and demands go on to each branch. */
export class Union implements Source {
  readonly raw: boolean;
  readonly #planner: Planner;
  readonly #slots: Column[];
  readonly #branches: Branch[];

  constructor(planner: Planner, slots: Column[], branches: Branch[]) {
    this.raw = branches.some((branch) => branch.source.raw);
    this.#planner = planner;
    this.#slots = slots;
    this.#branches = branches;
  }

  owns(column: Column): boolean {
    return this.#slots.some((slot) => slot.name === column.name);
  }

  cubes(): CubeUse[] {
    return [];
  }

  where(conditions: Expression[]): Source {
    const branches = this.#branches.map((branch) => ({
      ...branch,
      source: branch.source.where(this.#within(branch, conditions)),
    }));
    return new Union(this.#planner, this.#slots, branches);
  }

  plan({ expressions, copies }: Demand): Step {
    const named = new Set(expressions.flatMap(columnsOf).map((column) => column.name));
    const slots = this.#slots.filter((slot) => named.has(slot.name));
    const steps = this.#branches.map((branch): Step => {
      const step = branch.source.plan({ expressions: this.#within(branch, expressions), copies, pushdown: "columns" });
      return async () => {
        const frame = await step();
        const columns = await this.#planner.evaluator.all(frame, this.#within(branch, slots));
        return { length: frame.length, columns: new Map(slots.map((slot, i) => [keyOf(slot), columns[i]])) };
      };
    });
    return async () => {
      const frames: Frame[] = [];
      for (const step of steps) frames.push(await step());
      return stacked(frames);
    };
  }

  /** Expressions over the union, as a branch sees them. */
  #within(branch: Branch, expressions: Expression[]): Expression[] {
    const own = (node: Expression): Expression | undefined =>
      node.kind === "column" ? branch.expressions[this.#slots.findIndex(({ name }) => name === node.name)] : undefined;
    return expressions.map((expression) => rewrite(expression, own));
  }
}
