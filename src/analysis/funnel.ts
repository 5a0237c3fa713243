import {
  type AnalysisOptions,
  checkOptions,
  conditionsRule,
  flagRule,
  invalid,
  type Period,
  periodRule,
} from "./options.ts";
import { periodNumber, periodStart } from "./periods.ts";
import { type Report, report } from "./report.ts";
import { type Group, NOBODY, readSets, type Subject, timeColumn } from "./sets.ts";

/** The steps of a funnel, and when they must happen. */
export interface FunnelOptions extends AnalysisOptions {
  /** A SQL condition for each step. */
  steps: string[];
  /** Gives a funnel for each period. By default there is one, over all the days chosen. */
  period?: Period;
  /** Counts a step only in the same time grain as the step before it, or a later one. By default any order counts. */
  ordered?: boolean;
}

/** One step of a funnel. */
export interface FunnelRow {
  /** The period's first day, if a period was asked for. */
  period?: string;
  /** Counts from 1. */
  step: number;
  /** The step's SQL. */
  condition: string;
  /** Those who did this step and all before it. */
  users: number;
  /** Their share of the first step's users, or null if there are none. */
  rate: number | null;
  /** Their share of the previous step's users, or null if there are none. */
  stepRate: number | null;
}

/** A funnel's rows, and what they can say about order. */
export interface FunnelReport extends Report<FunnelRow> {
  /** A sentence to show beside the figures. */
  note: string;
}

const RULES = { steps: conditionsRule, period: periodRule, ordered: flagRule };
const TYPES = { step: "integer", condition: "text", users: "integer", rate: "double", stepRate: "double" };

/** How many reach each step, when a step counts in the slice of the one before it or a later slice. */
function reach(slices: Group["slices"], steps: number): number[] {
  const reached = new Array(steps).fill(NOBODY);
  for (const { sets } of slices) {
    sets.forEach((did, i) => {
      reached[i] = reached[i].union(i === 0 ? did : did.intersection(reached[i - 1]));
    });
  }
  return reached.map(({ size }) => size);
}

const share = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);

export async function funnel(subject: Subject, options: FunnelOptions): Promise<FunnelReport> {
  checkOptions("funnel", options, RULES);
  const { steps = [], period, ordered } = options;
  if (steps.length === 0) throw invalid("A funnel needs steps. Give a SQL condition for each.");
  const { schema } = subject.table;
  const unit = ordered ? timeColumn(schema).grain : period;
  const breakdown = await readSets(subject, options, { unit, sets: steps.map((step) => [step]) });

  const result = report(breakdown, period ? { period: "date", ...TYPES } : TYPES, ({ slices }: Group) => {
    const byPeriod = new Map<string | undefined, Group["slices"]>();
    for (const slice of slices) {
      const label = period && periodStart(periodNumber(slice.start, period), period);
      if (!byPeriod.get(label)?.push(slice)) byPeriod.set(label, [slice]);
    }
    return [...byPeriod].flatMap(([label, within]) =>
      reach(within, steps.length).map(
        (users, i, counts): FunnelRow => ({
          ...(label && { period: label }),
          step: i + 1,
          condition: steps[i],
          users,
          rate: share(users, counts[0]),
          stepRate: share(users, counts[Math.max(0, i - 1)]),
        }),
      ),
    );
  });
  const note = ordered
    ? `The order of events within one ${unit} is not known: steps in the same ${unit} count as in order.`
    : `Steps count in any order. The order of events within one ${schema.time?.grain ?? "load"} is not known.`;
  return { ...result, note };
}
