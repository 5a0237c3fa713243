import { Inquiry, isUnanswerable, type Subject } from "../inquiry.ts";
import { checkOptions } from "../options.ts";
import { periodLabel } from "../periods.ts";
import { type Report, report } from "../report.ts";
import type { Breakdown } from "../sets.ts";
import { checkSteps, FUNNEL_RULES, type FunnelDefinition, type FunnelOptions, isOrdered } from "./options.ts";
import { countInRowOrder, reachInRowOrder, type StepCounts } from "./row-order.ts";
import { reachBySets } from "./set-algebra.ts";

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
  /** In an ordered funnel, the median of the time that they took from the first step, or null if that is not known. */
  medianSeconds?: number | null;
}

/** A funnel's rows, and what they say about order. */
export interface FunnelReport extends Report<FunnelRow> {
  /** A sentence to show beside the figures. */
  note: string;
}

const TYPES = { step: "integer", condition: "text", users: "integer", rate: "double", stepRate: "double" };

const share = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);

/** Follows the rows if the funnel is ordered and the days have them. Otherwise `fromSets` gets who reached each step. */
async function answer<Result>(
  inquiry: Inquiry,
  definition: FunnelDefinition,
  fromRows: (inquiry: Inquiry, definition: FunnelDefinition) => Promise<Result>,
  fromSets: (reached: Breakdown) => Result,
): Promise<Result> {
  if (!isOrdered(definition)) return fromSets(await reachBySets(inquiry, definition));
  try {
    return await fromRows(inquiry, definition);
  } catch (error) {
    if (definition.within !== undefined || !isUnanswerable(error)) throw error;
    return fromSets(await reachBySets(inquiry, definition, error as Error));
  }
}

/** For each group and period, the users who reached each step. */
export function reachSteps(inquiry: Inquiry, definition: FunnelDefinition): Promise<Breakdown> {
  return answer(inquiry, definition, reachInRowOrder, (reached) => reached);
}

function noteOn({ time }: Inquiry, { within }: FunnelDefinition, knowsRows: boolean): string {
  if (!knowsRows) {
    return `These days have no rows, so the order of events within one ${time.grain} is not known: they count as in order.`;
  }
  const ties = time.isDate ? "The order of events within one day is not known: they count as in order." : "";
  return `Steps count in order${within ? `, within ${within} of the first` : ""}. ${ties}`.trim();
}

export async function funnel(subject: Subject, options: FunnelOptions): Promise<FunnelReport> {
  checkOptions("funnel", options, FUNNEL_RULES);
  checkSteps(options);
  const { steps, period } = options;
  const ordered = isOrdered(options);
  const inquiry = await Inquiry.start(subject, options, steps);
  let knowsRows = true;
  const counts = await answer(inquiry, options, countInRowOrder, ({ columns, groups }): Breakdown<StepCounts> => {
    knowsRows = false;
    const counted = groups.map(({ key, slices }) => ({
      key,
      slices: slices.map(({ start, sets }) => ({ start, users: sets.map(({ size }) => size) })),
    }));
    return { columns, groups: counted };
  });

  const types = { ...(period && { period: "date" }), ...TYPES, ...(ordered && { medianSeconds: "double" }) };
  const rowsOf = ({ start, users, seconds }: StepCounts): FunnelRow[] =>
    steps.map((condition, i) => ({
      ...(period && { period: periodLabel(start, period) }),
      step: i + 1,
      condition,
      users: users[i],
      rate: share(users[i], users[0]),
      stepRate: share(users[i], users[Math.max(0, i - 1)]),
      ...(ordered && { medianSeconds: seconds?.[i] ?? null }),
    }));
  const note = ordered ? noteOn(inquiry, options, knowsRows) : "Steps count in any order.";
  return { ...report(inquiry, counts, types, (slices) => slices.flatMap(rowsOf)), note };
}
