import { columnKey } from "../../../input/batch/column-names.ts";
import type { Sample } from "../../../input/index.ts";
import { parseTypeName } from "../../../values/type-names.ts";
import { expanded, MAX_DIMENSIONS, type Model } from "../model.ts";
import { inferDictionary, inferRole, inferTime, isRowId, type Role } from "./column-role.ts";

/** A model that leaves no role to infer. */
export type CompleteModel = Model & Required<Pick<Model, "time" | "dimensions" | "distinct" | "measures">>;

/** Fills in the roles that a model leaves out, from the sampled columns that it has given none. */
export function completeModel(model: Model, { rows, columns }: Sample): CompleteModel {
  const named = [
    ...(model.dimensions ?? []),
    ...(model.distinct ?? []),
    ...(model.measures ?? []),
    ...(model.details ?? []),
  ];
  const taken = new Set(named.map((entry) => columnKey(expanded(entry).column)));
  const types = new Map(
    Object.entries(model.types ?? {}).map(([name, type]) => [columnKey(name), parseTypeName(type)]),
  );
  const typed = columns.map((column) => ({ ...column, type: types.get(columnKey(column.name)) ?? column.type }));

  const counted = new Set(
    [...(model.distinct ?? []), ...(model.measures ?? [])].map((entry) => expanded(entry).column),
  );
  const mayBeTime = typed.filter(({ name }) => !counted.has(name));
  const time = model.time === undefined ? (inferTime(mayBeTime, Math.max(rows, 1)) ?? null) : model.time;
  if (time) taken.add(columnKey(expanded(time).column));

  const free = typed.filter(({ name }) => !taken.has(columnKey(name)));
  const inRole = (role: Role) =>
    free.filter((column) => (column.type.kind === "uint32" ? "distinct" : inferRole(column, rows)) === role);
  const namesIn = (role: Role): string[] => inRole(role).map(({ name }) => name);

  const hosts = (model.lookups ?? []).flatMap(({ on }) => Object.keys(on).map(columnKey));
  const isHost = ({ name }: { name: string }): boolean => hosts.includes(columnKey(name));
  // A lookup's key is a dimension whatever it looks like, unless it is an id that is counted.
  const keys = free.filter((column) => isHost(column) && !inRole("distinct").includes(column));
  const candidates = [...keys, ...inRole("dimension").sort((a, b) => a.distinct - b.distinct)];
  const kept = new Set([...new Set(candidates)].slice(0, MAX_DIMENSIONS - Number(time !== null)));

  const countable = inRole("distinct").filter((column) => types.has(columnKey(column.name)) || !isRowId(column, rows));
  // In a table of users, the id of the row is the one to count.
  const distinct = countable.length > 0 ? countable.map(({ name }) => name) : namesIn("distinct");
  const ids = distinct.filter((name) => !types.has(columnKey(name)));
  return {
    ...model,
    time,
    dimensions: model.dimensions ?? free.filter((column) => kept.has(column)).map(({ name }) => name),
    distinct:
      model.distinct ??
      distinct.map((column) => (ids.includes(column) ? { column, dictionary: inferDictionary(column, ids) } : column)),
    measures: model.measures ?? namesIn("measure").filter((name) => !isHost({ name })),
  };
}
