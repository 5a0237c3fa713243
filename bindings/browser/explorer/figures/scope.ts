// The rows that the filter bar chooses, as SQL. Names and values reach SQL only through `quoteName` and `literal`.
import { quoteName } from "../../../../src/values/names.ts";
import type { Cell, ExploredCube } from "../backend/protocol.ts";
import type { FilterCondition, View } from "../state/address.ts";
import { timeOf } from "../state/columns.ts";

/** Both ends are included. */
export interface Days {
  from: string;
  to: string;
}

/** Plain data, since it is part of each job's key. */
export interface FigureScope {
  table: string;
  /** Rows are counted in a cube with no id. */
  counted?: string;
  filters: FilterCondition[];
  /** The dates on the screen, within the cube's own. Rows that are loaded later cannot count outside them. */
  time?: Days & { column: string; keepsUndated: boolean };
}

/** The days that are in both. If there are none, `from` is after `to`. */
export const overlap = (a: Days, b: Days): Days => ({
  from: [a.from, b.from].sort()[1],
  to: [a.to, b.to].sort()[0],
});

export function daysOf(cube: ExploredCube): Days | undefined {
  const [from, to = from] = cube.days?.split("..") ?? [];
  return from ? { from, to } : undefined;
}

export function scopeOf(cube: ExploredCube, { from, to, count, filters = [] }: View): FigureScope {
  const [column, held] = [timeOf(cube), daysOf(cube)];
  const scope = { table: cube.name, counted: count ?? cube.countedColumn ?? undefined, filters };
  if (column === undefined || !held) return scope;
  const days = overlap(held, { from: from ?? held.from, to: to ?? held.to });
  return { ...scope, time: { ...days, column, keepsUndated: !from && !to } };
}

export const textLiteral = (value: string): string => `'${value.replaceAll("'", "''")}'`;

/** A cell as a condition holds it. */
export const valueText = (cell: Cell): string | null => (cell === null ? null : String(cell));

export const valueLabel = (value: Cell): string => (value === null ? "(none)" : String(value) || "(empty)");

/** "Is not" keeps the rows with no value, unless that is among the values. */
export function conditionSql(condition: FilterCondition | undefined): string | undefined {
  if (!condition?.values.length) return undefined;
  const { values, not = false } = condition;
  const column = quoteName(condition.column);
  const list = values.flatMap((value) => (value === null ? [] : textLiteral(value))).join(", ");
  if (!list) return `${column} is ${not ? "not " : ""}null`;
  const test = `${column} ${not ? "not in" : "in"} (${list})`;
  return values.includes(null) === not ? test : `(${test} or ${column} is null)`;
}

export function conditionLabel({ column, values, not }: FilterCondition): string {
  if (values.length === 0) return `${column} is anything`;
  return `${column} ${not ? "is not" : "is"} ${values.map(valueLabel).join(", ")}`;
}

export const toggled = ({ values, ...rest }: FilterCondition, value: string | null): FilterCondition => ({
  ...rest,
  values: values.includes(value) ? values.filter((other) => other !== value) : [...values, value],
});

export const withoutFiltersOn = (scope: FigureScope, column: string): FigureScope => ({
  ...scope,
  filters: scope.filters.filter((filter) => filter.column !== column),
});

export function daysSql({ time }: FigureScope): string | undefined {
  if (!time) return undefined;
  const column = quoteName(time.column);
  const between = `${column}::date between ${textLiteral(time.from)} and ${textLiteral(time.to)}`;
  return time.keepsUndated ? `(${between} or ${column} is null)` : between;
}

/** The filters and `more`, but not the dates. */
export function filtersSql({ filters }: FigureScope, ...more: (string | undefined)[]): string | undefined {
  return [...filters.map(conditionSql), ...more].filter(Boolean).join("\n  and ") || undefined;
}

/** FROM and WHERE. */
export function rowsSql(scope: FigureScope, ...more: (string | undefined)[]): string {
  const where = filtersSql(scope, daysSql(scope), ...more);
  return `from ${quoteName(scope.table)}${where ? `\nwhere ${where}` : ""}`;
}

export const countSql = ({ counted }: FigureScope): string =>
  counted === undefined ? "count(*)" : `count(distinct ${quoteName(counted)})`;

export const countLabel = ({ counted }: FigureScope): string =>
  counted === undefined ? "Rows" : `Distinct ${counted}`;
