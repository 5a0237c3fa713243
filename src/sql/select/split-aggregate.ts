// A cube stores aggregates of whole columns. These identities turn an aggregate of an expression into those.
import {
  type Call,
  columnsOf,
  constant,
  type Expression,
  INTEGER,
  keyOf,
  rowwise,
  strict,
} from "../../expression/tree.ts";
import { decimalType, scaleOf } from "../../values/decimal.ts";
import { isNumeric } from "../../values/type-names.ts";
import type { DataType, Value } from "../../values/types.ts";
import { caseOf, FALSE, isNullConstant, isPresent, TRUE } from "../compose.ts";
import type { Planner } from "../planner.ts";
import { type AggregateName, mergeOf, weighted } from "../rows/aggregates.ts";
import type { Aggregation } from "./aggregate-functions.ts";

type Add = (aggregation: Aggregation) => Expression;

/** Each branch becomes an aggregate whose filter repeats all the tests, which takes quadratic time. */
const MAX_SPLIT_BRANCHES = 256;

const isResult = (index: number, { args }: Call): boolean => index % 2 === 1 || index === args.length - 1;

/** The condition under which a CASE takes one of the chosen results. Its tests still run one after another. */
function guardOf(choice: Call, chosen: (result: Expression, index: number) => boolean): Expression {
  const { args } = choice;
  if (args.length === 3 && chosen(args[1], 1) && !chosen(args[2], 2)) return args[0];
  return caseOf(args.map((part, i) => (isResult(i, choice) ? (chosen(part, i) ? TRUE : FALSE) : part)));
}

/** A CASE that gives either one value or NULL, as that value and the condition for it. */
export function splitCondition(choice: Expression): { value: Expression; condition: Expression } | undefined {
  if (choice.kind !== "call" || choice.name !== "case") return undefined;
  const [value, ...others] = choice.args.filter((part, i) => isResult(i, choice) && !isNullConstant(part));
  if (!value || others.some((other) => keyOf(other) !== keyOf(value))) return undefined;
  return { value, condition: guardOf(choice, (result) => !isNullConstant(result)) };
}

function merged({ name, type }: Aggregation, parts: Expression[]): Expression {
  const merge = mergeOf(name as AggregateName, type);
  return rowwise(`merged ${name}`, type, parts, (row) => row.reduce(merge));
}

function ofConstant(aggregation: Aggregation, value: Value, split: Add): Expression {
  const { name, type } = aggregation;
  if (value === null) return constant(name === "count" ? 0 : null, type);
  const rows = split({ ...aggregation, name: "count", type: INTEGER, argument: undefined });
  if (name === "count") return rows;
  return strict("sum of constant", type, [constant(value, type), rows], (item, count) =>
    count === 0 ? null : weighted([item], [count], type)[0],
  );
}

/** Whether a cast keeps every number, or its nearest double. */
export function widens(from: DataType, to: DataType): boolean {
  if (!isNumeric(from)) return false;
  return to.kind === "double" || (from.kind !== "double" && to.kind === "decimal" && to.scale >= scaleOf(from));
}

/** The operand of a call that multiplies it by a constant, as a widening cast or a change of sign also do. */
function scaledOperand({ name, args, type }: Call): Expression | undefined {
  const [first, second] = args;
  const isFactor = (part?: Expression): boolean =>
    part?.kind === "constant" && Number.isFinite(Number(part.value ?? NaN));
  if (!isNumeric(type)) return undefined;
  if (name === "cast") return widens(first.type, type) ? first : undefined;
  if (name === "-") return second ? undefined : first;
  if (name === "*") return isFactor(first) ? second : isFactor(second) ? first : undefined;
  return name === "/" && type.kind === "double" && isFactor(second) ? first : undefined;
}

function ofScaled(aggregation: Aggregation, call: Call, operand: Expression, split: Add): Expression | undefined {
  const { name, type } = aggregation;
  if (name === "count") return split({ ...aggregation, argument: operand });
  if (name !== "sum" && call.name !== "cast") return undefined;
  const innerType = name === "sum" ? sumType(operand.type) : operand.type;
  const inner = split({ ...aggregation, argument: operand, type: innerType });
  if (call.name !== "cast") return { ...call, type, args: call.args.map((part) => (part === operand ? inner : part)) };
  return { kind: "call", name: "cast", type, args: [inner] };
}

function ofCall(aggregation: Aggregation, call: Call, split: Add): Expression | undefined {
  const { name, filters } = aggregation;
  const operand = scaledOperand(call);
  if (operand) return ofScaled(aggregation, call, operand, split);
  if (call.name === "case" && call.args.length <= MAX_SPLIT_BRANCHES * 2 + 1) {
    const parts = call.args.flatMap((argument, i) => {
      if (!isResult(i, call)) return [];
      return split({ ...aggregation, argument, filters: [...filters, guardOf(call, (_, index) => index === i)] });
    });
    return merged(aggregation, parts);
  }
  const [first, fallback] = call.args;
  if (call.name !== "coalesce" || call.args.length !== 2 || fallback.kind !== "constant") return undefined;
  if (name === "count" && fallback.value !== null) return split({ ...aggregation, argument: fallback });
  if (name !== "sum" || fallback.value !== 0) return undefined;
  const parts = [first, fallback].map((argument) => split({ ...aggregation, argument }));
  return merged(aggregation, parts);
}

/** Sums of integers are decimals, as in PostgreSQL, so that dividing one keeps its fraction. */
export function sumType(type: DataType): DataType {
  return type.kind === "double" ? type : decimalType(scaleOf(type));
}

/** An aggregate over a cube's rows, as an expression over simpler ones that `add` takes. */
export function splitAggregate(planner: Planner, aggregation: Aggregation, add: Add): Expression {
  const { name, argument, distinct, filters } = aggregation;
  if (!argument || name === "statistic") return add(aggregation);
  const split: Add = (part) => splitAggregate(planner, part, add);
  const cubes = columnsOf(argument).flatMap((input) => planner.useOf(input) ?? []);
  const ofSet = distinct || name === "ids";
  if (cubes.some((cube) => (ofSet ? cube.distinctOf(argument) : cube.measureOf(argument)))) return add(aggregation);
  const guarded = splitCondition(argument);
  if (guarded) return split({ ...aggregation, argument: guarded.value, filters: [...filters, guarded.condition] });
  if (ofSet || argument.type.kind === "bitmap") return add(aggregation);
  const isTotal = name === "count" || name === "sum";
  if (argument.kind === "constant") return isTotal ? ofConstant(aggregation, argument.value, split) : add(aggregation);
  const isOfDimensions = cubes.every((cube) => cube.overDimensions(argument));
  if (name === "count" && isOfDimensions) {
    return add({ ...aggregation, argument: undefined, filters: [...filters, isPresent(argument)] });
  }
  // An expression of dimensions needs no splitting, but the cube counts `CASE WHEN ... THEN 1 ELSE 0 END` fastest so.
  const isFlag = isTotal && argument.kind === "call" && argument.name === "case" && argument.args.length === 3;
  const isWorthIt = argument.kind === "call" && (isFlag || !isOfDimensions);
  return (isWorthIt && ofCall(aggregation, argument, split)) || add(aggregation);
}
