// Upkeep deletes and exposes data, so an option that is misspelt or misplaced must not fall back to its default.
import * as v from "valibot";
import { OPTION, requireOptions } from "../../values/options.ts";

const { cube, days, flag, signal, milliseconds } = OPTION;

const VALUES = "an array of the values to erase";

const RULES = {
  erase: {
    cube,
    signal,
    // A key that is missing would be reported without these words.
    column: v.optional(v.string("the name of a distinct column"), () => null as never),
    values: v.optional(
      v.custom((values) => typeof values === "object" && values !== null && Symbol.iterator in values, VALUES),
      () => null as never,
    ),
  },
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
