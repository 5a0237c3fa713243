import { constant, type Expression, TEXT } from "../../expression/tree.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import type { Planner } from "../logical/planner.ts";

/** A time as a cube's cuboids keep it. */
export function startOfGrain(planner: Planner, { schema }: CubeReference, time: Expression): Expression {
  return time.type.kind === "date"
    ? time
    : planner.operate("date_trunc", constant(schema.time?.grain ?? "day", TEXT), time);
}
