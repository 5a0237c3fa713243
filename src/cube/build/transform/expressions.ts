// A model's computed columns and row filter: their types, and their values on coded columns.

import { TriecubeError } from "../../../errors.ts";
import { canCast } from "../../../expression/bind/coercion.ts";
import { compileRowExpression, type RowOptions } from "../../../expression/row-expression.ts";
import { scaleOf } from "../../../values/decimal.ts";
import { expand, fits64Bits, pack } from "../../../values/packed.ts";
import { formatValue } from "../../../values/present.ts";
import { isNumeric, isTemporal, MAX_DECLARED_DIGITS, MAX_STORED_DIGITS, typeName } from "../../../values/type-names.ts";
import type { ColumnType, RowExpression, Value, Whole } from "../../../values/types.ts";
import { wideDecimal } from "../../../values/wide-decimal.ts";
import { combinationsOf } from "../../cells/combinations.ts";
import { gatherElements } from "../../columns/loops.ts";
import { countValues, type TableColumn } from "../../columns/table.ts";
import { type CubeSchema, typeOf } from "../../model/schema.ts";
import { columnNamed, widenSchema } from "../extract/requests.ts";

/** An expression of the model. */
export interface Formula extends RowExpression {
  /** What to call it in a message. */
  label: string;
  /** Where the rows come from that it will see. */
  file: string;
}

export interface Formulas {
  /** With the types of the computed columns settled. */
  schema: CubeSchema;
  computed: Map<string, Formula>;
  where?: Formula;
}

function storedType(schema: CubeSchema, { label, type, columns }: Formula): ColumnType {
  if (type.kind === "interval" || type.kind === "array" || type.kind === "bitmap") {
    const message = `The ${label} has the type ${typeName(type)}, which a cube cannot hold. Cast it to text or a number.`;
    throw new TriecubeError("INVALID_MODEL", message);
  }
  if (type.kind === "double" || type.kind === "timestamp") return { kind: type.kind };
  if (type.kind !== "decimal") return type;
  const precisions = columns
    .map((name) => typeOf(schema, name))
    .map((own) => (own.kind === "decimal" ? own.precision : 0));
  const precision = Math.max(...precisions) > MAX_STORED_DIGITS ? MAX_DECLARED_DIGITS : MAX_STORED_DIGITS;
  return type.scale > precision ? { kind: "double" } : { kind: "decimal", precision, scale: type.scale };
}

function requireRole(schema: CubeSchema, name: string, label: string): void {
  const type = typeOf(schema, name);
  if (type.kind === "unknown") return;
  const needed =
    (schema.measures.includes(name) && !isNumeric(type) && "a measure must be a number") ||
    (schema.time?.column === name && !isTemporal(type) && "the time column must be a date or a timestamp");
  if (needed) throw new TriecubeError("INVALID_MODEL", `The ${label} is ${typeName(type)}, but ${needed}. Cast it.`);
}

function requireCast({ label, type: from }: Formula, to: ColumnType): void {
  if (canCast(from, to)) return;
  const message = `The ${label} is ${typeName(from)}, which cannot become ${typeName(to)}. Change its SQL or its type.`;
  throw new TriecubeError("INVALID_MODEL", message);
}

/** Compiles a schema's expressions over its columns' final types. Each computed column may use earlier ones. */
export async function compileFormulas(typed: CubeSchema, file = "the input"): Promise<Formulas> {
  let schema = typed;
  const zone = schema.time?.zone;
  const computed = new Map<string, Formula>();
  const pending = new Set(schema.computed.map(({ column }) => column));
  const compile = async (label: string, sql: string, options: RowOptions = {}): Promise<Formula> => {
    const columns = schema.columns.flatMap(({ name }) =>
      pending.has(name) ? [] : { name, type: typeOf(schema, name) },
    );
    return { ...(await compileRowExpression(sql, columns, { ...options, zone })), label, file };
  };
  for (const { column, sql } of typed.computed) {
    const formula = await compile(`computed column "${column}"`, sql);
    schema = widenSchema(schema, [[column, storedType(schema, formula)]]);
    requireRole(schema, column, formula.label);
    const type = typeOf(schema, column);
    requireCast(formula, type);
    // Only a declared precision limits the values.
    const isOpen = type.kind === "decimal" && !columnNamed(schema, column).declared;
    computed.set(
      column,
      await compile(formula.label, sql, { type: isOpen ? { ...type, precision: MAX_DECLARED_DIGITS } : type }),
    );
    pending.delete(column);
  }
  return {
    schema,
    computed,
    where: schema.where === null ? undefined : await compile("row filter", schema.where, { condition: true }),
  };
}

/** Names the values on which a formula fails, found by halving. */
function failure(
  formula: Formula,
  inputs: TableColumn[],
  values: Value[][],
  count: number,
  error: TriecubeError,
): Error {
  let [start, end] = [0, count];
  while (end - start > 1) {
    const middle = (start + end) >>> 1;
    try {
      formula.evaluate(
        values.map((column) => column.slice(start, middle)),
        middle - start,
      );
      start = middle;
    } catch {
      end = middle;
    }
  }
  const row = formula.columns.map((name, i) => {
    const value = values[i][start];
    return `${name} is ${value === null ? "NULL" : JSON.stringify(formatValue(value, inputs[i].type))}`;
  });
  const message = `The ${formula.label} fails on a row of ${formula.file}${row.length ? ` where ${row.join(" and ")}` : ""}: ${error.message}`;
  return new TriecubeError("INVALID_INPUT", message, { cause: error });
}

/** Evaluates a formula once for each combination of its inputs that some row has. */
function evaluate(formula: Formula, inputs: TableColumn[], rows: number): { results: Value[]; ofRow: Uint32Array } {
  const keys = inputs.map(({ codes, values }) => ({ codes, values: countValues(values) }));
  const { count, ofRow, codes } = keys.length
    ? combinationsOf(keys, rows)
    : { count: 1, ofRow: new Uint32Array(rows), codes: [] };
  const values = inputs.map((input, i) => expand({ codes: codes[i], values: input.values }, input.type));
  try {
    return { results: formula.evaluate(values, count), ofRow };
  } catch (error) {
    throw error instanceof TriecubeError ? failure(formula, inputs, values, count, error) : error;
  }
}

/** A computed column, from the columns that its formula reads. */
export function computeColumn(formula: Formula, inputs: TableColumn[], rows: number): TableColumn {
  const { results, ofRow } = evaluate(formula, inputs, rows);
  const values: Value[] = [];
  const codes = new Uint32Array(results.length);
  for (let i = 0; i < results.length; i++) if (results[i] !== null) codes[i] = values.push(results[i]);
  const hasOutgrown = formula.type.kind === "decimal" && !(values as Whole[]).every(fits64Bits);
  const type = hasOutgrown ? wideDecimal(scaleOf(formula.type)) : (formula.type as ColumnType);
  return { type, codes: gatherElements(codes, ofRow), values: pack(values, type) };
}

/** 1 for each row that the filter drops, and 0 for the others. */
export function markDropped(filter: Formula, inputs: TableColumn[], rows: number): Uint32Array {
  const { results, ofRow } = evaluate(filter, inputs, rows);
  const marks = new Uint32Array(results.length);
  for (let i = 0; i < results.length; i++) if (results[i] !== true) marks[i] = 1;
  return gatherElements(marks, ofRow);
}
