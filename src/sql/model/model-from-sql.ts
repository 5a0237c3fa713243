// The model for a query on a file. The query is planned against an empty model, and each refusal says what to add, so
// the model holds nothing that the query does not need, and the rules of what it needs are written once.
import type { Model } from "../../cube/model/model.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { TriecubeError } from "../../errors.ts";
import type { NamedColumn } from "../../expression/row-expression.ts";
import type { Need } from "../cube/cube-use.ts";
import type { Planner } from "../planner.ts";
import { parseStatement, type Statement, unbuilt } from "../statement.ts";
import { Draft } from "./draft.ts";

type Attempt = { planner: Planner } | { refusal: TriecubeError; unmet?: Need };

async function attempt(statement: Statement, schema: CubeSchema): Promise<Attempt> {
  let planner: Planner | undefined;
  try {
    const planning = await statement.against([unbuilt(schema)]);
    planner = planning.planner;
    planning.plan();
    return { planner };
  } catch (error) {
    if (error instanceof TriecubeError) return { refusal: error, unmet: planner?.unmet };
    throw error;
  }
}

async function grow(statement: Statement, draft: Draft, filtersAll: boolean): Promise<Planner> {
  for (;;) {
    const schema = draft.schema();
    const result = await attempt(statement, schema);
    if ("planner" in result) return result.planner;
    if (result.unmet) await draft.meet(result.unmet, filtersAll);
    // The one other refusal that a model can cure is of bitmaps from different dictionaries.
    else draft.sharesIds = true;
    if (JSON.stringify(draft.schema()) === JSON.stringify(schema)) throw result.refusal;
  }
}

/** Whether the query only counts a column and tests its ids, so that bitmaps of its text are all that it needs. */
async function isOnlyCounted(statement: Statement, draft: Draft, name: string): Promise<boolean> {
  const result = await attempt(statement, draft.schema(name));
  return "planner" in result && !result.planner.uses.some((use) => use.valuesRead.has(name));
}

async function draftFor(
  statement: Statement,
  draft: Draft,
  columns: NamedColumn[],
  filtersAll: boolean,
): Promise<number> {
  let planner = await grow(statement, draft, filtersAll);
  for (const { name, type } of columns) {
    const isHeld = draft.dimensions.has(name) || draft.distinct.has(name);
    if (!isHeld || (type.kind !== "text" && type.kind !== "integer")) continue;
    if (await isOnlyCounted(statement, draft, name)) {
      draft.dimensions.delete(name);
      draft.distinct.add(name);
    } else if (!draft.dimensions.has(name)) {
      draft.addDimension(name);
      planner = await grow(statement, draft, filtersAll);
    }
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
