// A sample shows neither every column of a source nor which values are strays. A query on it tells the rest.
import { UNKNOWN_TYPE } from "../../cube/model/column-catalog.ts";
import { withSampledSpellings } from "../../cube/model/id-types.ts";
import { inferRole } from "../../cube/model/inference/column-role.ts";
import type { Model } from "../../cube/model/model.ts";
import { TriecubeError } from "../../errors.ts";
import type { NamedColumn } from "../../expression/row-expression.ts";
import {
  columnKey,
  type InputTable,
  type Sample,
  type SampleColumn,
  type Split,
  unreadableColumn,
} from "../../input/index.ts";
import { holdsIds } from "../../input/typing/ids.ts";
import { sameName } from "../../sql/bind/fields.ts";
import { modelFromSql } from "../../sql/infer-model/model-from-sql.ts";
import { ID_TYPE } from "../../values/id-spellings.ts";
import { isNumeric, isTemporal } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";

type Planning = (columns: NamedColumn[]) => Promise<Model | TriecubeError>;
type Planned = { model: Model; columns: NamedColumn[] };

const replaced = <Column extends NamedColumn>(columns: Column[], changes: NamedColumn[]): Column[] =>
  columns.map((column) => ({ ...column, ...changes.find(({ name }) => name === column.name) }));

/** The column that a refusal misses, if rows after the sample may have it. Throws if it is there, but unreadable. */
function lateColumn(
  input: InputTable,
  table: string,
  columns: NamedColumn[],
  { details }: TriecubeError,
): NamedColumn | undefined {
  const { fault, name: parts = [] } = details;
  if (fault !== "undefined column" && (fault !== "undefined table" || parts.length < 2)) return undefined;
  // The first part may be a table's name or alias, or the start of a path.
  const readings = [parts.join("."), parts.slice(1).join("."), parts[0]].map(columnKey);
  const isMeant = (other: string): boolean => readings.includes(columnKey(other));
  const unreadable = input.unreadable.find(isMeant);
  if (unreadable !== undefined) throw unreadableColumn(input.label, unreadable);
  const isPath = columns.some(({ name }) => columnKey(name).startsWith(columnKey(`${parts[0]}.`)));
  const isQualified = parts.length > 1 && fault === "undefined column" && (!isPath || sameName(parts[0], table));
  const name = input.rare.find(isMeant) ?? parts.slice(isQualified ? 1 : 0).join(".");
  const mayCome = input.rare.includes(name) || (input.columnsMayGrow && fault === "undefined column");
  const isKnown = columns.some(
    (column) => [name, `${name}.`].includes(column.name.slice(0, name.length + 1)) || sameName(column.name, name),
  );
  return mayCome && !isKnown ? { name, type: UNKNOWN_TYPE } : undefined;
}

/** A column of numbers looks like text if many values are bad. Read as numbers, its first bad row is named. */
function summedText(columns: NamedColumn[], { details }: TriecubeError): NamedColumn | undefined {
  const isMeant = ({ name, type }: NamedColumn): boolean => name === details.name?.[0] && type.kind === "text";
  const column = details.fault === "type mismatch" ? columns.find(isMeant) : undefined;
  return column && { name: column.name, type: { kind: "double" } };
}

/** What a build would count is read as ids here too. Fractions stay numbers where the query needs them so. */
function asInBuild(column: SampleColumn, rows: number): SampleColumn {
  const { type, typeOfMost } = column;
  if (!["text", "decimal"].includes(type.kind) || inferRole(column, rows) !== "distinct") return column;
  return { ...column, type: ID_TYPE, typeOfMost: type.kind === "text" ? typeOfMost : type };
}

/** A row that could not be read may be why a column is missing, as a comment above JSON hides the list of rows. */
function withFault(error: unknown, { fault }: Sample): unknown {
  if (!fault || !(error instanceof TriecubeError) || error.details.fault !== "undefined column") return error;
  return new TriecubeError(fault.code, `${fault.message}\nAmong the other rows: ${error.message}`, { cause: error });
}

/** Plans with the types as sampled and, failing that, with the `likely` ones of columns that may have strays. */
async function planLeniently(
  input: InputTable,
  table: string,
  plan: Planning,
  columns: NamedColumn[],
  likely: NamedColumn[],
) {
  const trials = [[], ...likely.map((column) => [column]), ...(likely.length > 1 ? [likely] : [])];
  const refusals: TriecubeError[] = [];
  for (const trial of trials) {
    const tried = replaced(columns, trial);
    const model = await plan(tried);
    if (model instanceof TriecubeError) refusals.push(model);
    else return { model, columns: tried };
  }
  const late = refusals
    .map((refusal) => lateColumn(input, table, columns, refusal) ?? summedText(columns, refusal))
    .find(Boolean);
  if (!late) throw refusals[0];
  const planned: Planned = await planLeniently(
    input,
    table,
    plan,
    [...columns.filter(({ name }) => name !== late.name), late],
    likely,
  );
  return planned;
}

/**
 * The model for a query, and the input as the query needs it read: in a column that it can only use as numbers or as
 * times, any other value makes a bad row, where it would make the column text.
 */
export async function fitQuery(
  input: InputTable,
  sql: string,
  table: string,
  params?: unknown[],
): Promise<Planned & { input: InputTable }> {
  const plan: Planning = (columns) =>
    modelFromSql(sql, table, columns, params).catch((error) => {
      if (error instanceof TriecubeError) return error;
      throw error;
    });
  const text = columnKey(sql);
  const isMentioned = ({ name }: NamedColumn): boolean => text.includes(columnKey(name));
  const sample = await input.sample();
  const sampled = sample.columns.map((column) => asInBuild(column, sample.rows));
  const likely = sampled.flatMap(({ name, typeOfMost }) => (typeOfMost ? { name, type: typeOfMost } : []));
  const { model, columns } = await planLeniently(input, table, plan, sampled, likely.filter(isMentioned)).catch(
    (error) => Promise.reject(withFault(error, sample)),
  );

  const needed: NamedColumn[] = [];
  for (const { name, type } of columns.filter(isMentioned)) {
    if (!isNumeric(type) && !isTemporal(type)) continue;
    // Left to itself, a column of epochs stays integers, and any other may become text.
    const isEpochs = isTemporal(type) && sample.columns.some((own) => own.name === name && own.type.kind === "integer");
    const asText: ColumnType = holdsIds({ name }) ? ID_TYPE : { kind: "text" };
    const unaided = await plan(replaced(columns, [{ name, type: isEpochs ? { kind: "integer" } : asText }]));
    if (unaided instanceof TriecubeError) needed.push({ name, type });
  }
  const roles: Split["roles"] = needed.map(({ name, type }) => [name, isNumeric(type) ? "measure" : "time"]);
  const witnesses = sample.hasTotals ? input.columns : undefined;
  return {
    model: withSampledSpellings(model, columns),
    columns,
    input: {
      ...input,
      sample: async () => ({ ...sample, columns: replaced(sample.columns, needed) }),
      splits: (...sizes) => input.splits(...sizes).map((split) => ({ ...split, roles, witnesses })),
    },
  };
}
