import * as v from "valibot";
import { millisecondsOf } from "../../values/duration.ts";
import { type AnalysisOptions, conditionsRule, flagRule, invalid, type Period, periodRule } from "../options.ts";

/** The steps of a funnel, and when they must happen. */
export interface FunnelDefinition {
  /** A SQL condition for each step. */
  steps: string[];
  /** Gives a funnel for each period. By default there is one, over all the days chosen. */
  period?: Period;
  /** Counts a step only if a row of its own meets it, no earlier than the step before. By default any order counts. */
  ordered?: boolean;
  /** The longest time from the first step to any other, as `90s`, `30m`, `1h`, `7d` or `2w`. It implies `ordered`. */
  within?: string;
  /** Analyses each group of `by` on its own rows. By default a user belongs to the group of their first step. */
  byRows?: boolean;
}

export interface FunnelOptions extends AnalysisOptions, FunnelDefinition {}

const MOST_STEPS = 32;

export const FUNNEL_RULES = {
  steps: conditionsRule,
  period: periodRule,
  ordered: flagRule,
  within: v.optional(v.custom((text) => millisecondsOf(text) !== undefined, "a time such as 30m, 1h or 7d")),
  byRows: flagRule,
};

export const isOrdered = ({ ordered, within }: FunnelDefinition): boolean => ordered === true || within !== undefined;

export function checkSteps(definition: FunnelDefinition): void {
  const { steps = [], ordered, within } = definition;
  if (steps.length === 0) throw invalid("A funnel needs steps. Give a SQL condition for each.");
  if (ordered === false && within) throw invalid("within takes an ordered funnel. Leave out ordered: false.");
  if (isOrdered(definition) && steps.length > MOST_STEPS)
    throw invalid(`An ordered funnel has at most ${MOST_STEPS} steps.`);
}
