// The items of FROM that are no joins: cubes, lookups, common tables, subqueries and series.
import type { Alias, RangeFunction, RangeSubselect, RangeVar } from "libpg-query";
import type { Expression } from "../../expression/tree.ts";
import { opaque } from "../compose.ts";
import type { CubeUse } from "../cube/cube-use.ts";
import { CubeScan } from "../cube/scan.ts";
import { nameOfSql } from "../model/print.ts";
import type { Planner } from "../planner.ts";
import type { Output, Query } from "../sources/source.ts";
import { renamed, selectOf } from "./common-tables.ts";
import type { Environment } from "./environment.ts";
import { type Field, type From, named, offer, sameName } from "./fields.ts";
import { lookupQuery } from "./lookups.ts";
import { planSeries } from "./series.ts";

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
    return { table, name, expression: expression.kind === "constant" ? opaque(planner, expression) : expression };
  });
  return { source: query.source, fields };
}

/** A cube's own columns, without those that a query on a file made for itself, and under `implied` those that its lookups give it. */
function cubeColumns(cube: CubeUse, table: string): { own: Output[]; implied: Field[] } {
  const { columns, lookups, computed } = cube.schema;
  const own: Output[] = [];
  const implied: Field[] = [];
  for (const { name } of columns) {
    const expression = cube.column(name);
    const lookup = lookups.find((candidate) => name.startsWith(`${candidate.name}.`));
    if (lookup) {
      const short = name.slice(lookup.name.length + 1);
      implied.push(
        { table: lookup.name, name: short, expression, reach: "implied" },
        { table, name: short, expression, reach: "implied" },
        { table, name, expression, reach: "implied" },
      );
    } else if (!computed.some(({ column, sql }) => column === name && name === nameOfSql(sql))) {
      own.push({ name, expression });
    }
  }
  return { own, implied };
}

export function planTable(environment: Environment, { relname, schemaname, alias, location }: RangeVar): From {
  const { planner, commonTables } = environment;
  const name = relname as string;
  const [common] = schemaname ? [] : named(commonTables, name);
  if (common) return fromQuery(planner, common.plan(), name, alias, location);
  const cubes = planner.cubes.map((cube) => ({ name: cube.table.schema.name, cube }));
  const [match] = named(cubes, name);
  if (match) {
    const cube = planner.use(match.cube);
    const { own, implied } = cubeColumns(cube, alias?.aliasname ?? name);
    const from = fromQuery(planner, { source: new CubeScan(planner, cube), outputs: own }, name, alias, location);
    return { ...from, fields: [...from.fields, ...implied] };
  }
  // Cubes may have lookups of one name, so those of the cubes in the query come first.
  const tables = [...planner.uses.toReversed(), ...planner.cubes].map(({ table }) => table);
  for (const table of tables) {
    const lookup = table.schema.lookups.find((candidate) => sameName(candidate.name, name));
    if (lookup) return fromQuery(planner, lookupQuery(planner, table, lookup), name, alias, location);
  }
  const known = [...commonTables, ...cubes, ...tables.flatMap((table) => table.schema.lookups)].map(
    (item) => item.name,
  );
  const hint = offer(name, known, "tables") || " The store holds no cube yet: build one first.";
  throw planner.error("INVALID_SQL", `There is no table ${JSON.stringify(name)}.${hint}`, location);
}

export function planSubselect(environment: Environment, { subquery, alias, lateral }: RangeSubselect): From {
  const { planner } = environment;
  if (lateral) throw planner.error("UNSUPPORTED", "LATERAL is not supported. Group the subquery and join it.");
  return fromQuery(planner, environment.planSelect(selectOf(planner, subquery), environment), undefined, alias);
}

export function planFunction(environment: Environment, item: RangeFunction): From {
  return fromQuery(environment.planner, planSeries(environment, item), "generate_series", item.alias);
}
