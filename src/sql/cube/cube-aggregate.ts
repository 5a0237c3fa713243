import type { Aggregate } from "../../cube/scan/request.ts";
import { columnsOf, type Expression } from "../../expression/tree.ts";
import { isNumeric } from "../../values/type-names.ts";
import type { AggregateCall } from "../rows/aggregates.ts";
import type { CubeUse } from "./cube-use.ts";

/** Whether an aggregate gives the same result when rows are repeated. */
export function ignoresDuplicates({ name, distinct }: AggregateCall): boolean {
  return distinct || !(name === "count" || name === "sum" || name === "statistic");
}

/** The aggregate that a cube stores for a call, leaving its filters aside. */
export function storedAggregate(cube: CubeUse, { name, argument, distinct }: AggregateCall): Aggregate | undefined {
  if (!argument) return { kind: "rows" };
  if (name === "ids" || name === "nullId" || (name === "count" && distinct)) {
    const column = cube.distinctOf(argument)?.column;
    return column === undefined ? undefined : { kind: name === "count" ? "distinct" : name, column };
  }
  if (distinct || !(name === "count" || name === "sum" || name === "min" || name === "max")) return undefined;
  const column = cube.measureOf(argument);
  return column === undefined ? undefined : { kind: name, column };
}

/** Refuses a call that the cube neither stores nor can work out from its dimensions and the values of its ids. */
export function checkDerivable(cube: CubeUse, call: AggregateCall, argument: Expression): void {
  if (!cube.covers(argument)) return;
  const isListable = (input: Expression): boolean => Boolean(cube.overDimensions(input) ?? cube.distinctOf(input));
  if (ignoresDuplicates(call) && columnsOf(argument).every(isListable)) return;
  if (call.name === "count" && call.distinct) throw cube.lacks("distinct", argument, "count its different values");
  if (call.statistic) {
    const missing = columnsOf(argument).find((input) => !cube.overDimensions(input)) ?? argument;
    throw cube.lacks("dimension", missing, "tell how its values are spread");
  }
  const role = isNumeric(argument.type) && !call.distinct ? "measure" : "dimension";
  throw cube.lacks(role, argument, `give its ${call.name}`);
}
