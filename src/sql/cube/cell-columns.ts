import type { DistinctColumn } from "../../cube/model/schema.ts";
import { type Call, type Column, type Expression, keyOf, rewrite } from "../../expression/tree.ts";
import type { Planner } from "../planner.ts";
import type { Pushdown } from "../sources/source.ts";
import type { CubeUse } from "./cube-use.ts";
import { constantTest, type IdTest } from "./id-tests.ts";

/** The one distinct column that a read tests or lists. */
export interface IdUse {
  distinct: DistinctColumn;
  /** Where the query first names it. */
  expression: Expression;
  filter?: Expression;
  tests: Map<string, { call: Call; test: IdTest }>;
  /** Set if tests are not enough, and each id's value is needed. */
  listed?: Column;
}

/** Gathers what cells must hold for expressions to be evaluated on them, and refuses what the cube cannot give. */
export class CellColumns {
  /** Held expressions, by the `keyOf` of what they stand for. */
  readonly keys = new Map<string, Expression>();
  /** The `keyOf` of each call whose values the cells hold. */
  readonly calls = new Set<string>();
  id?: IdUse;
  readonly #planner: Planner;
  readonly #cube: CubeUse;

  constructor(planner: Planner, cube: CubeUse) {
    this.#planner = planner;
    this.#cube = cube;
  }

  /** `filter` is the expression again if it is a condition of WHERE. */
  add(expression: Expression, pushdown: Pushdown, filter?: Expression): void {
    const cube = this.#cube;
    const held = rewrite(expression, (node) => {
      if (node.kind === "constant" || (node.kind === "column" && !cube.owns(node))) return node;
      if (node.kind === "call" && pushdown === "columns") return undefined;
      const whole = node.kind === "column" || (node === expression && pushdown === "whole");
      const key = whole ? cube.overDimensions(node) : cube.computedDimension(node);
      if (key) this.keys.set(keyOf(node), key);
      const taken = key ?? this.#addIdUse(node, filter);
      if (taken && node.kind === "call") this.calls.add(keyOf(node));
      return taken;
    });
    cube.checkGrain(held, filter);
  }

  /** Takes a distinct column or a test of one, and gives it back. */
  #addIdUse(node: Expression, filter?: Expression): Expression | undefined {
    const cube = this.#cube;
    if (node.kind === "column") {
      const distinct = cube.distinctOf(node);
      if (!distinct) throw cube.lacks("dimension", node, "filter, group or list rows by it", filter);
      this.#useOf(distinct, node, filter).listed = node;
      return node;
    }
    if (node.kind !== "call" || node.args[0]?.kind !== "column") return undefined;
    const distinct = cube.overDimensions(node.args[0]) ? undefined : cube.distinctOf(node.args[0]);
    const test = distinct && (this.#planner.idTests.get(node.name) ?? constantTest(cube, distinct.column, node));
    if (!distinct || !test) return undefined;
    this.#useOf(distinct, node.args[0], filter).tests.set(keyOf(node), { call: node, test });
    return node;
  }

  #useOf(distinct: DistinctColumn, expression: Expression, filter?: Expression): IdUse {
    this.#cube.checkGlobal(distinct, expression.location);
    this.id ??= { distinct, expression, filter, tests: new Map() };
    if (this.id.distinct === distinct) return this.id;
    const purpose = `tell which of its values go with which of ${JSON.stringify(this.id.distinct.column)}`;
    throw this.#cube.lacks("dimension", expression, purpose, filter);
  }
}
