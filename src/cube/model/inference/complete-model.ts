import { columnKey } from "../../../input/batch/column-names.ts";
import type { Sample, SampleColumn } from "../../../input/index.ts";
import { wordsOf } from "../../../input/typing/name-hints.ts";
import { parseTypeName } from "../../../values/type-names.ts";
import { expanded, MAX_DIMENSIONS, type Model } from "../model.ts";
import type { CubeSchema, DistinctColumn } from "../schema.ts";
import { inferDictionary, inferRole, isRowId, mayBeId, namesRows, type Role } from "./column-role.ts";
import { inferTime } from "./time-column.ts";
import { userColumn } from "./user-column.ts";

const REQUIRED_ROLES = ["time", "dimensions", "distinct", "measures"] as const;

/** A model that leaves no role to infer. */
export type CompleteModel = Model & Required<Pick<Model, (typeof REQUIRED_ROLES)[number]>>;

/** A column is rare if less than this share of the rows has a value in it. */
const RARE_SHARE = 0.02;
/** Rare columns get a role, the fullest first, only while it has fewer columns than this. */
const ROOM: Record<Role, number> = { dimension: 16, distinct: 8, measure: 16, detail: 256 };

/** The roles that a model leaves to inference. */
export const openRoles = (model: Model): string[] => REQUIRED_ROLES.filter((role) => model[role] === undefined);
export const hasNoRoles = (model: Model): boolean => openRoles(model).length === REQUIRED_ROLES.length;

const namesOf = (columns: SampleColumn[]): string[] => columns.map(({ name }) => name);
const keyOf = (entry: string | { column: string }): string => columnKey(expanded(entry).column);

/** The columns that get a role, in their order. Every common one does, so rare keys never crowd one out. */
function admit(columns: SampleColumn[], role: Role, rows: number): SampleColumn[] {
  const fullest = new Set(columns.toSorted((a, b) => a.nulls - b.nulls).slice(0, ROOM[role]));
  return columns.filter((column) => rows - column.nulls >= rows * RARE_SHARE || fullest.has(column));
}

/** The columns to count. Where no name says which, the id of the row is the one, or else text that looks like ids. */
function chooseIds(roles: Map<SampleColumn, Role>, isDeclared: (name: string) => boolean, rows: number) {
  const inRole = (role: Role): SampleColumn[] => [...roles.keys()].filter((column) => roles.get(column) === role);
  const named = inRole("distinct");
  const countable = named.filter((column) => isDeclared(column.name) || !isRowId(column, rows));
  const choices = [countable, [...named, ...inRole("detail").filter(mayBeId)]];
  return admit(choices.find((choice) => choice.length > 0) ?? [], "distinct", rows);
}

/** Fills in the roles that a model leaves out, from the sampled columns that it has given none. */
export function completeModel(model: Model, { rows, columns }: Sample): CompleteModel {
  const counted = [...(model.distinct ?? []), ...(model.measures ?? [])].map(keyOf);
  const taken = new Set([...counted, ...[...(model.dimensions ?? []), ...(model.details ?? [])].map(keyOf)]);
  const types = new Map(
    Object.entries(model.types ?? {}).map(([name, type]) => [columnKey(name), parseTypeName(type)]),
  );
  const typed = columns.map((column) => ({ ...column, type: types.get(columnKey(column.name)) ?? column.type }));

  const isOpenToTime = ({ name }: SampleColumn): boolean =>
    !counted.includes(columnKey(name)) && types.get(columnKey(name))?.kind !== "text";
  const time =
    model.time === undefined ? (inferTime(typed.filter(isOpenToTime), Math.max(rows, 1)) ?? null) : model.time;
  if (time) taken.add(keyOf(time));

  const free = typed.filter(({ name }) => !taken.has(columnKey(name)));
  const roleOf = (column: SampleColumn): Role => {
    const role = inferRole(column, rows);
    return role === "measure" && model.key && keyOf(model.key) === columnKey(column.name) ? "detail" : role;
  };
  const roles = new Map(free.map((column) => [column, roleOf(column)]));
  const inRole = (role: Role) =>
    admit(
      free.filter((column) => roles.get(column) === role),
      role,
      rows,
    );

  const hosts = (model.lookups ?? []).flatMap(({ on }) => Object.keys(on).map(columnKey));
  const isHost = ({ name }: SampleColumn): boolean => hosts.includes(columnKey(name));
  // A lookup's key is a dimension whatever it looks like, unless it is an id that is counted.
  const keys = free.filter((column) => isHost(column) && roles.get(column) !== "distinct");
  const candidates = [...keys, ...inRole("dimension").sort((a, b) => a.distinct - b.distinct)];
  const grouped = new Set([...new Set(candidates)].slice(0, MAX_DIMENSIONS - Number(time !== null)));

  const isDeclared = (name: string): boolean => types.has(columnKey(name));
  const ids = namesOf(chooseIds(roles, isDeclared, rows).filter((column) => !grouped.has(column)));
  const sharing = ids.filter((name) => !isDeclared(name));
  const complete = {
    ...model,
    time,
    dimensions: model.dimensions ?? namesOf(free.filter((column) => grouped.has(column))),
    distinct:
      model.distinct ??
      ids.map((column) => (isDeclared(column) ? column : { column, dictionary: inferDictionary(column, sharing) })),
    measures: model.measures ?? namesOf(inRole("measure").filter((column) => !isHost(column))),
  };
  // A model that lists its dimensions has left the other columns out on purpose.
  if (model.details || model.rows === false || model.dimensions) return complete;
  const placed = new Set([...complete.dimensions, ...complete.distinct, ...complete.measures].map(keyOf));
  const rest = free.filter(({ name }) => !placed.has(columnKey(name)));
  return { ...complete, details: namesOf(admit(rest, "detail", rows)) };
}

/** A column that would tell a redelivered row from a new one, if the model took it as its `key`. */
export function suggestKey(schema: CubeSchema, { rows, columns }: Sample): string | undefined {
  if (schema.key || schema.rows === false || !schema.time) return undefined;
  // A bare `id` or `uuid` may be the user's, and then repeats are no copies.
  const mayBeUser = ({ name }: SampleColumn): boolean => wordsOf(name).length === 1 && name === userColumn(schema);
  const candidates = columns.filter(
    (column) => column.nulls <= rows / 2 && namesRows(column, rows) && !mayBeUser(column),
  );
  // `event_id` says more than `id`.
  return candidates.sort((a, b) => b.distinct - a.distinct || b.name.length - a.name.length)[0]?.name;
}

/** Whether most of the sampled rows have no value in a column. */
export function sparsenessOf({ rows, columns }: Sample, name: string): DistinctColumn["sparse"] {
  const nulls = columns.find((column) => columnKey(column.name) === columnKey(name))?.nulls ?? 0;
  if (nulls <= rows / 2) return undefined;
  return nulls === rows ? "empty" : true;
}
