// The names that a query can use for the columns of its FROM.
import { type Expression, keyOf } from "../../expression/tree.ts";
import { foldName, suggestion } from "../../values/names.ts";
import type { Planner } from "../planner.ts";
import type { Source } from "../sources/source.ts";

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
  source: Source;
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

/** The fields that `table.name` or `name` can reach. Schemas in front of a table's name are passed over. */
function reachable(fields: Field[], table: string | undefined): Field[] {
  return fields.filter((field) => (table === undefined ? field.reach !== "qualified" : sameName(field.table, table)));
}

export function findField(planner: Planner, fields: Field[], names: string[], location?: number): Field | undefined {
  const matches = named(reachable(fields, names.at(-2)), names.at(-1) as string);
  const direct = matches.filter((field) => field.reach !== "implied");
  const best = direct.length > 0 ? direct : matches;
  const isOne = direct.length === 0 && best.every(({ expression }) => keyOf(expression) === keyOf(best[0].expression));
  if (best.length === 1 || isOne) return best[0];
  const tables = new Set(best.map((field) => field.table));
  const remedy =
    tables.size > 1
      ? `Say which table's is meant: ${[...tables].filter(Boolean).join(" or ")}.`
      : "Give the columns different names with AS.";
  throw planner.error("INVALID_SQL", `The name ${JSON.stringify(names.join("."))} is ambiguous. ${remedy}`, location);
}

function unknownTable(planner: Planner, fields: Field[], table: string, location?: number): Error {
  const tables = fields.flatMap((field) => field.table ?? []);
  const message = `There is no table or alias ${JSON.stringify(table)} in FROM.${offer(table, tables, "names there")}`;
  return planner.error("INVALID_SQL", message, location);
}

/** `aliases` are further names that the place allows. */
export function unknownField(
  planner: Planner,
  fields: Field[],
  names: string[],
  aliases: string[],
  location?: number,
): Error {
  const [table, name] = [names.at(-2), names.at(-1) as string];
  const candidates = reachable(fields, table).map((field) => field.name);
  if (table !== undefined && candidates.length === 0) return unknownTable(planner, fields, table, location);
  const hint = offer(name, table === undefined ? [...candidates, ...aliases] : candidates, "columns");
  return planner.error("INVALID_SQL", `There is no column ${JSON.stringify(names.join("."))}.${hint}`, location);
}

/** What `*` or `table.*` stands for. */
export function starFields(planner: Planner, fields: Field[], table: string | undefined, location?: number): Field[] {
  const all = reachable(fields, table).filter((field) => field.reach !== "implied");
  if (all.length > 0) return all;
  if (table !== undefined) throw unknownTable(planner, fields, table, location);
  throw planner.error("INVALID_SQL", "SELECT * needs a FROM.", location);
}
