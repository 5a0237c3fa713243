import type { LookupSchema } from "../../cube/model/schema.ts";
import type { CubeTable } from "../../cube/scan/request.ts";
import { type Column, conjuncts, type Expression, isCall, keyOf, rewrite } from "../../expression/tree.ts";
import { isPresent, onlyIf } from "../compose.ts";
import { type CubeUse, queryType } from "../cube/cube-use.ts";
import type { Planner } from "../planner.ts";
import { FixedRows } from "../sources/basic.ts";
import { ALL_COPIES, type Query } from "../sources/source.ts";
import type { From } from "./fields.ts";
import { widens } from "./split-aggregate.ts";

/** The newest copy of a lookup. */
export class LookupRows extends FixedRows {
  readonly lookup: LookupSchema;
  /** One for each of the lookup's columns. */
  readonly slots: Column[];

  constructor(planner: Planner, table: CubeTable, lookup: LookupSchema) {
    const slots = lookup.columns.map((name) => planner.slot(queryType(table.schema, `${lookup.name}.${name}`)));
    super(planner, slots, async () => {
      const vectors = await table.lookup(lookup.name);
      const columns = new Map(slots.map((slot, i) => [keyOf(slot), vectors[i].values]));
      return { length: vectors[0].values.length, columns };
    });
    this.lookup = lookup;
    this.slots = slots;
  }
}

export function lookupQuery(planner: Planner, table: CubeTable, lookup: LookupSchema): Query {
  const source = new LookupRows(planner, table, lookup);
  return { source, outputs: lookup.columns.map((name, i) => ({ name, expression: source.slots[i] })) };
}

/** Keys of different number types are compared through a cast. */
function uncast(expression: Expression): Expression {
  if (!isCall(expression, "cast")) return expression;
  const [operand] = expression.args;
  return widens(operand.type, expression.type) ? operand : expression;
}

function equates(condition: Expression, a: Expression, b: Expression): boolean {
  if (condition.kind !== "call" || condition.name !== "=") return false;
  const keys = condition.args.map((argument) => keyOf(uncast(argument)));
  return keys.includes(keyOf(a)) && keys.includes(keyOf(b));
}

/** A join that the model made when the cube was built. */
export interface ModelJoin {
  /** Puts the cube's columns in place of the lookup's. */
  substitute(expression: Expression): Expression;
  /** What is true of the rows that have a match. */
  matched: Expression[];
}

function joinThrough(cube: CubeUse, rows: LookupRows, conditions: Expression[]): ModelJoin | undefined {
  const lookup = cube.schema.lookups.find(({ name }) => name === rows.lookup.name);
  if (!lookup || lookup.columns.join("\0") !== rows.lookup.columns.join("\0")) return undefined;
  const slotOf = (name: string): Column => rows.slots[lookup.columns.indexOf(name)];
  const onKeys = lookup.on.map(([host, key]) => conditions.find((one) => equates(one, cube.column(host), slotOf(key))));
  if (onKeys.includes(undefined)) return undefined;
  const ofCube = (name: string): Column => cube.column(`${lookup.name}.${name}`);
  const found = isPresent(ofCube(lookup.on[0][1]));
  const columns = new Map<string, Expression>(lookup.columns.map((name) => [slotOf(name).name, ofCube(name)]));
  for (const [host, key] of lookup.on) {
    const sameType = cube.column(host).type.kind === ofCube(key).type.kind && ofCube(key).type.kind !== "decimal";
    if (sameType && !cube.overDimensions(ofCube(key)))
      columns.set(slotOf(key).name, onlyIf([found], cube.column(host)));
  }
  const substitute = (expression: Expression): Expression =>
    rewrite(expression, (node) => (node.kind === "column" ? columns.get(node.name) : undefined));
  return { substitute, matched: [found, ...conditions.filter((one) => !onKeys.includes(one)).map(substitute)] };
}

/** Recognises `right` as a lookup that the conditions join to a cube of `left` on the model's keys. */
export function modelJoin(left: From, right: From, conditions: Expression[]): ModelJoin | undefined {
  if (!(right.source instanceof LookupRows)) return undefined;
  for (const cube of left.source.cubes(ALL_COPIES)) {
    const join = joinThrough(cube, right.source, conditions.flatMap(conjuncts));
    if (join) return join;
  }
  return undefined;
}
