// Why cuboids cannot answer. Users see these only from a cube that keeps no rows.
import { thenRemodel } from "../../cube/model/commands.ts";
import { type DistinctColumn, typeOf } from "../../cube/model/schema.ts";
import { cutOfGrain } from "../../expression/grain.ts";
import type { Expression } from "../../expression/tree.ts";
import { lookupColumn } from "../catalog/catalog.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import type { Planner } from "../logical/planner.ts";
import { PathRefusal } from "./lowering.ts";

function refusal(planner: Planner, reference: CubeReference, message: string, location?: number): PathRefusal {
  const { name: cube, rows } = reference.schema;
  const remedy = rows === false ? '\nA cube that keeps its rows, without "rows": false, answers this as it is.' : "";
  return new PathRefusal(reference, () => planner.error("UNANSWERABLE", message + remedy, location, { cube }));
}

/** For a column or expression that the cube does not hold in a role. `purpose` completes "so it cannot". */
export function lacks(
  planner: Planner,
  reference: CubeReference,
  role: "dimension" | "measure" | "distinct",
  expression: Expression,
  purpose: string,
): PathRefusal {
  const name = expression.kind === "column" ? reference.nameOf(expression) : undefined;
  const origin = name === undefined ? undefined : lookupColumn(reference.schema, name);
  const list = role === "distinct" ? '"distinct"' : `"${role}s"`;
  const remedy =
    origin && role === "dimension"
      ? `Add it to "derived" of the lookup ${JSON.stringify(origin.lookup)}`
      : `Add it to ${name === undefined ? '"computed" and ' : ""}${list} in the model`;
  const held = role === "distinct" ? "a distinct column" : `a ${role}`;
  const message = `The cube ${JSON.stringify(reference.schema.name)} does not hold ${planner.describe(expression)} as ${held}, so it cannot ${purpose}. ${remedy}, ${thenRemodel(reference.table.rows.source)}`;
  return refusal(planner, reference, message, expression.location);
}

/** Refuses a stored expression whose value could change within one grain of the time column. */
export function checkGrain(planner: Planner, reference: CubeReference, stored: Expression): void {
  const { time } = reference.schema;
  if (!time || typeOf(reference.schema, time.column).kind !== "timestamp") return;
  const cut = cutOfGrain(stored, time.column, time.grain);
  if (!cut) return;
  const finer = time.grain === "minute" ? "" : 'set a finer "grain" for the model\'s time, or ';
  const message =
    `${JSON.stringify(time.column)} is kept by ${time.grain}, and this expression can differ within one ${time.grain}. ` +
    `Use date_trunc('${time.grain}', ...) of it, or compare it by >= and < with the start of a whole ${time.grain}. ` +
    `Otherwise ${finer}add the expression to the model as a computed dimension, ${thenRemodel(reference.table.rows.source)}`;
  throw refusal(planner, reference, message, cut.location);
}

/** Refuses to use ids as a set when each day numbers them anew. */
export function checkGlobal(
  planner: Planner,
  reference: CubeReference,
  { column, scope }: DistinctColumn,
  location?: number,
): void {
  if (scope === "global") return;
  const message = `${JSON.stringify(column)} has local scope, so it can only be counted, by count(distinct ...) with filters and groups of dimensions. Give it global scope in the model, ${thenRemodel(reference.table.rows.source)}`;
  throw refusal(planner, reference, message, location);
}
