// A computed column that nothing uses was written to be queried, so it gets the role that its name and type suggest.
import { TriecubeError } from "../../../errors.ts";
import { columnKey } from "../../../input/batch/column-names.ts";
import { parseTypeName } from "../../../values/type-names.ts";
import type { ColumnType } from "../../../values/types.ts";
import { type KnownColumn, UNKNOWN_TYPE } from "../column-catalog.ts";
import { expanded } from "../model.ts";
import type { CubeSchema } from "../schema.ts";
import { inferRole, type Role } from "./column-role.ts";
import type { CompleteModel } from "./complete-model.ts";

const LIST_OF = { dimension: "dimensions", distinct: "distinct", measure: "measures", detail: "details" } as const;
const NO_SAMPLE = { numeric: false, temporal: false, distinct: 0, nulls: 0, examples: [] };

/** Unknown where the sampled types do not suit the expression. The build says so if the final ones do not either. */
async function sampledType(sql: string, columns: KnownColumn[]): Promise<ColumnType> {
  const { bindRowExpression } = await import("../../../expression/row-expression.ts");
  try {
    const { type } = await bindRowExpression(sql, columns);
    return type.kind === "interval" || type.kind === "array" || type.kind === "bitmap" ? UNKNOWN_TYPE : type;
  } catch (error) {
    if (error instanceof TriecubeError) return UNKNOWN_TYPE;
    throw error;
  }
}

function storedRole({ dimensions, distinct, measures }: CubeSchema, name: string): Role | undefined {
  const isNamed = (entry: string | { column: string }): boolean =>
    columnKey(expanded(entry).column) === columnKey(name);
  if (measures.some(isNamed)) return "measure";
  return dimensions.some(isNamed) ? "dimension" : distinct.some(isNamed) ? "distinct" : undefined;
}

/** `known` are all the columns that the model may name. A role that `stored` has given stays. */
export async function withComputedRoles(
  model: CompleteModel,
  known: KnownColumn[],
  stored: CubeSchema | undefined,
): Promise<CompleteModel> {
  const computed = Object.entries(model.computed ?? {});
  const keysOf = (entries: (string | { column: string })[]): string[] =>
    entries.map((entry) => columnKey(expanded(entry).column));
  const placed = keysOf(
    [model.time ?? [], model.dimensions, model.distinct, model.measures, model.details ?? []].flat(),
  );
  const idle = keysOf(computed.map(([name]) => name)).filter((key) => !placed.includes(key));
  if (idle.length === 0) return model;

  const formulas = [...computed.map(([, sql]) => String(sql)), ...(model.where ? [model.where] : [])];
  const hosts = (model.lookups ?? []).flatMap(({ on }) => Object.keys(on));
  const { columnsNamedBy } = await import("../../../expression/row-expression.ts");
  const used = keysOf([...hosts, ...(await Promise.all(formulas.map(columnsNamedBy))).flat()]);
  const columns = new Map(known.map((column) => [columnKey(column.name), column]));
  const completed = { ...model };
  for (const [name, sql] of computed) {
    const key = columnKey(name);
    const declared = Object.entries(model.types ?? {}).find(([typed]) => columnKey(typed) === key)?.[1];
    const type = (declared && parseTypeName(declared)) || (await sampledType(String(sql), [...columns.values()]));
    columns.set(key, { name, type });
    if (!idle.includes(key)) continue;
    const isInferred = !used.includes(key) && type.kind !== "unknown";
    const role = (stored && storedRole(stored, name)) ?? (isInferred && inferRole({ name, type, ...NO_SAMPLE }, 0));
    if (role) Object.assign(completed, { [LIST_OF[role]]: [...(completed[LIST_OF[role]] ?? []), name] });
  }
  return completed;
}
