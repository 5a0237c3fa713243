// Finds the columns that single users out, which a published copy must not hold.
import { countedColumn } from "../../analysis/counted-column.ts";
import { type CubeSchema, dimensionNames, typeOf } from "../../cube/model/schema.ts";
import { openSegments } from "../../cube/segment/directory.ts";
import { schemaOfSegment } from "../../cube/write/rewrite.ts";
import { columnsNamedBy } from "../../expression/row-expression.ts";
import { QUANTITY_WORDS, wordsOf } from "../../input/typing/name-hints.ts";
import { type Catalog, runQuery, streamQuery } from "../../sql/index.ts";
import type { Store } from "../../store/store.ts";
import { foldName, quoteName } from "../../values/names.ts";
import { isNumeric } from "../../values/type-names.ts";
import type { CubeState } from "../state/cube-state.ts";
import { isPersonalName, looksLikeName, mayBeTextId, namesKind, personalValueTest } from "./personal-data.ts";

/** Under the name of a kind, fewer values that only one user has are rare kinds, and no list of people. */
const LEAST_PERSONAL_VALUES = 8;
/** Whole numbers that are this large on average, and no quantity, are numbers of accounts, phones or the like. */
const LEAST_IDENTIFIER = 1_000_000;

export interface CubeSurvey {
  store: Store;
  cube: CubeState;
  catalogOf(cube: CubeState): Catalog;
}

/** A column that `isMadeOfIds` may hold an id itself in any value. */
async function faultOfValues(
  catalog: Catalog,
  column: string,
  user: string | undefined,
  isMadeOfIds: boolean,
): Promise<string | undefined> {
  const [table] = catalog.tables;
  const users = user === undefined || user === column ? "0" : `count(distinct ${quoteName(user)})`;
  const sql = `select ${quoteName(column)}, ${users} from ${quoteName(table.schema.name)} group by 1`;
  const kindOf = personalValueTest(column);
  const isText = typeOf(table.schema, column).kind === "text";
  const isUnexplained = isText && !namesKind(column);
  const mayHoldIds = isText && user !== undefined && typeOf(table.schema, user).kind === "text";
  let [values, ofOneUser, ids] = [0, 0, 0];
  for await (const [own, counts] of (await streamQuery(catalog, sql)).batches) {
    const kind = kindOf(own.find(kindOf));
    if (kind) return `it holds ${kind}`;
    values += counts.filter((count) => count !== 0).length;
    ofOneUser += counts.filter((count) => count === 1).length;
    if (isUnexplained && own.some((value, i) => counts[i] === 1 && looksLikeName(value))) {
      return "a value that only one user has looks like a name";
    }
    if (mayHoldIds) ids += (await table.encode(user, own.filter(mayBeTextId))).filter((id) => id !== null).length;
  }
  if (ids > 0 && (isUnexplained || 2 * ids >= values)) return "it holds the ids of users";
  if (isMadeOfIds && ofOneUser > 0) return "it is computed from an id, and has values that only one user has";
  const isPersonal = ofOneUser >= (isUnexplained ? 1 : LEAST_PERSONAL_VALUES) && 2 * ofOneUser >= values;
  return isPersonal ? "most of its values belong to a single user" : undefined;
}

/** Whether each user has one value, in several rows, and nearly each has another. */
async function followsUser(catalog: Catalog, column: string, user: string): Promise<boolean> {
  const [table] = catalog.tables;
  const pairs = `select ${quoteName(user)} as who, ${quoteName(column)} as what, count(*) as n
    from ${quoteName(table.schema.name)} group by 1, 2`;
  const sql = `select count(*) as pairs, count(distinct who) as users, count(distinct what) as kinds, sum(n) as total
    from (${pairs}) as pairs where who is not null and what is not null`;
  const [row] = (await runQuery(catalog, sql)).rows;
  const [count, users, kinds, total] = Object.values(row).map(Number);
  return count === users && kinds >= Math.max(LEAST_PERSONAL_VALUES, 0.9 * users) && total >= 2 * users;
}

/** `user` is given if the rows can be read. */
async function faultOfNumbers(catalog: Catalog, column: string, user?: string): Promise<string | undefined> {
  const [table] = catalog.tables;
  if (!isNumeric(typeOf(table.schema, column)) || wordsOf(column).some((word) => QUANTITY_WORDS.has(word))) return;
  // The mean, as 0 may stand for a missing number. pandas saves whole numbers as floats.
  const name = quoteName(column);
  const sql = `select avg(${name}) >= ${LEAST_IDENTIFIER} and max(${name}) = floor(max(${name})) as large
    from ${quoteName(table.schema.name)}`;
  if ((await runQuery(catalog, sql)).rows[0].large) return "its numbers look like identifiers";
  return user && (await followsUser(catalog, column, user)) ? "each user has a number of their own in it" : undefined;
}

async function faultOfLookupValues(catalog: Catalog, column: string): Promise<string | undefined> {
  const [table] = catalog.tables;
  const kindOf = personalValueTest(column);
  for (const { name, columns } of table.schema.lookups) {
    const place = columns.findIndex((own) => `${name}.${own}` === column);
    const kind = place >= 0 && kindOf((await table.lookup(name))[place].values.find(kindOf));
    if (kind) return `it holds ${kind}`;
  }
}

async function isTextOfIds(schema: CubeSchema, column: string): Promise<boolean> {
  const formula = schema.computed.find((entry) => entry.column === column);
  if (!formula || typeOf(schema, column).kind !== "text") return false;
  const isId = (name: string): boolean => schema.distinct.some((entry) => foldName(entry.column) === foldName(name));
  return (await columnsNamedBy(formula.sql)).some((name) => isId(name) || isPersonalName(name));
}

const holds = (schema: CubeSchema, column: string): boolean =>
  [...dimensionNames(schema), ...schema.measures, ...(schema.details ?? [])].includes(column);

/** Why each of the `columns` that singles users out does so. A column may be younger than some of the segments. */
export async function findPrivateColumns(
  { store, cube, catalogOf }: CubeSurvey,
  columns: string[],
): Promise<Map<string, string>> {
  const { schema } = cube;
  const segments = await openSegments(store, cube.segments);
  const held = segments.map((segment) => schemaOfSegment(schema, segment));
  const counted = countedColumn(schema);
  const user = schema.distinct.find(({ column, scope }) => column === counted && scope === "global")?.column;

  async function faultOf(column: string): Promise<string | undefined> {
    if (schema.distinct.some((entry) => entry.column === column)) return "it holds the values of an id";
    if (isPersonalName(column)) return "it is named like personal data";
    const places = [...held.keys()].filter((i) => holds(held[i], column));
    const catalog = catalogOf({ ...cube, segments: places.map((i) => segments[i]) });
    const inLookup = await faultOfLookupValues(catalog, column);
    if (inLookup || places.length === 0) return inLookup;
    const haveUsers = places.every((i) => held[i].distinct.some((entry) => entry.column === user));
    if (!dimensionNames(schema).includes(column) && typeOf(schema, column).kind !== "text")
      return faultOfNumbers(
        catalog,
        column,
        haveUsers && places.every((i) => held[i].rows !== false) ? user : undefined,
      );
    return faultOfValues(catalog, column, haveUsers ? user : undefined, await isTextOfIds(schema, column));
  }

  const faults = new Map<string, string>();
  for (const column of columns) {
    const fault = await faultOf(column);
    if (fault) faults.set(column, fault);
  }
  return faults;
}
