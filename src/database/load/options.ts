import type { ExecutionOptions } from "../../cube/build/options.ts";
import type { Model } from "../../cube/model/model.ts";
import type { BadRow, InputOptions } from "../../input/index.ts";
import type { CubeChoice } from "../state/cube-state.ts";

/** Says which model to use. What it leaves out is taken from the store or, on a first build, inferred. */
export interface ModelOptions extends CubeChoice, InputOptions {
  model?: Model;
  /** Overrides the model's time column; `null` for none. */
  time?: string | null;
  /** Overrides the model's dimensions. */
  dimensions?: string[];
  /** Overrides the model's distinct columns. */
  distinct?: string[];
  /** Overrides the model's measures. */
  measures?: string[];
  /** Overrides the model's details. */
  details?: string[];
  /** Overrides whether the model keeps rows. */
  rows?: boolean;
  /** Overrides the model's key. */
  key?: string;
  /** Overrides the zone of the model's time column. */
  zone?: string;
}

/** The model that a build is about to use. */
export interface ModelChoice {
  model: Model<never>;
  /** Whether any of it was inferred from the input. */
  inferred: boolean;
  /** The columns of the input that the cube does not read. */
  leftOut: string[];
  /** The keys of JSON that it does not read because they are among a crowd of rare ones, commonest first. */
  rareKeys: string[];
  /** On a first build with no `key`, a column such as `event_id` that could be one. */
  suggestedKey?: string;
  /** The lookups that were given no source, so that their stored copies are used. */
  storedLookups: string[];
}

/** How to build. By default, input whose days the cube already holds is refused. */
export interface BuildOptions extends ModelOptions, ExecutionOptions {
  /** Adds the rows to those of the same days. A file whose content the cube holds already is skipped. */
  append?: boolean;
  /** Replaces exactly `2026-01-03`, `FROM..TO` or `all`, and refuses rows outside that range. */
  replace?: string;
  /** With `replace`, leaves out the rows outside the range, as of neighbouring files that share its first or last day. */
  skipOutside?: boolean;
  /** Takes rows that repeat those of another file, which are otherwise refused as a second copy. */
  allowRepeats?: boolean;
  /** Called before the input is read, and again if a first build finds more keys of JSON and so reads it anew. */
  onModel?: (choice: ModelChoice) => void;
}

/** What a build did. */
export interface BuildReport {
  cube: string;
  model: Model<never>;
  /** How many rows were added. */
  rows: number;
  /** How many more the model's key dropped, as their day already had it. */
  repeatedRows: number;
  /** The first and last day of the added rows, as `FIRST..LAST`. */
  days: string | null;
  /** The rows that `maxBadRows` tolerated and left out. */
  badRows: BadRow[];
  /** For each distinct column, how many rows had no id in it: an empty field, or a word such as `NULL`. */
  missingIds: Record<string, number>;
  /** The keys of JSON that showed only while the rows were read, and that the cube does not hold, commonest first. */
  lateKeys: string[];
  /** The files that were left out, since they were loaded before or are copies of other inputs. */
  skipped: string[];
  /** Those of them whose rows a replace has since taken out. */
  superseded: string[];
  /** How many rows `replace` took out. */
  replacedRows: number;
  /** The days that the retention period dropped. */
  expired: string | null;
  /** Why the automatic merge failed, if it did. The rows are committed all the same, and the next build merges. */
  mergeError?: Error;
  /** The store's version afterwards. */
  version: number;
}
