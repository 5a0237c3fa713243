// A decimal column turns wide once one of its values needs more than 64 bits, and stays so.
import { TriecubeError } from "../../errors.ts";
import { scaleOf } from "../../values/decimal.ts";
import { isWide, wideDecimal } from "../../values/wide-decimal.ts";
import { quotedName } from "./errors.ts";
import { type CubeSchema, type SchemaColumn, summedMeasures, typeOf } from "./schema.ts";

export function asWideColumn(column: SchemaColumn): SchemaColumn {
  const { type, declared } = column;
  if (type.kind !== "decimal") return column;
  return { ...column, type: wideDecimal(scaleOf(type), declared ? type.precision : undefined) };
}

export function withWideColumns(schema: CubeSchema, names: readonly string[]): CubeSchema {
  if (names.length === 0) return schema;
  return { ...schema, columns: schema.columns.map((one) => (names.includes(one.name) ? asWideColumn(one) : one)) };
}

const wideMeasures = (schema: CubeSchema): string[] => schema.measures.filter((name) => isWide(typeOf(schema, name)));

/** With no rows to hold them, wide measures can still be summed as dimensions. */
export function withWideMeasuresAsDimensions(schema: CubeSchema): CubeSchema {
  const dimensions = [...new Set([...schema.dimensions, ...wideMeasures(schema)])];
  return { ...schema, dimensions, measures: summedMeasures(schema) };
}

/** Refuses a wide column in a role that holds only 64 bits. `hasRows` is whether all of the cube's days keep rows. */
export function refuseWideRoles(schema: CubeSchema, hasRows = schema.rows !== false): void {
  const refusal = (name: string, rest: string): TriecubeError =>
    new TriecubeError("INVALID_INPUT", `Column ${quotedName(name)} has values that need more than 18 digits, ${rest}`);
  const id = schema.distinct.find(({ column }) => isWide(typeOf(schema, column)))?.column;
  if (id !== undefined) {
    throw refusal(
      id,
      `which is too many for a distinct column of numbers. Give it the type text in the model's "types".`,
    );
  }
  const [measure] = hasRows ? [] : wideMeasures(schema);
  if (measure !== undefined) {
    throw refusal(
      measure,
      `and only a cube that keeps the rows of all its days can sum those. Build all days with --rows, or give it the type double in the model's "types" to have them rounded.`,
    );
  }
}
