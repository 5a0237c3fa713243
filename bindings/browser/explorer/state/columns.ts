// What a cube's columns offer the page's controls.
import { expanded } from "../../../../src/cube/model/model.ts";
import type { ExploredCube } from "../backend/protocol.ts";

export const timeOf = ({ model }: ExploredCube): string | undefined =>
  model.time ? expanded(model.time).column : undefined;

export const keepsRows = ({ segments }: ExploredCube): boolean => segments.every(({ rowBytes }) => rowBytes !== null);

const distinctOf = ({ model }: ExploredCube): string[] => (model.distinct ?? []).map((entry) => expanded(entry).column);

export const countableColumns = (cube: ExploredCube): string[] =>
  cube.countedColumn === null ? distinctOf(cube) : [...new Set([cube.countedColumn, ...distinctOf(cube)])];

/** The columns to group by. */
export function groupColumns(cube: ExploredCube): string[] {
  const { dimensions = [], lookups = [], details = [] } = cube.model;
  const derived = lookups.flatMap(({ name, derived = [] }) => derived.map((column) => `${name}.${column}`));
  return [...dimensions, ...derived, ...(keepsRows(cube) ? details : [])];
}

/** Whether the ids of a counted column can be listed. */
export function hasIds(cube: ExploredCube, column: string): boolean {
  const entry = cube.model.distinct?.map(expanded).find((each) => each.column === column);
  if (!cube.published || !entry || cube.model.types?.[column] === "uint32") return true;
  return cube.dictionaries.some(({ name }) => name === (entry.dictionary ?? column));
}

export function filterColumns(cube: ExploredCube): string[] {
  const ids = keepsRows(cube) ? distinctOf(cube).filter((column) => hasIds(cube, column)) : [];
  return [...new Set([...groupColumns(cube), ...ids])];
}

/** The column that most likely says what a user did. */
export function eventColumn(cube: ExploredCube): string | undefined {
  const columns = groupColumns(cube);
  return columns.find((name) => /event|action|step|behaviou?r/i.test(name)) ?? columns[0];
}
