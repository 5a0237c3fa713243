import * as v from "valibot";
import type { Bitmap } from "../bitmap/bitmap.ts";
import { requireOptions } from "../values/options.ts";
import type { ResultValue } from "../values/present.ts";
import { COHORT_RULES } from "./cohorts.ts";
import { FUNNEL_RULES } from "./funnel/options.ts";
import { Inquiry, type Subject } from "./inquiry.ts";
import {
  type Behaviour,
  byBehaviour,
  byFunnelStep,
  byRetentionCell,
  type FunnelStep,
  type MemberSets,
  type RetentionCell,
} from "./member-sets.ts";
import {
  type AnalysisOptions,
  checkOptions,
  conditionsRule,
  countRule,
  dayRule,
  flagRule,
  invalid,
} from "./options.ts";
import { besideNames, keyFields, type Report } from "./report.ts";

/** Whom to list. With no option, it is everyone. */
export interface MembersOptions extends AnalysisOptions, Behaviour {
  /** Lists the users of a funnel's step. */
  funnel?: FunnelStep;
  /** Lists the users of a cell of a retention triangle. */
  retention?: RetentionCell;
}

/** A cohort whose ids are looked up a batch at a time, as they are read. */
export interface Members extends AsyncIterable<Record<string, ResultValue>> {
  /** The columns of the breakdown, then the counted column. */
  columns: Report<unknown>["columns"];
  /** The column or expression that is listed. */
  column: string;
  /** How many rows there are. */
  size: number;
  /** The same rows in arrays, which is faster than one at a time. */
  batches(): AsyncIterable<Record<string, ResultValue>[]>;
}

const RULES = {
  did: conditionsRule,
  didNot: conditionsRule,
  new: flagRule,
  funnel: v.optional(v.unknown()),
  retention: v.optional(v.unknown()),
};
const { period: _, ...STEP_RULES } = { ...FUNNEL_RULES, step: countRule(1), dropped: flagRule };
const CELL_RULES = { ...COHORT_RULES, cohort: dayRule, offset: countRule(0) };
const BATCH_SIZE = 1 << 16;

/** Runs of up to a batch of ids, each with the fields of its group. Small groups share a batch. */
function* inBatches<Key>(cohorts: [Key, Bitmap][]): Generator<{ keys: Key[]; ids: number[] }> {
  let batch = { keys: [] as Key[], ids: [] as number[] };
  for (const [key, members] of cohorts) {
    for (const id of members) {
      batch.keys.push(key);
      if (batch.ids.push(id) < BATCH_SIZE) continue;
      yield batch;
      batch = { keys: [], ids: [] };
    }
  }
  if (batch.ids.length > 0) yield batch;
}

function checkChoice(options: MembersOptions): void {
  checkOptions("members", options, RULES);
  const { funnel, retention, did, didNot } = options;
  if ([funnel, retention, did ?? didNot ?? options.new].filter((choice) => choice !== undefined).length > 1) {
    throw invalid("members lists by behaviour (did, didNot, new), by funnel or by retention. Give one of the three.");
  }
  if (funnel !== undefined) requireOptions("funnel", funnel, STEP_RULES);
  if (retention !== undefined) requireOptions("retention", retention, CELL_RULES);
}

function readMembers(inquiry: Inquiry, options: MembersOptions): Promise<MemberSets> {
  if (options.funnel) return byFunnelStep(inquiry, options.funnel);
  return options.retention ? byRetentionCell(inquiry, options.retention) : byBehaviour(inquiry, options, options.from);
}

export async function members(subject: Subject, options: MembersOptions): Promise<Members> {
  checkChoice(options);
  const { did = [], didNot = [], funnel, retention } = options;
  const conditions = [...did, ...didNot, ...(funnel?.steps ?? []), retention?.start, retention?.activity];
  const inquiry = await Inquiry.start(subject, options, conditions);
  const { breakdown, membersOf } = await readMembers(inquiry, options);

  const column = inquiry.counted.name;
  const columns = besideNames(breakdown.columns, [column]);
  const cohorts = breakdown.groups.map(({ key, slices }): [Record<string, ResultValue>, Bitmap] => [
    keyFields(columns, key),
    membersOf(slices),
  ]);

  async function* batches(): AsyncGenerator<Record<string, ResultValue>[]> {
    for (const { keys, ids } of inBatches(cohorts)) {
      yield (await inquiry.ids.decode(ids)).map((value, i) => ({ ...keys[i], [column]: value }));
    }
  }
  return {
    columns: [...columns, { name: column, type: inquiry.ids.type }],
    column,
    size: cohorts.reduce((total, [, cohort]) => total + cohort.size, 0),
    batches,
    async *[Symbol.asyncIterator]() {
      for await (const batch of batches()) yield* batch;
    },
  };
}
