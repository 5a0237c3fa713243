// Aggregates that need all of a group's values at once. A value comes with the number of rows that have it.
import { comparator } from "../../values/compare.ts";
import type { DataType, Value } from "../../values/types.ts";
import type { Groups } from "./groups.ts";

interface Counted {
  value: Value;
  rows: number;
}

export interface Statistic {
  /** Equal for statistics that are the same. */
  key: string;
  /** `values` are not NULL, and have `rows` rows in all, which is at least one. */
  of(values: Counted[], rows: number): Value;
}

/** The value of the row at `position`, counting from zero. */
function valueAt(sorted: Counted[], position: number): Value {
  let passed = 0;
  for (const { value, rows } of sorted) {
    passed += rows;
    if (position < passed) return value;
  }
  return sorted[sorted.length - 1].value;
}

/** With `continuous`, the values are doubles, and a position between two rows gives a value between theirs. */
export function percentile(fraction: number, type: DataType, continuous: boolean, descending: boolean): Statistic {
  const compare = comparator(type);
  return {
    key: `percentile ${fraction} ${continuous} ${descending}`,
    of(values, rows) {
      values.sort((a, b) => (descending ? compare(b.value, a.value) : compare(a.value, b.value)));
      // As doubles, 0.55 * 100 is just over 55.
      if (!continuous) return valueAt(values, Math.ceil(Number((fraction * rows).toPrecision(15))) - 1);
      const position = fraction * (rows - 1);
      const [low, high] = [Math.floor(position), Math.ceil(position)].map((at) => valueAt(values, at) as number);
      return low === high ? low : low + (high - low) * (position % 1);
    },
  };
}

/** The variance of doubles, or with `root` their standard deviation. */
export function spread(ofSample: boolean, root: boolean): Statistic {
  return {
    key: `spread ${ofSample} ${root}`,
    of(values, rows) {
      if (ofSample && rows === 1) return null;
      // Measured from the first value, equal values have a spread of exactly zero.
      const origin = values[0].value as number;
      const meanOf = (term: (offset: number) => number, divisor: number): number =>
        values.reduce((sum, one) => sum + term((one.value as number) - origin) * one.rows, 0) / divisor;
      const mean = meanOf((offset) => offset, rows);
      const variance = meanOf((offset) => (offset - mean) ** 2, rows - Number(ofSample));
      return root ? Math.sqrt(variance) : variance;
    },
  };
}

/** One result for each group. A row with no weight counts once. */
export function statisticOfGroups(statistic: Statistic, values: Value[], groups: Groups, weights?: Value[]): Value[] {
  const lists = groups.firsts.map((): Counted[] => []);
  for (const [row, value] of values.entries()) {
    if (value !== null) lists[groups.groupOf[row]].push({ value, rows: (weights?.[row] ?? 1) as number });
  }
  return lists.map((list) => {
    const rows = list.reduce((sum, one) => sum + one.rows, 0);
    return rows === 0 ? null : statistic.of(list, rows);
  });
}
