// The model for a query on a file. The query is planned against an empty model, and each refusal says what to add, so
// the model holds nothing that the query does not need, and the rules of what it needs are written once.
import type { Model } from "../../cube/model/model.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { TriecubeError } from "../../errors.ts";
import type { NamedColumn } from "../../expression/row-expression.ts";
import type { Planner } from "../planner.ts";
import { parseStatement, type Statement, unbuilt } from "../statement.ts";
import { Draft } from "./draft.ts";

interface Attempt {
  planner: Planner;
  refusal?: TriecubeError;
}

async function attempt(statement: Statement, schema: CubeSchema): Promise<Attempt> {
  const { planner, plan } = await statement.against([unbuilt(schema)]);
  try {
    plan();
    return { planner };
  } catch (error) {
    if (error instanceof TriecubeError) return { planner, refusal: error };
    throw error;
  }
}

async function grow(statement: Statement, draft: Draft, filtersAll: boolean): Promise<Planner> {
  for (;;) {
    const schema = draft.schema();
    const { planner, refusal } = await attempt(statement, schema);
    if (!refusal) return planner;
    if (!planner.unmet) throw refusal;
    await draft.meet(planner.unmet, filtersAll);
    if (JSON.stringify(draft.schema()) === JSON.stringify(schema)) throw refusal;
  }
}

/** A distinct column of numbers is kept as text, so it must be a dimension if the query reads it as a number. */
async function readAsNumber(statement: Statement, draft: Draft, { name, type }: NamedColumn): Promise<boolean> {
  if (type.kind !== "integer" || !draft.distinct.has(name) || draft.dimensions.has(name)) return false;
  const { planner, refusal } = await attempt(statement, draft.schema([name]));
  return refusal !== undefined || planner.uses.some((use) => use.valuesRead.has(name));
}

async function draftFor(
  statement: Statement,
  draft: Draft,
  columns: NamedColumn[],
  filtersAll: boolean,
): Promise<number> {
  let planner = await grow(statement, draft, filtersAll);
  for (const column of columns) {
    if (!(await readAsNumber(statement, draft, column))) continue;
    draft.addDimension(column.name);
    planner = await grow(statement, draft, filtersAll);
  }
  return planner.uses.length;
}

/** The smallest model from which a SELECT on a table of these columns can be answered. */
export async function modelFromSql(
  sql: string,
  table: string,
  columns: NamedColumn[],
  parameters?: readonly unknown[],
): Promise<Model> {
  const statement = await parseStatement(sql, parameters);
  const [unfiltered, filtered] = [new Draft(table, columns), new Draft(table, columns)];
  if ((await draftFor(statement, unfiltered, columns, false)) !== 1) return unfiltered.model();
  await draftFor(statement, filtered, columns, true);
  return filtered.model();
}
