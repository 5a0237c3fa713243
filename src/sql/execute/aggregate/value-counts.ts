// Percentiles and mode, from how many rows of each group have each value.
import { decimalToDouble, scaleOf } from "../../../values/decimal.ts";
import type { DataType, Value, Whole } from "../../../values/types.ts";
import { buildVector } from "../../../vector/column-store.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { gather } from "../../../vector/gather.ts";
import { GrowingArray } from "../../../vector/growing-array.ts";
import { NO_ROW, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { PairNumbering } from "../keys/pair-numbering.ts";
import { ValueNumbering } from "../keys/value-numbering.ts";
import type { AggregateCall, AggregateFunction } from "../plan.ts";
import { type GroupOrdering, STEP_ROWS } from "../sort/order.ts";
import { type Accumulator, type AggregateKind, type GroupedRows, pickRows } from "./accumulator.ts";
import { boundsOf, CollectedRows } from "./collected.ts";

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

class ValueCounts implements Accumulator {
  readonly #arena: Arena;
  readonly #values: ValueNumbering;
  readonly #pairs: PairNumbering;
  /** A row and a count for each pair of a group and a value. */
  readonly #rows: CollectedRows;
  readonly #counts: GrowingArray;
  #ordering: GroupOrdering | undefined;

  constructor(type: DataType, arena: Arena) {
    this.#arena = arena;
    this.#values = new ValueNumbering(type, arena);
    this.#pairs = new PairNumbering(arena);
    this.#rows = new CollectedRows([type], arena);
    this.#counts = new GrowingArray(arena, 8);
  }

  async add(rows: GroupedRows, scratch: Arena): Promise<void> {
    const { groups, groupCount, args, weights, length } = rows;
    const { numbers } = await this.#values.number(args[0], true, scratch);
    const pairs = await this.#pairs.number([groups, numbers], [groupCount, this.#values.count], length, true, scratch);
    await this.#rows.add(pickRows(rows, pairs.newRows, scratch));
    await this.#counts.extend(this.#pairs.count);
    scratch.exports.addRows(pairs.numbers, weights, length, this.#counts.address);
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
      const cursor = scratch.allocate(32);
      const { exports, kernel, workspace } = scratch;
      const { checkpoint } = workspace;
      // Gives the rows passed, the pair that passed `limit`, and the most frequent pair.
      const walk = (start: number, end: number, limit: number): Float64Array | Promise<Float64Array> => {
        const stop = Math.min(end, start + STEP_ROWS);
        const isDone =
          exports.walkCounts(ordering.order, this.#counts.address, start, stop, limit, cursor) || stop === end;
        if (isDone) return kernel.f64(cursor, 3);
        return Promise.resolve(checkpoint.due && checkpoint.pause()).then(() => walk(stop, end, limit));
      };
      const walkGroup = (i: number, limit: number): Float64Array | Promise<Float64Array> => {
        kernel.bytes.fill(0, cursor, cursor + 32);
        return walk(bounds[i], bounds[i + 1], limit);
      };
      for (let i = 0; i < length; i++) {
        if (bounds[i] === bounds[i + 1]) continue;
        const [rows, , mostFrequent] = await walkGroup(i, Number.POSITIVE_INFINITY);
        if (wanted.kind === "mode") lows[i] = mostFrequent;
        else {
          const [low, high, share] = percentileRows(wanted as Percentile, rows);
          lows[i] = (await walkGroup(i, low))[1];
          highs[i] = high === low ? lows[i] : (await walkGroup(i, high))[1];
          shares[i] = share;
        }
        if (i % 256 === 0 && checkpoint.due) await checkpoint.pause();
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
  create: ({ args }, arena) => new ValueCounts(args[0].type, arena),
  /** Exact numbers are counted faster than the doubles that they are cast to, and order the same. */
  simplify(call) {
    const [argument] = call.args;
    const uncast = argument.kind === "call" && argument.name === "cast" ? argument.args[0] : undefined;
    const isExact = uncast?.type.kind === "integer" || uncast?.type.kind === "decimal";
    return isExact && (call.function as Percentile).continuous && !call.distinct ? { ...call, args: [uncast] } : call;
  },
  stateName: (call) => `value counts ${(call.function as Percentile).descending}`,
};
