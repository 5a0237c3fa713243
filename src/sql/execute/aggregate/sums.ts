// count, sum and avg.

import { ratioToDouble, scaleOf } from "../../../values/decimal.ts";
import { scaleInterval } from "../../../values/interval.ts";
import { isQuotient } from "../../../values/type-names.ts";
import { type DataType, type Interval, toWhole, type Value, type Whole } from "../../../values/types.ts";
import { addWholes, multiplyWholes, powerOfTen } from "../../../values/whole.ts";
import { buildVector } from "../../../vector/column-store.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { flatten } from "../../../vector/gather.ts";
import { GrowingArray } from "../../../vector/growing-array.ts";
import { constantVector, type FlatVector, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { AggregateCall } from "../plan.ts";
import { type Accumulator, type AggregateKind, type GroupedRows, type MergeValues, rowWeight } from "./accumulator.ts";
import { BoxedStates } from "./boxed-states.ts";

const EXACT_POWERS = Array.from({ length: 23 }, (_, exponent) => Number(powerOfTen(exponent)));

function addIntervals(a: Interval, b: Interval): Interval {
  return { months: a.months + b.months, days: a.days + b.days, microseconds: a.microseconds + b.microseconds };
}

/** Adds doubles as the decimals that they stand for, if those line up within 15 digits. */
function addQuotients(a: number, b: number): number {
  const places = 14 - Math.floor(Math.log10(Math.max(Math.abs(a), Math.abs(b))));
  const unit = EXACT_POWERS[places] ?? 1;
  const [x, y] = [Math.round(a * unit), Math.round(b * unit)];
  return x / unit === a && y / unit === b ? (x + y) / unit : a + b;
}

function addition({ type }: { type: DataType }): MergeValues {
  if (isQuotient(type)) return addQuotients as MergeValues;
  if (type.kind === "double") return (a, b) => (a as number) + (b as number);
  return (type.kind === "interval" ? addIntervals : addWholes) as MergeValues;
}

/** The mean of `count` values of `type`, from their sum. */
export function averageOf(sum: Value, count: number, type: DataType): Value {
  if (sum === null) return null;
  if (type.kind === "interval") return scaleInterval(sum as Interval, 1 / count);
  if (type.kind === "double") return (sum as number) / count;
  return ratioToDouble(sum as Whole, multiplyWholes(count, powerOfTen(scaleOf(type))));
}

export const COUNT: AggregateKind = {
  stateName: (call) => JSON.stringify(call.function),
  create(_, arena) {
    const counts = new GrowingArray(arena, 8);
    return {
      async add({ groups, groupCount, weights, length }) {
        await counts.extend(groupCount);
        if (groupCount === 1 && !weights) arena.kernel.i64(counts.address, 1)[0] += BigInt(length);
        else arena.exports.addRows(groups, weights, length, counts.address);
      },
      async finish({ type }, length) {
        await counts.extend(length);
        return { kind: "int64", type, length, data: counts.address, nulls: 0 };
      },
    };
  },
  ofRuns({ type }, { bounds, count }, scratch) {
    const data = scratch.allocate(8 * count);
    scratch.exports.runLengths(bounds, count, data);
    return () => ({ kind: "int64", type, length: count, data, nulls: 0 });
  },
  merge: addition,
  mergedBy: "sum",
};

/** The sums or the means of some states, each of a sum and a count. `boxed` has the sums that do not fit those. */
function finishSums(
  call: AggregateCall,
  states: number,
  length: number,
  scratch: Arena,
  boxed = (held: Vector): Vector => held,
): Vector {
  const { type } = call.args[0];
  const [data, flags] = [scratch.allocate(8 * length), scratch.allocate(length)];
  const nulls = scratch.exports.finishSums(states, length, data, flags) ? flags : 0;
  const held: FlatVector = { kind: type.kind === "double" ? "double" : "int64", type, length, data, nulls };
  const sums = boxed(type.kind === "interval" ? constantVector(null, type, length) : held);
  if (call.function.kind === "sum") return sums;
  const means = scratch.allocate(8 * length);
  const unit = Number(powerOfTen(scaleOf(type)));
  if (sums === held && scratch.exports.finishAverages(states, length, held.kind === "int64", unit, means)) {
    return { ...held, kind: "double", data: means };
  }
  const countAt = (i: number): number => Number(scratch.kernel.i64(states + 16 * i + 8, 1)[0]);
  const averages = valuesOf(sums, scratch).map((sum, i) => averageOf(sum, countAt(i), type));
  return vectorOf(averages, call.type, scratch);
}

/** A sum and a count for each group. An exact sum that would pass 64 bits is moved out, and starts again from zero. */
class Sums implements Accumulator {
  readonly #type: DataType;
  readonly #arena: Arena;
  readonly #states: GrowingArray;
  readonly #boxed: BoxedStates;
  /** No sum's magnitude has passed this. */
  #largest = 0;

  constructor(type: DataType, arena: Arena) {
    this.#type = type;
    this.#arena = arena;
    this.#states = new GrowingArray(arena, 16);
    this.#boxed = new BoxedStates(addition({ type }), arena);
  }

  async add(rows: GroupedRows, scratch: Arena): Promise<void> {
    const { groups, weights, length } = rows;
    const { exports, kernel } = scratch;
    await this.#states.extend(rows.groupCount);
    const states = this.#states.address;
    const values = flatten(rows.args[0], scratch);
    if (values.kind === "double") return exports.sumDoubles(groups, values.data, weights, length, states);
    const data = values.kind === "boxed" ? scratch.allocateZeroed(8 * length) : values.data;
    this.#largest += weights ? Number.POSITIVE_INFINITY : length * exports.boundMagnitudes(data, length);
    if (this.#largest < 2 ** 62 && values.kind !== "boxed")
      return exports.sumSmallIntegers(groups, data, length, states);
    const addBoxed = (row: number, value: Value): void => {
      const [group, weight] = [kernel.u32(groups + 4 * row, 1)[0], rowWeight(rows, row, scratch)];
      const isInterval = this.#type.kind === "interval";
      this.#boxed.add(
        group,
        isInterval ? scaleInterval(value as Interval, weight) : multiplyWholes(value as Whole, weight),
      );
    };
    for (let row = exports.sumIntegers(groups, data, weights, 0, length, states); row < length; ) {
      const held = kernel.i64(this.#states.at(kernel.u32(groups + 4 * row, 1)[0]), 1);
      this.#boxed.add(kernel.u32(groups + 4 * row, 1)[0], toWhole(held[0]));
      held[0] = 0n;
      addBoxed(row, toWhole(kernel.i64(data + 8 * row, 1)[0]));
      row = exports.sumIntegers(groups, data, weights, row + 1, length, states);
    }
    if (values.kind === "boxed") for (const [row, value] of values.values.entries()) addBoxed(row, value);
  }

  async finish(call: AggregateCall, groupCount: number): Promise<Vector> {
    await this.#states.extend(groupCount);
    return buildVector(call.type, groupCount, this.#arena, (from, to, scratch) =>
      finishSums(call, this.#states.at(from), to - from, scratch, (held) => this.#boxed.mergeInto(held, from, scratch)),
    );
  }
}

export const AVERAGE: AggregateKind = {
  create: ({ args }, arena) => new Sums(args[0].type, arena),
  ofRuns(_, { args, bounds, count, length }, scratch) {
    const values = flatten(args[0], scratch);
    if (values.kind !== "int64" || length * scratch.exports.boundMagnitudes(values.data, length) >= 2 ** 62)
      return undefined;
    const [totals, states] = [scratch.allocate(8 * (length + 1)), scratch.allocate(16 * count)];
    scratch.exports.sumRuns(values.data, bounds, count, totals, states);
    return (call) => finishSums(call, states, count, scratch);
  },
  stateName: () => "sum",
};

function quotientSums(arena: Arena): Accumulator {
  const states = new GrowingArray(arena, 24);
  return {
    async add({ groups, groupCount, args, weights, length }, scratch) {
      await states.extend(groupCount);
      const { data } = flatten(args[0], scratch) as FlatVector;
      arena.exports.sumQuotients(groups, data, weights, length, states.address);
    },
    async finish({ type }, groupCount) {
      await states.extend(groupCount);
      return buildVector(type, groupCount, arena, (from, to, scratch) => {
        const length = to - from;
        const [data, nulls] = [scratch.allocate(8 * length), scratch.allocate(length)];
        scratch.exports.finishQuotientSums(states.at(from), length, data, nulls);
        return { kind: "double", type, length, data, nulls };
      });
    },
  };
}

export const SUM: AggregateKind = {
  ...AVERAGE,
  create: ({ args: [{ type }] }, arena) => (isQuotient(type) ? quotientSums(arena) : new Sums(type, arena)),
  merge: addition,
  mergedBy: "sum",
};

/** The state of a variance, as `addDeviations` keeps it. */
export type Deviations = [count: number, meanOfX: number, meanOfY: number, products: number];

/** Chan's formula. */
export function mergeDeviations(a: Deviations, b: Deviations): Deviations {
  const count = a[0] + b[0];
  const [share, dx, dy] = [b[0] / count, b[1] - a[1], b[2] - a[2]];
  return [count, a[1] + dx * share, a[2] + dy * share, a[3] + b[3] + dx * dy * a[0] * share];
}

export function spreadOf(call: AggregateCall, count: number, products: number): Value {
  const { sample, root } = call.function as Extract<AggregateCall["function"], { kind: "variance" }>;
  const divisor = count - Number(sample);
  if (divisor <= 0) return null;
  return root ? Math.sqrt(products / divisor) : products / divisor;
}

export const VARIANCE: AggregateKind = {
  stateName: () => "variance",
  create(_, arena) {
    const states = new GrowingArray(arena, 32);
    return {
      async add({ groups, groupCount, args, weights, length }, scratch) {
        await states.extend(groupCount);
        const [xs, ys = xs] = args.map((values) => (flatten(values, scratch) as FlatVector).data);
        arena.exports.addDeviations(groups, xs, ys, weights, length, states.address);
      },
      async finish(call, groupCount) {
        await states.extend(groupCount);
        return buildVector(call.type, groupCount, arena, (from, to, scratch) => {
          const held = arena.kernel.f64(states.at(from), 4 * (to - from));
          const results = Array.from({ length: to - from }, (_, i) => spreadOf(call, held[4 * i], held[4 * i + 3]));
          return vectorOf(results, call.type, scratch);
        });
      },
    };
  },
};
