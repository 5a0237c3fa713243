import { Bitmap } from "../bitmap/bitmap.ts";
import { typeOf } from "../cube/model/schema.ts";
import { present, type ResultValue } from "../values/present.ts";
import { typeName } from "../values/type-names.ts";
import { type AnalysisOptions, checkOptions, conditionsRule, flagRule, invalid } from "./options.ts";
import { besideNames, keyFields, type Report } from "./report.ts";
import { dayIs, readSets, type Subject } from "./sets.ts";

/** Whom to list. With no option, it is everyone. */
export interface MembersOptions extends AnalysisOptions {
  /** SQL conditions. A member has a row for each of them. */
  did?: string[];
  /** SQL conditions. A member has a row for none of them. */
  didNot?: string[];
  /** Leaves out those who have a row before `from`. */
  new?: boolean;
}

/** A cohort whose ids are looked up a batch at a time, as they are read. */
export interface Members extends AsyncIterable<Record<string, ResultValue>> {
  /** The columns of the breakdown, then the distinct column. */
  columns: Report<unknown>["columns"];
  /** How many rows there are. */
  size: number;
  /** The same rows in arrays, which is faster than one at a time. */
  batches(): AsyncIterable<Record<string, ResultValue>[]>;
}

const RULES = { did: conditionsRule, didNot: conditionsRule, new: flagRule };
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

export async function members(subject: Subject, options: MembersOptions): Promise<Members> {
  checkOptions("members", options, RULES);
  const { did = [], didNot = [], from } = options;
  if (options.new && !from) throw invalid("new lists those first seen from some day on. Give that day as from.");
  const { table } = subject;
  const inRange = options.new ? dayIs(table.schema, ">=", from) : undefined;
  const wanted = (did.length === 0 ? [undefined] : did).map((sql) => [sql, inRange]);
  const unwanted = didNot.map((sql): (string | undefined)[] => [sql, inRange]);
  if (options.new) unwanted.push([dayIs(table.schema, "<", from)]);
  const breakdown = await readSets(subject, options, { history: options.new, sets: [...wanted, ...unwanted] });

  const { column } = breakdown;
  const type = typeOf(table.schema, column);
  const columns = besideNames(breakdown.columns, [column]);
  const cohorts = breakdown.groups.map(({ key, slices: [{ sets }] }): [Record<string, ResultValue>, Bitmap] => [
    keyFields(columns, key),
    Bitmap.intersection(sets.slice(0, wanted.length)).difference(Bitmap.union(sets.slice(wanted.length))),
  ]);

  async function* batches(): AsyncGenerator<Record<string, ResultValue>[]> {
    for (const { keys, ids } of inBatches(cohorts)) {
      const values = present({ type, values: await table.decode(column, Uint32Array.from(ids)) });
      yield values.map((value, i) => ({ ...keys[i], [column]: value }));
    }
  }
  return {
    columns: [...columns, { name: column, type: typeName(type) }],
    size: cohorts.reduce((total, [, cohort]) => total + cohort.size, 0),
    batches,
    async *[Symbol.asyncIterator]() {
      for await (const batch of batches()) yield* batch;
    },
  };
}
