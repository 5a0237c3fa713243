// With a breakdown, a user belongs to the group of their first starting row, whatever their later rows hold.
import { Bitmap } from "../bitmap/bitmap.ts";
import { type Condition, type Inquiry, isUnanswerable } from "./inquiry.ts";
import { NOBODY } from "./member-ids.ts";
import type { Period } from "./options.ts";
import { periodLabel } from "./periods.ts";
import { type Breakdown, readSets, toBreakdown } from "./sets.ts";

export interface StartRequest {
  condition: Condition;
  /** Tells apart the periods in which users start. */
  period?: Period;
  /** Whether a user starts only once, and not once in each period. */
  once: boolean;
  history?: boolean;
}

async function byExactTime(inquiry: Inquiry, { condition, period, once, history }: StartRequest): Promise<Breakdown> {
  const { time, counted, by } = inquiry;
  const keys = by.map((_, i) => `key_${i + 1}`);
  const outputs = inquiry.firstKeys().map((sql, i) => `${sql} as ${keys[i]}`);
  const starts = [
    `select ${counted.sql} as member, min(${time.sql}) as started, ${outputs.join(", ")}`,
    inquiry.rows([condition, `${counted.sql} is not null`, period && `${time.sql} is not null`], history),
    `group by 1${period && !once ? `, date_trunc('${period}', ${time.sql})` : ""}`,
  ];
  const sets = await inquiry.ids.readSets({
    keys: period ? [...keys, `date_trunc('${period}', started)`] : keys,
    member: "member",
    filters: [""],
    run: (outer, aggregates) => inquiry.grouped(outer, aggregates, `from (${starts.join("\n")}) starts`),
  });
  return toBreakdown(by, sets);
}

/** Within one time grain, the group that sorts first takes the user. */
async function byGrain(inquiry: Inquiry, { condition, period, once, history }: StartRequest): Promise<Breakdown> {
  const unit = inquiry.schema.time?.grain ?? period;
  const { columns, groups } = await readSets(inquiry, { unit, undated: !period, history, sets: [[condition]] });
  const grains = new Map<string, [group: number, ids: Bitmap][]>();
  for (const [group, { slices }] of groups.entries()) {
    for (const { start, sets } of slices)
      if (!grains.get(start)?.push([group, sets[0]])) grains.set(start, [[group, sets[0]]]);
  }

  const taken = groups.map(() => new Map<string, Bitmap[]>());
  let [seen, current] = [NOBODY, ""];
  for (const start of [...grains.keys()].sort((a, b) => +!a - +!b || (a < b ? -1 : 1))) {
    const label = period ? periodLabel(start, period) : "";
    if (!once && label !== current) seen = NOBODY;
    current = label;
    let fresh = NOBODY;
    for (const [group, ids] of grains.get(start) ?? []) {
      const own = ids.difference(seen).difference(fresh);
      if (own.size === 0) continue;
      fresh = fresh.union(own);
      if (!taken[group].get(label)?.push(own)) taken[group].set(label, [own]);
    }
    seen = seen.union(fresh);
  }
  const slicesOf = (group: number) =>
    Array.from(taken[group], ([start, parts]) => ({ start, sets: [Bitmap.union(parts)] }));
  const owners = groups.map(({ key }, group) => ({ key, slices: slicesOf(group) }));
  return { columns, groups: owners.filter(({ slices }) => slices.length > 0) };
}

/** For each group and period, one set: the users who start there. Days without rows know times only to their grain. */
export async function readStarters(inquiry: Inquiry, request: StartRequest): Promise<Breakdown> {
  if (inquiry.schema.time && !inquiry.time.isDate) {
    try {
      return await byExactTime(inquiry, request);
    } catch (error) {
      if (!isUnanswerable(error)) throw error;
    }
  }
  return byGrain(inquiry, request);
}
