import type { ExecutionOptions } from "../../cube/build/options.ts";
import type { Model } from "../../cube/model/model.ts";
import type { InputOptions } from "../../input/index.ts";
import type { ModelChoice, ModelOptions } from "../load/options.ts";

/** What a rebuild leaves out of the cube. */
export interface Discarded {
  columns: string[];
  /** The rows that the model's filter, key and retention period drop. */
  rows: number;
}

/** How to rebuild. What the model options leave out stays as it is stored. */
export interface RebuildOptions
  extends Omit<ModelOptions, keyof InputOptions>,
    Pick<InputOptions, "missingAsNull">,
    Omit<ExecutionOptions, "maxBadRows"> {
  /** `2026-01-03` or `FROM..TO`. All days by default, and only then may the model do more than gain columns. */
  days?: string;
  /** Allows a model that does not keep every stored column. */
  discard?: boolean;
  /** Does all but commit. */
  dryRun?: boolean;
  /** Called before the rows are read. */
  onModel?: (choice: ModelChoice) => void;
  /** Called before the commit, if anything is discarded. To commit nothing, throw. */
  onDiscard?: (discarded: Discarded) => void | Promise<void>;
}

/** What a rebuild did. */
export interface RebuildReport {
  cube: string;
  model: Model<never>;
  /** How many rows the rebuilt days have now. */
  rows: number;
  /** Their first and last day, as `FIRST..LAST`. */
  days: string | null;
  discarded: Discarded;
  /** The store's version afterwards. */
  version: number;
}
