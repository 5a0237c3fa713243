// The options of the calls that read input or a history. Their values are checked where they are used.

import type { SourceQueryOptions } from "./ad-hoc/query-source.ts";
import type { AdviseOptions } from "./advise/advise.ts";
import type { BuildOptions } from "./load/options.ts";

const READING = ["encoding", "delimiter", "dateOrder", "decimalMark", "ifAmbiguous"] as const;
const RUNNING = ["memory", "workers", "maxBadRows", "signal", "onProgress", "host"] as const;
const MODELLING = [
  "cube",
  "model",
  "time",
  "dimensions",
  "distinct",
  "measures",
  "details",
  "rows",
  "key",
  "zone",
] as const;

/** The options of `ModelOptions`. */
export const MODEL_OPTION_NAMES: readonly string[] = [...READING, ...MODELLING];

export const OPTION_NAMES = {
  build: [
    ...READING,
    ...RUNNING,
    ...MODELLING,
    "append",
    "allowRepeats",
    "replace",
    "onModel",
  ] satisfies (keyof BuildOptions)[],
  querySource: [...READING, ...RUNNING, "table", "params"] satisfies (keyof SourceQueryOptions)[],
  advise: ["cube", "apply", "signal"] satisfies (keyof AdviseOptions)[],
};

/** Those of some settings, such as a command's flags, that a call takes. */
export function optionsOf<Settings extends object>(call: keyof typeof OPTION_NAMES, settings: Settings): Settings {
  const names: string[] = OPTION_NAMES[call];
  return Object.fromEntries(Object.entries(settings).filter(([name]) => names.includes(name))) as Settings;
}
