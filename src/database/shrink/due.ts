import { countKeys } from "../../global-dictionary/state.ts";
import type { DictionaryState } from "../../store/manifest.ts";
import { cubesOf, type DatabaseContext } from "../state/cube-state.ts";

/** Finding unused values reads the ids of every segment, so it waits until a dictionary has gained this share. */
const GAINED_SHARE = 1 / 8;
const LEAST_GAINED = 256;

function hasGrown({ size, runs, pinned = "all", checked = 0 }: DictionaryState): boolean {
  return pinned !== "all" && size - checked >= Math.max(LEAST_GAINED, GAINED_SHARE * countKeys(runs));
}

/** Shrinks the dictionaries after a load, if rows have been taken out and it is worth a look. Gives the new version. */
export async function shrinkIfDue(context: DatabaseContext): Promise<number | undefined> {
  const newest = await context.snapshots.newest();
  const global = cubesOf(newest)
    .filter(({ removals }) => removals.length > 0)
    .flatMap(({ schema }) => schema.distinct.filter(({ scope }) => scope === "global"));
  const states = global.flatMap(({ dictionary }) => newest.dictionaries.get(dictionary ?? "") ?? []);
  return states.some(hasGrown) ? (await import("./shrink.ts")).shrink(context, { noteCheck: true }) : undefined;
}
