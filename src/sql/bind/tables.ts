// The items of FROM that are no joins: cubes, lookups, common tables, subqueries and series.
import type { Alias, List, RangeFunction, RangeSubselect, RangeVar } from "libpg-query";
import type { CubeSchema, LookupSchema } from "../../cube/model/schema.ts";
import { functionName, locationOf } from "../../expression/parse/syntax.ts";
import type { Expression } from "../../expression/tree.ts";
import { lookupColumn, queryType, SCHEMA_NAMES } from "../catalog/catalog.ts";
import type { CubeReference } from "../catalog/cube-reference.ts";
import { ONE_ROW, type Output, type Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { clauseBinder } from "./clause.ts";
import { renamed, selectOf } from "./common-tables.ts";
import type { Environment } from "./environment.ts";
import { type Field, type From, named, offer, sameName } from "./fields.ts";
import { bindSeries, isRowFunction } from "./series.ts";

/** The most parts that a subquery's column may have once the columns that it reads are written out in it. */
const MAX_EXPRESSION_SIZE = 100_000;
const MAX_EXPRESSION_DEPTH = 1000;

/** How much of `budget` is left after counting an expression's parts: a negative number if it is too large or deep. */
function spend(expression: Expression, budget: number, depth = 0): number {
  let left = depth > MAX_EXPRESSION_DEPTH ? -1 : budget - 1;
  for (const part of expression.kind === "call" ? expression.args : [])
    if (left >= 0) left = spend(part, left, depth + 1);
  return left;
}

function fromQuery(planner: Planner, query: Query, name: string | undefined, alias?: Alias, location?: number): From {
  const table = alias?.aliasname ?? name;
  const fields = renamed(planner, query, alias?.colnames, location).outputs.map(({ name, expression }): Field => {
    if (spend(expression, MAX_EXPRESSION_SIZE) < 0) {
      const message = `The column ${JSON.stringify(name)} unfolds into more than ${MAX_EXPRESSION_SIZE} operations or ${MAX_EXPRESSION_DEPTH} levels. Simplify it.`;
      throw planner.error("LIMIT", message, location);
    }
    // To ROLLUP and outer joins a constant column is a column: it must not be folded into what reads it.
    return { table, name, expression: expression.kind === "constant" ? planner.opaque(expression) : expression };
  });
  return { plan: query.plan, fields };
}

/** A cube's own columns, and under `implied` those that its lookups give it. */
function cubeColumns(reference: CubeReference, table: string): { own: Output[]; implied: Field[] } {
  const own: Output[] = [];
  const implied: Field[] = [];
  for (const { name } of reference.schema.columns) {
    const expression = reference.column(name);
    const origin = lookupColumn(reference.schema, name);
    if (!origin) own.push({ name, expression });
    else {
      implied.push(
        { table: origin.lookup, name: origin.column, expression, reach: "implied" },
        { table, name: origin.column, expression, reach: "implied" },
        { table, name, expression, reach: "implied" },
      );
    }
  }
  return { own, implied };
}

function lookupQuery(planner: Planner, schema: CubeSchema, { name: lookup, columns }: LookupSchema): Query {
  const slots = columns.map((name) => planner.slot(name, queryType(schema, `${lookup}.${name}`)));
  const outputs = columns.map((name, i) => ({ name, expression: slots[i] }));
  return { plan: { kind: "lookup", cube: schema.name, lookup, slots }, outputs };
}

export function bindTable(environment: Environment, { relname, schemaname, alias, location }: RangeVar): From {
  const { planner, commonTables } = environment;
  const name = relname as string;
  if (schemaname !== undefined && !SCHEMA_NAMES.some((schema) => sameName(schema, schemaname))) {
    const message = `There is no table ${JSON.stringify(`${schemaname}.${name}`)}. Cubes are in the schema public, which can be left out.`;
    throw planner.error("INVALID_SQL", message, location, { fault: "undefined table", name: [schemaname, name] });
  }
  const [common] = schemaname ? [] : named(commonTables, name);
  if (common) return fromQuery(planner, common.bind(), name, alias, location);
  const cubes = planner.cubes.map((cube) => ({ name: cube.table.schema.name, cube }));
  const [match] = named(cubes, name);
  if (match) {
    const reference = planner.refer(match.cube);
    const { own, implied } = cubeColumns(reference, alias?.aliasname ?? name);
    const query: Query = { plan: { kind: "scan", reference: reference.index, filters: [] }, outputs: own };
    const { plan, fields } = fromQuery(planner, query, name, alias, location);
    return { plan, fields: [...fields, ...implied] };
  }
  // Cubes may have lookups of one name, so those of the cubes in the query come first.
  const schemas = [...planner.references.toReversed(), ...planner.cubes].map(({ table }) => table.schema);
  for (const schema of schemas) {
    const lookup = schema.lookups.find((candidate) => sameName(candidate.name, name));
    if (lookup) return fromQuery(planner, lookupQuery(planner, schema, lookup), name, alias, location);
  }
  const known = [...commonTables, ...cubes, ...schemas.flatMap((schema) => schema.lookups)].map((item) => item.name);
  const hint = offer(name, known, "tables") || " The store holds no cube yet: build one first.";
  const message = `There is no table ${JSON.stringify(name)}.${hint}`;
  throw planner.error("INVALID_SQL", message, location, { fault: "undefined table", name: [name] });
}

/** The environment inside an item of FROM, which if it is lateral sees the items before it. */
function inside(environment: Environment, isLateral: boolean): Environment {
  return { ...environment, outer: (isLateral && environment.lateral) || environment.outer, lateral: undefined };
}

export function bindSubselect(environment: Environment, { subquery, alias, lateral }: RangeSubselect): From {
  const { planner } = environment;
  const query = environment.bindSelect(selectOf(planner, subquery), inside(environment, lateral === true));
  return fromQuery(planner, query, undefined, alias);
}

/** As in PostgreSQL, a function is lateral without the word. */
export function bindFunction(environment: Environment, { functions = [], ordinality, alias }: RangeFunction): From {
  const { planner } = environment;
  const [node] = (functions[0] as { List: List }).List.items ?? [];
  const name = "FuncCall" in node ? functionName(node.FuncCall) : "";
  if (functions.length !== 1 || !("FuncCall" in node) || !isRowFunction(name)) {
    const message =
      "A function in FROM must give rows, as generate_series and unnest do. Use a cube, a lookup, a subquery or VALUES.";
    throw planner.error("UNSUPPORTED", message, locationOf(node));
  }
  const binder = clauseBinder(inside(environment, true), [], name);
  const { slot, bounds, value, isOrdinal } = bindSeries(planner, node.FuncCall, binder);
  if (ordinality && !isOrdinal) {
    throw planner.error("UNSUPPORTED", `${name} takes no WITH ORDINALITY. Use row_number().`, locationOf(node));
  }
  const outputs = [{ name: alias?.aliasname ?? name, expression: value }];
  if (ordinality) outputs.push({ name: "ordinality", expression: slot });
  const from = fromQuery(planner, { plan: { kind: "series", input: ONE_ROW, slot, bounds }, outputs }, name, alias);
  if (!name.includes("_array_elements") || alias?.colnames) return from;
  // PostgreSQL calls a JSON array's item `value`, and lets the alias stand for it too.
  const [item, ...others] = from.fields;
  return { ...from, fields: [{ ...item, name: "value" }, ...others, { ...item, reach: "implied" }] };
}
