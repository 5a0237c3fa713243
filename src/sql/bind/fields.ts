// The names that a query can use for the columns of its FROM.
import { type Expression, keyOf } from "../../expression/tree.ts";
import { foldName, suggestion } from "../../values/names.ts";
import { SCHEMA_NAMES } from "../catalog/catalog.ts";
import type { LogicalPlan } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";

export interface Field {
  /** The table or alias that qualifies it. */
  table?: string;
  name: string;
  expression: Expression;
  /** An `implied` field is not part of `*`, and yields to any other. A `qualified` one always needs its table's name. */
  reach?: "implied" | "qualified";
}

/** What FROM gives. */
export interface From {
  plan: LogicalPlan;
  fields: Field[];
}

const MAX_NAMES_LISTED = 20;

export function sameName(a: string | undefined, b: string): boolean {
  return a === b || (a !== undefined && foldName(a) === foldName(b));
}

/** The items of a name, without regard to case unless some are spelled exactly so. */
export function named<T extends { name: string }>(items: T[], name: string): T[] {
  const matches = items.filter((item) => sameName(item.name, name));
  return matches.length > 1 && matches.some((item) => item.name === name)
    ? matches.filter((item) => item.name === name)
    : matches;
}

/** The end of a message about an unknown name: the nearest one, or else the first few. */
export function offer(name: string, candidates: string[], what: string): string {
  const names = [...new Set(candidates)];
  if (names.length === 0) return "";
  const listed = names.slice(0, MAX_NAMES_LISTED).map((candidate) => JSON.stringify(candidate));
  const more = names.length > MAX_NAMES_LISTED ? ", ..." : ".";
  return suggestion(name, names) || ` The ${what} are ${listed.join(", ")}${more}`;
}

/** The fields that `table.name` or `name` can reach. */
function reachable(fields: Field[], table: string | undefined): Field[] {
  return fields.filter((field) => (table === undefined ? field.reach !== "qualified" : sameName(field.table, table)));
}

/** The ways to read a dotted name: `[[database.]schema.]table.column` or `column`, which may be a path with dots. */
function readingsOf(names: string[]): [table: string | undefined, column: string][] {
  const places = [0, 1, 2].filter((at) => at < names.length - 1 && (at === 0 || SCHEMA_NAMES.includes(names[at - 1])));
  return [
    ...places.map((at): [string, string] => [names[at], names.slice(at + 1).join(".")]),
    [undefined, names.join(".")],
  ];
}

export function findField(planner: Planner, fields: Field[], names: string[], location?: number): Field | undefined {
  const matches = readingsOf(names)
    .map(([table, column]) => named(reachable(fields, table), column))
    .find((some) => some.length > 0);
  if (!matches) return undefined;
  const direct = matches.filter((field) => field.reach !== "implied");
  const best = direct.length > 0 ? direct : matches;
  const isOne = direct.length === 0 && best.every(({ expression }) => keyOf(expression) === keyOf(best[0].expression));
  if (best.length === 1 || isOne) return best[0];
  const tables = new Set(best.map((field) => field.table));
  const remedy =
    tables.size > 1
      ? `Say which table's is meant: ${[...tables].filter(Boolean).join(" or ")}.`
      : "Give the columns different names with AS.";
  throw planner.error("INVALID_SQL", `The name ${JSON.stringify(names.join("."))} is ambiguous. ${remedy}`, location, {
    fault: "ambiguous column",
  });
}

function unknownTable(planner: Planner, fields: Field[], names: string[], location?: number): Error {
  const table = names.slice(0, -1).join(".");
  const tables = fields.flatMap((field) => field.table ?? []);
  const message = `There is no table or alias ${JSON.stringify(table)} in FROM.${offer(table, tables, "names there")}`;
  return planner.error("INVALID_SQL", message, location, { fault: "undefined table", name: names });
}

/** `aliases` are further names that the place allows. */
export function unknownField(
  planner: Planner,
  fields: Field[],
  names: string[],
  aliases: string[],
  location?: number,
): Error {
  const readings = readingsOf(names);
  const [table, name] = readings.find(([one]) => reachable(fields, one).length > 0) ?? readings[readings.length - 1];
  const candidates = reachable(fields, table).map((field) => field.name);
  const isPath = candidates.some((candidate) => foldName(candidate).startsWith(foldName(`${names[0]}.`)));
  if (table === undefined && names.length > 1 && !isPath) return unknownTable(planner, fields, names, location);
  const within = candidates.filter((candidate) => foldName(candidate).startsWith(foldName(`${name}.`)));
  const hint =
    within.length > 0
      ? ` It is nested: name one of its fields, such as ${JSON.stringify(within[0])}.`
      : offer(name, table === undefined ? [...candidates, ...aliases] : candidates, "columns");
  const message = `There is no column ${JSON.stringify(names.join("."))}.${hint}`;
  return planner.error("INVALID_SQL", message, location, { fault: "undefined column", name: names });
}

/** What `*` or `table.*` stands for. */
export function starFields(planner: Planner, fields: Field[], table: string | undefined, location?: number): Field[] {
  const all = reachable(fields, table).filter((field) => field.reach !== "implied");
  if (all.length > 0) return all;
  if (table !== undefined) throw unknownTable(planner, fields, [table, "*"], location);
  throw planner.error("INVALID_SQL", "SELECT * needs a FROM.", location);
}

/** What is left of a star after `EXCLUDE (names)`. */
export function withoutFields(planner: Planner, fields: Field[], names: string[] = [], location?: number): Field[] {
  const unknown = names.find((name) => named(fields, name).length === 0);
  if (unknown !== undefined) throw unknownField(planner, fields, [unknown], [], location);
  const excluded = names.flatMap((name) => named(fields, name));
  if (new Set(excluded).size < fields.length) return fields.filter((field) => !excluded.includes(field));
  throw planner.error("INVALID_SQL", "EXCLUDE leaves this star no column. Remove the star.", location);
}
