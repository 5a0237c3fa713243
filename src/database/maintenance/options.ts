// Upkeep deletes and exposes data, so an option that is misspelt or misplaced must not fall back to its default.
import * as v from "valibot";
import { requireOptions } from "../../values/options.ts";

const cube = v.optional(v.string("a cube's name"));
const days = v.optional(v.string("2026-01-03, FROM..TO or all"));
const period = v.optional(v.number("0 or more milliseconds"));

const RULES = {
  drop: { cube, removeCube: v.optional(v.boolean("true or false")) },
  restore: { cube, days, version: v.optional(v.custom(Number.isSafeInteger, "the number of a version")) },
  merge: { cube, days, signal: v.optional(v.instance(AbortSignal, "an AbortSignal")) },
  vacuum: { keep: period, keepUnfinished: period },
  publish: {
    cube,
    dictionaries: v.optional(v.union([v.boolean(), v.array(v.string())], "true, or an array of distinct columns")),
    include: v.optional(v.array(v.string(), "an array of columns")),
    rows: v.optional(v.boolean("true or false")),
  },
};

export type Upkeep = keyof typeof RULES;

export function checkUpkeepOptions(call: Upkeep, options: unknown): void {
  requireOptions(call, options, RULES[call]);
}
