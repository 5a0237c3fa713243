// The model for a query on a file. It holds only the columns that the query names: as one cuboid if that answers, and
// otherwise as rows.

import type { Model } from "../../cube/model/model.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { TriecubeError } from "../../errors.ts";
import type { NamedColumn } from "../../expression/row-expression.ts";
import { isIdType } from "../../values/id-spellings.ts";
import { isNumeric } from "../../values/type-names.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { NoIdsError } from "../bind/bitmap-functions.ts";
import { type BoundStatement, bindStatement } from "../bind/statement.ts";
import { unbuilt } from "../catalog/cube.ts";
import { planPhysical } from "../physical/index.ts";
import { type ColumnUse, columnUses } from "./column-uses.ts";
import { computedColumn } from "./computed-ids.ts";

const SHARED_DICTIONARY = "ids";

type Roles = Pick<CubeSchema, "time" | "dimensions" | "distinct" | "measures" | "details" | "rows"> &
  Partial<Pick<CubeSchema, "computed">>;

function schemaOf(name: string, columns: NamedColumn[], roles: Roles): CubeSchema {
  const typed = columns.map((column) => ({ name: column.name, type: column.type, declared: false }));
  return {
    name,
    columns: typed,
    derived: [],
    computed: [],
    where: null,
    lookups: [],
    groups: [],
    cuboids: [],
    ...roles,
  };
}

/** The distinct columns: ids, and what is only counted or is made a bitmap. Bitmaps share a dictionary, to be combined. */
function distinctOf(used: NamedColumn[], uses: Map<string, Set<ColumnUse>>): CubeSchema["distinct"] {
  return used.flatMap(({ name, type }) => {
    const own = uses.get(name) as Set<ColumnUse>;
    const isOnlyCounted = own.has("count") && own.size === 1 && (type.kind === "text" || type.kind === "integer");
    if (!own.has("bitmap") && !isOnlyCounted && !isIdType(type)) return [];
    return { column: name, dictionary: own.has("bitmap") ? SHARED_DICTIONARY : name, scope: "global" as const };
  });
}

/** The roles for a cuboid, unless it would have about as many cells as there are rows. */
function cuboidRoles(
  others: NamedColumn[],
  distinct: CubeSchema["distinct"],
  uses: Map<string, Set<ColumnUse>>,
): Roles | undefined {
  const isMeasure = ({ name, type }: NamedColumn): boolean =>
    isNumeric(type) && !isWide(type) && [...(uses.get(name) ?? [])].join() === "total";
  const dimensions = others.filter((column) => !isMeasure(column));
  const [time, ...finer] = dimensions.filter(({ type }) => ["timestamp", "double", "decimal"].includes(type.kind));
  if (finer.length > 0 || (time && time.type.kind !== "timestamp")) return undefined;
  return {
    time: time ? { column: time.name, grain: "day", zone: "UTC" } : null,
    dimensions: dimensions.map(({ name }) => name),
    distinct,
    measures: others.filter(isMeasure).map(({ name }) => name),
    rows: false,
  };
}

function modelOf(
  { name, columns, time, dimensions, distinct, measures, details = [], rows, computed }: CubeSchema,
  uses: Map<string, Set<ColumnUse>>,
): Model {
  // A distinct column is read as text unless its type is stated, which would change what its values mean.
  const isNumberRead = (column: string): boolean =>
    columns.some((one) => one.name === column && one.type.kind === "integer") &&
    (uses.get(column)?.has("value") || uses.get(column)?.has("total")) === true;
  return {
    name,
    time: time && { column: time.column, grain: time.grain },
    dimensions: dimensions.filter((dimension) => dimension !== time?.column),
    distinct: distinct.map(({ column, dictionary }) =>
      dictionary === SHARED_DICTIONARY ? { column, dictionary } : column,
    ),
    measures,
    details,
    rows: rows ?? true,
    ...(computed.length > 0 && { computed: Object.fromEntries(computed.map(({ column, sql }) => [column, sql])) }),
    types: Object.fromEntries(distinct.flatMap(({ column }) => (isNumberRead(column) ? [[column, "integer"]] : []))),
  };
}

const sharedIds = ({ name }: NamedColumn): CubeSchema["distinct"][0] => ({
  column: name,
  dictionary: SHARED_DICTIONARY,
  scope: "global",
});

/** A small model from which a SELECT on a table of these columns can be answered. */
export async function modelFromSql(
  sql: string,
  table: string,
  given: NamedColumn[],
  parameters: readonly unknown[] = [],
): Promise<Model> {
  const added: NamedColumn[] = [];
  const schemaWith = (roles: Roles): CubeSchema =>
    schemaOf(table, [...given, ...added], {
      ...roles,
      computed: added.map(({ name }) => ({ column: name, sql: name })),
    });
  const bind = (roles: Roles): Promise<BoundStatement> =>
    bindStatement([unbuilt(schemaWith(roles))], sql, { parameters, idsStayText: true });

  async function bindWithAllIds(): Promise<BoundStatement> {
    try {
      return await bind({ time: null, dimensions: [], distinct: [...given, ...added].map(sharedIds), measures: [] });
    } catch (error) {
      const column = error instanceof NoIdsError ? await computedColumn(error.stored, [...given, ...added]) : undefined;
      if (!column) throw error;
      added.push(column);
      return bindWithAllIds();
    }
  }

  async function answers(roles: Roles): Promise<boolean> {
    const { planner, query } = await bind(roles);
    try {
      planPhysical(planner, query);
      return true;
    } catch (error) {
      if (error instanceof TriecubeError && error.code === "UNANSWERABLE") return false;
      throw error;
    }
  }

  const uses = columnUses(await bindWithAllIds());
  const used = given.filter(({ name }) => uses.has(name));
  const distinct = [...distinctOf(used, uses), ...added.map(sharedIds)];
  const others = used.filter(({ name }) => !distinct.some(({ column }) => column === name));
  const asCuboid = added.length === 0 ? cuboidRoles(others, distinct, uses) : undefined;
  const asRows: Roles = { time: null, dimensions: [], distinct, measures: [], details: others.map(({ name }) => name) };
  return modelOf(schemaWith(asCuboid && (await answers(asCuboid)) ? asCuboid : asRows), uses);
}
