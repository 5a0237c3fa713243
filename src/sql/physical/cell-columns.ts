import type { DistinctColumn } from "../../cube/model/schema.ts";
import { type Call, type Expression, keyOf, rewrite } from "../../expression/tree.ts";
import { isTemporal } from "../../values/type-names.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import type { CellKey } from "./cuboid-request.ts";
import type { Pushdown } from "./demand.ts";
import type { Lowering } from "./lowering.ts";
import { checkGlobal, checkGrain, lacks } from "./refusals.ts";
import { isIdTest } from "./resolve.ts";

/** The one distinct column that a read tests or lists. */
export interface IdUse {
  distinct: DistinctColumn;
  /** Where the query first names it. */
  expression: Expression;
  tests: Map<string, Call>;
  /** Set if tests are not enough, and there must be a row for each id. */
  listed?: Expression;
}

function isTruncatedColumn({ name, type, args }: Call): boolean {
  const isOfTime =
    args.some((one) => one.kind === "column" && isTemporal(one.type)) && args.every((one) => one.kind !== "call");
  return isOfTime && (name === "date_trunc" || (name === "cast" && type.kind === "date"));
}

/** Gathers what cells must hold for expressions to be evaluated on them, and refuses what cuboids cannot give. */
export class CellColumns {
  readonly keys = new Map<string, CellKey>();
  /** The `keyOf` of each call whose values the cells hold. */
  readonly calls = new Set<string>();
  id?: IdUse;
  readonly #lowering: Lowering;
  readonly #reference: CubeReference;

  constructor(lowering: Lowering, reference: CubeReference) {
    this.#lowering = lowering;
    this.#reference = reference;
  }

  add(expression: Expression, pushdown: Pushdown): void {
    const reference = this.#reference;
    const held = rewrite(expression, (node) => {
      if (node.kind === "constant" || (node.kind === "column" && !reference.owns(node))) return node;
      if (node.kind === "call" && pushdown === "columns") return undefined;
      // A coarser time makes fewer cells, and fails on no value.
      const whole = node.kind === "column" || isTruncatedColumn(node) || (node === expression && pushdown === "whole");
      const stored = whole ? reference.overDimensions(node) : reference.computedDimension(node);
      if (stored) this.keys.set(keyOf(node), { logical: node, stored });
      const taken = stored ?? this.#addIdUse(node);
      if (taken && node.kind === "call") this.calls.add(keyOf(node));
      return taken;
    });
    checkGrain(this.#lowering.planner, reference, held);
  }

  /** Takes a distinct column or a test of one, and gives it back. */
  #addIdUse(node: Expression): Expression | undefined {
    const reference = this.#reference;
    if (node.kind === "column") {
      const distinct = reference.distinctOf(node);
      if (!distinct)
        throw lacks(this.#lowering.planner, reference, "dimension", node, "filter, group or list rows by it");
      this.#useOf(distinct, node).listed = node;
      return node;
    }
    if (node.kind !== "call" || node.args[0]?.kind !== "column" || !isIdTest(this.#lowering, node)) return undefined;
    const distinct = reference.overDimensions(node.args[0]) ? undefined : reference.distinctOf(node.args[0]);
    if (!distinct) return undefined;
    this.#useOf(distinct, node.args[0]).tests.set(keyOf(node), node);
    return node;
  }

  #useOf(distinct: DistinctColumn, expression: Expression): IdUse {
    const { planner } = this.#lowering;
    checkGlobal(planner, this.#reference, distinct, expression.location);
    this.id ??= { distinct, expression, tests: new Map() };
    if (this.id.distinct === distinct) return this.id;
    const purpose = `tell which of its values go with which of ${JSON.stringify(this.id.distinct.column)}`;
    throw lacks(planner, this.#reference, "dimension", expression, purpose);
  }
}
