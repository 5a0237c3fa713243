// Functions of bitmaps. A NULL operand is the empty set, so that a group or a day without rows needs no special case.
import type { FuncCall, Node } from "libpg-query";
import { Bitmap } from "../../bitmap/bitmap.ts";
import type { Binder } from "../../expression/bind/binder.ts";
import { expectCount } from "../../expression/bind/functions/signature.ts";
import { functionName } from "../../expression/parse/syntax.ts";
import { BOOLEAN, columnsOf, type Expression, INTEGER, rowwise } from "../../expression/tree.ts";
import { sameType, typeName } from "../../values/type-names.ts";
import type { DataType, Value } from "../../values/types.ts";
import { type CubeUse, queryType } from "../cube/cube-use.ts";
import { decoder } from "../cube/id-rows.ts";
import type { Planner } from "../planner.ts";
import { asBitmap } from "../rows/id-cell.ts";
import { splitCondition } from "./split-aggregate.ts";

type BitmapType = Extract<DataType, { kind: "bitmap" }>;

/** A set operation: the most operands that it takes, its result, and its size alone. */
interface Operation {
  most: number;
  build(sets: Bitmap[]): Bitmap;
  size(sets: Bitmap[]): number;
}

const AND: Operation = {
  most: Number.POSITIVE_INFINITY,
  build: (sets) => Bitmap.intersection(sets),
  size: (sets) => Bitmap.intersectionSize(sets),
};

const OPERATIONS = new Map<string, Operation>([
  ["bitmap_and", AND],
  ["bitmap_or", { ...AND, build: (sets) => Bitmap.union(sets), size: (sets) => Bitmap.unionSize(sets) }],
  [
    "bitmap_xor",
    { most: 2, build: ([a, b]) => a.symmetricDifference(b), size: ([a, b]) => a.symmetricDifferenceSize(b) },
  ],
  ["bitmap_andnot", { most: 2, build: ([a, b]) => a.difference(b), size: ([a, b]) => a.differenceSize(b) }],
]);

export const BITMAP_FUNCTIONS = [...OPERATIONS.keys(), "bitmap_count", "bitmap_contains", "bitmap_to_array"];

/** The type of the bitmap of a distinct column, which a CASE may stand around. `name` is the function that asks. */
export function bitmapTypeOf(planner: Planner, argument: Expression, name: string): BitmapType {
  const cube = columnsOf(argument).flatMap((input) => planner.useOf(input) ?? [])[0];
  if (!cube) {
    const message = `${name} takes a distinct column of a cube. To merge bitmaps, use bitmap_union.`;
    throw planner.error("INVALID_SQL", message, argument.location);
  }
  let ids = argument;
  for (let inner = splitCondition(ids); inner && !cube.distinctOf(ids); inner = splitCondition(ids)) ids = inner.value;
  const distinct = cube.distinctOf(ids);
  if (!distinct) throw cube.lacks("distinct", ids, "make a bitmap of it");
  cube.checkGlobal(distinct, argument.location);
  return { kind: "bitmap", column: distinct.column, dictionary: distinct.dictionary ?? "" };
}

export function bitmapArgument(planner: Planner, call: FuncCall, argument: Expression): Expression {
  if (argument.type.kind === "bitmap" || argument.type.kind === "unknown") return argument;
  const message = `${functionName(call)} takes a bitmap, not ${typeName(argument.type)}. Make one with bitmap_agg(column).`;
  throw planner.error("INVALID_SQL", message, argument.location ?? call.location);
}

function operated(
  name: string,
  operation: Operation,
  type: DataType,
  sets: Expression[],
  counted: boolean,
): Expression {
  const apply = counted ? operation.size : operation.build;
  return rowwise(counted ? `${name} size` : name, counted ? INTEGER : type, sets, (row) => apply(row.map(asBitmap)));
}

/** The intersection of bitmaps of one type, or its size. */
export function intersectionOf(sets: Expression[], counted: boolean): Expression {
  return operated("bitmap_and", AND, sets[0].type, sets, counted);
}

/** The cube whose dictionary a bitmap's ids are from. */
function originOf(planner: Planner, { type, location }: Expression): { cube: CubeUse; column: string } {
  if (type.kind !== "bitmap")
    throw planner.error("INVALID_SQL", "A bare NULL has no members. Give a bitmap.", location);
  const holds = ({ schema }: CubeUse): boolean =>
    schema.distinct.some(({ column, dictionary }) => column === type.column && (dictionary ?? "") === type.dictionary);
  return { cube: planner.uses.find(holds) as CubeUse, column: type.column };
}

/** The original values of a bitmap's ids. */
export function membersOf(planner: Planner, bitmap: Expression): Expression {
  const { cube, column } = originOf(planner, bitmap);
  const type: DataType = { kind: "array", element: queryType(cube.schema, column) };
  return planner.evaluator.fetching(type, [bitmap], async ([values]) => {
    const bitmaps = values.map(asBitmap);
    const original = await decoder(cube, column, bitmaps);
    return bitmaps.map((ids) => Array.from(ids.toArray(), original));
  });
}

function containment(planner: Planner, bitmap: Expression, value: Expression, binder: Binder): Expression {
  const { cube, column } = originOf(planner, bitmap);
  const member = binder.coerce(value, queryType(cube.schema, column));
  return planner.evaluator.fetching(BOOLEAN, [bitmap, member], async ([bitmaps, members]) => {
    const wanted = [...new Set(members)].filter((item) => item !== null);
    const ids = await cube.table.encode(column, wanted);
    const idOf = new Map<Value, number | null>(wanted.map((item, i) => [item, ids[i]]));
    return members.map((item, row) => {
      const id = idOf.get(item);
      return id === undefined ? null : id !== null && asBitmap(bitmaps[row]).has(id);
    });
  });
}

function commonBitmapType(planner: Planner, call: FuncCall, sets: Expression[]): DataType {
  const types = sets.map((set) => set.type).filter((type) => type.kind === "bitmap");
  const other = types.find((type) => !sameType(type, types[0]));
  if (!other) return types[0] ?? sets[0].type;
  const message = `Bitmaps of ${JSON.stringify(types[0].column)} and ${JSON.stringify(other.column)} cannot be combined, as their ids are from different dictionaries. Give both columns one "dictionary" in the model, and build again.`;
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
  const operation = OPERATIONS.get(name);
  const least = operation || name === "bitmap_contains" ? 2 : 1;
  expectCount(name, args, least, operation?.most ?? least);
  const sets = (operation ? args : [args[0]]).map((argument) => bitmapArgument(planner, call, argument));
  if (operation) return operated(name, operation, commonBitmapType(planner, call, sets), sets, counted);
  if (name === "bitmap_to_array") return membersOf(planner, sets[0]);
  if (name === "bitmap_contains") return containment(planner, sets[0], args[1], binder);
  return rowwise(name, INTEGER, sets, ([ids]) => asBitmap(ids).size);
}
