// Brings rows to the accumulators of some calls, with SQL's rules for FILTER, NULL and DISTINCT.
import { evaluate } from "../../../expression/evaluate/evaluate.ts";
import { keyOf } from "../../../expression/tree.ts";
import { gatherNumbers, type RowList, trueRows, unflaggedRows } from "../../../vector/gather.ts";
import type { Batch, Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { evaluateAll, evaluateAt } from "../evaluate.ts";
import { nullMarksOf } from "../keys/comparable.ts";
import { Grouper } from "../keys/grouper.ts";
import { PairSet } from "../keys/pair-set.ts";
import type { AggregateCall } from "../plan.ts";
import { type Accumulator, type GroupedRows, pickRows } from "./accumulator.ts";
import { AGGREGATE_KINDS } from "./kinds.ts";

/** A state's arguments, at the rows that pass its filter. */
export interface Arguments {
  passed: RowList | undefined;
  args: Vector[];
}

interface State {
  call: AggregateCall;
  accumulator: Accumulator;
  distinct: { values: Grouper; seen: PairSet } | undefined;
}

export function isDistinct(call: AggregateCall): boolean {
  return call.distinct === true && !AGGREGATE_KINDS[call.function.kind].ignoresRepeats;
}

/** How many leading arguments make a row count for nothing by being NULL. */
export function requiredArguments(call: AggregateCall): number {
  return "withNulls" in call.function ? 0 : (AGGREGATE_KINDS[call.function.kind].required ?? call.args.length);
}

export function stateKey(call: AggregateCall): string {
  const name = AGGREGATE_KINDS[call.function.kind].stateName?.(call) ?? call.function.kind;
  const order = call.order?.map((key) => [keyOf(key.expression), key.descending, key.nullsFirst]);
  return JSON.stringify([name, call.args.map(keyOf), isDistinct(call), call.filter && keyOf(call.filter), order]);
}

/** Rows come in runs of one user or session, so most repeats follow at once. They are dropped before any look-up. */
function changedRows({ groups, length }: GroupedRows, numbers: number, scratch: Arena): RowList {
  const rows = scratch.allocate(4 * length);
  return { rows, length: scratch.exports.listChangedPairs(groups, numbers, length, rows) };
}

/** The rows that bring their group a new value, each of which counts once. */
async function withoutRepeats(
  all: GroupedRows,
  call: AggregateCall,
  { values, seen }: NonNullable<State["distinct"]>,
  scratch: Arena,
): Promise<GroupedRows> {
  const { numbers } = await values.add(all.args.slice(0, call.args.length), all.length, scratch);
  const changed = changedRows(all, numbers, scratch);
  const rows = pickRows({ ...all, weights: 0, args: call.function.kind === "count" ? [] : all.args }, changed, scratch);
  const own = rows.length === all.length ? numbers : gatherNumbers(numbers, changed, scratch);
  return pickRows(
    rows,
    await seen.add([rows.groups, own], [rows.groupCount, values.count], rows.length, scratch),
    scratch,
  );
}

export class AggregateStates {
  readonly #calls: AggregateCall[];
  readonly #states = new Map<string, State>();

  constructor(calls: AggregateCall[], arena: Arena) {
    this.#calls = calls.map((call) => AGGREGATE_KINDS[call.function.kind].simplify?.(call) ?? call);
    for (const call of this.#calls) {
      if (this.#states.has(stateKey(call))) continue;
      const types = call.args.map(({ type }) => type);
      this.#states.set(stateKey(call), {
        call,
        accumulator: AGGREGATE_KINDS[call.function.kind].create(call, arena),
        distinct: isDistinct(call) ? { values: new Grouper(types, arena), seen: new PairSet(arena) } : undefined,
      });
    }
  }

  /** Changes nothing, so it may be tried again on fewer rows. */
  evaluate(batch: Batch, scratch: Arena): Arguments[] {
    return Array.from(this.#states.values(), ({ call: { args, order = [], filter } }) => {
      const expressions = [...args, ...order.map((key) => key.expression)];
      if (!filter) return { passed: undefined, args: evaluateAll(expressions, batch, scratch) };
      const passed = trueRows(evaluate(filter, batch, scratch), scratch);
      return { passed, args: passed.length > 0 ? evaluateAt(expressions, batch, passed, scratch) : [] };
    });
  }

  async add(all: Omit<GroupedRows, "args">, evaluated: Arguments[], scratch: Arena): Promise<void> {
    for (const [i, { call, accumulator, distinct }] of [...this.#states.values()].entries()) {
      const { passed, args } = evaluated[i];
      let rows = { ...(passed ? pickRows({ ...all, args: [] }, passed, scratch) : all), args };
      const [first] = args;
      if (distinct && args.length === 1 && (first.kind === "id" || first.kind === "coded")) {
        rows = pickRows(rows, changedRows(rows, first.data, scratch), scratch);
      }
      const required = requiredArguments(call);
      for (let arg = 0; arg < required && rows.length > 0; arg++) {
        const nulls = nullMarksOf(rows.args[arg], scratch);
        if (nulls) rows = pickRows(rows, unflaggedRows(nulls, rows.length, scratch), scratch);
      }
      if (distinct && rows.length > 0) rows = await withoutRepeats(rows, call, distinct, scratch);
      if (rows.length > 0) await accumulator.add(rows, scratch);
    }
  }

  /** A vector for each call, with a value for each group. */
  async finish(groupCount: number): Promise<Vector[]> {
    const results: Vector[] = [];
    for (const call of this.#calls) {
      results.push(await (this.#states.get(stateKey(call)) as State).accumulator.finish(call, groupCount));
    }
    return results;
  }
}
