// Sorts a query's conditions into those that a scan of the rows applies itself, and the rest.

import { cutOfGrain } from "../../expression/grain.ts";
import { canFail, columnsOf, type Expression, isConstant } from "../../expression/tree.ts";
import { scaleOf } from "../../values/decimal.ts";
import type { Whole } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { type CubeSchema, dimensionNames, typeOf } from "../model/schema.ts";
import type { RowFilter } from "./request.ts";

const [LEAST, GREATEST] = [-(2n ** 63n), 2n ** 63n - 1n];
/** The range that only NULL fails. */
export const ANY_NUMBER = { least: LEAST, greatest: GREATEST };
const RANGED_KINDS = ["integer", "decimal", "date", "timestamp"];
const MIRRORED: Record<string, string> = { "<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<" };

/** Whether a condition is, but for negations, `column is null`; and if so whether it holds for NULL. */
function holdsForNull(condition: Expression): boolean | undefined {
  if (condition.kind !== "call") return undefined;
  if (condition.name === "is null") return condition.args[0].kind === "column" || undefined;
  const inner = condition.name === "not" ? holdsForNull(condition.args[0]) : undefined;
  return inner === undefined ? undefined : !inner;
}

function rangeOf(condition: Expression): [least: bigint, greatest: bigint] | undefined {
  if (holdsForNull(condition) === false) return [LEAST, GREATEST];
  if (condition.kind !== "call" || !Object.hasOwn(MIRRORED, condition.name)) return undefined;
  const isMirrored = isConstant(condition.args[0]);
  const [side, bound] = isMirrored ? condition.args.toReversed() : condition.args;
  if (side.kind !== "column" || !isConstant(bound) || bound.value === null) return undefined;
  if (side.type.kind !== bound.type.kind || scaleOf(side.type) !== scaleOf(bound.type)) return undefined;
  const value = BigInt(bound.value as Whole);
  if (value <= LEAST || value >= GREATEST) return undefined;
  const operator = isMirrored ? MIRRORED[condition.name] : condition.name;
  const step = BigInt(!operator.endsWith("="));
  return [operator.startsWith("<") ? LEAST : value + step, operator.startsWith(">") ? GREATEST : value - step];
}

/** What a text must start with to meet a condition on a column of text. */
function prefixOf(condition: Expression): string | undefined {
  if (condition.kind !== "call" || condition.args.length !== 2) return undefined;
  const [side, other] = condition.args;
  if (side.kind !== "column" || !isConstant(other) || typeof other.value !== "string") return undefined;
  if (condition.name === "like") return other.value.split(/[%_\\]/, 1)[0];
  return condition.name === "=" || condition.name === "starts_with" ? other.value : undefined;
}

function filterOf(schema: CubeSchema, condition: Expression): RowFilter | undefined {
  const [only, ...others] = columnsOf(condition);
  if (!only || others.length > 0 || !schema.columns.some(({ name }) => name === only.name)) return undefined;
  const column = only.name;
  if (schema.distinct.some((distinct) => distinct.column === column && distinct.scope === "global")) {
    const isNull = holdsForNull(condition);
    return isNull === undefined
      ? undefined
      : { kind: "idRange", column, ...(isNull ? { from: -1, to: 0 } : { from: 0, to: 2 ** 32 }) };
  }
  const isExact = column !== schema.time?.column || !cutOfGrain(condition, column, schema.time.grain);
  if (dimensionNames(schema).includes(column) && isExact && !canFail(condition))
    return { kind: "dimension", column, condition };
  const prefix = typeOf(schema, column).kind === "text" ? prefixOf(condition) : undefined;
  if (prefix?.length && prefix.isWellFormed()) return { kind: "prefix", column, prefix };
  const type = typeOf(schema, column);
  const range = RANGED_KINDS.includes(type.kind) && !isWide(type) ? rangeOf(condition) : undefined;
  return range && { kind: "range", column, least: range[0], greatest: range[1] };
}

/** `conditions` name columns as the schema does. All must hold. */
export function toRowFilters(
  schema: CubeSchema,
  conditions: readonly Expression[],
): { filters: RowFilter[]; rest: Expression[] } {
  const [filters, rest]: [RowFilter[], Expression[]] = [[], []];
  for (const condition of conditions) {
    const filter = filterOf(schema, condition);
    const twin =
      filter?.kind === "range" && filters.find(({ kind, column }) => kind === "range" && column === filter.column);
    if (!filter || filter.kind === "prefix") rest.push(condition);
    if (!filter) continue;
    if (twin && twin.kind === "range" && filter.kind === "range") {
      if (filter.least > twin.least) twin.least = filter.least;
      if (filter.greatest < twin.greatest) twin.greatest = filter.greatest;
    } else {
      filters.push(filter);
    }
  }
  return { filters, rest };
}
