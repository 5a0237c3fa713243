// Ids of two dictionaries in one numbering: that of the larger, followed by the ids of the other that it lacks.
import { constant, type Expression, INTEGER } from "../../expression/tree.ts";
import { queryType } from "../catalog/catalog.ts";
import type { IdSource } from "../execute/cube/nodes.ts";
import { applied, onlyIf } from "../logical/compose.ts";
import type { Planner } from "../logical/planner.ts";
import type { Ids, Relation } from "./relation.ts";

function idCount(planner: Planner, { reference, column }: IdSource): number {
  return planner.references[reference].table.idCount(column);
}

function dictionaryOf(planner: Planner, { reference, column }: IdSource): string | null | undefined {
  return planner.references[reference].schema.distinct.find((one) => one.column === column)?.dictionary;
}

/** The same ids in a numbering that they share, if they have one or can be given one. Each is over its own relation. */
export function commonIds(
  planner: Planner,
  relations: Relation[],
  all: Ids[],
  mayTranslate: boolean,
): Ids[] | undefined {
  if (all.every(({ dictionary }) => dictionary === all[0].dictionary)) return all;
  if (!mayTranslate) return undefined;
  const sources = all.flatMap(({ source, overflow }) => (overflow ? [source, overflow] : [source]));
  const byName = [...new Map(sources.map((source) => [dictionaryOf(planner, source), source]))].sort();
  const [target, overflow, third] = byName
    .map(([, source]) => source)
    .sort((a, b) => idCount(planner, b) - idCount(planner, a));
  const kinds = new Set(
    sources.map(({ reference, column }) => queryType(planner.references[reference].schema, column).kind),
  );
  if (third || kinds.size > 1 || idCount(planner, overflow) === 0 || idCount(planner, target) >= 2 ** 31)
    return undefined;
  const like = { source: target, overflow, dictionary: JSON.stringify(byName.map(([name]) => name)) };
  return all.map(({ expression, source, dictionary }, i) => {
    if (dictionary !== dictionaryOf(planner, overflow)) return { ...like, expression };
    const column = planner.slot(`${target.column} id`, INTEGER);
    relations[i].extend(
      { kind: "translateIds", input: relations[i].plan, column, ids: expression, source, target },
      column,
    );
    return { ...like, expression: column };
  });
}

/** The ids to decode with each dictionary. At most one of them is not NULL. */
export function idsByDictionary(planner: Planner, { expression, source, overflow }: Ids): [Expression, IdSource][] {
  if (!overflow) return [[expression, source]];
  const past = constant(idCount(planner, source), INTEGER);
  return [
    [onlyIf([applied("<", expression, past)], expression), source],
    [onlyIf([applied(">=", expression, past)], applied("-", expression, past)), overflow],
  ];
}
