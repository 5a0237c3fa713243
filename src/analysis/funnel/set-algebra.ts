// Funnels from the sets of each step: in any order, or in the order of time grains where days have no rows.
import type { Bitmap } from "../../bitmap/bitmap.ts";
import { TriecubeError } from "../../errors.ts";
import type { Inquiry } from "../inquiry.ts";
import { NOBODY } from "../member-ids.ts";
import type { Period } from "../options.ts";
import { periodLabel } from "../periods.ts";
import { type Breakdown, readSets, type TimeSlice } from "../sets.ts";
import { readStarters } from "../starters.ts";
import type { FunnelDefinition } from "./options.ts";

/** For each period, who reaches each step, when a step counts in the slice of the one before it or a later slice. */
function reachByPeriod(slices: TimeSlice[], steps: number, period: Period | undefined): Map<string, Bitmap[]> {
  const periods = new Map<string, Bitmap[]>();
  for (const { start, sets } of slices) {
    const label = period ? periodLabel(start, period) : "";
    const reached = periods.get(label) ?? new Array<Bitmap>(steps).fill(NOBODY);
    for (let i = 0; i < steps; i++)
      reached[i] = reached[i].union(i === 0 ? sets[0] : sets[i].intersection(reached[i - 1]));
    periods.set(label, reached);
  }
  return periods;
}

/** Sets cannot tell whether a user has one row that meets two steps, or two such rows. */
function refuseSharedRows({ groups }: Breakdown, pairs: [number, number][], steps: number, lack: Error): void {
  const slices = groups.flatMap((group) => group.slices);
  const shared = pairs.find((_, i) => slices.some(({ sets }) => sets[steps + i].size > 0));
  if (!shared) return;
  const message = `Some rows meet both step ${shared[0] + 1} and step ${shared[1] + 1}, so this funnel needs the rows themselves.`;
  throw new TriecubeError("UNANSWERABLE", `${message} ${lack.message}`, { cause: lack });
}

/** The users who reached each step. `lack` is given for an ordered funnel, and says why the rows cannot answer. */
export async function reachBySets(inquiry: Inquiry, definition: FunnelDefinition, lack?: Error): Promise<Breakdown> {
  const { steps, period, byRows } = definition;
  const byFirstStep = inquiry.by.length > 0 && !byRows;
  const pairs = lack ? steps.flatMap((_, j) => steps.slice(0, j).map((_, i): [number, number] => [i, j])) : [];
  const read = await readSets(inquiry, {
    unit: lack ? inquiry.time.grain : period,
    whole: byFirstStep,
    sets: [...steps.map((step) => [step]), ...pairs.map(([i, j]) => [steps[i], steps[j]])],
  });
  if (lack) refuseSharedRows(read, pairs, steps.length, lack);
  const reached = read.groups.map(({ slices }) => reachByPeriod(slices, steps.length, period));
  if (!byFirstStep) {
    const groups = read.groups.map(({ key }, i) => ({
      key,
      slices: Array.from(reached[i], ([start, sets]) => ({ start, sets })),
    }));
    return { columns: read.columns, groups };
  }

  const starters = await readStarters(inquiry, { condition: steps[0], period, once: false });
  const ofGroup = ({ start, sets: [own] }: TimeSlice): TimeSlice => {
    const all = reached[0]?.get(period ? periodLabel(start, period) : "") ?? steps.map(() => NOBODY);
    return { start, sets: all.map((users) => users.intersection(own)) };
  };
  return { ...starters, groups: starters.groups.map(({ key, slices }) => ({ key, slices: slices.map(ofGroup) })) };
}
