// Upkeep deletes and exposes data, so an option that is misspelt or misplaced must not fall back to its default.
import * as v from "valibot";
import { OPTION, requireOptions } from "../../values/options.ts";

const { cube, days, flag, signal, milliseconds } = OPTION;

const RULES = {
  drop: { cube, removeCube: flag },
  restore: { cube, days, version: v.optional(v.custom(Number.isSafeInteger, "the number of a version")) },
  merge: { cube, days, signal },
  vacuum: { keep: milliseconds, keepUnfinished: milliseconds },
  publish: {
    cube,
    dictionaries: v.optional(v.union([v.boolean(), v.array(v.string())], "true, or an array of distinct columns")),
    include: v.optional(v.array(v.string(), "an array of columns")),
    rows: flag,
  },
};

export type Upkeep = keyof typeof RULES;

export function checkUpkeepOptions(call: Upkeep, options: unknown): void {
  requireOptions(call, options, RULES[call]);
}
