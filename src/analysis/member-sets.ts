// The three ways to say whom to list: by what they did, by a funnel's step, or by a cell of a retention triangle.
import { Bitmap } from "../bitmap/bitmap.ts";
import { type CohortDefinition, readCohorts } from "./cohorts.ts";
import { reachSteps } from "./funnel/funnel.ts";
import { checkSteps, type FunnelDefinition } from "./funnel/options.ts";
import type { Condition, Inquiry } from "./inquiry.ts";
import { NOBODY } from "./member-ids.ts";
import { invalid } from "./options.ts";
import { periodNumber } from "./periods.ts";
import { type Breakdown, readSets, type TimeSlice } from "./sets.ts";

export interface Behaviour {
  /** SQL conditions. A member has a row for each of them. */
  did?: string[];
  /** SQL conditions. A member has a row for none of them. */
  didNot?: string[];
  /** Leaves out those who have a row before `from`. */
  new?: boolean;
}

/** A step of a funnel. For one period's funnel, give that period as `from` and `to`. */
export interface FunnelStep extends Omit<FunnelDefinition, "period"> {
  /** Counts from 1. */
  step: number;
  /** Lists those who reached the step before it, and not this one. */
  dropped?: boolean;
}

/** A cell of a retention triangle. */
export interface RetentionCell extends CohortDefinition {
  /** A day of the period in which the cohort started. */
  cohort: string;
  /** How many periods later they were active. With none, it is the whole cohort. */
  offset?: number;
}

/** A breakdown, and how to find a group's members in its slices. */
export interface MemberSets {
  breakdown: Breakdown;
  membersOf(slices: TimeSlice[]): Bitmap;
}

export async function byBehaviour(inquiry: Inquiry, behaviour: Behaviour, from?: string): Promise<MemberSets> {
  const { did = [], didNot = [], new: isNew } = behaviour;
  if (isNew && !from) throw invalid("new lists those first seen from some day on. Give that day as from.");
  const inRange = isNew ? inquiry.dayIs(">=", from) : undefined;
  const wanted = (did.length === 0 ? [undefined] : did).map((sql) => [sql, inRange]);
  const unwanted = didNot.map((sql): Condition[] => [sql, inRange]);
  if (isNew) unwanted.push([inquiry.dayIs("<", from)]);
  return {
    breakdown: await readSets(inquiry, { history: isNew, sets: [...wanted, ...unwanted] }),
    membersOf: ([{ sets }]) =>
      Bitmap.intersection(sets.slice(0, wanted.length)).difference(Bitmap.union(sets.slice(wanted.length))),
  };
}

export async function byFunnelStep(inquiry: Inquiry, funnel: FunnelStep): Promise<MemberSets> {
  checkSteps(funnel);
  const { steps, step, dropped } = funnel;
  const first = dropped ? 2 : 1;
  if (!(step >= first && step <= steps.length))
    throw invalid(`step is ${step}. Give one from ${first} to ${steps.length}.`);
  return {
    breakdown: await reachSteps(inquiry, funnel),
    membersOf: ([{ sets }]) => (dropped ? sets[step - 2].difference(sets[step - 1]) : sets[step - 1]),
  };
}

export async function byRetentionCell(inquiry: Inquiry, cell: RetentionCell): Promise<MemberSets> {
  const { period = "day", cohorts = "first", offset } = cell;
  if (cell.cohort === undefined) throw invalid("retention needs a cohort. Give the first day of its period.");
  const number = periodNumber(cell.cohort, period);
  const membersOf = (slices: TimeSlice[]): Bitmap => {
    const setsOf = (wanted: number) =>
      slices.find(({ start }) => periodNumber(start, period) === wanted)?.sets ?? [NOBODY];
    const earlier = cohorts === "first" ? slices.filter(({ start }) => periodNumber(start, period) < number) : [];
    const cohort = setsOf(number)[0].difference(Bitmap.union(earlier.map(({ sets }) => sets[0])));
    return offset === undefined ? cohort : cohort.intersection(setsOf(number + offset).at(-1) as Bitmap);
  };
  return { breakdown: await readCohorts(inquiry, cell), membersOf };
}
