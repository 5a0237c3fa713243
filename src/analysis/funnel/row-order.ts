// Ordered funnels, which follow each user's rows through time.

import { millisecondsOf } from "../../values/duration.ts";
import { bracketed, type Inquiry } from "../inquiry.ts";
import { invalid } from "../options.ts";
import { type Breakdown, toBreakdown } from "../sets.ts";
import type { FunnelDefinition } from "./options.ts";

/** How many users reached each step, and for ordered rows the median seconds that they took from the first. */
export interface StepCounts {
  start: string;
  users: number[];
  seconds?: (number | null)[];
}

const DAY_SECONDS = 86_400;
const NO_WINDOW = 1e12;

/** In the unit of the time column, which for dates is a day. */
function windowOf({ time }: Inquiry, within: string | undefined): number {
  if (within === undefined) return NO_WINDOW;
  const seconds = (millisecondsOf(within) as number) / 1000;
  if (!time.isDate) return seconds;
  if (seconds % DAY_SECONDS === 0) return seconds / DAY_SECONDS;
  throw invalid(
    `within is ${within}, but ${JSON.stringify(time.column)} holds dates. Give whole days, or 0d for the same day.`,
  );
}

/** A subquery with a row for each user, or each user and period: the step that they reached, when, and their keys. */
function progress(inquiry: Inquiry, { steps, period, within, byRows }: FunnelDefinition, withTimes: boolean) {
  const { time, counted, by } = inquiry;
  const conditions = steps.map(bracketed);
  const call = `${windowOf(inquiry, within)}, ${time.sql}, 0, array[${conditions.join(", ")}]`;
  const own = [
    ...(byRows ? by.map(({ sql }) => sql) : []),
    ...(period ? [`date_trunc('${period}', ${time.sql})`] : []),
  ];
  const keys = [...(byRows ? [] : inquiry.firstKeys(steps[0])), ...own];
  const outputs = [
    `${counted.sql} as member`,
    ...keys.map((sql, i) => `${sql} as key_${i + 1}`),
    `window_funnel(${call}) as reached`,
    ...(withTimes ? steps.slice(1).map((_, i) => `window_funnel_time(${call}, ${i + 2}) as time_${i + 2}`) : []),
  ];
  // A group or period is listed if it has any row, so only a funnel with neither can pass over the rows of no step.
  const wanted = own.length === 0 ? [`${counted.sql} is not null`, conditions.join(" or ")] : [];
  const grouping = [1, ...own.map((_, i) => 2 + keys.length - own.length + i)].join(", ");
  const inner = `select ${outputs.join(",\n")}\n${inquiry.rows([`${time.sql} is not null`, ...wanted])}\ngroup by ${grouping}`;
  return {
    hasNullMember: own.length > 0,
    keys: keys.map((_, i) => `key_${i + 1}`),
    rows: `from (${inner}) progress${by.length > 0 && !byRows ? "\nwhere reached > 0 and member is not null" : ""}`,
  };
}

export async function countInRowOrder(inquiry: Inquiry, definition: FunnelDefinition): Promise<Breakdown<StepCounts>> {
  const { steps } = definition;
  const { keys, rows, hasNullMember } = progress(inquiry, definition, true);
  const counts = steps.map((_, i) => `count(${hasNullMember ? "member" : "*"}) filter (where reached > ${i})`);
  const ofMembers = hasNullMember ? " filter (where member is not null)" : "";
  const medians = steps.slice(1).map((_, i) => `median(time_${i + 2})${ofMembers}`);
  const result = await inquiry.grouped(keys, [...counts, ...medians], rows);
  const unit = inquiry.time.isDate ? DAY_SECONDS : 1;
  const cells = result.rows.map((row) => {
    const users = row.slice(keys.length, keys.length + steps.length) as number[];
    const times = [users[0] > 0 ? 0 : null, ...row.slice(keys.length + steps.length)] as (number | null)[];
    return { key: row.slice(0, keys.length), users, seconds: times.map((time) => time && time * unit) };
  });
  return toBreakdown(inquiry.by, { keyTypes: result.types, rows: cells });
}

/** The users who reached each step. */
export async function reachInRowOrder(inquiry: Inquiry, definition: FunnelDefinition): Promise<Breakdown> {
  const { keys, rows } = progress(inquiry, definition, false);
  const sets = await inquiry.ids.readSets({
    keys,
    member: "member",
    filters: definition.steps.map((_, i) => `reached > ${i}`),
    run: (outputs, aggregates) => inquiry.grouped(outputs, aggregates, rows),
  });
  return toBreakdown(inquiry.by, sets);
}
