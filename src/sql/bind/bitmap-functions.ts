// Functions of bitmaps. A NULL operand is the empty set, so that a group or a day without rows needs no special case.

import type { FuncCall, Node } from "libpg-query";
import { thenRemodel } from "../../cube/model/commands.ts";
import { TriecubeError } from "../../errors.ts";
import type { Binder } from "../../expression/bind/binder.ts";
import { expectCount } from "../../expression/bind/functions/signature.ts";
import { functionName } from "../../expression/parse/syntax.ts";
import { BOOLEAN, columnsOf, type Expression, INTEGER } from "../../expression/tree.ts";
import { sameType, typeName } from "../../values/type-names.ts";
import type { DataType } from "../../values/types.ts";
import { bitmapType, queryType } from "../catalog/catalog.ts";
import { bareCall, splitCondition } from "../logical/compose.ts";
import type { Planner } from "../logical/planner.ts";

/** Each set operation, and the most operands that it takes. */
const OPERATIONS = new Map([
  ["bitmap_and", Number.POSITIVE_INFINITY],
  ["bitmap_or", Number.POSITIVE_INFINITY],
  ["bitmap_xor", 2],
  ["bitmap_andnot", 2],
]);

export const BITMAP_FUNCTIONS = [...OPERATIONS.keys(), "bitmap_count", "bitmap_contains", "bitmap_to_array"];

/** The refusal to make a bitmap of what is no distinct column. `stored` names columns as the schema does. */
export class NoIdsError extends TriecubeError {
  readonly stored: Expression;

  constructor({ code, message, details }: TriecubeError, stored: Expression) {
    super(code, message, { details });
    this.stored = stored;
  }
}

/** The type of the bitmap of a distinct column, which a CASE may stand around. `name` is the function that asks. */
export function bitmapTypeOf(planner: Planner, ids: Expression, name: string): DataType {
  const [reference] = columnsOf(ids).flatMap((input) => planner.referenceOf(input) ?? []);
  const distinct = reference?.distinctOf(ids) ?? planner.idColumnOf(ids);
  if (distinct?.scope === "global") return bitmapType(distinct);
  const guarded = distinct ? undefined : splitCondition(ids);
  if (guarded) return bitmapTypeOf(planner, guarded.value, name);
  if (!reference) {
    const message = `${name} takes a distinct column of a cube. To merge bitmaps, use bitmap_union.`;
    throw planner.error("INVALID_SQL", message, ids.location);
  }
  const [cube, { source }] = [reference.schema.name, reference.table.rows];
  const message = distinct
    ? `${JSON.stringify(distinct.column)} has local scope, so it makes no bitmap. Give it global scope in the model, ${thenRemodel(source)}`
    : `The cube ${JSON.stringify(cube)} does not hold ${planner.describe(ids)} as a distinct column, so it cannot make a bitmap of it. Add it to ${ids.kind === "column" ? "" : '"computed" and '}"distinct" in the model, ${thenRemodel(source)}`;
  throw new NoIdsError(planner.error("UNANSWERABLE", message, ids.location, { cube }), reference.stored(ids));
}

export function bitmapArgument(planner: Planner, call: FuncCall, argument: Expression): Expression {
  if (argument.type.kind === "bitmap" || argument.type.kind === "unknown") return argument;
  const message = `${functionName(call)} takes a bitmap, not ${typeName(argument.type)}. Make one with bitmap_agg(column).`;
  throw planner.error("INVALID_SQL", message, argument.location ?? call.location);
}

/** A set operation on bitmaps of one type or, if `counted`, the size of its result. */
export function setOperation(name: string, type: DataType, sets: Expression[], counted: boolean): Expression {
  return counted ? bareCall(`${name} size`, INTEGER, sets) : bareCall(name, type, sets);
}

/** The type of a bitmap's members. */
function memberType(planner: Planner, { type, location }: Expression): DataType {
  if (type.kind !== "bitmap")
    throw planner.error("INVALID_SQL", "A bare NULL has no members. Give a bitmap.", location);
  return queryType(planner.idColumnOfBitmap(type).reference.schema, type.column);
}

/** The original values of a bitmap's ids. */
export function membersOf(planner: Planner, bitmap: Expression): Expression {
  return bareCall("bitmap_to_array", { kind: "array", element: memberType(planner, bitmap) }, [bitmap]);
}

function commonBitmapType(planner: Planner, call: FuncCall, sets: Expression[]): DataType {
  const types = sets.map((set) => set.type).filter((type) => type.kind === "bitmap");
  const other = types.find((type) => !sameType(type, types[0]));
  if (!other) return types[0] ?? sets[0].type;
  const message = `Bitmaps of ${JSON.stringify(types[0].column)} and ${JSON.stringify(other.column)} cannot be combined, as their ids are from different dictionaries. Give both columns one "dictionary" in the model, ${thenRemodel(planner.idColumnOfBitmap(other).reference.table.rows.source)}`;
  throw planner.error("INVALID_SQL", message, call.location);
}

/**
 * Binds a call if it is to one of these functions. With `counted`, a set operation gives its size in place of its
 * bitmap. `bindSize` does the same for an argument, if it can.
 */
export function bindBitmapFunction(
  planner: Planner,
  call: FuncCall,
  binder: Binder,
  bindSize: (node: Node) => Expression | undefined,
  counted: boolean,
): Expression | undefined {
  const name = functionName(call);
  if (!BITMAP_FUNCTIONS.includes(name)) return undefined;
  if (call.agg_filter || call.agg_distinct) {
    const message = `${name} is no aggregate. Put FILTER on the bitmap_agg inside it.`;
    throw planner.error("INVALID_SQL", message, call.location);
  }
  const nodes = call.args ?? [];
  const size = name === "bitmap_count" && nodes.length === 1 ? bindSize(nodes[0]) : undefined;
  if (size) return size;
  const args = nodes.map((node) => binder.bind(node));
  const most = OPERATIONS.get(name);
  const least = most || name === "bitmap_contains" ? 2 : 1;
  expectCount(name, args, least, most ?? least);
  const sets = (most ? args : [args[0]]).map((argument) => bitmapArgument(planner, call, argument));
  if (most) return setOperation(name, commonBitmapType(planner, call, sets), sets, counted);
  if (name === "bitmap_to_array") return membersOf(planner, sets[0]);
  if (name === "bitmap_count") return bareCall(name, INTEGER, sets);
  return bareCall(name, BOOLEAN, [sets[0], binder.coerce(args[1], memberType(planner, sets[0]))]);
}
