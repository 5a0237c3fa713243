// The rules for the options of the calls that read input or a history.

import * as v from "valibot";
import { INPUT_RULES } from "../input/source/input-options.ts";
import { OPTION, requireOptions } from "../values/options.ts";
import type { BuildOptions, ModelOptions } from "./load/options.ts";
import type { RebuildOptions } from "./rebuild/options.ts";

type RulesFor<Options> = Record<keyof Options, unknown>;

const COLUMNS = "an array of columns";

const columns = v.optional(v.array(v.string(COLUMNS), COLUMNS));

const EXECUTION_RULES = {
  memory: OPTION.count,
  workers: OPTION.count,
  signal: OPTION.signal,
  onProgress: OPTION.callback,
  host: v.optional(v.unknown()),
};

const RUNNING_RULES = { ...EXECUTION_RULES, maxBadRows: OPTION.count };

const CHOICE_RULES = {
  cube: OPTION.cube,
  // A model has rules of its own, whose messages name the place in it.
  model: v.optional(v.unknown()),
  time: v.nullish(v.string("a column's name, or null")),
  dimensions: columns,
  distinct: columns,
  measures: columns,
  details: columns,
  rows: OPTION.flag,
  key: v.optional(v.string("a column's name")),
  zone: v.optional(v.string("a name such as Europe/Madrid")),
};

export const MODEL_RULES = { ...INPUT_RULES, ...CHOICE_RULES } satisfies RulesFor<ModelOptions>;

const RULES = {
  build: {
    ...MODEL_RULES,
    ...RUNNING_RULES,
    append: OPTION.flag,
    allowRepeats: OPTION.flag,
    skipOutside: OPTION.flag,
    replace: OPTION.days,
    onModel: OPTION.callback,
  } satisfies RulesFor<BuildOptions>,
  rebuild: {
    ...CHOICE_RULES,
    ...EXECUTION_RULES,
    missingAsNull: columns,
    days: OPTION.days,
    discard: OPTION.flag,
    dryRun: OPTION.flag,
    onModel: OPTION.callback,
    onDiscard: OPTION.callback,
  } satisfies RulesFor<RebuildOptions>,
  querySource: {
    ...INPUT_RULES,
    ...RUNNING_RULES,
    allowRepeats: OPTION.flag,
    table: v.optional(v.string("a table's name")),
    params: v.optional(v.array(v.unknown(), "an array of values")),
  },
  advise: { cube: OPTION.cube, apply: OPTION.flag, signal: OPTION.signal },
};

export function checkCallOptions(call: keyof typeof RULES, options: unknown): void {
  requireOptions(call, options, RULES[call]);
}

/** Those of some settings, such as a command's flags, that a call takes. */
export function optionsOf<Settings extends object>(call: keyof typeof RULES, settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => Object.hasOwn(RULES[call], name))) as Settings;
}
