import { type Column, type Expression, keyOf } from "../../expression/tree.ts";
import type { CubeUse } from "../cube/cube-use.ts";
import { CubeScan } from "../cube/scan.ts";
import type { Planner } from "../planner.ts";
import { type Step, takeRows } from "../rows/frame.ts";
import { groupRows } from "../rows/groups.ts";
import { bundleDistinct } from "./per-id.ts";
import {
  ALL_COPIES,
  type Bundles,
  type Demand,
  demandOf,
  holding,
  type Query,
  type Source,
  widened,
} from "./source.ts";

/** Throws if rows cannot meet a demand. */
type Check = (demand: Demand) => void;

/** Rows that are the same whatever is asked of them. */
export class FixedRows implements Source {
  readonly raw: boolean = false;
  readonly #planner: Planner;
  readonly #slots: Set<string>;
  readonly #step: Step;
  readonly #check?: Check;

  constructor(planner: Planner, slots: Column[], step: Step, check?: Check) {
    this.#planner = planner;
    this.#slots = new Set(slots.map((slot) => slot.name));
    this.#step = step;
    this.#check = check;
  }

  owns(column: Column): boolean {
    return this.#slots.has(column.name);
  }

  cubes(): CubeUse[] {
    return [];
  }

  where(conditions: Expression[]): Source {
    return filtered(this.#planner, this, conditions);
  }

  plan(demand: Demand): Step {
    this.#check?.(demand);
    return this.#step;
  }
}

/** Groups of which one key is an id. They count as raw rows, as bundles of them cost far less than the rows. */
export class GroupsById extends FixedRows {
  override readonly raw = true;
  readonly bundle: (demand: Demand, id?: Column) => Bundles | undefined;

  constructor(
    planner: Planner,
    slots: Column[],
    step: Step,
    check: Check,
    bundle: (demand: Demand) => Bundles | undefined,
  ) {
    super(planner, slots, step, check);
    this.bundle = (demand, id) => {
      check(demand);
      return holding(bundle(demand), id);
    };
  }
}

/** Filters rows once they are in memory. */
export function filtered(planner: Planner, input: Source, conditions: Expression[]): Source {
  if (conditions.length === 0) return input;
  return {
    raw: input.raw,
    owns: (column) => input.owns(column),
    cubes: (copies) => input.cubes(copies),
    where: (more) => filtered(planner, input, [...conditions, ...more]),
    plan(demand) {
      const step = input.plan(widened(demand, conditions));
      return async () => planner.evaluator.filter(await step(), conditions);
    },
    bundle(demand, id) {
      const bundles = input.bundle?.(widened(demand, conditions), id);
      return bundles && { ...bundles, step: async () => planner.evaluator.filter(await bundles.step(), conditions) };
    },
  };
}

/** One row for each combination of `keys`. It is no work at all for a consumer to whom duplicates do not matter. */
export class DistinctRows implements Source {
  readonly raw: boolean;
  readonly input: Source;
  readonly #planner: Planner;
  readonly #keys: Expression[];

  constructor(planner: Planner, input: Source, keys: Expression[]) {
    this.raw = input.raw;
    this.input = input;
    this.#planner = planner;
    this.#keys = keys;
  }

  owns(column: Column): boolean {
    return this.input.owns(column);
  }

  cubes(copies: number): CubeUse[] {
    return copies === 1 ? this.input.cubes(1) : [];
  }

  where(conditions: Expression[]): Source {
    return new DistinctRows(this.#planner, this.input.where(conditions), this.#keys);
  }

  plan(demand: Demand): Step {
    if (demand.copies === 1) return this.input.plan(demand);
    const step = this.input.plan({ ...demand, expressions: [...demand.expressions, ...this.#keys], copies: 1 });
    // The cells of a cube, and the ids in each, differ already if they hold nothing but the keys.
    const { input } = this;
    const isOfCells =
      input instanceof CubeScan &&
      input.residual.length === 0 &&
      this.#keys.every((key) => input.cube.overDimensions(key) ?? this.#planner.idColumnOf(key));
    const keys = new Set(this.#keys.map(keyOf));
    return async () => {
      const frame = await step();
      if (isOfCells && [...frame.columns.keys()].every((key) => keys.has(key))) return frame;
      const { firsts } = groupRows(await this.#planner.evaluator.all(frame, this.#keys), frame.length);
      return firsts.length === frame.length ? frame : takeRows(frame, firsts);
    };
  }

  bundle(demand: Demand, id?: Column): Bundles | undefined {
    if (demand.copies === 1) return this.input.bundle?.(demand, id);
    return holding(bundleDistinct(this.#planner, this.input, this.#keys, demand), id);
  }
}

/** The source under any number of DISTINCTs. */
export function withDuplicates(source: Source): Source {
  return source instanceof DistinctRows ? withDuplicates(source.input) : source;
}

/** The outputs of a query as new slots, over rows that `step` gives. Each call makes rows of its own for a join. */
export function fixedQuery(planner: Planner, outputs: Query["outputs"], step: Step): Query {
  const expressions = outputs.map((output) => output.expression);
  const slots = expressions.map((expression) => planner.slot(expression.type));
  const source = new FixedRows(planner, slots, async () => {
    const frame = await step();
    const columns = await planner.evaluator.all(frame, expressions);
    return { length: frame.length, columns: new Map(slots.map((slot, i) => [keyOf(slot), columns[i]])) };
  });
  return { source, outputs: outputs.map(({ name }, i) => ({ name, expression: slots[i] })) };
}

/** The step that gives rows on which all of a query's outputs can be evaluated. */
export function planOutputs({ source, outputs }: Query, copies = ALL_COPIES): Step {
  const expressions = outputs.map((output) => output.expression);
  return source.plan(demandOf(expressions, copies));
}
