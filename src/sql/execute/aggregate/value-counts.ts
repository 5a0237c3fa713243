// Percentiles and mode, from how many rows of each group have each value.
import { decimalToDouble, scaleOf } from "../../../values/decimal.ts";
import type { DataType, Value, Whole } from "../../../values/types.ts";
import { buildVector } from "../../../vector/column-store.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { gather, rowRange } from "../../../vector/gather.ts";
import { GrowingArray } from "../../../vector/growing-array.ts";
import { NO_ROW, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { Numbered } from "../keys/key-index.ts";
import { PairNumbering } from "../keys/pair-numbering.ts";
import { ValueNumbering } from "../keys/value-numbering.ts";
import type { AggregateCall, AggregateFunction } from "../plan.ts";
import type { GroupOrdering } from "../sort/order.ts";
import { type Accumulator, type AggregateKind, type GroupedRows, pickRows } from "./accumulator.ts";
import { boundsOf, CollectedRows } from "./collected.ts";
import { CountWalk } from "./count-walk.ts";

export type Percentile = Extract<AggregateFunction, { kind: "percentile" }>;

/** The two rows, from 0, between whose values a percentile of so many rows lies, and how far it is from the first. */
export function percentileRows({ fraction, continuous }: Percentile, rows: number): [number, number, number] {
  const position = fraction * (rows - 1);
  if (continuous) return [Math.floor(position), Math.ceil(position), position % 1];
  // As doubles, 0.55 * 100 is just over 55.
  const row = Math.max(0, Math.ceil(Number((fraction * rows).toPrecision(15))) - 1);
  return [row, row, 0];
}

export function interpolate(low: number, high: number, share: number): number {
  return low === high ? low : low + (high - low) * share;
}

/** With more pairs than this, of which few repeat, finding the repeats costs more than sorting them does. */
const FEW_PAIRS = 1 << 16;

class ValueCounts implements Accumulator {
  readonly #arena: Arena;
  /** A row and a count for each pair of a group and a value. */
  readonly #rows: CollectedRows;
  readonly #counts: GrowingArray;
  readonly #mayRepeat: boolean;
  /** Finds the pairs that have a row already. */
  #index: { values: ValueNumbering; pairs: PairNumbering; arena: Arena } | undefined;
  #added = 0;
  #ordering: GroupOrdering | undefined;

  /** Only with `mayRepeat` can a pair have several rows. */
  constructor(type: DataType, mayRepeat: boolean, arena: Arena) {
    const own = arena.child();
    this.#arena = arena;
    this.#mayRepeat = mayRepeat;
    this.#index = { values: new ValueNumbering(type, own), pairs: new PairNumbering(own), arena: own };
    this.#rows = new CollectedRows([type], arena);
    this.#counts = new GrowingArray(arena, 8);
  }

  async add(rows: GroupedRows, scratch: Arena): Promise<void> {
    const { numbers, newRows } = await this.#number(rows, scratch);
    await this.#rows.add(pickRows(rows, newRows, scratch));
    await this.#counts.extend(this.#rows.length);
    scratch.exports.addRows(numbers, rows.weights, rows.length, this.#counts.address);
    this.#added += rows.length;
    if (!this.#mayRepeat || this.#rows.length < Math.max(FEW_PAIRS, 0.9 * this.#added)) return;
    this.#index?.arena.close();
    this.#index = undefined;
  }

  async #number({ groups, groupCount, args, length }: GroupedRows, scratch: Arena): Promise<Numbered> {
    const first = this.#rows.length;
    if (!this.#index) return { numbers: rowRange(first, first + length, scratch).rows, newRows: { rows: 0, length } };
    const { values, pairs } = this.#index;
    const { numbers } = await values.number(args[0], true, scratch);
    return pairs.number([groups, numbers], [groupCount, values.count], length, true, scratch);
  }

  async finish({ type, function: wanted }: AggregateCall, groupCount: number): Promise<Vector> {
    const { descending } = wanted as Percentile;
    this.#ordering ??= await this.#rows.sort(groupCount, [{ descending, nullsFirst: false }]);
    const ordering = this.#ordering;
    const [values] = this.#rows.columns;
    const toDouble = (value: Value): number | null =>
      value === null || values.type.kind === "double"
        ? (value as number)
        : decimalToDouble(value as Whole, scaleOf(values.type));
    return buildVector(type, groupCount, this.#arena, async (from, to, scratch) => {
      const length = to - from;
      const bounds = boundsOf(ordering, from, to, scratch);
      const [lows, highs] = [0, 1].map(() => new Uint32Array(length).fill(NO_ROW));
      const shares = new Float64Array(length);
      const walk = new CountWalk(ordering.order, this.#counts.address, scratch);
      const { checkpoint } = scratch.workspace;
      for (let i = 0; i < length; i++) {
        if (bounds[i] === bounds[i + 1]) continue;
        walk.start(bounds[i], bounds[i + 1]);
        while (!walk.passes(Number.POSITIVE_INFINITY)) if (checkpoint.due) await checkpoint.pause();
        lows[i] = walk.mostFrequent;
        if (wanted.kind === "mode") continue;
        const [low, high, share] = percentileRows(wanted as Percentile, walk.rows);
        walk.start(bounds[i], bounds[i + 1]);
        while (!walk.passes(low)) if (checkpoint.due) await checkpoint.pause();
        lows[i] = walk.pair;
        while (!walk.passes(high)) if (checkpoint.due) await checkpoint.pause();
        [highs[i], shares[i]] = [walk.pair, share];
      }
      const pick = (rows: Uint32Array): Vector =>
        gather(values, { rows: scratch.put(rows), length, hasGaps: true }, scratch);
      if (!(wanted as Percentile).continuous) return pick(lows);
      const [below, above] = [lows, highs].map((rows) => valuesOf(pick(rows), scratch).map(toDouble));
      return vectorOf(
        below.map((low, i) => (low === null ? null : interpolate(low, above[i] as number, shares[i]))),
        type,
        scratch,
      );
    });
  }
}

export const VALUE_COUNTS: AggregateKind = {
  create: ({ args, function: { kind } }, arena) => new ValueCounts(args[0].type, kind === "percentile", arena),
  /** Exact numbers are counted faster than the doubles that they are cast to, and order the same. */
  simplify(call) {
    const [argument] = call.args;
    const uncast = argument.kind === "call" && argument.name === "cast" ? argument.args[0] : undefined;
    const isExact = uncast?.type.kind === "integer" || uncast?.type.kind === "decimal";
    return isExact && (call.function as Percentile).continuous && !call.distinct ? { ...call, args: [uncast] } : call;
  },
  stateName: (call) => `${call.function.kind} ${(call.function as Percentile).descending}`,
};
