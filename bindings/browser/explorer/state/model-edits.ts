// What the user changes in an inferred model.
import { expanded, type Model } from "../../../../src/cube/model/model.ts";

export const ROLES = ["Time", "Dimension", "Distinct count", "Measure", "Detail", "Left out"] as const;
export type ChosenRole = (typeof ROLES)[number];

/** By the column's name. */
export interface ModelEdits {
  roles: Map<string, ChosenRole>;
  types: Map<string, string>;
}

export function roleIn({ time, dimensions, distinct, measures, details }: Model<never>, name: string): ChosenRole {
  if (time && expanded(time).column === name) return "Time";
  if (distinct?.some((entry) => expanded(entry).column === name)) return "Distinct count";
  if (dimensions?.includes(name)) return "Dimension";
  return measures?.includes(name) ? "Measure" : details?.includes(name) ? "Detail" : "Left out";
}

/** Edits of names that are not among `columns` wait, since another way to read the file may bring those back. */
export function editedModel(inferred: Model<never>, columns: string[], { roles, types }: ModelEdits): Model<never> {
  const moved = columns.filter((name) => roles.has(name) && roles.get(name) !== roleIn(inferred, name));
  const having = <Entry extends { column: string }>(role: ChosenRole, entries: (string | Entry)[] = []) => [
    ...entries.filter((entry) => !moved.includes(expanded(entry).column)),
    ...moved.filter((name) => roles.get(name) === role),
  ];
  const names = (role: ChosenRole, entries?: string[]): string[] => having<never>(role, entries);
  const model = {
    ...inferred,
    time: having("Time", inferred.time ? [inferred.time] : []).at(-1) ?? null,
    dimensions: names("Dimension", inferred.dimensions),
    distinct: having("Distinct count", inferred.distinct),
    measures: names("Measure", inferred.measures),
    details: names("Detail", inferred.details),
  };
  const declared = [...Object.entries(inferred.types ?? {}), ...[...types].filter(([, type]) => type !== "")];
  const isKept = ([name]: [string, string]): boolean => roleIn(model, name) !== "Left out";
  return { ...model, types: Object.fromEntries(declared.filter(isKept)) };
}
